package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"wxadvisor/cmd/internal/app"
	"wxadvisor/internal/access"
	"wxadvisor/internal/ops/doctor"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/schedule"
	"wxadvisor/internal/sim/testenv"
	"wxadvisor/model"
)

const (
	// tuesdayAtThree is 40 minutes before the schedules of these tests.
	tuesdayAtThree = "REPLAY_AT=2026-06-30T15:00:00+08:00"
	closingInFile  = "SCHEDULES=[{name: closing, at: '15:40', request_type: closing, audience: subscribers}]"
)

var scheduler = access.Actor{Door: access.CommandLine}

// timetable is a desk with two replicas that look at the schedules only when a test says so, and send nothing.
type timetable struct {
	*desk
	*schedule.Service
	replicas []*schedule.Runner
}

func newTimetable(t *testing.T, dialect model.Dialect, settings ...string) *timetable {
	d := newDesk(t, setup{dialect: dialect, settings: append([]string{tuesdayAtThree}, settings...)})
	return (&timetable{desk: d}).restart()
}

// restart replaces the replicas by two with other settings.
func (tt *timetable) restart(settings ...string) *timetable {
	tt.set(settings...)
	tt.replicas = nil
	for range 2 {
		p, opened := tt.process(), make(chan *schedule.Runner, 1)
		tt.background(func(ctx context.Context) error {
			defer close(opened)
			return p.WithApp(context.WithoutCancel(ctx), func(a *app.App) error {
				opened <- a.ScheduleRunner()
				<-ctx.Done()
				return nil
			})
		})
		tt.replicas = append(tt.replicas, <-opened)
	}
	require.NotContains(tt, tt.replicas, (*schedule.Runner)(nil))
	tt.Service = tt.replicas[0].Service
	return tt
}

// jump moves the business clock to a time such as "06-30 15:41", in the year that it is in.
func (tt *timetable) jump(when string) {
	now := tt.Market.Now()
	then, err := time.ParseInLocation("2006 01-02 15:04", fmt.Sprint(now.Year(), " ", when), clock.Shanghai)
	require.NoError(tt, err)
	tt.wall.Advance(then.Sub(now))
}

// at jumps, and has both replicas look at once, twice over.
func (tt *timetable) at(when string) {
	tt.Helper()
	tt.jump(when)
	for range 2 {
		var looks errgroup.Group
		for _, replica := range tt.replicas {
			looks.Go(func() error { return replica.FireDue(tt.Context()) })
		}
		require.NoError(tt, looks.Wait())
	}
}

func closingAt(name, at string) schedule.Change {
	return schedule.Change{Name: name, Definition: schedule.Definition{At: at, RequestType: "closing", Audience: "subscribers"}}
}

// put saves a schedule in spite of any warnings.
func (tt *timetable) put(change schedule.Change) schedule.Status {
	tt.Helper()
	change.AcceptWarnings = true
	saved, err := tt.Put(tt.Context(), scheduler, change)
	require.NoError(tt, err)
	return saved
}

func (tt *timetable) status(name string) schedule.Status {
	tt.Helper()
	status, err := tt.Get(tt.Context(), name)
	require.NoError(tt, err)
	return status
}

// results returns a schedule's runs, oldest first, as in "06-30 skipped paused".
func (tt *timetable) results(name string) []string {
	runs, err := tt.Runs(tt.Context(), name, schedule.RecentRuns)
	require.NoError(tt, err)
	slices.Reverse(runs)
	return collect.Map(runs, func(r schedule.Run) string {
		return strings.TrimSpace(fmt.Sprint(r.DueAt.Format("01-02"), " ", r.Outcome, " ", r.Reason))
	})
}

func (tt *timetable) alerts(saying string) int64 {
	return tt.count(&model.Job{}, "kind = 'post' AND payload LIKE ?", "%"+saying+"%")
}

func nextRun(s schedule.Status) string { return s.NextRun.Format("01-02 15:04") }

