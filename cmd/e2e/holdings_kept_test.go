package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/internal/market"
	"wxadvisor/model"
)

func TestAddingAHeldInstrumentChangesNothing(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).serve()
	page := linkPattern.FindString(d.ask(d.follower("oA"), "持仓 510300 1000 3.95"))
	for _, amounts := range [][2]string{{"200", ""}, {"1000", "4"}, {"0", ""}} {
		status, body := d.submitForm(page, "hold", "510300", amounts[0], amounts[1])
		assert.Equal(t, http.StatusUnprocessableEntity, status)
		assert.Contains(t, body, "已在持仓中（数量 1000），本次未做修改")
	}
	status, _ := d.submitForm(page, "hold", "510300", "1000", "3.95")
	assert.Equal(t, http.StatusOK, status, "a form sent twice")
	assert.Equal(t, []string{"sh510300 1000 3.95"}, d.storedBook("oA"))
}

func TestASplitIsNoLossAndIsSaid(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	bars := "date,open,high,low,close,volume\n"
	for day, price := range []float64{8, 8, 4} {
		bars += fmt.Sprintf("%s,%[2]v,%[2]v,%[2]v,%[2]v,100\n", []string{"2026-06-26", "2026-06-29", "2026-06-30"}[day], price)
	}
	actions := "symbol,ex_date,cash_per_unit,units_after_per_unit\nsh512800,2026-06-30,0,2\n"
	require.NoError(t, os.WriteFile(filepath.Join(dir, "sh512800.csv"), []byte(bars), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "actions.csv"), []byte(actions), 0o600))
	d := newDesk(t, setup{settings: []string{"MARKET__SOURCES=[csv]", "MARKET__CSV_DIR=" + dir}}).serve()
	entered := model.MillisOf(market.Date("2026-06-26").At(16, 0))
	d.store(&model.Holding{Owner: "oA", Symbol: "sh512800", Quantity: "1000", Cost: "8", StatedAt: entered})

	reply := d.ask(d.follower("oA"), "我的持仓")
	assert.Contains(t, reply, "总市值：8,000.00 元")
	assert.Contains(t, reply, "2026-06-30 份额拆分（1份变为2份）")
	_, page := d.get(linkPattern.FindString(reply))
	assert.Contains(t, page, "2000 份 · 成本 4<")
	assert.Contains(t, d.tap("oA", "STRATEGY_CLOSING").Text, "持仓数量和成本已相应折算")
	assert.Contains(t, d.logIn(access.Auditor).get("/followers/oA").body, "2026-06-30 的拆分或送转折算（×2）")
	assert.Contains(t, d.ask("oA", "持仓 512800 1500"), "沿用原成本价 4 元")
	assert.Equal(t, "sh512800  1500 at 4  \n", d.run("holdings", "show", "--user", "oA").stdout)
}

func TestAWrongCustomerIDIsCorrectedByEachDoor(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect}).serve()
		d.ask(d.follower("oA"), "持仓 518880 1")
		d.ask(d.follower("oB"), "帮助")
		d.store([]model.Holding{
			{Owner: "u_wrong", Symbol: "sh510300", Quantity: "2"}, {Owner: "u_right", Symbol: "sh510500", Quantity: "3"},
		})
		held := func(id string) string { return d.run("holdings", "show", "--user", id).stdout }

		d.must("clients", "correct", "oA", "--customer-id", "u_wrong")
		sent := linkPattern.FindString(d.ask("oA", "我的持仓"))
		assert.Regexp(t, `(?s)510300.*518880`, held("oA"))
		for want, args := range map[string][]string{
			"belongs to the follower oA": {"oB", "--customer-id", "u_wrong"},
			"a follower's openid":        {"oA", "--customer-id", "oB"},
			"either a customer id":       {"oA"},
			"no follower has":            {"u_right", "--clear"},
		} {
			assert.Contains(t, d.run(append([]string{"clients", "correct"}, args...)...).stderr, want)
		}

		assert.Equal(t, http.StatusForbidden, d.logIn(access.Auditor).post("/followers/oA/correct", "clear", "yes").status)
		admin := d.logIn(access.Admin)
		page := admin.post("/followers/u_wrong/correct", "customer_id", "u_right")
		assert.Equal(t, "/console/followers/oA", page.path)
		assert.Contains(t, page.body, "本人录入")
		status, _ := d.get(sent)
		assert.Equal(t, http.StatusGone, status)
		assert.Regexp(t, `^sh510500 .*\nsh518880 .*\n$`, held("u_right"))

		status, answer := d.api(http.MethodPost, "/api/v1/clients/u_right/correct", `{"clear": true}`)
		require.Equal(t, http.StatusOK, status, answer)
		assert.Regexp(t, `^sh518880 .*\n$`, held("oA"))
		assert.Contains(t, admin.get("/audit").body, "从 u_wrong 改为 u_right")

		d.must("clients", "erase", "--user", "oA")
		assert.Regexp(t, `^sh510300 .*\n$`, held("u_wrong"), "it was never this follower's")
		assert.Contains(t, d.run("clients", "correct", "oA", "--customer-id", "u_right").stderr, "erased")
	})
}
