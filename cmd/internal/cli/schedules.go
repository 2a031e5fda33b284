package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"wxadvisor/internal/access"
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
		p.schedulesSwitchCommand("pause NAME", "Keep a schedule from firing", (*schedule.Service).Pause),
		p.schedulesSwitchCommand("resume NAME", "Let a schedule fire again, from its next time", (*schedule.Service).Resume),
		remove)
}

func (p *Process) schedulesSetCommand() *cobra.Command {
	var change schedule.Change
	command := p.appCommand("set NAME", "Create or replace a schedule", func(c call) error {
		change.Name = c.args[0]
		saved, err := c.Schedules.Put(c.ctx, c.actor, change)
		if err == nil {
			p.warnIfNoWorker(c, "Schedules fire only while one is.")
		}
		return show(p, saved, err, p.printSchedule)
	})
	command.Long = command.Short + ", whole: a flag that is left out takes its default.\n" +
		"It fires once on each trading day, and not today if its time has passed or it has already fired."
	command.Example = "  wxadvisor schedules set 收盘复盘 --at 15:40 --type closing --audience subscribers --include-position"
	versionFlag(command, &change.Version)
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

func (p *Process) schedulesSwitchCommand(
	use, short string, act func(*schedule.Service, context.Context, access.Actor, schedule.Ref) (schedule.Status, error),
) *cobra.Command {
	var ref schedule.Ref
	command := p.appCommand(use, short, func(c call) error {
		ref.Name = c.args[0]
		status, err := act(c.Schedules, c.ctx, c.actor, ref)
		return show(p, status, err, p.printSchedule)
	})
	versionFlag(command, &ref.Version)
	return p.withJSON(command, "print JSON")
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
	note(s.InQuietHours, "waits for the quiet hours to end")
	note(s.IllTimed, "its time does not suit its type")
	note(len(s.Overlaps) > 0, "shares its type and recipients with "+strings.Join(s.Overlaps, ", "))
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
