package simulator

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/sim/testenv"
)

func TestPhoneShowsEveryKind(t *testing.T) {
	browser, r := testenv.Browser(t), newFixture(t, inPlainMode)
	do := func(actions ...chromedp.Action[chromedp.Void]) { require.NoError(t, chromedp.Do(browser, actions...)) }
	r.menu = []button{{Type: "miniprogram", Name: "开户"}, {Type: "location_select", Name: "网点", Key: "L"}}
	require.NoError(t, r.Type(t.Context(), "oA", "平安"))
	r.nextCallback()
	require.Zero(t, r.sendKind("image", `{"media_id":"`+r.AddTemporaryMedia("image/png", testPicture(t))+`"}`))
	require.Zero(t, r.sendKind("news", `{"articles":[{"title":"今日早报 <b>","description":"开盘前的三件事","url":"`+r.base+`"}]}`))
	require.Zero(t, r.sendKind("msgmenu", twoChoices))

	do(chromedp.EmulateViewport(1100, 900), chromedp.Navigate(r.base+"/?openid=oA"),
		chromedp.WaitVisible(chromedp.CSS(".received .picture")),
		chromedp.WaitVisible(chromedp.Search(`//a[@class="article"]/h3[. = "今日早报 <b>"]`)),
		chromedp.Click(chromedp.CSS(`[data-choice^="中国平安"]`)))
	assert.Equal(t, "中国平安 601318", r.nextCallback().Content)

	file := filepath.Join(t.TempDir(), "holdings.png")
	require.NoError(t, os.WriteFile(file, testPicture(t), 0o600))
	do(chromedp.Click(chromedp.CSS("[data-menu=开户]")), chromedp.WaitVisible(chromedp.CSS(".note")),
		chromedp.SetUploadFiles(chromedp.CSS("#picture"), []string{file}))
	assert.Contains(t, r.nextCallback().body, "<MsgType><![CDATA[image]]>")

	r.answerKind(typeTransfer, "")
	do(chromedp.SendKeys(chromedp.CSS("#text"), "人工\r"), chromedp.WaitVisible(chromedp.CSS("#desk")))
	testenv.Screenshot(browser, t, "phone-kinds")
	do(chromedp.Click(chromedp.CSS("#close-desk")), chromedp.WaitVisible(chromedp.Search(`//div[. = "`+deskClosed+`"]`)))
	assert.False(t, r.Desk("oA").Open)
}
