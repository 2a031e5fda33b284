package mcp

import (
	"cmp"
	"context"
	"time"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/input"
	"wxadvisor/internal/push"
	"wxadvisor/model"
)

const (
	// outcomeWait is well inside the 30 s after which Dify gives up on a tool.
	outcomeWait = 5 * time.Second
	outcomePoll = 50 * time.Millisecond
)

func (s *Server) addPushTools() {
	add(s, tool{
		name: "push_wechat_message", title: "Send a WeChat message",
		action: access.StartPush, effects: effects{destructive: true, openWorld: true},
		description: "Sends your text to one follower, or to the firm's group robot, and waits a few seconds for the outcome. " +
			"It cannot be recalled. If delivered is false and state is queued, sending or accepted, ask get_push_status later instead of sending again.",
	}, s.sendMessage)
	add(s, tool{
		name: "get_push_status", title: "What became of a push",
		action: access.ReadPushes, effects: readsOurData,
		description: "Says whether a message sent earlier has been delivered. It sends nothing.",
	}, s.pushStatus)
}

type pushArgs struct {
	UserID         input.ID       `json:"user_id,omitempty" max:"1" doc:"The recipient: a customer id such as u_001, or a WeChat openid. Not needed for a robot."`
	Message        input.Document `json:"message" doc:"What to say, in Chinese: prose, or JSON text with summary, suggestions and risk_tips. Price points, promised returns and links are refused."`
	MsgType        string         `json:"msg_type,omitempty" enum:"template,robot" doc:"template (the default) goes to the user; robot goes to the firm's group chat."`
	RequestType    string         `json:"request_type,omitempty" enum:"closing,intraday,position_change,notice" doc:"The occasion, which titles the message. The default is closing. A notice has its own title, and may give no advice."`
	Title          string         `json:"title,omitempty" doc:"A notice's title, of up to 40 characters, such as 休市安排."`
	IdempotencyKey string         `json:"idempotency_key,omitempty" max:"256" doc:"Text unique to this message, which makes a retry safe. Without it, the same call within a minute counts as a retry."`
}

type pushResult struct {
	UserID    string              `json:"user_id"`
	MsgType   model.Channel       `json:"msg_type"`
	PushID    string              `json:"push_id"`
	Status    model.PushStatus    `json:"status" doc:"The push's status: queued, held, running, paused, done, cancelled or failed."`
	Delivered bool                `json:"delivered" doc:"True only once WeChat has confirmed delivery."`
	State     model.DeliveryState `json:"state" doc:"The message's state: queued, sending, accepted (receipt awaited), delivered, unreached, failed, skipped or unknown."`
	Reason    string              `json:"reason,omitempty" doc:"Why it was not delivered, such as not_following."`
	Warning   string              `json:"warning,omitempty" doc:"Why it is not expected to arrive, such as a spent quota or an unknown id."`

	Contradictions []compliance.Contradiction `json:"contradictions,omitempty" doc:"Suggestions that differ from the firm's own view."`
}

func (s *Server) sendMessage(ctx context.Context, args pushArgs) (pushResult, error) {
	started, err := s.Pushes.Start(ctx, access.ActorOf(ctx), push.Request{
		UserID: args.UserID, Message: args.Message, MsgType: args.MsgType, RequestType: args.RequestType,
		Title: args.Title, AIWritten: true, IdempotencyKey: args.IdempotencyKey,
	})
	if err != nil {
		return pushResult{}, err
	}
	result := pushResult{
		UserID: cmp.Or(args.UserID...), MsgType: started.MsgType, PushID: started.ID, Status: started.Status,
		State: model.Queued, Contradictions: started.Contradictions,
	}
	if started.Forecast != nil {
		result.Warning = started.Forecast.Warning
	}
	s.awaitOutcome(ctx, &result)
	return result, nil
}

// awaitOutcome cannot fail: the push exists, and an error would invite sending it again.
func (s *Server) awaitOutcome(ctx context.Context, result *pushResult) {
	ctx, cancel := context.WithTimeout(ctx, outcomeWait)
	defer cancel()
	for {
		if outcome, err := s.Pushes.SoleOutcome(ctx, result.PushID); err == nil {
			result.Status, result.State, result.Reason = outcome.Status, outcome.State, outcome.Reason
			if result.Delivered = outcome.State == model.Delivered; !outcome.IsPending() {
				return
			}
		}
		if clock.Sleep(ctx, outcomePoll) != nil {
			return
		}
	}
}

type pushStatusArgs struct {
	PushID string `json:"push_id" max:"64" doc:"As push_wechat_message returned it."`
}

type pushStatusResult struct {
	Status    model.PushStatus `json:"status"`
	Reason    string           `json:"reason,omitempty"`
	Delivered bool             `json:"delivered" doc:"Whether every recipient has it."`
	Counts    delivery.Counts  `json:"counts" doc:"How many recipients are in each state."`
	Opened    int              `json:"opened" doc:"How many have opened its page."`
}

func (s *Server) pushStatus(ctx context.Context, args pushStatusArgs) (pushStatusResult, error) {
	p, err := s.Pushes.Get(ctx, args.PushID)
	return pushStatusResult{
		Status: p.Status, Reason: p.Reason, Counts: p.Counts, Opened: p.Opened,
		Delivered: p.Total > 0 && p.Counts.Delivered == p.Total,
	}, fault.Rename(err, "id", "push_id")
}