func TestAStoredScheduleFiresOnceADayWhateverIsDoneToIt(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		tt := newTimetable(t, dialect)
		assert.Equal(t, "06-30 15:40", nextRun(tt.put(closingAt("收盘", "15:40"))))
		tt.at("06-30 15:39")
		assert.Zero(t, tt.pushes())
		tt.at("06-30 15:41")
		assert.EqualValues(t, 1, tt.pushes())

		assert.Equal(t, "07-01 16:00", nextRun(tt.put(closingAt("收盘", "16:00"))), "moved")
		tt.at("06-30 16:01")

		renamed := closingAt("收盘", "16:10")
		renamed.RenameTo, renamed.RequestType = "复盘", "intraday"
		assert.Equal(t, "07-01 16:10", nextRun(tt.put(renamed)), "renamed")
		tt.at("06-30 16:11")
		assert.Equal(t, []string{"06-30 started"}, tt.results("复盘"))

		require.NoError(t, tt.Delete(t.Context(), scheduler, schedule.Ref{Name: "复盘"}))
		for i, name := range []string{"another name", "收盘", "复盘"} {
			at := fmt.Sprint("17:", i+1, "0")
			assert.Equal(t, "07-01 "+at, nextRun(tt.put(closingAt(name, at))), "created again as %s", name)
			tt.at(fmt.Sprint("06-30 17:", i+1, "1"))
		}
		assert.EqualValues(t, 1, tt.pushes())
		assert.Equal(t, []string{"06-30 skipped already_sent"}, tt.results("another name"))

		tt.at("07-01 17:31")
		assert.EqualValues(t, 4, tt.pushes(), "the next day, each of the three is its own")
	})
}

func TestASecondScheduleToTheSamePeopleFiresToo(t *testing.T) {
	t.Parallel()
	tt := newTimetable(t, model.SQLite)
	tt.put(closingAt("first", "15:10"))
	tt.put(closingAt("third", "15:50"))
	tt.at("06-30 15:11")
	tt.put(closingAt("second", "15:30"))
	tt.at("06-30 15:31")
	tt.must("schedules", "delete", "first")
	tt.at("06-30 15:51")
	assert.EqualValues(t, 3, tt.pushes())
}

func TestAScheduleNeverCatchesUpWithATimeBeforeItsLastChange(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		tt := newTimetable(t, dialect, closingInFile)
		tt.put(closingAt("moved", "16:30"))
		tt.put(closingAt("resumed", "15:40"))
		tt.put(closingAt("saved unchanged", "15:44"))
		tt.must("schedules", "pause", "resumed")
		tt.must("schedules", "pause", "closing")
		tt.restart().at("06-30 15:41")

		tt.jump("06-30 15:45")
		tt.put(closingAt("created", "15:40"))
		tt.put(closingAt("moved", "15:40"))
		tt.put(closingAt("saved unchanged", "15:44"))
		assert.Contains(t, tt.must("schedules", "resume", "resumed", "--accept-warnings"), "next 2026-07-01 15:40")
		tt.must("schedules", "resume", "closing", "--accept-warnings")
		tt.at("06-30 15:46")
		for name, want := range map[string]string{
			"created": "skipped set_late", "moved": "skipped set_late", "resumed": "skipped paused", "closing": "skipped paused",
			"saved unchanged": "started",
		} {
			assert.Equal(t, []string{"06-30 " + want}, tt.results(name), name)
		}
		assert.EqualValues(t, 1, tt.pushes())

		assert.Equal(t, "06-30 16:00", nextRun(tt.put(closingAt("created", "16:00"))), "it has not fired, and the time is to come")
		tt.at("06-30 16:01")
		assert.Equal(t, []string{"06-30 started"}, tt.results("created"))
		assert.Zero(t, tt.alerts(""))
	})
}

func TestAPauseHoldsOnAReplicaThatIsAboutToFire(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		tt := newTimetable(t, dialect)
		tt.put(closingAt("closing", "15:40"))
		tt.at("06-30 15:39")
		tt.jump("06-30 15:41")
		other := tt.replicas[1]
		mayRun := other.MayRun
		other.MayRun = func(ctx context.Context, due time.Time) (bool, error) { // by now it has read the schedule as active
			_, err := tt.Pause(ctx, scheduler, schedule.Ref{Name: "closing"})
			require.NoError(t, err)
			other.MayRun = mayRun
			return mayRun(ctx, due)
		}
		require.NoError(t, other.FireDue(t.Context()))
		tt.at("06-30 15:42")
		assert.Zero(t, tt.pushes())
		assert.Equal(t, []string{"06-30 skipped paused"}, tt.results("closing"))
	})
}

