package console

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"wxadvisor/internal/delivery"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/follower/audience"
	"wxadvisor/internal/schedule"
	"wxadvisor/templates"
)

// scheduleRow is a schedule as a page shows it.
type scheduleRow struct{ schedule.Status }

// Path is that of its page, following /console.
func (s scheduleRow) Path() string {
	return "/schedules/" + url.PathEscape(strings.ReplaceAll(s.Name, "/", "%2F"))
}

type schedulesData struct {
	Schedules []scheduleRow
	Runs      []schedule.Run
}

func (c *console) schedulesPage(r *request) error {
	all, err := c.Schedules.List(r.ctx)
	if err != nil {
		return err
	}
	var data schedulesData
	for _, status := range all {
		data.Schedules = append(data.Schedules, scheduleRow{status})
	}
	data.Runs, err = c.Schedules.Runs(r.ctx, "", schedule.RecentRuns)
	return r.show("schedules", data, err)
}

type scheduleData struct {
	// Schedule is zero on the page of a new one.
	Schedule scheduleRow
	Runs     []schedule.Run
	// Form is nil if it cannot be edited.
	Form *scheduleForm
	// ResumeWarnings is the version of the warnings over which resuming it has just been refused.
	ResumeWarnings string
}

// warningsField is the name of a button that goes ahead in spite of the warnings on its page. Its value is their version.
const warningsField = "warnings_seen"

func acceptedWarnings(r *request) schedule.Acceptance {
	return schedule.Acceptance{WarningsSeen: r.value(warningsField)}
}

// warningsIn returns the version of the warnings that err asks to have accepted, or "".
func warningsIn(err error) string {
	if refusal, found := errors.AsType[*schedule.WarningsError](err); found {
		return refusal.Version
	}
	return ""
}

type scheduleForm struct {
	// Saved is the text of each field, by its name.
	Saved  map[string]string
	Basis  basis
	Topics []follower.Topic
	// Audiences begin with all subscribers.
	Audiences []audience.Audience
	Robots    delivery.Robots
	InReview  bool
	// Warnings is the version of those over which saving has just been refused.
	Warnings string
}

// LacksAudience reports whether the chosen audience is gone. The form then keeps it, and never falls back to another.
func (f scheduleForm) LacksAudience() bool {
	chosen := f.Saved["audience"]
	return chosen != "" && !slices.ContainsFunc(f.Audiences, func(a audience.Audience) bool { return a.Name == chosen })
}

// LacksRobot is LacksAudience for the robot.
func (f scheduleForm) LacksRobot() bool {
	return f.Saved["robot"] != "" && f.Robots.Find(f.Saved["robot"]) == nil
}

func scheduleFields(r *request, s schedule.Schedule) []storedField {
	var holdings string
	if s.IncludePosition {
		holdings = tickedValue
	}
	return []storedField{
		{"rename_to", r.t("名称", "Name"), s.Name},
		{"at", r.t("时间", "Time"), s.At},
		{"request_type", r.t("类型", "Type"), s.RequestType},
		{"msg_type", r.t("发送方式", "Channel"), s.MsgType},
		{"audience", r.t("发送给", "To"), s.Audience},
		{"robot", r.t("群机器人", "Robot"), s.Robot},
		{"target_codes", r.t("标的", "Instruments"), strings.Join(s.TargetCodes, ", ")},
		{"include_position", r.t("结合持仓", "With holdings"), holdings},
	}
}

func (c *console) scheduleForm(r *request, saved schedule.Schedule) (*scheduleForm, error) {
	fields := scheduleFields(r, saved)
	form := &scheduleForm{
		Saved: map[string]string{}, Basis: r.basisOf(saved.Version, fields), Topics: schedule.Topics(),
		Robots: c.Outbox.Sender.Robots(), InReview: c.Pushes.Gate.Review, Warnings: warningsIn(r.refused),
	}
	for _, f := range fields {
		form.Saved[f.name] = f.text
	}
	everyone, everyoneErr := c.Audiences.Subscribers(r.ctx)
	named, namedErr := c.Audiences.List(r.ctx)
	form.Audiences = append([]audience.Audience{everyone}, named...)
	return form, cmp.Or(everyoneErr, namedErr)
}

