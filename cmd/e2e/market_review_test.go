package e2e

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/sim/testenv"
)

func TestClosingStrategyOpensWithTheMarketReview(t *testing.T) {
	d := newDesk(t, setup{}).serve()
	for _, openid := range []string{"oCold", "oWarm"} {
		text := d.tap(d.follower(openid), closing).Text
		assert.Regexp(t, `(?s)^【收盘复盘】.*上证指数.*家上涨.*最弱：.*（2026-06-30 收盘，来源：模拟行情）.*▍`, text)
		_, page := d.get(linkPattern.FindString(text))
		assert.Regexp(t, `(?s)大盘综述.*科创50.*沪深两市成交额.*平盘.*最弱板块.*观点`, page)
	}
}

func TestMarketReviewFitsAPhone(t *testing.T) {
	browser := testenv.Browser(t)
	d := newDesk(t, setup{}).serve()
	page := linkPattern.FindString(d.tap(d.follower("oA"), closing).Text)
	require.NoError(t, chromedp.Do(browser, chromedp.EmulateViewport(360, 780), chromedp.Navigate(page),
		chromedp.WaitVisible(chromedp.CSS(".market .ends"))))
	testenv.Screenshot(browser, t, "market-review")
	width, err := chromedp.Run(browser, chromedp.Evaluate[int]("document.documentElement.scrollWidth"))
	require.NoError(t, err)
	assert.LessOrEqual(t, width, 360)
}
