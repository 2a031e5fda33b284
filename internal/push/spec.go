package push

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/follower/audience"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

// MaxNamedUsers is how many users a push may name.
const MaxNamedUsers = 100_000

// Subscribers is the audience of everyone who has opted in to the push's type.
const Subscribers = audience.Everyone

// Spec is what a push is to do. Its JSON is stored, and hashed to recognise a
// repeated request, so a new field must be left out when it is empty.
type Spec struct {
	// UserIDs are customer ids or openids. A template push has these or an Audience.
	UserIDs  []string `json:"user_ids,omitempty"`
	Audience string   `json:"audience,omitempty"`
	// Filter narrows a broadcast to the subscribers who match it. A named Audience's is copied here when the push starts.
	Filter *audience.Filter `json:"filter,omitempty"`
	// RequestType defaults to closing.
	RequestType     follower.Topic `json:"request_type"`
	IncludePosition bool           `json:"include_position,omitempty"`
	// TargetCodes defaults to the watchlist.
	TargetCodes []market.Symbol `json:"target_codes,omitempty"`
	// MsgType is template, the default, or robot. A robot push goes to one group,
	// whatever users it names, and never includes holdings.
	MsgType model.Channel `json:"msg_type"`
	// Robot names that group. It defaults to the first configured.
	Robot string `json:"robot,omitempty"`
	// Message is the caller's own strategy: JSON in the model's answer format,
	// which may be wrapped as a model would, or plain prose. Empty asks the engine.
	Message string `json:"message,omitempty"`
	// Title heads a notice.
	Title string `json:"title,omitempty"`
	// Rebalance is the id of the rebalance that it announces.
	Rebalance string `json:"rebalance,omitempty"`
	// HumanWritten leaves the AI label off Message.
	HumanWritten bool `json:"human_written,omitempty"`
	// Correction marks a push that puts an earlier one right. It goes ahead of
	// other pushes, may use the quota's reserve, and waits for the next day's if that runs out.
	Correction bool `json:"correction,omitempty"`
	// Corrects is the id of a withdrawn view whose correction this is. It is owed to
	// its recipients, so neither the stop switch nor a review nor an opt-out holds it.
	// They are found in the ledger, and may be any number.
	Corrects string `json:"corrects,omitempty"`
	// Explains marks the approved explanation that follows such a correction. It goes to the
	// same people and needs no further review, but it is not owed to them.
	Explains bool `json:"explains,omitempty"`
	// Retries is the id of an ended push, whose ledger gives this one its recipients.
	Retries string `json:"retries,omitempty"`
	// Named is how many users it names, or finds in the ledger. The service sets it.
	Named int `json:"named,omitempty"`
	// Test marks a draft that is sent to staff. Its directions do not become the slot's views.
	Test bool `json:"test,omitempty"`
	// Author is who wrote Message. It is stored with the content.
	Author string `json:"-"`
	// Unprompted marks a push that the service starts by itself. It keeps the quiet hours.
	Unprompted bool `json:"unprompted,omitempty"`
	// Scheduled marks a schedule's push. It belongs to a trading day, even if it starts after midnight.
	Scheduled bool `json:"scheduled,omitempty"`
}

// normalise checks a spec and fills in its defaults, so that specs which mean the same are the same.
func (s *Service) normalise(spec Spec) (_ Spec, err error) {
	if compact := new(bytes.Buffer); json.Compact(compact, []byte(spec.Message)) == nil {
		spec.Message = compact.String()
	}
	spec.Audience = audience.Canonical(spec.Audience)
	spec.Correction = spec.Correction || spec.isOwed()
	spec.RequestType = cmp.Or(spec.RequestType, follower.Closing)
	spec.MsgType = cmp.Or(spec.MsgType, model.ChannelTemplate)
	if err := s.checkTopic(spec); err != nil {
		return spec, err
	}
	switch {
	case spec.isBroadcast() && len(spec.UserIDs) > 0:
		err = fault.Invalid.New("audience_and_users", "audience", "give either an audience or user ids, not both")
	case spec.MsgType == model.ChannelRobot && spec.IsRestricted():
		err = fault.Invalid.New("audience_and_robot", "audience", "a robot posts to its whole group, and not to an audience")
	case spec.MsgType == model.ChannelRobot:
		spec.UserIDs, spec.Audience, spec.IncludePosition = nil, "", false
		spec.Robot, err = s.Outbox.Sender.Robots().Choose(spec.Robot)
	case spec.MsgType == model.ChannelTemplate:
		err = s.checkRecipients(spec)
		spec.UserIDs = slices.Compact(slices.Sorted(slices.Values(spec.UserIDs)))
		if !spec.findsRecipients() {
			spec.Named = len(spec.UserIDs)
		}
	default:
		err = fault.Invalid.New("not_one_of", "msg_type", "must be one of %v", "template, robot")
	}
	return spec, err
}

