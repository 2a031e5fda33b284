package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/internal/account"
	"wxadvisor/internal/sim/simulator"
	"wxadvisor/internal/sim/testenv"
	"wxadvisor/model"
	"wxadvisor/wechat"
)

func TestConsoleRefusesBadRepliesAndKeepsWhatWasTyped(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).serve()
	operator, admin := d.logIn(access.Operator), d.logIn(access.Admin)
	rule := "/replies/" + model.NewID()
	for refusal, fields := range map[string][]string{
		"承诺或预测了收益":     {"text.1", "保证年化收益20%"},
		"上限为 2000":     {"text.1", strings.Repeat("长", 667)},
		"最多 5 条":       {"text.1", "二", "text.2", "三", "text.3", "四", "text.4", "五", "text.5", "六"},
		"个关键词":         {"equal", " "},
		"http 或 https": {"title.1", "早报", "url.1", "example.com"},
		"没有这个图片":       {"image.1", "unknown"},
	} {
		page := operator.post(rule, append([]string{"version", "0", "name", "规则", "equal", "词", "on", "on", "text.0", "写到一半"}, fields...)...)
		assert.Contains(t, page.body, refusal)
		assert.Contains(t, page.body, ">写到一半</textarea>", refusal)
	}
	assert.Zero(t, d.count(&model.AccountRule{}, "1 = 1"))

	save := func(v *visitor, version, text string) consolePage {
		return v.post("/replies/welcome", "version", version, "on", "on", "text.0", text)
	}
	assert.Equal(t, "/console/replies", save(operator, "0", "先保存的").path)
	stale := save(admin, "0", "后保存的")
	assert.Equal(t, http.StatusConflict, stale.status)
	assert.Regexp(t, `(?s)<small>operator ·.*先保存的.*后保存的`, stale.body)
	assert.Contains(t, d.logIn(access.Auditor).get("/replies").body, "先保存的")
	assert.Equal(t, http.StatusForbidden, save(d.logIn(access.Adviser), "1", "无权").status)
	assert.Contains(t, save(admin, stale.hidden("version"), "后保存的").body, "后保存的")
	assert.EqualValues(t, 2, d.count(&model.AuditEntry{}, "action = 'reply.save' AND detail LIKE '%保存的%'"))
	assert.Equal(t, http.StatusNotFound, admin.post("/replies/welcome/delete", "version", "2").status)
}

func TestConsoleRepliesInABrowser(t *testing.T) {
	browser := testenv.Browser(t)
	d := newDesk(t, setup{wechat: simulator.Options{BackOffice: firmsOffice()}}).serve()
	d.must("account", "import")
	picture, notPicture := filepath.Join(t.TempDir(), "map.png"), filepath.Join(t.TempDir(), "notes.png")
	require.NoError(t, os.WriteFile(picture, blankPNG(200), 0o600))
	require.NoError(t, os.WriteFile(notPicture, []byte("notes"), 0o600))
	step := func(page string, actions ...chromedp.Action[chromedp.Void]) {
		t.Helper()
		require.NoError(t, chromedp.Do(browser, actions...), page)
		checkLayout(browser, t, page)
	}

	step("replies", chromedp.Navigate(d.url+"/console/replies"),
		chromedp.SendKeys(chromedp.CSS("[name=login]"), d.hire(access.Operator)), chromedp.SendKeys(chromedp.CSS("[name=password]"), staffPassword),
		chromedp.Click(chromedp.CSS("#log-in")), chromedp.WaitVisible(chromedp.CSS(".rule img")))
	step("reply-refused", chromedp.Click(chromedp.CSS("#new-rule")), chromedp.SendKeys(chromedp.CSS("[name=name]"), "地址"),
		chromedp.SendKeys(chromedp.CSS("[name=contain]"), "地址\n怎么走"), chromedp.SendKeys(chromedp.CSS("#add textarea"), "稳赚不赔"),
		chromedp.SetUploadFiles(chromedp.CSS("#add [type=file]"), []string{picture}),
		chromedp.Click(chromedp.CSS("#save")), chromedp.WaitVisible(chromedp.CSS(".flash.bad")), chromedp.WaitVisible(chromedp.CSS("form img")))
	step("reply-bad-picture", chromedp.Click(chromedp.CSS(`[name="remove.0"]`)), chromedp.SendKeys(chromedp.CSS("#add textarea"), "见上图"),
		chromedp.SetUploadFiles(chromedp.CSS("#add [type=file]"), []string{notPicture}),
		chromedp.Click(chromedp.CSS("#save")), chromedp.WaitVisible(chromedp.Search(`//label/span[contains(., "图片须为")]`)))
	step("replies-saved", chromedp.Click(chromedp.CSS("#save")), chromedp.WaitVisible(chromedp.CSS("#new-rule")))
	d.replica(func(s *account.Service) {
		replies := d.replies(s.ForKeyword(t.Context(), "请问怎么走", ""))
		require.Len(t, replies, 2)
		assert.Equal(t, blankPNG(200), d.wx.MediaData(replies[0].Image))
		assert.Equal(t, wechat.Reply{Text: "见上图"}, replies[1])

		step("reply", chromedp.Navigate(d.url+"/console/replies/"+d.ruleNamed(s, "地址").ID+"?lang=en"), chromedp.WaitVisible(chromedp.CSS("#delete")))
		_, err := chromedp.Run(browser, chromedp.Evaluate[bool](`window.confirm = () => true; true`))
		require.NoError(t, err)
		step("replies-en", chromedp.Click(chromedp.CSS("#delete")), chromedp.WaitVisible(chromedp.CSS("#new-rule")))
		assert.Empty(t, d.replies(s.ForKeyword(t.Context(), "请问怎么走", "")))
	})
}
