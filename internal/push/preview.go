package push

import (
	"context"
	"math"
	"slices"
	"time"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/platform/urgency"
	"wxadvisor/model"
)

// lookUpWait is how long a preview spends asking WeChat about ids that we do not know.
const lookUpWait = 5 * time.Second

// Preview is what a push would do if it were started now.
type Preview struct {
	// Status is what the push would start as: queued, held, or done when it would be skipped.
	Status model.PushStatus `json:"status"`
	Reason string           `json:"reason,omitempty"`
	Note   string           `json:"note,omitempty"`
	Forecast
	// Sample is what a group would get, or a person to whom all of the advice is suited.
	// With a template message's Fields, its Text is the words of the page that it links to.
	Sample         compliance.Words           `json:"sample"`
	Quota          delivery.QuotaUse          `json:"quota"`
	ExpiresAt      time.Time                  `json:"expires_at"`
	Contradictions []compliance.Contradiction `json:"contradictions,omitempty"`
	// ReachesNobody says that starting it would send nothing, now or after a wait.
	ReachesNobody bool `json:"-"`
}

// Preview says what Start would do. It sends nothing and does not use the
// idempotency key, but may have the engine write the slot's views. The sample
// leaves out holdings, which the caller may not be entitled to see.
func (s *Service) Preview(ctx context.Context, actor access.Actor, r Request) (Preview, error) {
	spec, err := s.accept(actor, access.PreviewPush, r)
	if err == nil {
		spec, err = s.withFilter(ctx, spec)
	}
	if err != nil {
		return Preview{}, err
	}
	p, err := s.plan(ctx, actor.Name(), spec)
	if err != nil {
		return Preview{}, err
	}
	preview := Preview{
		Status: p.row.Status, Reason: p.row.Reason, Note: p.row.Note,
		ExpiresAt: p.row.ExpiresAt.InShanghai(), Contradictions: p.contradictions,
	}
	others, err := s.demandBefore(ctx, spec, p.row)
	if err != nil {
		return Preview{}, err
	}
	if preview.Forecast, err = s.forecast(ctx, spec, p.row, others, lookUpWait); err != nil {
		return Preview{}, err
	}
	if preview.Quota = others.quota; delivery.Reason(p.row.Reason) == delivery.MarketClosed {
		preview.Status = model.PushDone
	}
	err = s.addSample(ctx, &preview, spec, p.row)
	preview.ReachesNobody = preview.reachesNobody(&stored{Push: p.row, spec: spec})
	if err != nil || actor.Door == access.Internal {
		return preview, err
	}
	return preview, s.audit.Begin(ctx, actor, access.PreviewPush, "", spec.String())
}

// reachesNobody is false wherever the push might yet be sent to someone. Its recipients are listed as soon
// as it is accepted, so a wait adds none. But a wait of unknown length may bring a new day's quota, or other advice.
func (p Preview) reachesNobody(planned *stored) bool {
	isHeld := p.Status == model.PushHeld
	if p.Recipients == 0 {
		mayOutlastQuota := isHeld && planned.HeldUntil == 0 && p.ExpiresAt.After(delivery.QuotaRenews(planned.CreatedAt.Time()))
		return p.Excluded.OverQuota == 0 || !mayOutlastQuota
	}
	hasNoAdvice := slices.Contains([]delivery.Reason{NotApproved, delivery.Withdrawn, NoStrategy}, delivery.Reason(p.Reason))
	return hasNoAdvice && !isHeld && !planned.isPersonalised() // the sample stands for everyone
}

func (s *Service) addSample(ctx context.Context, preview *Preview, spec Spec, row model.Push) error {
	nobody, route := []string{""}, s.routeOf(spec)
	spec.IncludePosition = false
	items, err := s.Sources[spec.RequestType].Advice(urgency.Mark(ctx), row, spec, nobody)
	if err != nil {
		return err
	}
	advice := []compliance.Advice{items[0].Advice}
	switch reason := items[0].NotReady; {
	case preview.Status.IsFinal(): // nobody would be sent anything, whatever the advice
	case reason == AwaitingReview, reason == AwaitingPrices:
		preview.Status, preview.Reason, preview.Note = model.PushHeld, string(reason), holdNotes[reason]
	case reason == NotApproved, reason == delivery.Withdrawn:
		preview.Reason, preview.Note = string(reason), "its views were rejected or withdrawn, so nothing would be sent"
	case reason == NoStrategy:
		preview.Reason = string(reason)
		preview.Note = "there is no advice to send at present, so its recipients would be failed"
	}
	if route.Channel == model.ChannelRobot { // what a person may be told differs from one to the next
		if advice, err = s.Gate.Fit(ctx, route, nobody, advice); err != nil {
			return err
		}
	}
	draft := advice[0].Draft()
	if preview.Sample, err = s.Gate.Wording.Word(route, draft); err != nil || route.Channel == model.ChannelRobot {
		return err
	}
	page, err := s.Gate.Wording.Word(compliance.Route{Channel: model.ChannelText, MaxBytes: math.MaxInt32}, draft)
	preview.Sample.Text = page.Text
	return err
}
