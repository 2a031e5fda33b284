package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"wxadvisor/internal/compliance/review"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/platform/input"
	"wxadvisor/internal/push"
	"wxadvisor/internal/strategy"
)

func (p *Process) sendingCommand() *cobra.Command {
	var request push.StopRequest
	stop := p.appCommand("stop", "Stop all advice: pushes, retries and answers to taps", func(c call) error {
		err := c.Pushes.StopSending(c.ctx, c.actor, request)
		if err == nil {
			p.warnIfNoWorker(c, "If you believe that one is, it uses another database and is still sending: check --config and data_dir.")
		}
		return p.confirm(err, "Sending is stopped, on every replica, until `wxadvisor sending resume`.")
	})
	stop.Flags().StringVar((*string)(&request.Reason), "reason", "", "why, for your colleagues")
	var resumption push.ResumeRequest
	resume := p.appCommand("resume", "Let advice go out again", func(c call) error {
		err := c.Pushes.ResumeSending(c.ctx, c.actor, resumption)
		return p.confirm(err, "Sending is on. Held pushes go on unless they have expired.")
	})
	versionFlag(resume, &resumption.Version)
	status := p.appCommand("status", "Say whether sending is stopped", func(c call) error {
		sending, err := c.Pushes.Sending(c.ctx)
		return show(p, sending, err, func(s delivery.Switch) {
			if s.Stopped {
				p.printf("stopped by %s at %s %s", s.By, s.At.Format(time.RFC3339), s.Reason)
			} else {
				p.printf("on")
			}
		})
	})
	return group("sending", "The stop switch", stop, resume, p.withJSON(status, "print JSON"))
}

func (p *Process) reviewCommand() *cobra.Command {
	var note, action, text string
	var rejected bool
	approve := p.appCommand("approve ID...", "Let the words go out", p.approveReviews)
	reopen := p.appCommand("reopen ID", "Undo a rejection", func(c call) error {
		return p.confirm(c.Reviews.Reopen(c.ctx, c.actor, c.args[0]), "It waits for approval again.")
	})
	reject := p.appCommand("reject ID", "Keep the words from going out", func(c call) error {
		rejection := review.Rejection{ID: c.args[0], Note: input.Note(note)}
		return p.confirm(c.Reviews.Reject(c.ctx, c.actor, rejection), "Rejected.")
	})
	reject.Flags().StringVar(&note, "note", "", "why")
	edit := p.appCommand("edit ID", "Replace the words, and print the id under which another adviser must approve them",
		func(c call) error {
			edit := review.Edit{ID: c.args[0], Action: strategy.Action(action), Text: input.Document(text)}
			id, err := c.Reviews.Edit(c.ctx, c.actor, edit)
			return p.confirm(err, "%s", id)
		})
	edit.Flags().StringVar(&action, "action", "", "a view's new direction: add, reduce or hold")
	edit.Flags().StringVar(&text, "text", "", "a view's new reason, or a push's whole new message")
	list := p.appCommand("list", "Show what waits for an adviser", func(c call) error {
		read := c.Reviews.Pending
		if rejected {
			read = c.Reviews.Rejected
		}
		items, err := read(c.ctx)
		return show(p, items, err, func(items []review.Item) {
			for _, item := range items {
				p.printf("%s\tfrom %s", item.ID, item.Submitter)
				for _, line := range item.Words() {
					p.printf("  %s", line)
				}
			}
		})
	})
	list.Flags().BoolVar(&rejected, "rejected", false, "show the latest rejections instead")
	return group("review", "Approve, edit or reject what waits in review mode",
		p.withJSON(list, "print JSON"), approve, edit, reject, reopen)
}

// approveReviews fails if any of them was refused, though the others stay approved.
func (p *Process) approveReviews(c call) error {
	outcome, err := c.Reviews.ApproveEach(c.ctx, c.actor, review.Batch{IDs: c.args})
	if n := len(outcome.Approved); n > 0 {
		p.printf("Approved %d of %d.", n, n+len(outcome.Refused))
	}
	for _, refusal := range outcome.Refused {
		err = errors.Join(err, fmt.Errorf("review %s: %w", refusal.ID, refusal.Cause))
	}
	return err
}

func (p *Process) viewsCommand() *cobra.Command {
	var correction string
	withdraw := p.appCommand("withdraw ID", "Take a view back, and send a correction to those who got it",
		func(c call) error {
			p.warnIfNoWorker(c, "The correction waits for one.")
			err := c.Reviews.Withdraw(c.ctx, c.actor, review.Withdrawal{ViewID: c.args[0], Explanation: correction})
			if err == nil && correction != "" && c.Reviews.Gate.Review {
				p.printf("The explanation waits for another adviser: see `wxadvisor review list`.")
			}
			return p.confirm(err, "Withdrawn. `wxadvisor push list` shows the correction.")
		})
	withdraw.Flags().StringVar(&correction, "correction", "", "an explanation in Chinese, added to the standard correction")
	list := p.appCommand("list", "Show the newest 50 views", func(c call) error {
		views, err := strategy.Views(c.ctx, c.DB, strategy.ViewFilter{})
		return show(p, views, err, func(views []strategy.View) {
			for _, v := range views {
				state := string(v.Review)
				if v.ReplacedBy != "" {
					state = "replaced"
				} else if v.Withdrawal != "" {
					state = "withdrawn"
				}
				p.printf("%s\t%s\t%s\t%s\t%s\t%s", v.ID, v.Slot, v.Code, v.Action, v.Engine, state)
			}
		})
	})
	return group("views", "List, write and withdraw views",
		p.withJSON(list, "print JSON"), p.evidenceCommand(), p.writeViewCommand(), withdraw)
}
