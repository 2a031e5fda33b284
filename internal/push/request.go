package push

import (
	"cmp"
	"slices"
	"strings"

	"wxadvisor/internal/access"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/input"
	"wxadvisor/model"
)

// Request asks for a push, by any door.
type Request struct {
	UserID          input.ID       `json:"user_id,omitempty" doc:"One recipient: a customer id such as u_001, or an openid."`
	UserIDs         input.IDs      `json:"user_ids,omitempty" doc:"Up to 100,000 recipients: customer ids or openids."`
	Audience        string         `json:"audience,omitempty" doc:"subscribers, for everyone who has opted in to the request type, or the name of an audience, for those of them who match it. Leave it out when naming recipients."`
	RequestType     string         `json:"request_type,omitempty" enum:"closing,intraday,position_change,notice,morning" doc:"A strategy after the close (the default), during trading or on a change of holdings; a notice, with title and message; or the morning note."`
	IncludePosition bool           `json:"include_position,omitempty" doc:"Whether each recipient's strategy also covers their own holdings."`
	TargetCodes     []string       `json:"target_codes,omitempty" doc:"The instruments to cover, such as 510300 or sz000001. The default is the firm's watchlist."`
	MsgType         string         `json:"msg_type,omitempty" enum:"template,robot" doc:"template (the default) goes to each follower; robot goes to one group chat."`
	Robot           string         `json:"robot,omitempty" doc:"The name of a configured robot, with msg_type robot. The default is the first."`
	Title           string         `json:"title,omitempty" doc:"A notice's title, of up to 40 characters."`
	Message         input.Document `json:"message,omitempty" doc:"Your own strategy: prose, or JSON with summary, suggestions and risk_tips. Price points and promised returns are refused. Leave it out to have one generated. For a notice, its plain text, which may give no advice."`
	HumanWritten    bool           `json:"human_written,omitempty" doc:"Set it if no model wrote the message, to leave off the AI label."`
	AIWritten       bool           `json:"ai_written,omitempty" doc:"Set it if a model wrote a notice, which otherwise has no AI label."`
	Correction      bool           `json:"correction,omitempty" doc:"Set it for a push that puts an earlier one right: it goes first and may use the quota's reserve."`
	DryRun          bool           `json:"dry_run,omitempty" doc:"Return the audience, a sample, the quota and the finish time, and send nothing."`
	IdempotencyKey  string         `json:"idempotency_key,omitempty" header:"Idempotency-Key" doc:"Text unique to this push, such as the workflow run id, which makes retries safe. The Idempotency-Key header does the same."`
	// Test is set by the console for a draft that goes to staff.
	Test bool `json:"-"`
}

const maxKeyBytes = 256

// accept authorises and checks a request, and returns what it means.
func (s *Service) accept(actor access.Actor, action access.Action, r Request) (Spec, error) {
	switch err := cmp.Or(actor.Authorise(action), input.CheckFilled(r)); {
	case err != nil:
		return Spec{}, err
	case len(r.UserID) > 0 && len(r.UserIDs) > 0:
		return Spec{}, fault.Invalid.New("both_user_fields", "user_ids", "give either user_id or user_ids, not both")
	case r.AIWritten && r.HumanWritten:
		return Spec{}, fault.Invalid.New("both_authors", "ai_written", "give either ai_written or human_written, not both")
	case len(r.IdempotencyKey) > maxKeyBytes:
		return Spec{}, fault.Invalid.New("too_many_bytes", "idempotency_key", "at most %d bytes", maxKeyBytes)
	}
	spec := Spec{
		UserIDs: slices.Concat([]string(r.UserID), r.UserIDs), Audience: r.Audience,
		RequestType: follower.Topic(lower(r.RequestType)), IncludePosition: r.IncludePosition,
		MsgType: model.Channel(lower(r.MsgType)), Robot: r.Robot,
		Message: strings.TrimSpace(string(r.Message)), HumanWritten: r.HumanWritten, Correction: r.Correction,
		Title: strings.Join(strings.Fields(r.Title), " "), Test: r.Test,
	}
	if spec.isNotice() {
		spec.HumanWritten = !r.AIWritten
	}
	if actor.Login != "" || actor.Program != "" {
		spec.Author = actor.Name()
	}
	for _, code := range r.TargetCodes {
		symbol, err := market.ParseSymbol(code)
		if err != nil {
			return Spec{}, fault.Invalid.New("bad_code", "target_codes", "%v", err)
		}
		spec.TargetCodes = append(spec.TargetCodes, symbol)
	}
	spec, err := s.normalise(spec)
	return spec, r.inOwnTerms(err)
}

// inOwnTerms names in err the field of recipients that the caller used.
func (r Request) inOwnTerms(err error) error {
	if len(r.UserID) > 0 {
		return fault.Rename(err, "user_ids", "user_id")
	}
	return err
}

func lower(word string) string { return strings.ToLower(strings.TrimSpace(word)) }
