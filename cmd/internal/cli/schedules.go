package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/input"
	"wxadvisor/internal/schedule"
	"wxadvisor/templates"
)

func (p *Process) schedulesCommand() *cobra.Command {
	list := p.appCommand("list", "List the schedules, with their next runs and last results", func(c call) error {
		all, err := c.Schedules.List(c.ctx)
		return show(p, all, err, func(all []schedule.Status) {
			for _, status := range all {
				p.printSchedule(status)
			}
		})
	})
	var ref schedule.Ref
	remove := p.appCommand("delete NAME", "Delete a schedule that is not in the configuration file", func(c call) error {
		ref.Name = c.args[0]
		return p.confirm(c.Schedules.Delete(c.ctx, c.actor, ref), "Deleted %s.", ref.Name)
	})
	versionFlag(remove, &ref.Version)
	return group("schedules", "Keep the pushes that go out on every trading day",
		p.withJSON(list, "print JSON"), p.schedulesSetCommand(),
		p.schedulesPauseCommand(), p.schedulesResumeCommand(), remove)
}

func (p *Process) schedulesSetCommand() *cobra.Command {
	var change schedule.Change
	command := p.appCommand("set NAME", "Create or replace a schedule", func(c call) error {
		change.Name = c.args[0]
		saved, err := c.Schedules.Put(c.ctx, c.actor, change)
		if err == nil {
			p.warnIfNoWorker(c, "Schedules fire only while one is.")
		}
		return show(p, saved, withHowToAccept(err), p.printSchedule)
	})
	command.Long = command.Short + ", whole: a flag that is left out takes its default.\n" +
		"It fires once on each trading day, and not today if its time has passed or it has already fired."
	command.Example = "  wxadvisor schedules set 收盘复盘 --at 15:40 --type closing --audience subscribers --include-position"
	versionFlag(command, &change.Version)
	acceptWarningsFlag(command, &change.Acceptance)
	flags := command.Flags()
	flags.StringVar(&change.At, "at", "", "the `TIME` in Shanghai, such as 15:40")
	flags.StringVar(&change.RequestType, "type", "", "closing, intraday, position_change or morning")
	flags.StringVar(&change.Audience, "audience", "", "subscribers, or the `NAME` of an audience")
	flags.StringVar(&change.MsgType, "msg-type", "template", "template or robot")
	flags.StringVar(&change.Robot, "robot", "", "the robot's `NAME` (default the first configured)")
	flags.BoolVar(&change.IncludePosition, "include-position", false, "also cover each recipient's holdings")
	flags.Func("codes", "instrument `CODES`, separated by commas (default the watchlist)", func(text string) error {
		change.TargetCodes = append(change.TargetCodes, input.Split(text)...)
		return nil
	})
	flags.StringVar(&change.RenameTo, "rename-to", "", "a new `NAME` for a schedule that exists")
	return p.withJSON(command, "print JSON")
}

func (p *Process) schedulesPauseCommand() *cobra.Command {
	var ref schedule.Ref
	command := p.appCommand("pause NAME", "Keep a schedule from firing", func(c call) error {
		ref.Name = c.args[0]
		paused, err := c.Schedules.Pause(c.ctx, c.actor, ref)
		return show(p, paused, err, p.printSchedule)
	})
	versionFlag(command, &ref.Version)
	return p.withJSON(command, "print JSON")
}

func (p *Process) schedulesResumeCommand() *cobra.Command {
	var resumption schedule.Resumption
	command := p.appCommand("resume NAME", "Let a schedule fire again, from its next time", func(c call) error {
		resumption.Name = c.args[0]
		resumed, err := c.Schedules.Resume(c.ctx, c.actor, resumption)
		return show(p, resumed, withHowToAccept(err), p.printSchedule)
	})
	versionFlag(command, &resumption.Version)
	acceptWarningsFlag(command, &resumption.Acceptance)
	return p.withJSON(command, "print JSON")
}

func acceptWarningsFlag(command *cobra.Command, a *schedule.Acceptance) {
	command.Flags().BoolVar(&a.AcceptWarnings, "accept-warnings", false,
		"go ahead though it overlaps another schedule, is ill-timed or falls in the quiet hours")
}

func withHowToAccept(err error) error {
	if _, isWarning := errors.AsType[*schedule.WarningsError](err); isWarning {
		return fault.Conflict.New("schedule_has_warnings.command", "", "%v. To go ahead, add --accept-warnings", err)
	}
	return err
}

func (p *Process) printSchedule(s schedule.Status) {
	next := "next " + templates.Minute(s.NextRun)
	if s.Paused {
		next = "paused"
	}
	columns := []string{s.Name, s.At, s.RequestType + " to " + cmp.Or(s.Audience, strings.TrimSpace("robot "+s.Robot)), next}
	note := func(applies bool, text string) {
		if applies {
			columns = append(columns, text)
		}
	}
	if s.LastRun != nil {
		columns = append(columns, "last "+runLine(*s.LastRun))
	}
	note(s.BeyondCalendar, "the calendar does not reach the next run")
	for _, warning := range s.Explain(s.Topic()) {
		columns = append(columns, warning.Message)
	}
	note(s.FromFile, "from the file")
	note(s.Overridden != nil, "overrides a stored schedule of that name")
	p.printf("%s", strings.Join(columns, "\t"))
}

func runLine(r schedule.Run) string {
	if r.Push == nil {
		return fmt.Sprintf("%s %s: %s", templates.Minute(r.DueAt), r.Outcome, r.Reason)
	}
	return fmt.Sprintf("%s push %s %s: %d of %d delivered",
		templates.Minute(r.DueAt), r.Push.ID, r.Push.Status, r.Push.Counts.Delivered, r.Push.Total)
}
