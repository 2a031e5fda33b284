package e2e

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/cmd/internal/app"
	"wxadvisor/cmd/internal/cli"
	"wxadvisor/internal/access"
	"wxadvisor/internal/llm/llmtest"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/sim/testenv"
	"wxadvisor/model"
)

func TestDemoOnceWorksOnAnyDay(t *testing.T) {
	t.Parallel()
	for now, wantClose := range map[string]string{
		"2026-10-03T12:00:00+08:00": "2026-09-30 15:00", // a holiday
		"2028-03-08T10:00:00+08:00": "2028-03-07 15:00", // past the calendar's end
	} {
		at, err := time.Parse(time.RFC3339, now)
		require.NoError(t, err)
		got := runCommand(t, "", nil, clock.Shift(clock.Wall{}, time.Until(at)), "demo", "--once")
		require.Zero(t, got.status, got.stderr)
		for _, want := range []string{wantClose, "模拟行情", "510300", "趋势信号："} {
			assert.Contains(t, got.stdout, want)
		}
	}
}

func TestDemoUsesRealBarsAndAConfiguredModel(t *testing.T) {
	t.Parallel()
	environ := []string{"WXADVISOR_LLM__BASE_URL=" + llmtest.New(t).URL, "WXADVISOR_LLM__MODEL=scripted"}
	got := runCommand(t, "", environ, clock.Wall{}, "demo", "--once", "--market-dir", testenv.Data(t, "market", "bars"))
	require.Zero(t, got.status, got.stderr)
	assert.Contains(t, got.stdout, "2026-07-31 15:00")
	assert.Contains(t, got.stdout, llmtest.Reason)
	assert.NotContains(t, got.stdout, "模拟")
}

// runDemoAt runs `wxadvisor demo` until the test ends, and returns what it prints.
func runDemoAt(t *testing.T, now time.Time, flags ...string) string {
	_, printed := demoProcessAt(t, now, flags...)
	return printed
}

func demoProcessAt(t *testing.T, now time.Time, flags ...string) (*cli.Process, string) {
	d := &desk{TB: t}
	var stdout, stderr lockedBuffer
	p := &cli.Process{Stdout: &stdout, Stderr: &stderr, Env: app.Env{Wall: clock.Shift(clock.Wall{}, time.Until(now))}}
	d.background(func(ctx context.Context) error {
		assert.Zero(t, p.Run(ctx, append([]string{"demo"}, flags...)), stderr.String())
		return nil
	})
	d.eventually("the demo is up", func() bool { return strings.Contains(stdout.String(), "Ctrl-C") })
	return p, stdout.String()
}

// startDemo returns the addresses and the password of a running demo.
func startDemo(t *testing.T) (phone, console, password string) {
	printed := runDemoAt(t, time.Now())
	links := linkPattern.FindAllString(printed, -1)
	return links[0], links[1], regexp.MustCompile(`password (\w+)`).FindStringSubmatch(printed)[1]
}

func received(text string) chromedp.Action[chromedp.Void] {
	return chromedp.WaitVisible(chromedp.Search(`//*[contains(@class, "received")][contains(., "` + text + `")]`))
}