func (c *console) newSchedulePage(r *request) error {
	form, err := c.scheduleForm(r, schedule.Schedule{})
	return r.show("schedule", scheduleData{Form: form}, err)
}

func (c *console) schedulePage(r *request) error {
	data, err := c.scheduleData(r)
	return r.show("schedule", data, err)
}

func (c *console) scheduleData(r *request) (data scheduleData, err error) {
	if data.Schedule.Status, err = c.Schedules.Get(r.ctx, r.param("name")); err != nil {
		return data, err
	}
	if data.Runs, err = c.Schedules.Runs(r.ctx, data.Schedule.Name, schedule.RecentRuns); err != nil {
		return data, err
	}
	if !data.Schedule.FromFile && c.allows(r.actor(), http.MethodPost, "/schedules/:name") {
		data.Form, err = c.scheduleForm(r, data.Schedule.Schedule)
	}
	return data, err
}

// draftedSchedule leaves out what does not apply, which the form hides and still submits.
func draftedSchedule(r *request) schedule.Definition {
	d := schedule.Definition{At: r.value("at"), RequestType: r.value("request_type"), MsgType: r.value("msg_type")}
	if d.Topic() != follower.Morning {
		d.TargetCodes, d.IncludePosition = splitList(r.value("target_codes")), r.value("include_position") != ""
	}
	if d.IsForRobot() {
		d.Robot = r.value("robot")
	} else {
		d.Audience = r.value("audience")
	}
	return d
}

func (c *console) addSchedule(r *request) error {
	return c.putSchedule(r, schedule.Change{Name: r.value("name"), MustBeNew: true})
}

func (c *console) editSchedule(r *request) error {
	change := schedule.Change{Name: r.param("name"), RenameTo: r.value("rename_to"), Version: r.value("version")}
	return c.putSchedule(r, change)
}

func (c *console) putSchedule(r *request, change schedule.Change) error {
	change.Definition, change.Acceptance = draftedSchedule(r), acceptedWarnings(r)
	saved, err := c.Schedules.Put(r.ctx, r.actor(), change)
	if err != nil {
		return err
	}
	return r.redirect("/schedules", r.t("已保存。", "Saved. ")+whatComesNext(r, saved))
}

func whatComesNext(r *request, s schedule.Status) string {
	if s.Paused {
		return r.t("%s 已暂停，恢复前不再执行；已开始的推送不受影响。",
			"%s is paused until it is resumed. A push that it has already started goes on.", s.Name)
	}
	return r.t("%s 下次执行：%s。", "%s next runs at %s.", s.Name, templates.Minute(s.NextRun))
}

// pauseSchedule names no version: a pause undoes nobody's work, and must not fail with the time about to come.
func (c *console) pauseSchedule(r *request) error {
	paused, err := c.Schedules.Pause(r.ctx, r.actor(), schedule.Ref{Name: r.param("name")})
	return r.finish(err, r.back("/schedules"), whatComesNext(r, paused))
}

// resumeSchedule shows any warnings on the schedule's own page, since a row of the list has no room for them.
func (c *console) resumeSchedule(r *request) error {
	resumption := schedule.Resumption{Name: r.param("name"), Version: r.value("version"), Acceptance: acceptedWarnings(r)}
	resumed, err := c.Schedules.Resume(r.ctx, r.actor(), resumption)
	if warnings := warningsIn(err); warnings != "" {
		data, readErr := c.scheduleData(r)
		data.ResumeWarnings = warnings
		r.gin.Request.Form.Set(pageField, "/console"+data.Schedule.Path()) // its forms belong to that page, and not to the list
		return r.showForm("schedule", data, cmp.Or(readErr, err))
	}
	return r.finish(err, r.back("/schedules"), r.t("已恢复。", "Resumed. ")+whatComesNext(r, resumed))
}

func (c *console) deleteSchedule(r *request) error {
	err := c.Schedules.Delete(r.ctx, r.actor(), schedule.Ref{Name: r.param("name"), Version: r.value("version")})
	return r.finish(err, "/schedules", r.t("已删除。", "Deleted."))
}
