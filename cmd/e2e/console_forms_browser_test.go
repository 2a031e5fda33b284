package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/internal/sim/testenv"
	"wxadvisor/model"
	"wxadvisor/wechat"
)

func (e editor) valueOf(field string) string {
	return e.eval(`document.querySelector("` + field + `").value`)
}

// startAs opens the browser at the console, and logs in.
func (e editor) startAs(role access.Role) {
	require.NoError(e, chromedp.Do(e.browser, chromedp.Navigate(e.url+"/console")))
	e.logInAs(role, "#new-push")
}

func (e editor) logInAs(role access.Role, outcome string) {
	e.write("[name=login]", e.hire(role))
	e.write("[name=password]", staffPassword)
	e.click("#log-in", outcome)
}

func TestARefusedFormInABrowser(t *testing.T) {
	browser := testenv.Browser(t)
	e := editor{newDesk(t, setup{}).subscribers(1).serve(), t, browser}
	e.startAs(access.Admin)

	e.do(chromedp.EmulateViewport(1280, 720))
	assert.Equal(t, "0", e.eval(`{ const bar = document.querySelector("aside"); String(bar.scrollHeight - bar.clientHeight) }`), "the sidebar fits")
	testenv.Screenshot(browser, t, "console-sidebar")

	e.isRefusedTwiceInAPopover()
	e.isRefusedAnExport()
	e.outlastsItsSession()
	e.findsItsFormGone()
	e.isRefusedWithoutScripts()
}

func (e editor) isRefusedTwiceInAPopover() {
	e.must("clients", "set", "u_1", "--grade", "C4")
	e.open("/followers/u_1")
	e.click("[popovertarget=terms]", "#terms")
	e.write("#terms [name=phone]", "not a number")
	e.write("#terms [name=tier]", "金卡")
	e.click("#terms .primary", "#terms:popover-open [name=phone][aria-invalid]:focus")
	assert.Equal(e, "/console/followers/u_1", e.eval(`location.pathname`))
	checkLayout(e.browser, e.t, "refused-popover")

	e.eval(`terms.phone.value = "13800000001"; terms.agreement_from.value = "2026-02-01"; terms.agreement_until.value = "2026-01-01"`)
	e.click("#terms .primary", "#terms:popover-open [name=agreement_until][aria-invalid]:focus")
	e.eval(`terms.agreement_until.value = "2027-01-01"`)
	e.click("#terms .primary", ".flash:not(.bad)")
	assert.Regexp(e, `(?s)13800000001.*tier "金卡"`, e.must("clients", "show", "u_1"))
}

func (e editor) isRefusedAnExport() {
	e.click("[popovertarget=export]", "#export")
	e.eval(`{ const form = document.querySelector("#export"); form.from.value = "2026-02-01"; form.to.value = "2026-01-01" }`)
	e.click("#export .primary", "#export:popover-open [name=to][aria-invalid]")
	assert.Equal(e, "2026-02-01", e.valueOf("#export [name=from]"))
}

func (e editor) outlastsItsSession() {
	e.open("/portfolios/_new")
	e.eval(`{ const form = document.querySelector("#save").form; form.risk.value = "R3"; form.commission.value = "万三" }`)
	e.write("[name=title]", "稳健组合")
	e.write("[name=name]", "steady")
	e.write("[name=description]", "股债均衡，适合长期持有。")
	require.NoError(e, e.db.Write(e.Context(), func(tx *model.Tx) error { return tx.Where("1 = 1").Delete(&model.StaffSession{}).Error }))
	e.click("#save", "#log-in")
	checkLayout(e.browser, e.t, "refused-login")
	e.logInAs(access.Admin, "form > #refusal")
	checkLayout(e.browser, e.t, "refused-expired")
	e.click("#save", "[name=commission][aria-invalid]")
	assert.Equal(e, "股债均衡，适合长期持有。", e.valueOf("[name=description]"))
	checkLayout(e.browser, e.t, "refused-field")
}

func (e editor) findsItsFormGone() {
	e.must("audiences", "set", "gold", "--tiers", "金卡")
	e.open("/audiences/gold")
	e.write("[name=advisers]", "示例投顾甲、示例投顾乙")
	e.must("audiences", "delete", "gold")
	e.click("#save", "#refusal + #unplaced")
	assert.Contains(e, e.eval(`unplaced.innerText`), "示例投顾甲、示例投顾乙")
	checkLayout(e.browser, e.t, "refused-gone")
}