func TestAStaleEditOfAScheduleIsAConflict(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		tt, ctx := newTimetable(t, dialect), t.Context()
		edit := closingAt("closing", "15:50")
		edit.Version = tt.put(closingAt("closing", "15:40")).Version
		paused, err := tt.Pause(ctx, scheduler, schedule.Ref{Name: "closing"})
		require.NoError(t, err)
		_, err = tt.Put(ctx, scheduler, edit)
		assert.Equal(t, "changed_by_another", faultCode(err))

		tt.must("schedules", "resume", "closing")
		tt.must("schedules", "pause", "closing")
		stale := schedule.Ref{Name: "closing", Version: paused.Version}
		_, err = tt.Resume(ctx, scheduler, schedule.Resumption{Name: stale.Name, Version: stale.Version})
		assert.Equal(t, "changed_by_another", faultCode(err), "an old tab does not lift a newer pause")
		assert.Equal(t, "changed_by_another", faultCode(tt.Delete(ctx, scheduler, stale)))

		edit.Version = tt.status("closing").Version
		assert.True(t, tt.put(edit).Paused, "saving does not resume")
		tt.must("schedules", "delete", "closing")
		_, err = tt.Put(ctx, scheduler, edit)
		assert.Equal(t, "stale_version", faultCode(err), "an old tab does not bring it back")
		assert.EqualValues(t, 6, tt.count(&model.AuditEntry{}, "action LIKE 'schedule.%' AND subject = 'closing'"))
	})
}

func TestAPauseLongAfterItsTimeIsNotWhyAScheduleDidNotRun(t *testing.T) {
	t.Parallel()
	tt := newTimetable(t, model.SQLite, closingInFile, "REPLAY_AT=2026-06-30T20:00:00+08:00")
	tt.at("06-30 20:01")
	tt.must("schedules", "pause", "closing")
	tt.at("06-30 20:02")
	assert.Nil(t, tt.status("closing").LastRun)
}

func TestTheFileKeepsItsNamesAndItsKeys(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		tt := newTimetable(t, dialect)
		tt.put(closingAt("closing", "15:20"))
		tt.restart(closingInFile).at("06-30 15:21")
		clash := tt.status("closing")
		assert.Equal(t, []string{"15:40", "15:20"}, []string{clash.At, clash.Overridden.At})
		assert.Zero(t, tt.pushes())

		tt.mustRefuse("is in the configuration file", "schedules", "set", "closing", "--at", "16:00", "--type", "closing", "--audience", "subscribers")
		_, err := tt.Put(t.Context(), scheduler, closingAt("Closing", "16:00"))
		assert.Equal(t, "schedule_exists", faultCode(err))
		tt.must("schedules", "delete", "closing")
		assert.Nil(t, tt.status("closing").Overridden)
		tt.mustRefuse("is in the configuration file", "schedules", "delete", "closing")

		tt.at("06-30 15:41")
		assert.EqualValues(t, 1, tt.count(&model.PushKey{}, "id = ?", model.HashID("key", "schedule:closing", "2026-06-30")), "as released")
		tt.execSQL("DELETE FROM schedule_runs") // the release before kept none
		tt.restart().at("06-30 15:42")
		assert.NotNil(t, tt.status("closing").LastRun.Push)

		tt.restart(strings.Replace(closingInFile, "name: closing", "name: 收盘/复盘", 1)).at("06-30 15:43")
		assert.Equal(t, []string{"06-30 skipped already_sent"}, tt.results("收盘/复盘"), "renamed in the file")
		assert.True(t, tt.status("收盘%2F复盘").FromFile)
		assert.EqualValues(t, 1, tt.pushes())
	})
}

func TestAScheduleThatCannotStartSaysWhy(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		tt := newTimetable(t, dialect)
		tt.must("audiences", "set", "VIP", "--tiers", "金卡")
		tt.must("schedules", "set", "gold", "--at", "15:40", "--type", "morning", "--audience", "VIP", "--accept-warnings")
		tt.must("schedules", "set", "group", "--at", "15:40", "--type", "closing", "--msg-type", "robot")
		tt.mustRefuse("a schedule sends to vip: first change or remove gold", "audiences", "delete", "VIP")
		tt.mustRefuse("no robot is called", "schedules", "set", "x", "--at", "15:40", "--type", "closing", "--msg-type", "robot", "--robot", "sales")

		tt.execSQL("DELETE FROM audiences")
		tt.restart("ROBOTS__0__NAME=sales").at("06-30 15:41")
		tt.at("06-30 17:00")
		assert.Equal(t, []string{"06-30 failed no_audience"}, tt.results("gold"))
		assert.Equal(t, []string{"06-30 failed no_robot"}, tt.results("group"), "it does not go to whichever robot is now first")
		assert.Equal(t, []int64{1, 1}, []int64{tt.alerts("gold"), tt.alerts("group")})

		tt.must("audiences", "set", "VIP", "--tiers", "金卡")
		tt.restart().at("07-06 12:00") // after an outage, and a weekend
		assert.Equal(t, []string{"06-30 failed no_audience", "07-01 missed too_late", "07-02 missed too_late", "07-03 missed too_late"}, tt.results("gold"))
		assert.Zero(t, tt.pushes())
		_, failing, _, err := tt.States(t.Context())
		require.NoError(t, err)
		assert.Equal(t, 2, failing)
	})
}

