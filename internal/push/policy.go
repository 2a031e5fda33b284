package push

import (
	"context"
	"time"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/market"
	"wxadvisor/model"
)

// correctionLifetime outlasts any wait for the quota: the correction of a view never goes stale.
const correctionLifetime = 365 * 24 * time.Hour

// Policy is the firm's rules for pushes.
type Policy struct {
	// QuietFrom and QuietUntil are times after midnight in Shanghai between which
	// no broadcast goes out. Equal values mean no quiet hours.
	QuietFrom, QuietUntil time.Duration
	// Lifetime is how long advice on a market that is trading stays fit to send.
	// It is also the least that any push gets.
	Lifetime time.Duration
	// FollowCache is how long a follow status is trusted without asking WeChat.
	FollowCache time.Duration
	// SendRate, in messages a second, is used for estimates. Zero is unthrottled.
	SendRate int
}

// quietFor returns how long the quiet hours that now lies in go on, or zero.
func (p Policy) quietFor(now time.Time) time.Duration {
	const day = 24 * time.Hour
	into, length := (sinceMidnight(now)-p.QuietFrom+day)%day, (p.QuietUntil-p.QuietFrom+day)%day
	return max(0, length-into)
}

// IsQuiet reports whether a time lies in the quiet hours.
func (p Policy) IsQuiet(t time.Time) bool { return p.quietFor(t) > 0 }

func sinceMidnight(t time.Time) time.Duration { return t.Sub(market.DateOf(t).At(0, 0)) }

// Reasons that only a push has, besides those of its rows.
const (
	QuietHours     delivery.Reason = "quiet_hours"
	AwaitingReview delivery.Reason = "awaiting_review"
	NotApproved    delivery.Reason = "not_approved"
	AwaitingPrices delivery.Reason = "awaiting_prices"
	AwaitingTrades delivery.Reason = "awaiting_trades"
	ByRequest      delivery.Reason = "by_request"
	// NotEligible and Unsubscribed skip someone who may no longer have a model portfolio, or no longer wants it.
	NotEligible  delivery.Reason = "not_eligible"
	Unsubscribed                 = delivery.OptedOut
	// NoStrategy fails a push, and its rows, when the Source has no advice to give.
	NoStrategy delivery.Reason = "no_strategy"
	// Incomplete means that some rows ended as failed or unknown.
	Incomplete delivery.Reason = "incomplete"
)

// plan is how a push would begin.
type plan struct {
	row            model.Push
	contradictions []compliance.Contradiction
}

func (s *Service) plan(ctx context.Context, caller string, spec Spec) (plan, error) {
	session, err := s.Market.Session(ctx)
	if err != nil {
		return plan{}, err
	}
	content, err := s.Sources[spec.RequestType].Prepare(ctx, spec, "")
	if err != nil {
		return plan{}, err
	}
	sending, err := s.Sending(ctx)
	now, lifetime, corrects := s.Wall.Now(), max(content.StaleIn, s.Policy.Lifetime), spec.Corrects != ""
	if spec.isForAnyDay() && spec.keepsQuietHours() { // no price ages it, so the night does not count
		lifetime += s.Policy.quietFor(session.Now)
	}
	if corrects {
		lifetime = correctionLifetime
	}
	row := model.Push{
		ID: model.NewID(), Caller: caller, Status: model.PushQueued, Slot: content.Slot, Strategy: content.Own,
		CreatedAt: model.MillisOf(now), ExpiresAt: model.MillisOf(now.Add(lifetime)),
	}
	if s.awaitsTrades(spec) { // its lifetime starts when the market can first show any
		row.ExpiresAt = model.MillisOf(now.Add(notBeforeOpen(session.Now).Sub(session.Now) + s.Policy.Lifetime))
	}
	if spec.Retries != "" && content.Own != "" && !corrects { // the same words go stale at the same time
		first, err := load(s.DB.Read(ctx), spec.Retries)
		if err != nil {
			return plan{}, err
		}
		row.ExpiresAt = min(row.ExpiresAt, first.ExpiresAt)
	}
	switch quiet, closed := s.Policy.quietFor(session.Now), s.closedNote(spec, session.Now); {
	case closed != "":
		row.Reason, row.Note = string(delivery.MarketClosed), closed
	case content.Own != "" && s.Gate.Review && !corrects:
		row.AwaitsReview = true
		holdFor(&row, AwaitingReview)
	case sending.Stopped && !spec.isOwed():
		holdFor(&row, delivery.Stopped)
	case spec.keepsQuietHours() && quiet > 0:
		holdUntil(&row, now.Add(quiet))
	case s.awaitsTrades(spec):
		holdFor(&row, AwaitingTrades)
	}
	return plan{row, content.Contradictions}, err
}

var holdNotes = map[delivery.Reason]string{
	QuietHours:         "it waits for the quiet hours to end",
	delivery.Stopped:   "all sending is stopped",
	AwaitingReview:     "it waits for an adviser's approval",
	AwaitingPrices:     "it waits for the closing prices, which are late",
	AwaitingTrades:     "the calendar does not cover today, so it waits until the market shows trades",
	delivery.OverQuota: "the day's quota is spent, and the rest go when it starts again at midnight",
}

func holdFor(row *model.Push, reason delivery.Reason) {
	row.Status, row.Reason, row.Note, row.HeldUntil = model.PushHeld, string(reason), holdNotes[reason], 0
}

func holdUntil(row *model.Push, until time.Time) {
	holdFor(row, QuietHours)
	row.HeldUntil = model.MillisOf(until)
}