func TestDemoPhoneInABrowser(t *testing.T) {
	browser := testenv.Browser(t)
	phone, _, _ := startDemo(t)
	require.NoError(t, chromedp.Do(browser,
		chromedp.EmulateViewport(1100, 940),
		chromedp.Navigate(phone),
		chromedp.Click(chromedp.CSS("#follow")),
		received("欢迎关注"),
		chromedp.SendKeys(chromedp.CSS("#text"), "订阅"),
		chromedp.Click(chromedp.CSS("#send")),
		received("已为您订阅"),
		chromedp.Click(chromedp.CSS("[data-key=STRATEGY_CLOSING]")),
		received("趋势信号："),
	))
	link, err := chromedp.Run(browser, chromedp.JavascriptAttribute[string](chromedp.CSS(".message.received a"), "href"))
	require.NoError(t, err)
	for _, turn := range [][2]string{{"今天大盘怎么样", "最弱板块"}, {"茅台还能拿吗", "贵州茅台 600519"}, {"那平安呢", "请点击选择"}, {"订阅 均衡配置", "您已订阅"}} {
		require.NoError(t, chromedp.Do(browser,
			chromedp.SendKeys(chromedp.CSS("#text"), turn[0]), chromedp.Click(chromedp.CSS("#send")), received(turn[1])))
	}
	require.NoError(t, chromedp.Do(browser, chromedp.WaitVisible(chromedp.Search(`//*[text()="message/custom/send"]`))))
	testenv.Screenshot(browser, t, "demo")

	require.NoError(t, chromedp.Do(browser,
		chromedp.EmulateViewport(390, 780), chromedp.Navigate(link), chromedp.WaitVisible(chromedp.CSS(".action"))))
	testenv.Screenshot(browser, t, "strategy")
	colour, err := chromedp.Run(browser, chromedp.Evaluate[string](`document.body.classList.add("up"); getComputedStyle(document.body).color`))
	require.NoError(t, err)
	assert.Equal(t, "rgb(225, 60, 57)", colour, "the style sheet is loaded, and up is red")
}

func TestDemoHistoryLeavesAnAuditLogThatVerifies(t *testing.T) {
	t.Parallel()
	p, _ := demoProcessAt(t, time.Now())
	got := runCommand(t, "", []string{"WXADVISOR_DATA_DIR=" + p.Config.DataDir}, p.Wall, "audit", "verify")
	assert.Zero(t, got.status, got.stderr)
	assert.NotRegexp(t, "FAIL|WARN|NOTE", got.stdout)
}

func TestDemoConsoleInABrowser(t *testing.T) {
	browser := testenv.Browser(t)
	_, console, password := startDemo(t)
	require.NoError(t, chromedp.Do(browser,
		chromedp.EmulateViewport(1280, 1270), chromedp.Navigate(console+"/login?lang=en"),
		chromedp.SendKeys(chromedp.CSS("[name=login]"), app.DemoLogin),
		chromedp.SendKeys(chromedp.CSS("[name=password]"), password+"\r"),
		chromedp.WaitVisible(chromedp.CSS("aside")),
	))
	testenv.Screenshot(browser, t, "demo-overview")
	for _, page := range []struct{ name, path, shows string }{
		{"followers", "/followers?q=SIM-001", "td .warn"}, {"follower", "/followers/SIM-0019", "[data-state=delivered]"}, {"audit", "/audit", "td"},
		{"portfolio", "/portfolios/balanced", "td"}, {"staff", "/staff", "td"},
	} {
		require.NoError(t, chromedp.Do(browser,
			chromedp.EmulateViewport(1280, 860), chromedp.Navigate(console+page.path), chromedp.WaitReady(chromedp.CSS(page.shows))))
		testenv.Screenshot(browser, t, "console-"+page.name)
		require.NoError(t, chromedp.Do(browser, chromedp.EmulateViewport(390, 780)))
		testenv.Screenshot(browser, t, "console-"+page.name+"-phone")
		width, err := chromedp.Run(browser, chromedp.Evaluate[int](`document.documentElement.scrollWidth`))
		require.NoError(t, err)
		assert.LessOrEqual(t, width, 390, "%s fits a phone", page.name)
	}

	file := filepath.Join(t.TempDir(), "holdings.csv")
	require.NoError(t, os.WriteFile(file, []byte("证券代码,证券数量,成本价\n510300,4321,3.9\n159915,100,2\n合计,4421,\n"), 0o600))
	require.NoError(t, chromedp.Do(browser,
		chromedp.Navigate(console+"/followers/SIM-0001?lang=en"), chromedp.Click(chromedp.CSS("[popovertarget=terms]"))))
	testenv.Screenshot(browser, t, "console-terms-phone")
	require.NoError(t, chromedp.Do(browser,
		chromedp.Navigate(console+"/followers/SIM-0001"), chromedp.Click(chromedp.CSS("[popovertarget=upload]")),
		chromedp.SetUploadFiles(chromedp.CSS("[type=file]"), []string{file}),
		chromedp.Click(chromedp.CSS("#preview-holdings")), chromedp.WaitVisible(chromedp.CSS("#import-holdings"))))
	testenv.Screenshot(browser, t, "console-holdings-phone")
	require.NoError(t, chromedp.Do(browser,
		chromedp.Click(chromedp.CSS("#import-holdings")), chromedp.WaitVisible(chromedp.Search(`//td[. = "4321"]`))))
}

