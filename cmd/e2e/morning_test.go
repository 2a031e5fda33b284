package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"wxadvisor/internal/access"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/sim/testenv"
	"wxadvisor/model"
)

const tuesdayMorning = "REPLAY_AT=2026-06-30T08:30:00+08:00"

// newsDesk stands in for Eastmoney's news. It has announcements of 600519, none of 600036, and fails for 601318.
type newsDesk struct {
	mu    sync.Mutex
	asked map[string]int
}

func (n *newsDesk) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	code := r.URL.Query().Get("stock_list")
	n.mu.Lock()
	n.asked[code]++
	n.mu.Unlock()
	item := func(title, at string) string {
		return fmt.Sprintf(`{"art_code": "A", "title": %q, "display_time": %q, "date": %[2]q, "url": "https://news.example/%[2]s",
			"codes": [{"stock_code": "600519"}]}`, title, at)
	}
	switch {
	case strings.HasPrefix(r.URL.Path, "/search"):
		fmt.Fprintf(w, `{"result": {"cmsArticleWebOld": [%s, %s, %s, %s]}}`, item("上证指数编制方案修订", "2026-06-30 07:10:00"),
			item("机构：建议买入上证指数，下周有望大涨", "2026-06-30 07:05:00"),
			item("上证指数必涨，满仓稳赚", "2026-06-30 07:00:00"), item("上证指数上周回顾", "2026-06-26 16:00:00"))
	case code == "600519":
		fmt.Fprintf(w, `{"data": {"list": [%s, %s, %s]}}`, item("午间公告", "2026-06-30 12:00:00"),
			item("关于股东减持计划的公告", "2026-06-29 18:00:00"), item("上月的公告", "2026-05-29 18:00:00"))
	case code == "601318":
		w.WriteHeader(http.StatusInternalServerError)
	default:
		fmt.Fprint(w, `{"data": {"list": []}}`)
	}
}

func (d *desk) withNews() *newsDesk {
	news := &newsDesk{asked: map[string]int{}}
	host := d.serveLoopback(news)
	d.set("MARKET__NEWS_SOURCES=eastmoney", "MARKET__HOSTS__EASTMONEY_NEWS="+host,
		"MARKET__HOSTS__EASTMONEY_ANNOUNCEMENTS="+host, "MARKET__HOSTS__EASTMONEY_NAV="+host)
	return news
}

func TestTheMorningNoteIsScheduledAndTellsEachOfTheirOwnHoldings(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect, settings: []string{
			tuesdayMorning, "COMPLIANCE__REVIEW=true", "COMPLIANCE__REQUIRE_CLIENT=true",
			`SCHEDULES=[{name: morning, at: "08:30", request_type: morning, audience: subscribers}]`,
		}})
		news := d.withNews()
		for openid, held := range map[string][]string{
			"oNone": nil, "oOne": {"sh600519"}, "oTwo": {"sh600519", "sh601318"}, "oQuiet": {"sh600036"},
		} {
			d.optedIn(openid, "", "morning")
			if held != nil {
				d.insert(holdingsOf(openid, held...))
			}
		}
		d.optedIn("oEarlier", "", "closing")
		d.serve()
		pageOf := func(openid string) string {
			_, page := d.get(d.messages(openid, 1)[0].URL)
			return page
		}

		common := d.messages("oNone", 1)[0]
		assert.Equal(t, "每日早报（模拟行情）", common.Fields["thing1"])
		assert.Regexp(t, `^6月29日上证指数`, common.Fields["thing2"])
		assert.Regexp(t, `(?s)2026-06-29 收盘.*家.*来源：模拟行情.*上证指数编制方案修订（6月30日）`, pageOf("oNone"))
		assert.NotRegexp(t, `稳赚|建议买入|上周回顾|持仓公告|AI`, pageOf("oNone"))
		d.expectPublic(common.URL, "编制方案")

		d.expectOwnerOnly(d.messages("oOne", 1)[0].URL, "关于股东减持计划的公告（6月29日）")
		assert.NotRegexp(t, `午间公告|上月的公告|暂未取得`, pageOf("oOne"))
		assert.Regexp(t, `(?s)股东减持.*有 1 只持仓的公告暂未取得`, pageOf("oTwo"))
		assert.Contains(t, pageOf("oQuiet"), "未查到您持仓的新公告")
		assert.Zero(t, d.count(&model.Delivery{}, "openid = 'oEarlier'"))
		assert.EqualValues(t, 5, d.count(&model.BulletinSection{}, "1 = 1"), "the common sections are stored once")

		assert.Regexp(t, `(?s)^【每日早报】.*▍要闻.*▍持仓公告.*600519.*股东减持.*查看全文`, d.ask("oOne", "早报"))
		news.mu.Lock()
		defer news.mu.Unlock()
		assert.Equal(t, 1, news.asked["600519"])
	})
}