func TestDoctorKnowsStoredSchedules(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{settings: []string{"WECHAT__DAILY_QUOTA=100"}}).subscribers(60)
	for _, name := range []string{"closing", "again"} {
		d.must("schedules", "set", name, "--at", "16:00", "--type", "closing", "--audience", "subscribers", "--accept-warnings")
	}
	d.diagnose().expect(t, "reach", doctor.Warn, "the schedules need 120 messages a day")
	d.must("schedules", "pause", "again")
	d.must("schedules", "set", "group", "--at", "16:00", "--type", "closing", "--msg-type", "robot")
	d.diagnose().expect(t, "reach", doctor.OK, "")
	d.diagnose("ROBOTS__0__NAME=sales").expect(t, "reach", doctor.Fail, "group posts to the robot ops")
	d.diagnose(closingInFile).expect(t, "reach", doctor.Warn, "the stored schedule closing does not fire")

	d.execSQL("DROP TABLE schedules") // as before an upgrade
	d.diagnose(closingInFile).expect(t, "reach", doctor.OK, "")
}

func TestTheNextRunFollowsTheCalendar(t *testing.T) {
	t.Parallel()
	tt := newTimetable(t, model.SQLite, "REPLAY_AT=2027-09-30T16:00:00+08:00")
	afterHoliday := tt.put(closingAt("closing", "15:40"))
	assert.Equal(t, "10-08 15:40", nextRun(afterHoliday))
	assert.False(t, afterHoliday.BeyondCalendar || afterHoliday.InQuietHours)
	assert.True(t, tt.put(closingAt("night", "23:00")).InQuietHours)
	tt.jump("12-31 16:00")
	assert.Contains(t, tt.must("schedules", "list"), "next 2028-01-03 15:40\tthe calendar does not reach")
}

func TestATimeThatDoesNotSuitTheTypeIsPointedOut(t *testing.T) {
	t.Parallel()
	tt := newTimetable(t, model.SQLite)
	for when, want := range map[string]bool{
		"closing 14:59": true, "closing 15:00": false, "morning 08:30": false, "morning 15:00": true,
		"intraday 09:29": true, "intraday 09:30": false, "intraday 15:00": true, "position_change 20:00": false,
	} {
		topic, at, _ := strings.Cut(when, " ")
		change := closingAt(strings.NewReplacer(" ", "-", ":", "").Replace(when), at)
		change.RequestType = topic
		assert.Equal(t, want, tt.put(change).IllTimed, when)
	}
	assert.Contains(t, tt.must("schedules", "list"), "no closing prices to review\tsome recipients may get this type twice, as it is also sent by closing-1500")
}

func TestSchedulesThatReachTheSamePeopleArePointedOut(t *testing.T) {
	t.Parallel()
	tt := newTimetable(t, model.SQLite)
	tt.withTiers()
	tt.must("audiences", "set", "gold", "--tiers", "金卡")
	tt.must("audiences", "set", "wider", "--tiers", "金卡,无人")
	tt.must("audiences", "set", "apart", "--tiers", "无人")
	set := func(name, topic string, to ...string) []string {
		tt.must(append([]string{"schedules", "set", name, "--at", "15:40", "--accept-warnings", "--type", topic}, to...)...)
		return tt.status(name).Overlaps
	}
	assert.Empty(t, set("gold", "closing", "--audience", "gold"))
	assert.Empty(t, set("apart", "closing", "--audience", "apart"))
	assert.Empty(t, set("note", "morning", "--audience", "subscribers"))
	assert.Empty(t, set("note2", "morning", "--audience", "gold"), "a follower is pushed one note a day")
	assert.Empty(t, set("group", "closing", "--msg-type", "robot"))
	assert.Equal(t, []string{"group"}, set("group2", "closing", "--msg-type", "robot", "--robot", "ops"))
	assert.Equal(t, []string{"gold"}, set("wider", "closing", "--audience", "wider"))
	assert.Equal(t, []string{"apart"}, set("apart2", "closing", "--audience", "apart"))
	tt.must("schedules", "pause", "gold")
	assert.Equal(t, []string{"apart", "apart2", "wider"}, set("all", "closing", "--audience", "subscribers"))
	assert.Equal(t, []string{"all", "wider"}, tt.status("gold").Overlaps, "said before it is resumed")
}