func (e editor) isRefusedWithoutScripts() {
	_, err := chromedp.Call(e.browser, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	require.NoError(e, err)
	e.open("/staff")
	e.click("[popovertarget=edit-admin]", "#edit-admin")
	e.write("#edit-admin [name=licence]", "S0000000000001")
	e.click("#edit-admin .primary", "#edit-admin[data-reopened] [name=name][aria-invalid]:focus")
	checkLayout(e.browser, e.t, "refused-no-script")
	e.write("#edit-admin [name=name]", "示例投顾甲")
	e.write("#edit-admin [name=user_id]", "not an id")
	e.click("#edit-admin .primary", "#edit-admin[data-reopened] [name=user_id][aria-invalid]")
	assert.Equal(e, "S0000000000001", e.valueOf("#edit-admin [name=licence]"))
	e.click("#edit-admin a.button", "main:not(:has(#refusal))")
}

func TestAFormThatIsTurnedAwayInABrowser(t *testing.T) {
	e := editor{newDesk(t, setup{}).subscribers(1).serve(), t, testenv.Browser(t)}
	e.keepMessages("oA", complains, typedEvent("我要投诉"))
	e.startAs(access.Operator)

	e.isOverItsLimit()
	e.hasAStaleToken()
	e.isSentByAnotherSite()
	e.repliesOnceTooOften()
	e.losesItsRole()
}

func (e editor) isOverItsLimit() {
	e.open("/audiences")
	e.eval(`{ const form = document.querySelector("[name=advisers]").form;
		form.name.value = "gold"; form.advisers.value = "示例投顾甲、".repeat(10000) }`)
	e.click("#save", "[name=advisers][aria-invalid]")
	assert.True(e, e.valueOf("[name=advisers]") == strings.Repeat("示例投顾甲、", 10000))
	assert.Equal(e, "gold", e.valueOf("[name=name]"))
	checkLayout(e.browser, e.t, "refused-size")

	picture := filepath.Join(e.TempDir(), "large.png")
	require.NoError(e, os.WriteFile(picture, make([]byte, 4*wechat.MaxMediaBytes), 0o600))
	e.open("/replies/new")
	e.write("main textarea", "营业时间为 9 点至 17 点。")
	e.do(chromedp.SetUploadFiles(chromedp.CSS("[type=file]"), []string{picture}))
	e.eval(`document.querySelector("main textarea").form.noValidate = true; ""`)
	e.click("#save", "[type=file][aria-invalid]")
	assert.Equal(e, "营业时间为 9 点至 17 点。", e.valueOf("main textarea"))
	checkLayout(e.browser, e.t, "refused-file")
}

func (e editor) hasAStaleToken() {
	e.open("/inbox/oA")
	e.write("[name=text]", "我们正在核查。")
	e.eval(`document.querySelector("#send-reply").form.csrf.value = "of an earlier session"`)
	e.click("#send-reply", "#refusal")
	assert.Equal(e, "我们正在核查。", e.valueOf("[name=text]"))
	assert.Zero(e, e.count(&model.StaffReply{}, "1 = 1"))
}

func (e editor) isSentByAnotherSite() {
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, `<html><form method="post" action="%s/console/inbox/oA/reply">
			<input name="text" value="not ours"><button>Go</button></form>`, e.url)
	}))
	defer other.Close()
	e.do(chromedp.Navigate(other.URL))
	e.click("button", ".card.empty")
	assert.NotContains(e, e.eval("document.body.innerHTML"), "not ours")
	assert.Zero(e, e.count(&model.StaffReply{}, "1 = 1"))
}

func (e editor) repliesOnceTooOften() {
	e.open("/inbox/oA")
	assert.Contains(e, e.eval(`document.querySelector("#window").innerText`), "还可回复 5 条")
	e.write("[name=text]", "已为您退回。")
	for _, text := range []string{"您好", "收到", "请稍候", "正在核查", "很抱歉"} {
		status, answer := e.staffReply("oA", text)
		require.Equal(e, http.StatusAccepted, status, answer)
	}
	e.click("#send-reply", "#refusal")
	assert.Contains(e, e.eval("refusal.innerText"), "等对方再次留言")
	assert.Equal(e, "已为您退回。", e.valueOf("[name=text]"))
	checkLayout(e.browser, e.t, "refused-sixth-reply")
}

func (e editor) losesItsRole() {
	admin := e.logIn(access.Admin)
	require.Equal(e, http.StatusOK, admin.post("/staff/operator", "role", "auditor").status)
	e.click("#send-reply", "#refusal + #unplaced")
	assert.Contains(e, e.eval("refusal.innerText"), "您的角色无权")
	assert.Equal(e, "已为您退回。", e.eval(`unplaced.querySelector("p").innerText`))
	checkLayout(e.browser, e.t, "refused-role")
}
