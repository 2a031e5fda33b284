package rehearsal

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/strategy"
	"wxadvisor/internal/strategy/advice"
	"wxadvisor/model"
)

// mark must show in every message of a rehearsal.
const mark = "演练"

// Message is one message, marked as a rehearsal, for one test user.
type Message struct {
	Reply    delivery.Reply    `json:"reply"`
	Channel  model.Channel     `json:"channel"`
	Strategy strategy.Strategy `json:"strategy"`
	// Until, in wall time, is when nobody is waiting for it any more.
	Until time.Time `json:"until"`
}

var sendJob = jobs.Kind[Message]{Name: "rehearsal", Queue: jobs.Express}

// Sender composes a rehearsal's messages wherever it is played, and sends them in the running service.
type Sender struct {
	Advice *advice.Desk
	Jobs   *jobs.Store
	Outbox *delivery.Outbox
}

// Compose fits a strategy to its reader and words it as the number-th message of a
// rehearsal. It goes by template, if there is one, since only that has a receipt.
func (s Sender) Compose(
	ctx context.Context, openid string, built strategy.Strategy, number int,
) (Message, string, error) {
	gate, route := s.Advice.Gate, compliance.Route{Channel: model.ChannelTemplate}
	if !gate.Wording.HasTemplate() {
		route.Channel = model.ChannelText
	}
	fitted, err := gate.Fit(ctx, route, []string{openid}, []compliance.Advice{s.Advice.Of(built)})
	if err != nil {
		return Message{}, "", err
	}
	m := Message{
		Reply: delivery.Reply{Origin: "rehearsal/" + model.NewID(), OpenID: openid}, Channel: route.Channel,
		Strategy: asRehearsal(*fitted[0].(*advice.Advice).Strategy, number, gate.Review),
	}
	made, err := s.throughGate(ctx, m)
	if err != nil {
		return Message{}, "", err
	}
	return m, made.Record().Content, nil
}

// asRehearsal marks a strategy, and removes its view ids, so that the back-check does not score it.
func asRehearsal(s strategy.Strategy, number int, needsReview bool) strategy.Strategy {
	if n := len(s.Suggestions); needsReview && n > 0 {
		s = strategy.Strategy{
			Type: s.Type, Slot: s.Slot, DataTime: s.DataTime, Simulated: s.Simulated,
			Headline: "观点未经审核，不予展示", Summary: fmt.Sprintf("已生成%d条观点。观点未经审核，不予展示。", n),
		}
	}
	s.Rehearsal = true
	s.Headline = fmt.Sprintf("%s%d：%s", mark, number, s.Headline)
	s.Summary = "这是系统演练，不是投资建议，请勿据此操作。\n" + s.Summary
	s.Suggestions = slices.Clone(s.Suggestions)
	for i := range s.Suggestions {
		s.Suggestions[i].ViewID = ""
	}
	return s
}

func (s Sender) throughGate(ctx context.Context, m Message) (*compliance.Message, error) {
	made, err := s.Advice.Gate.Advice(ctx, compliance.Route{Channel: m.Channel},
		[]string{m.Reply.OpenID}, []compliance.Advice{s.Advice.Of(m.Strategy)})
	if err != nil {
		return nil, err
	}
	if !strings.Contains(made[0].Record().Content, mark) {
		return nil, fault.Say("rehearsal.unmarked",
			"the message would not show that it is a rehearsal: one of its fields must use {{.Title}} or {{.Summary}}")
	}
	return made[0], nil
}

// Queue leaves m for the service to send, unless that takes longer than wait.
func (s Sender) Queue(ctx context.Context, m Message, wait time.Duration) error {
	m.Until = s.Advice.Wall.Now().Add(wait)
	return s.Advice.DB.Write(ctx, func(tx *model.Tx) error { return s.Jobs.Add(tx, sendJob.New(m.Reply.Origin, m)) })
}

// send delivers m as a reply, so that it meets the stop switch, the rate and the quota.
func (s Sender) send(ctx context.Context, lease *jobs.Lease, m Message) error {
	if s.Advice.Wall.Now().After(m.Until) {
		return s.Outbox.Ledger.Abandon(ctx, lease, m.Reply)
	}
	if m.Strategy.Simulated && !s.Advice.Strategies.IsSimulated() {
		return errors.New("the rehearsal ran on simulated prices, and this service gives real advice")
	}
	made, err := s.throughGate(ctx, m)
	if err == nil {
		_, err = s.Outbox.Reply(ctx, lease, m.Reply, m.Channel, made)
	}
	return err
}
