package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"wxadvisor/internal/access"
	"wxadvisor/internal/platform/input"
	"wxadvisor/internal/push"
)

// pushFlags mirrors the body of POST /api/v1/pushes.
type pushFlags struct {
	request                push.Request
	users, codes           []string
	usersFile, messageFile string
	dryRun, noWait         bool
}

func (p *Process) pushCommand() *cobra.Command {
	var f pushFlags
	command := p.appCommand("push", "Send a strategy, a notice or the morning note", func(c call) error {
		if f.dryRun {
			preview, err := c.Pushes.Preview(c.ctx, c.actor, f.request)
			return show(p, preview, err, p.printPreview)
		}
		return p.startPush(c, f.request, f.noWait)
	})
	command.Example = "  wxadvisor push --audience subscribers --type closing --dry-run\n" +
		"  wxadvisor push --user u_001,u_002 --codes 510300 --include-position\n" +
		"  wxadvisor push --audience subscribers --type notice --title 休市安排 --message-file notice.txt"
	flags := command.Flags()
	flags.StringArrayVar(&f.users, "user", nil, "a customer `ID` or openid; repeat it, or separate several with commas")
	flags.StringVar(&f.usersFile, "users-file", "", "a `FILE` of ids, one a line, with no heading")
	flags.StringVar(&f.request.Audience, "audience", "", "send to all subscribers of the type, or to those in the audience with this `NAME`")
	flags.StringVar(&f.request.RequestType, "type", "closing", "closing, intraday, position_change, notice or morning")
	flags.StringVar(&f.request.Title, "title", "", "a notice's `TITLE`")
	flags.BoolVar(&f.request.IncludePosition, "include-position", false, "also cover each recipient's holdings")
	flags.StringArrayVar(&f.codes, "codes", nil, "instrument `CODES`, separated by commas (default the watchlist)")
	flags.StringVar(&f.request.MsgType, "msg-type", "template", "template or robot")
	flags.StringVar(&f.request.Robot, "robot", "", "the robot's `NAME` (default the first configured)")
	flags.StringVar((*string)(&f.request.Message), "message", "", "a notice's `TEXT`, or your own strategy as prose or JSON (default a generated one)")
	flags.StringVar(&f.messageFile, "message-file", "", "a `FILE` that holds the message")
	flags.BoolVar(&f.request.HumanWritten, "human-written", false, "no model wrote the message: leave off the AI label")
	flags.BoolVar(&f.request.AIWritten, "ai-written", false, "a model wrote the notice: add the AI label")
	flags.BoolVar(&f.request.Correction, "correction", false, "it puts an earlier push right: go first, and use the quota's reserve")
	flags.StringVar(&f.request.IdempotencyKey, "idempotency-key", "", "a `KEY` that makes a repeat find the same push")
	flags.BoolVar(&f.dryRun, "dry-run", false, "show what would be sent, and send nothing")
	flags.BoolVar(&f.noWait, "no-wait", false, "return once the push is queued")
	command.PersistentFlags().BoolVar(&p.asJSON, "json", false, "print one JSON object, as the API answers")
	command.MarkFlagsMutuallyExclusive("message", "message-file")

	get := func(s *push.Service, ctx context.Context, _ access.Actor, id string) (push.Push, error) {
		return s.Get(ctx, id)
	}
	resume := func(s *push.Service, ctx context.Context, actor access.Actor, id string) (push.Push, error) {
		return s.Resume(ctx, actor, push.Ref{ID: id})
	}
	command.AddCommand(
		p.pushListCommand(),
		p.onPush("status ID", "Show how far a push has come", get),
		p.onPush("pause ID", "Stop a push from sending until it is resumed", (*push.Service).Pause),
		p.onPush("resume ID", "Let a paused push go on", resume),
		p.onPush("retry ID", "Push again to those whom we failed", (*push.Service).Retry),
		p.onPush("cancel ID", "End a push for good", (*push.Service).Cancel),
	)
	return checkFirst(command, func() error { return f.complete(flags.Changed) })
}

// complete fills in the request from the lists and files that the flags name.
func (f *pushFlags) complete(isGiven func(flag string) bool) error {
	request := &f.request
	request.UserIDs = input.Split(strings.Join(f.users, ","))
	request.TargetCodes = input.Split(strings.Join(f.codes, ","))
	if isGiven("users-file") {
		users, err := readTextFile(f.usersFile)
		if err != nil {
			return fmt.Errorf("--users-file: %w", err)
		}
		request.UserIDs = append(request.UserIDs, input.Split(users)...)
	}
	if isGiven("message-file") {
		message, err := readTextFile(f.messageFile)
		if err != nil {
			return fmt.Errorf("--message-file: %w", err)
		}
		request.Message = input.Document(message)
	}
	if isGiven("message") && strings.TrimSpace(string(request.Message)) == "" {
		return errors.New("--message is empty; leave it out to have the strategy generated")
	}
	return nil
}

type pushAction func(*push.Service, context.Context, access.Actor, string) (push.Push, error)

// onPush is a command that acts on one push, and prints it.
func (p *Process) onPush(use, short string, act pushAction) *cobra.Command {
	return p.appCommand(use, short, func(c call) error {
		result, err := act(c.Pushes, c.ctx, c.actor, c.args[0])
		if err == nil {
			p.warnOf(result.Forecast)
			_, err = p.pushMoves(c, result)
		}
		return show(p, result, err, p.printPush)
	})
}

func (p *Process) pushListCommand() *cobra.Command {
	var filter push.Filter
	command := p.appCommand("list", "List the newest 100 pushes", func(c call) error {
		pushes, err := c.Pushes.List(c.ctx, filter)
		return show(p, pushes, err, func(pushes []push.Push) {
			for _, one := range pushes {
				p.printf("%s\t%s\t%s\t%d of %d open\t%s\t%d opened", one.ID, one.CreatedAt.Format(time.DateTime), one.RequestType,
					one.Counts.Open(), one.Total, describeStatus(one.Status, one.Note, one.Reason), one.Opened)
			}
		})
	})
	command.Flags().StringVar((*string)(&filter.Status), "status", "", "only those with this `STATUS`, such as paused")
	return command
}