func TestAScheduleWithWarningsTakesEffectOnlyOnceTheyAreAccepted(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		tt, ctx := newTimetable(t, dialect, closingInFile), t.Context()
		refusal := func(change schedule.Change) *schedule.WarningsError {
			_, err := tt.Put(ctx, scheduler, change)
			require.Equal(t, "schedule_has_warnings", faultCode(err))
			found, _ := errors.AsType[*schedule.WarningsError](err)
			return found
		}
		second := closingAt("second", "15:50")
		assert.ErrorContains(t, refusal(second), "also sent by closing")
		assert.ErrorContains(t, refusal(closingAt("second", "23:00")), "quiet hours")
		assert.Zero(t, tt.count(&model.Schedule{}, "1 = 1"))

		second.WarningsSeen = refusal(second).Version
		early := second
		early.At = "14:00"
		assert.ErrorContains(t, refusal(early), "before the close", "that one was not seen")
		_, err := tt.Put(ctx, scheduler, second)
		require.NoError(t, err)
		set := []string{"schedules", "set", "second", "--type", "closing", "--audience", "subscribers", "--at"}
		tt.must(append(set, "15:50")...) // it changes nothing
		tt.mustRefuse("add --accept-warnings", append(set, "15:55")...)

		tt.must("schedules", "pause", "second")
		tt.must(append(set, "15:55")...)
		tt.mustRefuse("also sent by closing", "schedules", "resume", "second")
		tt.at("06-30 15:56")
		assert.Equal(t, []string{"06-30 skipped paused"}, tt.results("second"))
		assert.Equal(t, []string{"06-30 started"}, tt.results("closing"))
		tt.must("schedules", "resume", "second", "--accept-warnings")
	})
}

func TestOfTwoOverlappingSchedulesSavedAtOnceOneIsWarned(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		tt := newTimetable(t, dialect)
		tt.withTiers()
		tt.must("audiences", "set", "gold", "--tiers", "金卡")
		tt.must("audiences", "set", "wider", "--tiers", "金卡,无人")
		var saves errgroup.Group
		for i, name := range []string{"gold", "wider"} {
			change := closingAt(name, "15:40")
			change.Audience = name
			saves.Go(func() error {
				_, err := tt.replicas[i].Put(t.Context(), scheduler, change)
				return err
			})
		}
		assert.Equal(t, "schedule_has_warnings", faultCode(saves.Wait()))
		assert.EqualValues(t, 1, tt.count(&model.Schedule{}, "1 = 1"))
	})
}

func TestAScheduleDoesNotRepeatWhatARestoreHasLost(t *testing.T) {
	inFileAt := func(at string) string {
		return "SCHEDULES=[{name: group, at: '" + at + "', request_type: closing, msg_type: robot}]"
	}
	for name, edit := range map[string]func(tt *timetable){
		"left alone": func(*timetable) {},
		"moved after a worker has run": func(tt *timetable) {
			tt.at("06-30 15:55")
			assert.Equal(tt, "07-01 16:00", nextRun(tt.put(closingAt("closing", "16:00"))))
		},
		"moved at once": func(tt *timetable) {
			assert.Equal(tt, "07-01 16:00", nextRun(tt.put(closingAt("closing", "16:00"))))
		},
		"deleted and created again": func(tt *timetable) {
			tt.must("schedules", "delete", "closing")
			assert.Equal(tt, "07-01 16:00", nextRun(tt.put(closingAt("another", "16:00"))))
		},
		"moved in the file": func(tt *timetable) { tt.restart(inFileAt("16:00")) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, setup{settings: []string{tuesdayAtThree}})
			d.set(inFileAt("15:40"))
			d.must("schedules", "set", "closing", "--at", "15:40", "--type", "closing", "--audience", "subscribers")
			d.must("schedules", "set", "later", "--at", "15:58", "--type", "position_change", "--audience", "subscribers")
			backupPath := d.takeBackup()
			d.wall.Advance(45 * time.Minute)
			require.NoError(t, d.db.Close())
			d.must("restore", backupPath, "--replace")
			d.reopen()

			tt := (&timetable{desk: d}).restart()
			edit(tt)
			tt.at("06-30 16:01")
			assert.Equal(t, []string{"06-30 skipped restored"}, tt.results("closing"))
			assert.Equal(t, []string{"06-30 skipped restored"}, tt.results("group"))
			assert.Equal(t, []string{"06-30 started"}, tt.results("later"))
			assert.EqualValues(t, 1, tt.pushes())
			tt.at("07-01 16:01")
			assert.EqualValues(t, 4, tt.pushes())
		})
	}
}

