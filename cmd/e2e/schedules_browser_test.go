package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"wxadvisor/internal/access"
	"wxadvisor/internal/sim/testenv"
	"wxadvisor/model"
)

func TestSchedulesInABrowser(t *testing.T) {
	browser := testenv.Browser(t)
	d := newDesk(t, setup{settings: []string{tuesdayAtThree}}).withTiers()
	d.must("audiences", "set", "金卡客户", "--tiers", "金卡")
	d.must("schedules", "set", "desk", "--at", "08:30", "--type", "morning", "--audience", "subscribers")
	d.set("SCHEDULES=[{name: desk, at: '15:35', request_type: closing, msg_type: robot}, {name: vip, at: '15:38', request_type: closing, audience: vip}]")
	e := editor{d.serve(), t, browser}
	e.startAs(access.Operator)
	choose := func(name, value string) {
		e.eval(`document.querySelector(".schedule-form").elements["` + name + `"].value = "` + value + `"`)
	}
	shown := func() string {
		return e.eval(`[...document.querySelectorAll(".schedule-form [name]")].filter((f) => f.checkVisibility()).map((f) => f.name).join(" ")`)
	}
	text := func(selector string) string { return e.eval(`document.querySelector("` + selector + `").innerText`) }

	e.open("/schedules")
	e.click("#new-schedule", ".schedule-form")
	assert.Equal(t, "name at request_type msg_type audience audience target_codes include_position", shown())
	assert.Regexp(t, `金卡客户\s+2 人$`, text(".choices"))
	choose("request_type", "intraday")
	assert.Regexp(t, `金卡客户\s+1 人$`, text(".choices"))
	choose("request_type", "morning")
	choose("msg_type", "robot")
	assert.Equal(t, "name at request_type msg_type robot", shown())

	choose("request_type", "closing")
	choose("msg_type", "template")
	choose("at", "15:40")
	e.write("[name=name]", "金卡收盘复盘")
	e.write("[name=target_codes]", "510300 510500")
	e.click("#save", ".bad")
	assert.Contains(t, text("main"), "请选择全部订阅者或一个客群")
	checkLayout(browser, t, "schedule-new")
	choose("audience", "金卡客户")
	e.click("#save", ".schedules")
	assert.Contains(t, text(".flash"), "下次执行：2026-06-30 15:40")

	e.wall.Advance(41 * time.Minute)
	e.eventually("all have run", func() bool {
		return e.count(&model.Push{}, "status = 'done'") == 2 && e.count(&model.ScheduleRun{}, "outcome = 'failed'") == 1
	})
	e.settled("")
	e.open("/schedules")
	e.click(".schedules .pause", ".resume")
	assert.Regexp(t, `(?s)desk.*来自配置文件.*名称冲突.*已暂停.*vip.*客群不存在.*金卡收盘复盘.*2026-07-01 15:40.*送达 \d / 2`, text(".schedules"))
	checkLayout(browser, t, "schedules")
	e.must("schedules", "pause", "desk")
	e.click(".resume", ".flash.bad")
	assert.Contains(t, e.must("schedules", "list"), "\tpaused\t")
	e.click(".resume", ".flash:not(.bad)")

	e.open("/schedules/desk")
	assert.Empty(t, shown())
	checkLayout(browser, t, "schedule-from-file")
	e.click("#delete", ".schedules")
	assert.NotContains(t, text(".schedules"), "名称冲突")

	e.open("/schedules/金卡收盘复盘")
	choose("at", "15:50")
	e.must("schedules", "set", "金卡收盘复盘", "--at", "15:40", "--type", "closing", "--audience", "金卡客户", "--codes", "510300")
	e.click("#save", "#conflict")
	checkLayout(browser, t, "schedule-conflict")
	e.click("#save", ".schedules")
	assert.Regexp(t, `(?s)sh510300\s+15:50.*2026-07-01 15:50`, text(".schedules"))
	e.open("/schedules?lang=en")
	assert.Contains(t, text(".schedules"), "Its audience does not exist")
	checkLayout(browser, t, "schedules-en")

	const warnings = `(?s)早于 15:00 收盘.*可能重复收到：vip, 金卡收盘复盘`
	e.open("/schedules/_new?lang=zh")
	e.write("[name=name]", "early")
	choose("at", "16:00")
	choose("audience", "subscribers")
	e.click("#save", "#save-anyway")
	choose("at", "14:00")
	e.click("#save-anyway", "[name=at][value='14:00']")
	assert.Regexp(t, warnings, text("#refusal"), "a warning that was not on the page is not accepted")
	assert.NotContains(t, e.must("schedules", "list"), "early")
	checkLayout(browser, t, "schedule-save-anyway")
	e.click("#save-anyway", ".schedules")

	e.must("schedules", "pause", "early")
	e.open("/schedules")
	e.click(".resume", "#resume-anyway")
	assert.Regexp(t, warnings, text("#refusal"))
	checkLayout(browser, t, "schedule-resume-anyway")
	assert.Equal(t, "/console/schedules/early", e.eval(`document.querySelector(".schedule-form").elements._page.value`))
	e.click("#resume-anyway", ".flash:not(.bad)")
	assert.NotContains(t, e.must("schedules", "list"), "\tpaused\t")

	e.open("/schedules?lang=zh")
	assert.Regexp(t, warnings, text(".schedules"))
	checkLayout(browser, t, "schedules-warnings")
	e.open("/schedules/early")
	assert.Regexp(t, warnings, text(".schedule-facts"))
	checkLayout(browser, t, "schedule-warnings")
}
