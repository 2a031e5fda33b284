package modelportfolio

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

func TestBadDefinitionsAreRefused(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		d := newDesk(t, db)
		for _, c := range []struct {
			code   string
			change func(*Definition)
		}{
			{"bad_portfolio_name", func(d *Definition) { d.Name = "a/b" }},
			{"portfolio_name_taken", func(d *Definition) { d.Name = "other" }},
			{"portfolio_name_taken", func(d *Definition) { d.Name, d.Title = "Steady", "另一组合" }},
			{"required", func(d *Definition) { d.Title = " " }},
			{"too_long", func(d *Definition) { d.Title = strings.Repeat("长", maxTitle+1) }},
			{"wording_refused", func(d *Definition) { d.Title = "稳赚不赔组合" }},
			{"wording_refused", func(d *Definition) { d.Description = "详见 www.example.com" }},
			{"wording_refused", func(d *Definition) { d.Title = "年化20%组合" }},
			{"wording_refused", func(d *Definition) { d.Description = "低风险高收益" }},
			{"bad_rating", func(d *Definition) { d.Risk = "C3" }},
			{"bad_code", func(d *Definition) { d.Benchmark = "000001" }},
			{"no_such_instrument", func(d *Definition) { d.Benchmark = "sh000905" }},
			{"bad_commission", func(d *Definition) { d.Commission = 0.025 }},
			{"bad_commission", func(d *Definition) { d.Commission = math.NaN() }},
			{"bad_portfolio_tier", func(d *Definition) { d.Tiers = []string{" "} }},
			{"", func(d *Definition) {
				d.Name, d.Title, d.Risk, d.Tiers = "红利", "红利组合", "r4", []string{"金卡", "金卡 "}
			}},
		} {
			assert.Equal(t, c.code, d.redefine(c.change))
		}
		all, err := d.List(t.Context())
		require.NoError(t, err)
		require.Len(t, all, 2)
		assert.Equal(t, steady, all[0].Definition)
		assert.Equal(t, Definition{Name: "红利", Title: "红利组合", Risk: "R4", Benchmark: index, Tiers: []string{"金卡"}}, all[1].Definition)
		assert.Equal(t, "no_such_portfolio", codeOf(d.Get(t.Context(), "\x00")))
	})
}

func TestBadRebalancesLeaveNothing(t *testing.T) {
	d := newDesk(t, modeltest.Open(t))
	d.rate(stock, "R4")
	for _, c := range []struct {
		code    string
		weights weights
	}{
		{"required", nil},
		{"weights_empty", weights{}},
		{"weights_over_100", weights{fund: 0.6, "sh510500": 0.400001}},
		{"weights_over_100", weights{fund: math.Inf(1)}},
		{"bad_weight", weights{fund: -0.1}},
		{"bad_weight", weights{fund: math.NaN()}},
		{"repeated_code", weights{fund: 0, "510300.SH": 0.2}},
		{"bad_code", weights{"cash": 0.2}},
		{"not_tradable", weights{index: 0.2}},
		{"not_tradable", weights{"of110022": 0.2}},
		{"not_tradable", weights{"sh900901": 0.2}},
		{"no_such_instrument", weights{"sh510500": 0.2}},
		{"holding_above_risk", weights{stock: 0.01}},
	} {
		assert.Equal(t, c.code, codeOf(d.try(c.weights)), c.weights)
	}
	good := Rebalancing{Name: steady.Name, Weights: weights{fund: 1}, Reason: "分散配置。"}
	operator := access.Actor{Door: access.Console, Login: "desk", Role: access.Operator}
	assert.Equal(t, "role_not_allowed", codeOf(d.Publish(t.Context(), operator, good)))

	d.Announce = func(*model.Tx, string) error { return errors.New("the disk is full") }
	assert.Equal(t, "the disk is full", codeOf(d.Publish(t.Context(), adviser, good)))
	d.Gate.RequireClient = true
	assert.Equal(t, "holding_unrated", codeOf(d.Publish(t.Context(), adviser, good)))

	p := d.get(fri.At(16, 0))
	assert.Empty(t, p.NAV)
	assert.Empty(t, p.Rebalances)
}

func TestWeightsMayMakeExactlyAll(t *testing.T) {
	parsed, err := ParseWeights(weights{"510300": 0.33, "510500": 0.56, "518880": 0.11, "600000": 0})
	require.NoError(t, err)
	assert.Len(t, parsed, 3)
}

func TestRiskCannotFallBelowAHolding(t *testing.T) {
	d := newDesk(t, modeltest.Open(t))
	d.rate(stock, "R3")
	lower := func(d *Definition) { d.Risk = "R2" }
	d.publish(mon.At(20, 0), weights{stock: 0.5})
	assert.Equal(t, "holding_above_risk", d.redefine(lower), "about to be bought")
	d.publish(tue.At(20, 0), weights{stock: 0})
	assert.Equal(t, "holding_above_risk", d.redefine(lower), "not yet sold")
	d.get(wed.At(16, 0))
	assert.Empty(t, d.redefine(lower))
}

func TestARepeatPublishesOnce(t *testing.T) {
	d := newDesk(t, modeltest.Open(t))
	first := d.publish(mon.At(20, 0), weights{fund: 0.5})
	assert.Equal(t, first.ID, d.publish(tue.At(9, 0), weights{"510300": 0.5}).ID)
	assert.NotEqual(t, first.ID, d.publish(wed.At(20, 0), weights{fund: 0.5}).ID, "back to the targets, after a drift")

	keyed := Rebalancing{Name: steady.Name, Weights: weights{stock: 1}, Reason: "集中配置。", IdempotencyKey: "run-1"}
	once, err := d.Publish(t.Context(), adviser, keyed)
	require.NoError(t, err)
	d.publish(fri.At(20, 0), weights{stock: 0})
	again, err := d.Publish(t.Context(), adviser, keyed)
	require.NoError(t, err)
	assert.Equal(t, once.ID, again.ID)
	assert.Len(t, d.announced, 4)

	keyed.Reason = "另一个理由。"
	assert.Equal(t, "rebalance_key_reused", codeOf(d.Publish(t.Context(), adviser, keyed)))
}