func TestAScheduleFromTheAPIGoesOutFromRunningReplicas(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect, settings: []string{
			tuesdayAtThree,
			"API_KEYS__1={name: control, key: control-" + testAPIKey + ", scopes: [control]}",
			"API_KEYS__2={name: both, key: both-" + testAPIKey + ", scopes: [control, push]}",
		}}).subscribers(2).serve()
		d.listener = testenv.Listen(t)
		d.serve()
		const path, body = "/api/v1/schedules/closing", `{"at": "15:40", "request_type": "closing", "audience": "subscribers", "target_codes": "510300"}`
		for _, key := range []string{"", "control-", "both-"} {
			status, answer := d.api("PUT", path, body, "Authorization: Bearer "+key+testAPIKey)
			assert.Equal(t, key != "both-", status == http.StatusForbidden, answer)
		}
		status, answer := d.api("PUT", path+"2", body, "Authorization: Bearer both-"+testAPIKey)
		assert.Equal(t, http.StatusConflict, status, answer)
		d.wall.Advance(41 * time.Minute)
		var got schedule.Status
		d.eventually("its push is delivered", func() bool {
			_, answer := d.api("GET", path, "")
			require.NoError(t, json.Unmarshal([]byte(answer), &got))
			return got.LastRun != nil && got.LastRun.Push.Counts.Delivered == 2
		})
		assert.Equal(t, []string{"sh510300"}, got.TargetCodes)
		assert.Equal(t, "07-01 15:40", nextRun(got))
		_, runs := d.api("GET", path+"/runs", "")
		assert.Contains(t, runs, got.LastRun.Push.ID)

		status, _ = d.api("POST", path+"/pause", "")
		assert.Equal(t, http.StatusOK, status)
		status, _ = d.api("POST", path+"/resume", "")
		assert.Equal(t, http.StatusForbidden, status)
		d.waitMetric(`schedules{state="paused"} 1`)
		d.wall.Advance(24 * time.Hour)
		d.eventually("the next day is skipped", func() bool { return d.count(&model.ScheduleRun{}, "reason = 'paused'") == 1 })
		assert.EqualValues(t, 1, d.pushes())

		status, answer = d.api("PUT", path+"2", strings.Replace(body, "{", `{"accept_warnings": true, `, 1), "Authorization: Bearer both-"+testAPIKey)
		assert.Equal(t, http.StatusOK, status, answer)
		for resumption, want := range []int{http.StatusConflict, http.StatusOK} {
			status, answer = d.api("POST", path+"/resume", fmt.Sprintf(`{"accept_warnings": %t}`, resumption == 1), "Authorization: Bearer both-"+testAPIKey)
			assert.Equal(t, want, status, answer)
		}
	})
}

func TestAScheduleInReviewModeWaitsForAnAdviser(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{settings: []string{tuesdayAtThree, "COMPLIANCE__REVIEW=true"}}).subscribers(1).serve()
	operator := d.logIn(access.Operator)
	assert.Contains(t, operator.get("/schedules/_new").body, "已开启审核")
	operator.post("/schedules", "name", "closing", "at", "15:40", "request_type", "closing", "audience", "subscribers", "target_codes", "510300")
	d.wall.Advance(41 * time.Minute)
	view := d.pendingReviews(1)[0]
	d.eventually("the page says what it waits for", func() bool { return strings.Contains(operator.get("/schedules").body, "等待审核") })
	assert.Zero(t, d.sendCalls())
	d.must("review", "approve", view.ID, "--as", d.hire(access.Adviser))
	d.waitDelivered(1)
}
