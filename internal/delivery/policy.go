package delivery

import (
	"context"
	"time"

	"wxadvisor/internal/fault"
	"wxadvisor/internal/market"
	"wxadvisor/internal/strategy"
	"wxadvisor/model"
)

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
	// RefuseContradictions refuses a caller's direction that differs from the firm's view.
	RefuseContradictions bool
	// SendRate, in messages a second, is used for estimates. Zero is unthrottled.
	SendRate int
}

// quietFor returns how long the quiet hours that now lies in go on, or zero.
func (p Policy) quietFor(now time.Time) time.Duration {
	const day = 24 * time.Hour
	sinceMidnight := now.Sub(market.DateOf(now).At(0, 0))
	into, length := (sinceMidnight-p.QuietFrom+day)%day, (p.QuietUntil-p.QuietFrom+day)%day
	return max(0, length-into)
}

// plan is how a request would begin.
type plan struct {
	row            model.Push
	own            *strategy.Strategy
	contradictions []strategy.Contradiction
}

func (s *Service) plan(ctx context.Context, r PushRequest) (p plan, err error) {
	session, err := s.Market.Session(ctx)
	if err != nil {
		return p, err
	}
	slot, err := s.Strategies.CurrentSlot(ctx, r.RequestType)
	if err != nil {
		return p, err
	}
	now := s.Wall.Now()
	p.row = model.Push{
		ID: model.NewID(), Caller: r.Caller, Status: model.PushQueued, Slot: string(slot),
		CreatedAt: model.MillisOf(now), ExpiresAt: model.MillisOf(now.Add(s.lifetime(slot, session))),
	}
	switch quiet := s.Policy.quietFor(session.Now); {
	case r.isBroadcast() && !session.MayTrade():
		p.row.Reason, p.row.Note = string(MarketClosed), "the market is closed today, so nobody is sent anything"
	case r.keepsQuietHours() && quiet > 0:
		hold(&p.row, now.Add(quiet))
	}
	if r.Message == "" {
		return p, nil
	}

	own, contradictions, err := s.Strategies.Adopt(ctx, r.RequestType, slot, r.Message)
	if err != nil {
		return p, err
	}
	if len(contradictions) > 0 && s.Policy.RefuseContradictions {
		first := contradictions[0]
		return p, fault.Refused.New("message", "suggests %s for %s, and the firm's view is %s", first.Suggested, first.Code, first.View)
	}
	own.AIWritten = !r.HumanWritten
	p.own, p.contradictions = &own, contradictions
	return p, nil
}

// lifetime ends when newer prices make the slot's advice stale.
func (s *Service) lifetime(slot strategy.Slot, session market.Session) time.Duration {
	stale := session.Now
	if slot.IsClose() && session.Open {
		stale = session.Today.CloseTime()
	} else if slot.IsClose() {
		stale = s.Market.NextOpen(session.Now)
	}
	return max(stale.Sub(session.Now), s.Policy.Lifetime)
}

func hold(row *model.Push, until time.Time) {
	row.Status, row.HeldUntil = model.PushHeld, model.MillisOf(until)
	row.Reason, row.Note = string(QuietHours), "it waits for the quiet hours to end"
}
