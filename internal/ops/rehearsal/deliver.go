package rehearsal

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"wxadvisor/internal/delivery"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/strategy"
	"wxadvisor/model"
)

// pollEvery is how often the ledger is read, and so the precision of the last two stages' times.
const pollEvery = 20 * time.Millisecond

// deliver adds the stages from composing to the receipt, up to the first that fails.
func (p player) deliver(ctx context.Context, run *Run, advice strategy.Strategy) {
	var m Message
	step := func(name string, do func() (detail *fault.Text, err error)) {
		if !run.Passed {
			return
		}
		started := time.Now()
		detail, err := do()
		if err != nil {
			detail, run.Passed = fault.List(err), false
			run.Verdict = fault.Say("rehearsal.stopped_at", "the message got no further than %q", name)
		}
		run.Stages = append(run.Stages, Stage{
			Name: name, Took: time.Since(started), Detail: detail, quotesMessage: name == "compose" && err == nil,
		})
	}
	step("compose", func() (_ *fault.Text, err error) {
		var words string
		m, words, err = p.Sender.Compose(ctx, p.OpenID, advice, run.Number)
		return &fault.Text{Message: fmt.Sprintf("%s %s", m.Channel, strings.Join(strings.Fields(words), " "))}, err
	})
	step("follow check", func() (*fault.Text, error) {
		return fault.Say("rehearsal.following", "following"), p.checkFollowing(ctx)
	})
	if !p.DryRun {
		step("send", func() (*fault.Text, error) {
			return fault.Say("rehearsal.wechat_took", "WeChat took it"), p.send(ctx, m)
		})
		if m.Channel == model.ChannelTemplate {
			step("receipt", func() (*fault.Text, error) {
				return fault.Say("rehearsal.delivered", "delivered"), p.awaitReceipt(ctx, m)
			})
		}
	}
	if run.Passed {
		run.judgeFit(advice, m.Strategy)
	}
}

func (p player) checkFollowing(ctx context.Context) error {
	statuses, err := follower.Check(ctx, p.Sender.Advice.DB, p.Followers, []string{p.OpenID}, p.Sender.Advice.Wall, 0)
	switch status := statuses[p.OpenID]; {
	case err != nil:
		return err
	case status == model.BadOpenID:
		return fault.Say("rehearsal.neither_known_customer",
			"%s is neither a known customer id nor an openid of this account", p.OpenID)
	case status != model.Following:
		return fault.Say("rehearsal.does_not_follow", "%s does not follow the account", p.OpenID)
	}
	return nil
}

func (p player) send(ctx context.Context, m Message) error {
	if err := p.Sender.Queue(ctx, m, p.Wait); err != nil {
		return err
	}
	row, err := p.await(ctx, m, model.Queued, model.Sending)
	switch {
	case err != nil:
		return err
	case row.State == model.Queued, row.State == model.Sending:
		return fault.Say("rehearsal.not_sent_in_time",
			"still %s after %s, and given up: see the log of `serve`", row.State, p.Wait)
	case delivery.Reason(row.Reason) == delivery.WindowClosed:
		return fault.Say("rehearsal.no_template_configured",
			"no template is configured, so the test user must first write to the account")
	case row.MsgID != 0, row.State == model.Accepted, row.State == model.Delivered:
		return nil // a receipt may already have said more
	}
	return ended(row)
}

func (p player) awaitReceipt(ctx context.Context, m Message) error {
	switch row, err := p.await(ctx, m, model.Accepted); {
	case err != nil:
		return err
	case row.State == model.Accepted:
		return fault.Say("rehearsal.no_receipt",
			"none within %s: see that the account's server URL is public_url/wechat, and is enabled", p.Wait)
	case row.State != model.Delivered:
		return ended(row)
	}
	return nil
}

// await returns the message's ledger row once it has left the states, or as it is when the wait is over.
func (p player) await(ctx context.Context, m Message, states ...model.DeliveryState) (model.Delivery, error) {
	for deadline := time.Now().Add(p.Wait); ; {
		row, err := p.Sender.Outbox.Ledger.Find(ctx, m.Reply)
		if err != nil || !slices.Contains(states, row.State) || time.Now().After(deadline) {
			return row, err
		}
		if err := clock.Sleep(ctx, pollEvery); err != nil {
			return row, err
		}
	}
}

func ended(row model.Delivery) error {
	return fault.Say("rehearsal.undelivered",
		"%s", strings.TrimSpace(fmt.Sprintf("%s: %s %s", row.State, row.Reason, row.Detail)))
}
