package audience

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"wxadvisor/internal/access"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

var (
	staff = access.Actor{Door: access.CommandLine}
	wall  = clock.Frozen(market.Date("2026-06-30").At(16, 0))
)

// populate adds oA to oE, who have opted in to closing, and oRefuses. oD is no client, and oE was erased and came back.
func populate(t *testing.T, db *model.DB) {
	clients := &client.Service{DB: db, Wall: wall}
	for _, file := range []string{"客户号,服务等级\nb,金卡\n", `客户号,服务等级,风险等级,投顾,协议到期日
a,金卡,C3,投顾甲,2026-06-30
b,白金,C4,投顾甲,2026-07-30
c,金卡,C4,投顾乙,2026-06-29
e,金卡,C3,投顾甲,2026-07-01
refuses,金卡,C3,投顾乙,2026-07-31
unbound,金卡,C3,投顾甲,2026-07-01
`} {
		_, err := clients.ImportClients(t.Context(), staff, strings.NewReader(file), client.ImportOptions{})
		require.NoError(t, err)
	}
	rows := []any{
		&model.Erasure{UserID: "e"}, &model.Tag{ID: 7, Name: "北京"}, &model.FollowerTag{TagID: 7, OpenID: "oD"},
		&model.FollowerTag{TagID: 7, OpenID: "oA"}, &model.FollowerTag{TagID: 8, OpenID: "oB"},
		&model.Holding{Owner: "a", Symbol: "sh510300", Quantity: "100"},
		&model.Holding{Owner: "oD", Symbol: "sh510300", Quantity: "100"},
		&model.Holding{Owner: "oB", Symbol: "sh510300", Watched: true},
		&model.Holding{Owner: "c", Symbol: "sh510300", Quantity: "100", StatedAt: 1},
		&model.Holding{Owner: "oC", Symbol: "sh510300", Quantity: "0", Amends: "c", StatedAt: 2},
	}
	for openid, id := range map[string]*string{
		"oA": new("a"), "oB": new("b"), "oC": new("c"), "oD": nil, "oE": new("e"), "oRefuses": new("refuses"),
	} {
		rows = append(rows, &model.Follower{OpenID: openid, CustomerID: id, Status: model.Following},
			&model.Consent{OpenID: openid, Topic: string(follower.Closing), Granted: openid != "oRefuses"})
	}
	require.NoError(t, db.Write(t.Context(), func(tx *model.Tx) error {
		for _, row := range rows {
			if err := tx.Create(row).Error; err != nil {
				return err
			}
		}
		return tx.Exec("INSERT INTO portfolio_subscriptions (portfolio, openid, created_at) VALUES ('steady', 'oB', 1)").Error
	}))
}

func TestAFilterMatchesAnyValueOfEveryField(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		populate(t, db)
		for _, c := range []struct {
			filter Filter
			want   string
		}{
			{Filter{}, ""},
			{Filter{Tiers: []string{"金卡"}}, "oA oC"},
			{Filter{Tiers: []string{"金卡", "白金"}, Grades: []string{"C4"}}, "oB oC"},
			{Filter{Advisers: []string{"投顾甲"}}, "oA oB"},
			{Filter{Tags: []string{"北京", "上海"}}, "oA oD"},
			{Filter{Holders: []string{"sh510300"}}, "oA oD"},
			{Filter{Holders: []string{"sh510300"}, Tiers: []string{"金卡"}, Tags: []string{"北京"}}, "oA"},
			{Filter{Portfolios: []string{"steady"}}, "oB"},
			{Filter{Portfolios: []string{"steady"}, Tags: []string{"北京"}}, ""},
			{Filter{AgreementEndsWithin: 29}, "oA"},
			{Filter{AgreementEndsWithin: 30}, "oA oB"},
		} {
			var got []string
			for after := ""; ; {
				page, err := c.filter.Subscribers(db.Read(t.Context()), wall.Now(), follower.Closing, after, 1)
				require.NoError(t, err)
				if len(page) == 0 {
					break
				}
				got, after = append(got, page...), page[0]
			}
			assert.Equal(t, c.want, strings.Join(got, " "), "%+v", c.filter)
		}
	})
}

func TestNamedAudiences(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		populate(t, db)
		scheduled := func(_ *gorm.DB, name string) ([]string, error) {
			return map[string][]string{"daily": {"closing"}}[name], nil
		}
		s, gold := &Service{DB: db, Wall: wall, Scheduled: scheduled}, Filter{Tiers: []string{" 金卡", "金卡"}}
		saved, err := s.Put(t.Context(), staff, Definition{Name: "ＶＩＰ 客户", Filter: gold})
		require.NoError(t, err)
		assert.Equal(t, "vip 客户", saved.Name)
		assert.Equal(t, []string{"金卡"}, saved.Tiers)
		assert.Equal(t, new(3), saved.Size)
		assert.Equal(t, 2, saved.OptedIn[follower.Closing])
		assert.Zero(t, saved.OptedIn[follower.Intraday])

		for code, d := range map[string]Definition{
			"empty_filter":      {Name: "all"},
			"bad_filter_value":  {Name: "all", Filter: Filter{Tiers: []string{" "}, Grades: []string{"C3"}}},
			"bad_grade":         {Name: "all", Filter: Filter{Grades: []string{"none"}}},
			"bad_code":          {Name: "all", Filter: Filter{Holders: []string{"51"}}},
			"missing_value":     {Name: "all", Filter: Filter{Tags: []string{"None"}}},
			"too_small":         {Name: "all", Filter: Filter{AgreementEndsWithin: -1}},
			"reserved_audience": {Name: "Subscribers", Filter: gold},
			"bad_audience_name": {Name: "a/b", Filter: gold},
			"audience_exists":   {Name: "VIP 客户", Filter: gold, MustBeNew: true},
		} {
			_, err := s.Put(t.Context(), staff, d)
			require.Error(t, err, code)
			assert.Equal(t, code, fault.Of(err).Code)
		}

		_, err = s.Put(t.Context(), staff, Definition{Name: "daily", Filter: Filter{Holders: []string{"510300"}}})
		require.NoError(t, err)
		assert.True(t, fault.Conflict.Is(s.Delete(t.Context(), staff, Deletion{Name: "Daily"})))
		require.NoError(t, s.Delete(t.Context(), staff, Deletion{Name: "VIP 客户"}))
		assert.True(t, fault.NotFound.Is(s.Delete(t.Context(), staff, Deletion{Name: "VIP 客户"})))
		all, err := s.List(t.Context())
		require.NoError(t, err)
		require.Len(t, all, 1)
		assert.Equal(t, new(2), all[0].Size)
	})
}
