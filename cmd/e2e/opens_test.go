package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"wxadvisor/internal/access"
	"wxadvisor/model"
)

func (d *desk) waitOpened(pushID string, n int) {
	d.Helper()
	d.eventually("its openings are counted", func() bool { return d.pushState(pushID).Opened >= n })
	assert.Equal(d, n, d.pushState(pushID).Opened)
}

func TestEachRecipientsFirstOpeningIsCounted(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect}).withTiers().serve()
		_, reply := d.holder("oHolder")
		id := d.startPush(`{"user_ids": ["oGold", "oPlain", "oHolder"], "include_position": true}`)
		d.finished(id)
		group := d.startPush(`{"msg_type": "robot"}`)
		d.finished(group)
		held := d.settled("oHolder")
		public, personal := d.messages("oPlain", 1)[0].URL, held[len(held)-1].URL

		stranger := d.browserOf("oStranger")
		status, _ := d.read(stranger.Get(personal))
		assert.Equal(t, http.StatusForbidden, status)
		d.read(stranger.Get(public)) // who is now signed in
		d.read(d.browserOf("").Get(personal))
		d.read(http.Head(public))
		crawl, err := http.NewRequestWithContext(t.Context(), http.MethodGet, public, nil)
		require.NoError(t, err)
		crawl.Header.Set("User-Agent", "Mozilla/5.0 MicroMessenger/7.0 mpcrawler")
		d.read(http.DefaultClient.Do(crawl))
		d.expectPublic(linkPattern.FindString(d.robotSays(1)[0]), "收盘复盘")
		assert.Zero(t, d.count(&model.Opening{}, "1 = 1"))

		var visits errgroup.Group
		for range 8 {
			visits.Go(func() error {
				response, err := http.Get(public)
				if err != nil {
					return err
				}
				return response.Body.Close()
			})
		}
		require.NoError(t, visits.Wait())
		d.get(reply)
		d.get(personal)
		d.get(personal)
		d.waitOpened(id, 2)
		assert.EqualValues(t, 1, d.count(&model.OpenTotal{}, "1 = 1"), "a reply and a group have no total")
		assert.Contains(t, d.must("push", "status", id), "Opened: 2")
		assert.Contains(t, d.clientCall(http.MethodGet, "clients/oPlain/record", ""), `"opened_at"`)

		auditor := d.logIn(access.Auditor)
		assert.Equal(t, 2, strings.Count(auditor.get("/pushes/"+id+"?state=opened").body, "<td><code>"))
		assert.NotContains(t, auditor.get("/pushes/"+id).body, "sh600519")
		assert.Contains(t, auditor.get("/pushes/"+id+"?recipient=oHolder").body, "sh600519")

		report := d.clientCall(http.MethodGet, "reports/unopened?format=csv&clients_only=true&days=7", "")
		assert.Contains(t, report, "oGold,u_0,示例客户甲,13800000000,金卡,示例投顾,1,")
		assert.Equal(t, 2, strings.Count(report, "\n"))
		assert.Equal(t, report, d.run("report", "unopened").stdout)
		masked := auditor.get("/unreached/unopened/export?format=csv").body
		assert.Contains(t, masked, "示例客户甲")
		assert.NotContains(t, masked, "13800000000")
		assert.EqualValues(t, 3, d.count(&model.AuditEntry{}, "action = ?", access.ExportUnopened.Name))
		for _, bad := range []string{"days=0", "days=367", "min_messages=many", "audience=nobody"} {
			status, _ = d.api(http.MethodGet, "/api/v1/reports/unopened?"+bad, "")
			assert.Equal(t, http.StatusBadRequest, status, bad)
			assert.Equal(t, http.StatusBadRequest, auditor.get("/unreached/unopened?"+bad).status, bad)
		}

		d.must("clients", "erase", "--user", "oPlain")
		d.get(public)
		assert.Zero(t, d.count(&model.Opening{}, "openid = 'oPlain'"))
		assert.Equal(t, 2, d.pushState(id).Opened)
		assert.NotContains(t, d.must("report", "unopened"), "oPlain")
	})
}

func TestAPageOpensThoughItCannotBeCounted(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).serve()
	d.finished(d.startPush(noticeTo(`"user_id": "`+d.follower("oA")+`"`, "休市安排", holidayText)))
	d.execSQL("DROP TABLE open_totals")
	status, body := d.get(d.messages("oA", 1)[0].URL)
	assert.Equal(t, http.StatusOK, status)
	assert.Contains(t, body, holidayText)
	d.eventually("it is logged", func() bool { return strings.Contains(d.logs.String(), "cannot count the openings") })
	assert.Zero(t, d.count(&model.Opening{}, "1 = 1"))
}

func TestOpeningARebalanceIsCounted(t *testing.T) {
	t.Parallel()
	d := newSellingDesk(t, setup{})
	d.ask(d.client("oA", "C3"), "订阅 稳健组合")
	d.rebalance(`{"sh510300": 0.4}`)
	d.get(d.rebalancesOf("oA")[0].URL)
	d.eventually("it is counted", func() bool { return d.count(&model.OpenTotal{}, "recipients = 1") == 1 })
}

func TestWhatWasSentAndWhoReadItInABrowser(t *testing.T) {
	d := newDesk(t, setup{}).withTiers().serve()
	browser := d.browseAs(access.Admin)
	look := func(name, where string, actions ...chromedp.Action[chromedp.Void]) string {
		t.Helper()
		require.NoError(t, chromedp.Do(browser, append(actions, chromedp.WaitVisible(chromedp.CSS(where)))...), name)
		checkLayout(browser, t, name)
		text, err := chromedp.Run(browser, chromedp.Evaluate[string](`document.querySelector("`+where+`").innerText`))
		require.NoError(t, err)
		return text
	}
	d.finished(d.startPush(noticeTo(`"user_ids": ["oGold", "oPlain"]`, "休市安排", holidayText)))
	d.finished(d.startPush(`{"user_id": "oGold", "message": "市场震荡，注意分散配置。"}`))
	id := d.startPush(`{"audience": "subscribers"}`)
	d.finished(id)
	d.get(d.messages("oPlain", 2)[1].URL)
	d.waitOpened(id, 1)
	reason := d.standingView("sh510300").Reason

	list := look("push-list", "#pushes", chromedp.Navigate(d.url+"/console/pushes?lang=zh"))
	for _, want := range []string{"休市安排", "市场震荡，注意分散配置。", "沪深300ETF", "全部订阅者", "已打开"} {
		assert.Contains(t, list, want)
	}
	assert.Contains(t, look("push-sent", "#sent", chromedp.Click(chromedp.CSS("[href$='"+id+"']"))), reason)
	silent := look("unopened", "#people:not([data-live]) table",
		chromedp.Navigate(d.url+"/console/unreached"), chromedp.Click(chromedp.CSS("#see-unopened")), chromedp.WaitVisible(chromedp.CSS("[name=days]")))
	assert.Contains(t, silent, "示例客户甲")
	assert.NotContains(t, silent, "oPlain")

	d.ask(d.follower("oNewPhone"), "绑定 "+d.bindingCode("u_0"))
	assert.Contains(t, look("timeline", ".told[open]", chromedp.Navigate(d.url+"/console/followers/oNewPhone"),
		chromedp.Click(chromedp.CSS(".told:has(.suggestion) summary"))), reason)
}
