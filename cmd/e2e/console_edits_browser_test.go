package e2e

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/internal/sim/testenv"
	"wxadvisor/model"
)

// editor is an admin at the console in Chromium.
type editor struct {
	*desk
	t       *testing.T
	browser context.Context
}

func (e editor) do(actions ...chromedp.Action[chromedp.Void]) {
	e.Helper()
	limited, cancel := context.WithTimeout(e.browser, 30*time.Second)
	defer cancel()
	err := chromedp.Do(limited, actions...)
	if err != nil {
		testenv.Screenshot(e.browser, e.t, "failure")
	}
	require.NoError(e, err)
}

func (e editor) open(path string) { e.do(chromedp.Navigate(e.url + "/console" + path)) }

func (e editor) write(field, text string) { e.do(chromedp.SendKeys(chromedp.CSS(field), text)) }

// click agrees to any question, and waits for what the click should bring.
func (e editor) click(button, outcome string) {
	e.Helper()
	e.eval(`window.confirm = () => true; ""`)
	e.do(chromedp.Click(chromedp.CSS(button)), chromedp.WaitVisible(chromedp.CSS(outcome)))
}

func (e editor) eval(script string) string {
	e.Helper()
	result, err := chromedp.Run(e.browser, chromedp.Evaluate[string](script))
	require.NoError(e, err)
	return result
}

func TestConsoleLosesNoWorkInABrowser(t *testing.T) {
	browser := testenv.Browser(t)
	e := editor{newDesk(t, setup{}).subscribers(3).serve(), t, browser}
	e.hire(access.Operator)
	require.NoError(t, chromedp.Do(browser, chromedp.Navigate(e.url+"/console"), chromedp.EmulateViewport(800, 420))) // shorter than a form
	e.write("[name=login]", e.hire(access.Admin))
	e.write("[name=password]", staffPassword)
	e.click("#log-in", "#new-push")
	e.editsBesideAColleague()
	e.savesAPassword()
	e.sendsAndGoesBack()
	e.keepsItsPlaceOnALivePage()

	e.open("/unreached?reason=refused")
	assert.Equal(t, "from=2026-01-05&to=&side=&push=&reason=refused&format=csv", e.eval(`{
		const button = document.querySelector("#export-csv");
		button.form.from.value = "2026-01-05";
		new URLSearchParams(new FormData(button.form, button)).toString();
	}`))
	checkLayout(browser, t, "unreached-export")
}

func (e editor) editsBesideAColleague() {
	e.must("clients", "set", "u_1", "--grade", "C4", "--name", "示例客户甲")
	e.open("/followers/u_1")
	e.click("[popovertarget=terms]", "#terms")
	e.write("#terms [name=phone]", "13800000001")
	e.write("#terms [name=tier]", "金卡")
	e.must("clients", "set", "u_1", "--grade", "C2", "--tier", "白金")
	e.click("#terms .primary", "#conflict")
	checkLayout(e.browser, e.t, "conflict")
	e.click("#terms .primary", ".flash:not(.bad)")
	assert.Regexp(e, `(?s)13800000001.*grade "C2".*tier "金卡"$`, e.must("clients", "show", "u_1"))

	e.defineSteady()
	e.open("/portfolios/steady/rebalance")
	e.write("[name=weights]", "510300 60%")
	e.write("[name=reason]", "按既定比例再平衡。")
	e.must("portfolios", "rebalance", "steady", "--weights", "510300=0.4", "--reason", "首次建仓。")
	e.click("#preview", "#conflict")
	checkLayout(e.browser, e.t, "rebalance-conflict")
}

func (e editor) savesAPassword() {
	const changed = "another long password"
	e.open("/staff")
	e.click("[popovertarget=edit-operator]", "#edit-operator")
	e.write("#edit-operator [name=password]", changed)
	e.must("staff", "set-name", "operator", "--name", "示例运营")
	e.click("#edit-operator .primary", "#conflict")
	checkLayout(e.browser, e.t, "staff-conflict")
	e.write("#edit-operator [name=password]", changed)
	e.click("#edit-operator .primary", ".flash:not(.bad)")
	assert.Equal(e, "/console/overview", e.visitor().logIn("operator", changed).path)
	assert.EqualValues(e, 1, e.count(&model.StaffMember{}, "name = '示例运营'"))
}

func (e editor) sendsAndGoesBack() {
	e.open("/pushes/new")
	e.click("#dry-run", "#send:enabled")
	e.write("[name=message]", "市场震荡，注意分散配置。")
	e.do(chromedp.WaitVisible(chromedp.CSS("#edited")), chromedp.WaitVisible(chromedp.CSS("#send:disabled")))
	checkLayout(e.browser, e.t, "compose-edited")
	e.click("#dry-run", "#send:enabled")
	e.click("#send", "#push")
	e.eval(`history.back(); ""`)
	e.do(chromedp.WaitVisible(chromedp.CSS("#send:enabled")))
	assert.Equal(e, "市场震荡，注意分散配置。", e.eval(`document.querySelector("[name=message]").value`))
	e.click("#send", "#push")
	assert.EqualValues(e, 1, e.count(&model.Push{}, "caller = 'staff:admin'"))
}

func (e editor) keepsItsPlaceOnALivePage() {
	e.must("sending", "stop", "--reason", "演练")
	e.must("sending", "stop", "--reason", "行情有误")
	id := e.startPush(`{"audience": "subscribers"}`)
	e.open("/pushes/" + id)
	e.eval(`window.cancel = document.querySelector("#push button.danger");
		cancel.focus();
		getSelection().selectAllChildren(document.querySelector("#push dd code"));
		""`)
	e.must("push", "pause", id)
	e.do(chromedp.WaitVisible(chromedp.CSS("#status [data-state=paused]")))
	assert.Equal(e, "true "+id, e.eval(`(document.activeElement === cancel) + " " + getSelection()`))
	checkLayout(e.browser, e.t, "stopped-again")

	// A slow click, on a button that each refresh meanwhile finds out of date.
	var x, y float64
	_, err := fmt.Sscan(e.eval(`window.pressed = document.querySelector("#push .primary");
		(({ x, y }) => (x + 9) + " " + (y + 9))(pressed.getBoundingClientRect())`), &x, &y)
	require.NoError(e, err)
	e.do(chromedp.MouseEvent("mousePressed", x, y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
	e.eval(`pressed.title = "out of date"; performance.clearResourceTimings(); ""`)
	e.eventually("the page has refreshed", func() bool {
		return e.eval(`String(performance.getEntriesByType("resource").length > 1)`) == "true"
	})
	e.do(chromedp.MouseEvent("mouseReleased", x, y, chromedp.ButtonLeft, chromedp.ClickCount(1)),
		chromedp.WaitVisible(chromedp.CSS("#status [data-state=held]")))
}

func TestAPreviewThatReachesNobodyInABrowser(t *testing.T) {
	browser := testenv.Browser(t)
	e := editor{newDesk(t, setup{}).serve(), t, browser}
	e.startAs(access.Operator)
	e.click("#new-push", "#dry-run")
	e.click("#dry-run", "#nobody")
	checkLayout(browser, t, "compose-nobody")
}