func TestDemoReplaysTheLastTradingDayOnAHoliday(t *testing.T) {
	t.Parallel()
	holiday := time.Date(2026, 10, 3, 12, 0, 0, 0, clock.Shanghai)
	p, printed := demoProcessAt(t, holiday)
	assert.Contains(t, printed, "replayed from 2026-09-30T15:40")
	assert.Equal(t, "2026-09-30", p.Wall.Now().In(clock.Shanghai).Format(time.DateOnly), "both clocks tell the replayed time")
}

func TestDemoMakesItsHistoryFromRealBars(t *testing.T) {
	t.Parallel()
	assert.Contains(t, runDemoAt(t, time.Now(), "--market-dir", testenv.Data(t, "market", "bars")), "replayed from 2026-07-31")
}

func TestDemoHistoryIsScoredAndCanBePushedTo(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{})
	require.NoError(t, d.process().WithApp(t.Context(), func(a *app.App) error { return a.StockDemoConsole(t.Context(), d.wx, staffPassword) }))
	assert.NotZero(t, d.count(&model.Score{}, "horizon = 20 AND state <> ?", model.ScorePending))
	assert.Zero(t, d.count(&model.Push{}, "created_at > ?", model.MillisOf(d.wall.Now())), "nothing is dated in the future")

	start := model.MillisOf(d.wall.Now())
	require.Zero(t, d.serve().run("push", "--audience", "subscribers", "--no-wait").status)
	for _, outcome := range []string{"state = 'delivered'", "reason = 'refused'", "reason = 'not_following'"} {
		d.eventually("a row has "+outcome, func() bool {
			return d.count(&model.Delivery{}, outcome+" AND origin IN (SELECT id FROM pushes WHERE caller <> 'simulated') AND created_at >= ?", start) > 0
		})
	}
}

func TestDemoSellsPortfoliosAndViewsToTwoTiers(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{})
	require.NoError(t, d.process().WithApp(t.Context(), func(a *app.App) error {
		if err := a.StockDemoConsole(t.Context(), d.wx, staffPassword); err != nil {
			return err
		}
		for _, name := range []string{"select", "balanced"} {
			p, err := a.ModelPortfolios.Get(t.Context(), name)
			require.NoError(t, err)
			assert.Len(t, p.NAV, 160, name)
			require.Greater(t, len(p.Rebalances), 1, name)
			assert.Equal(t, "示例投顾，登记编号 S0000000000000", p.Rebalances[0].Signature)
			assert.NotZero(t, d.count(&model.PortfolioSubscription{}, "portfolio = ?", name))
		}
		return nil
	}))
	assert.EqualValues(t, 2, d.count(&model.Audience{}, "1 = 1"))
	assert.Zero(t, d.count(&model.Job{}, "kind = 'announce_rebalance'"))
	assert.Contains(t, d.must("backcheck"), "staff:adviser")

	visitor := d.serve().follower("oDemoVisitor")
	admin := d.logIn(access.Operator)
	for _, path := range []string{"/backcheck", "/views", "/portfolios/select", "/portfolios/balanced"} {
		body := admin.get(path).body
		assert.Contains(t, body, "示例投顾，登记编号 S0000000000000", path)
		assert.NotContains(t, body, ">staff:adviser", path)
	}
	assert.Contains(t, admin.get("/portfolios/select/subscribers").body, "示例客户")
	assert.EqualValues(t, 25, d.count(&model.Push{}, "1 = 1"), "one for each close")
	assert.Contains(t, d.tap(visitor, closing).Text, "示例投顾，登记编号")
	assert.Contains(t, d.ask(visitor, "订阅 金卡精选"), "您已订阅")
}
