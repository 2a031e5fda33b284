package e2e

import (
	"net/http"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/sim/simulator"
	"wxadvisor/model"
)

// await reloads a page until it says text, as its script would.
func (v *visitor) await(path, text string) (page consolePage) {
	v.desk.Helper()
	v.desk.eventually(path+" says "+text, func() bool {
		page = v.get(path)
		require.Equal(v.desk, http.StatusOK, page.status)
		return strings.Contains(page.body, text)
	})
	return page
}

func TestConsoleSendsADraftOnceAndAccountsForIt(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect}).subscribers(60).serve()
		d.wx.AddUsers(simulator.User{OpenID: nth(7)})
		v := d.logIn(access.Admin)
		draft := []string{"key", v.get("/pushes/new").hidden("key"), "to", "subscribers", "message", "市场震荡，注意分散配置。"}

		blocked := v.post("/pushes/preview", "to", "subscribers", "message", "保证收益翻倍")
		assert.Equal(t, http.StatusUnprocessableEntity, blocked.status)
		assert.Contains(t, blocked.body, "保证收益翻倍</textarea>", "the draft is kept")
		assert.Equal(t, http.StatusBadRequest, v.post("/pushes", append(draft, "user_ids", nth(1))...).status, "a list must not go to everyone")
		assert.Contains(t, v.post("/pushes/preview", draft...).body, "<b>60</b> / 60")
		assert.Contains(t, v.post("/pushes/test", draft...).body, "还没有员工登记")
		assert.Zero(t, d.count(&model.Push{}, "1 = 1"))

		v.post("/staff/admin", "role", "admin", "user_id", d.follower("oStaff"))
		v.post("/pushes/test", draft...)
		assert.Equal(t, simulator.KindTemplate, d.messages("oStaff", 1)[0].Kind)
		id := path.Base(v.post("/pushes", draft...).path)
		assert.Equal(t, id, path.Base(v.post("/pushes", draft...).path))
		assert.Equal(t, delivery.Counts{Delivered: 59, Unreached: 1}, d.finished(id))
		assert.EqualValues(t, 2, d.count(&model.Push{}, "caller = 'staff:admin'"))

		assert.Equal(t, 50, strings.Count(v.get("/pushes/"+id).body, "<td><code>"))
		assert.Equal(t, 10, strings.Count(v.get("/pushes/"+id+"?after="+nth(50)).body, "<td><code>"))
		assert.Equal(t, 1, strings.Count(v.get("/pushes/"+id+"?state=unreached").body, "<td><code>"))
		assert.NotContains(t, v.get("/pushes?after="+id).body, "/pushes/"+id)
		d.tap(nth(1), "STRATEGY_CLOSING")
		v.await("/overview", "· 1 次点击")

		assert.Equal(t, http.StatusNotFound, v.post("/unreached/contact", "openid", nth(1), "outcome", "declined").status)
		v.post("/unreached/contact", "openid", nth(7), "outcome", "declined", "note", "<i>忙</i>")
		v.await("/unreached?push="+id, "&lt;i&gt;忙")
		assert.Equal(t, http.StatusBadRequest, v.get("/unreached?from=someday").status)
	})
}

func TestConsoleSteersAndRetriesAPush(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{settings: []string{"WECHAT__DAILY_QUOTA=2", "WECHAT__QUOTA_RESERVE_PERCENT=0"}}).subscribers(3).serve()
	v := d.logIn(access.Adviser)
	v.post("/sending/stop", "reason", "a drill")
	id := path.Base(v.post("/pushes", "key", "first", "to", "subscribers").path)
	assert.Contains(t, v.post("/pushes/"+id+"/pause").body, `data-state="paused"`)
	assert.NotContains(t, v.post("/pushes/"+id+"/resume").body, `data-state="paused"`)
	assert.Contains(t, v.post("/pushes/"+id+"/cancel").body, `data-state="cancelled"`)
	v.post("/sending/resume")

	id = path.Base(v.post("/pushes", "key", "second", "to", "named", "user_ids", nth(1)+"，"+nth(2)+"\r\n"+nth(3)).path)
	assert.Equal(t, delivery.Counts{Delivered: 2, Skipped: 1}, d.finished(id))
	assert.Contains(t, v.get("/pushes/"+id).body, "重试我方失败")
	assert.Contains(t, v.post("/pushes/"+id+"/retry").body, "指定 1 人")
	v.await("/overview", "<b>100.0%</b><small>2 / 2")
}