func TestTheMorningNoteSaysWhatIsMissingAndKeepsToTradingDays(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{settings: []string{tuesdayMorning}}).serve()
	d.stockholder("oA", "sh600519")
	assert.Regexp(t, `(?s)上证指数.*暂无要闻.*有 1 只持仓的公告暂未取得`, d.ask("oA", "早报"))
	assert.NotContains(t, d.preview("--type", "morning", "--user", "oA").Sample.Text, "持仓")
	d.must("push", "--type", "morning", "--msg-type", "robot")
	assert.NotContains(t, d.robotSays(1)[0], "持仓")
	assert.Contains(t, d.run("push", "--type", "morning", "--user", "oA", "--message", "平稳。").stderr, "does not go with")

	d.wall.Advance(4 * 24 * time.Hour)
	id := d.startPush(`{"user_id": "oA", "request_type": "morning"}`)
	assert.Equal(t, delivery.Counts{Skipped: 1}, d.finished(id))
	assert.Equal(t, "market_closed", d.pushState(id).Reason)
	assert.Contains(t, d.ask("oA", "每日早报"), "今日休市")
}

func TestAFollowerIsPushedOneMorningNoteADay(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect, settings: []string{tuesdayMorning}})
		for _, openid := range []string{"oBoth", "oFirst", "oSecond"} {
			d.optedIn(openid, "", "morning")
		}
		d.serve()
		staff := d.logIn(access.Admin)
		staff.post("/staff/admin", "role", "admin", "user_id", "oFirst")
		staff.post("/pushes/test", "to", "subscribers", "request_type", "morning")
		d.waitDelivered(1) // a test does not count
		first := d.startPush(`{"user_ids": ["oBoth", "oFirst"], "request_type": "morning"}`)
		second := d.startPush(`{"user_ids": ["oBoth", "oSecond"], "request_type": "morning"}`)
		assert.Equal(t, 3, d.finished(first).Delivered+d.finished(second).Delivered)
		assert.EqualValues(t, 1, d.count(&model.Delivery{}, "openid = 'oBoth' AND reason = 'already_sent'"))
		assert.Contains(t, d.ask("oBoth", "早报"), "每日早报", "they may still ask for it")

		d.wall.Advance(24 * time.Hour)
		assert.Equal(t, 1, d.finished(d.startPush(`{"user_id": "oBoth", "request_type": "morning"}`)).Delivered)
	})
}

func TestTheMorningNoteInABrowser(t *testing.T) {
	browser := testenv.Browser(t)
	d := newDesk(t, setup{settings: []string{tuesdayMorning}})
	d.withNews()
	d.serve().stockholder("oA", "sh600519", "sh601318")
	d.finished(d.startPush(`{"user_id": "oA", "request_type": "morning"}`))
	d.openInChromium(browser, d.messages("oA", 1)[0].URL)
	checkLayout(browser, t, "morning-page")
}

// BenchmarkMorningNote pushes to followers who each hold five of twelve stocks.
func BenchmarkMorningNote(b *testing.B) {
	const followers = 100_000
	for b.Loop() {
		d := newDesk(b, setup{settings: []string{tuesdayMorning, "LOG__LEVEL=warn", "WECHAT__DAILY_QUOTA=1000000"}})
		news := d.withNews()
		d.subscribers(followers).execSQL("UPDATE consents SET topic = 'morning'")
		codes := append(stocks(0, 11), "sh600519")
		var holdings []model.Holding
		for i := 1; i <= followers; i++ {
			holdings = append(holdings, holdingsOf(nth(i), codes[i%8:][:5]...)...)
		}
		d.insert(holdings)
		d.serve()
		start, id := time.Now(), d.startPush(`{"audience": "subscribers", "request_type": "morning"}`)
		for !d.pushState(id).Status.IsFinal() {
			time.Sleep(time.Second)
		}
		b.ReportMetric(followers/time.Since(start).Seconds(), "sends/s")
		assert.Equal(b, followers, d.finished(id).Delivered)
		assert.Equal(b, 1, news.asked["600519"])
	}
}