// withFilter copies a named audience's filter into the spec. The idempotency key is made
// before, so that a repeated request finds its push after the audience has been edited.
func (s *Service) withFilter(ctx context.Context, spec Spec) (Spec, error) {
	if spec.Filter != nil || !spec.IsRestricted() {
		return spec, nil
	}
	filter, err := audience.FilterOf(s.DB.Read(ctx), spec.Audience)
	spec.Filter = &filter
	return spec, err
}

func (s *Service) checkRecipients(spec Spec) error {
	switch {
	case spec.Robot != "":
		return fault.Invalid.New("robot_without_type", "robot", "goes only with msg_type robot")
	case !s.Gate.Wording.HasTemplate():
		return fault.Invalid.New("no_template", "msg_type", "%v", compliance.ErrNoTemplate)
	case !spec.isBroadcast() && len(spec.UserIDs) == 0 && !spec.findsRecipients():
		return fault.Invalid.New("no_recipients", "user_id", "is required, unless the request names other recipients")
	case len(spec.UserIDs) > MaxNamedUsers:
		return fault.Invalid.New("too_many.user_ids", "user_ids", "at most %d; use an audience for more", MaxNamedUsers)
	}
	for _, id := range spec.UserIDs {
		if !follower.ValidUserID(id) {
			return fault.Invalid.New("bad_user_id.listed", "user_ids",
				"%.70q is not a customer id or an openid: those have 1 to 64 bytes and no spaces", id)
		}
	}
	return nil
}

// isBroadcast reports whether it goes to an audience, and not to people who are named.
func (s Spec) isBroadcast() bool { return s.Retries == "" && (s.Audience != "" || s.Filter != nil) }

// IsRestricted reports whether it is for only some of the subscribers.
func (s Spec) IsRestricted() bool {
	return s.Filter != nil || s.Audience != "" && s.Audience != Subscribers
}

// IsPublic reports whether its words are meant for anyone, and not for the people named.
func (s Spec) IsPublic() bool {
	return s.isBroadcast() && !s.IsRestricted() || s.MsgType == model.ChannelRobot
}

// isOwed reports whether it tells people that a view they got is withdrawn, which nothing may hold back.
func (s Spec) isOwed() bool { return s.Corrects != "" && !s.Explains }

// findsRecipients reports whether the ledger says who gets it.
func (s Spec) findsRecipients() bool { return s.Corrects != "" || s.Retries != "" }

func (s Spec) keepsQuietHours() bool {
	canWait := s.Retries != "" || s.Explains || s.isForAnyDay() && !s.Test
	wakesPeople := canWait && s.MsgType == model.ChannelTemplate && !s.Correction
	return s.isBroadcast() || s.Unprompted || wakesPeople
}

func (s Spec) terms() delivery.Terms {
	terms := delivery.Terms{
		Waits: true, WaitsForQuota: s.Correction, LeavesReserve: !s.Correction, Owed: s.isOwed(),
	}
	if s.MsgType == model.ChannelTemplate {
		terms.Topic = s.RequestType
	}
	return terms
}

// String describes the spec for the audit log, without its words.
func (s Spec) String() string {
	switch {
	case s.Test:
		return fmt.Sprintf("test of %s to %d named", s.RequestType, s.Named)
	case s.isBroadcast() && s.Audience == "":
		return fmt.Sprintf("%s to some subscribers", s.RequestType)
	}
	return fmt.Sprintf("%s to %s", s.RequestType, cmp.Or(s.Audience, s.Robot, fmt.Sprint(s.Named, " named")))
}
