package main

import (
	"context"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/clock"
	"wxadvisor/internal/llm/llmtest"
	"wxadvisor/internal/testenv"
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
		for _, want := range []string{wantClose, "模拟行情", "510300", "观点："} {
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

// startDemo runs `wxadvisor demo` and returns the addresses that it prints.
func startDemo(t *testing.T) []string {
	d := &desk{TB: t}
	var stdout, stderr lockedBuffer
	d.background(func(ctx context.Context) error {
		p := &process{stdout: &stdout, stderr: &stderr, wall: clock.Wall{}}
		assert.Zero(t, p.run(ctx, []string{"demo"}), stderr.String())
		return nil
	})
	d.eventually("the demo is up", func() bool { return linkPattern.MatchString(stdout.String()) })
	return linkPattern.FindAllString(stdout.String(), -1)
}

func received(text string) chromedp.Action[chromedp.Void] {
	return chromedp.WaitVisible(chromedp.Search(`//*[contains(@class, "received")][contains(., "` + text + `")]`))
}

func TestDemoPhoneInABrowser(t *testing.T) {
	browser := testenv.Browser(t)
	require.NoError(t, chromedp.Do(browser,
		chromedp.EmulateViewport(1100, 860),
		chromedp.Navigate(startDemo(t)[0]),
		chromedp.Click(chromedp.CSS("#follow")),
		received("欢迎关注"),
		chromedp.SendKeys(chromedp.CSS("#text"), "订阅"),
		chromedp.Click(chromedp.CSS("#send")),
		received("已为您订阅"),
		chromedp.Click(chromedp.CSS("[data-key=STRATEGY_CLOSING]")),
		received("观点："),
	))
	testenv.Screenshot(browser, t, "demo")
	link, err := chromedp.Run(browser, chromedp.JavascriptAttribute[string](chromedp.CSS(".message.received a"), "href"))
	require.NoError(t, err)

	require.NoError(t, chromedp.Do(browser,
		chromedp.EmulateViewport(390, 780), chromedp.Navigate(link), chromedp.WaitVisible(chromedp.CSS(".action"))))
	testenv.Screenshot(browser, t, "strategy")
	colour, err := chromedp.Run(browser, chromedp.Evaluate[string](`document.body.classList.add("up"); getComputedStyle(document.body).color`))
	require.NoError(t, err)
	assert.Equal(t, "rgb(225, 60, 57)", colour, "the style sheet is loaded, and up is red")
}
