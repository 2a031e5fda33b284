package market

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"wxadvisor/internal/clock"
)

const (
	calendarNoticeDays   = 30
	calendarWarnInterval = time.Hour

	// longestClosure, in weekdays, is above any holiday's (six). A longer
	// silence means that the sources are out of date.
	longestClosure = 8
	// probeDays, in calendar days, spans longestClosure with room to spare.
	probeDays = 21
	// feedLag is how long after the open a feed may take to show a first trade.
	feedLag = 15 * time.Minute
)

// MayTrade reports whether today is a trading day or, being a weekday past the
// calendar's end on which the market has yet to open, may prove to be one.
func (s Session) MayTrade() bool {
	return s.TradingDay || s.Unconfirmed && s.Now.Before(s.Today.OpenTime())
}

// Session returns where the market stands at the business clock's now.
//
// Within the calendar it cannot fail. Past the end, a weekday is a trading day
// once a source has seen trades on it, so it is not yet one before the open.
// If that needs checking and no source answers, the error wraps ErrUnavailable.
func (s *Service) Session(ctx context.Context) (Session, error) {
	now := s.business.Now()
	today := DateOf(now)
	if today <= s.calendar.Through() {
		return s.presumedSession(now), nil
	}
	s.warnOfCalendarEnd(today)

	seen := s.observed.judge(s.calendar, now)
	if !seen.anySilent {
		return seen.Session, nil
	}
	// Silence is checked again and again, since a feed or a file may be late.
	key := probeKey{today, !now.Before(today.OpenTime()), !now.Before(today.CloseTime())}
	probe, err := s.probes.get(ctx, key, func(ctx context.Context) probeResult { return s.probe(ctx, now) })
	if err != nil {
		return Session{}, err
	}
	seen = s.observed.judge(s.calendar, now)
	switch {
	case probe.err != nil && seen.anyUnchecked:
		return Session{}, fmt.Errorf("the calendar ended on %s and no source can tell whether the market traded: %w", s.calendar.Through(), probe.err)
	case seen.LastClose == "":
		return s.presumedSession(now), nil
	}
	return seen.Session, nil
}

// presumedSession goes by the calendar alone.
func (s *Service) presumedSession(now time.Time) Session {
	session := newSession(now, s.calendar.IsTradingDay(DateOf(now)))
	session.Unconfirmed = session.Today > s.calendar.Through()
	session.LastClose = lastEndedDay(now)
	for !s.calendar.IsTradingDay(session.LastClose) {
		session.LastClose = session.LastClose.AddDays(-1)
	}
	return session
}

// sessionOrPresumed lets prices be fetched even when the session is in doubt.
// Presuming a trading day errs towards calling them stale.
func (s *Service) sessionOrPresumed(ctx context.Context) Session {
	session, err := s.Session(ctx)
	if err != nil {
		return s.presumedSession(s.business.Now())
	}
	return session
}

func newSession(now time.Time, tradingDay bool) Session {
	today := DateOf(now)
	return Session{
		Now:        now.In(clock.Shanghai),
		Today:      today,
		TradingDay: tradingDay,
		Open:       tradingDay && !now.Before(today.OpenTime()) && now.Before(today.CloseTime()),
	}
}

// lastEndedDay returns the latest day whose 15:00 has passed.
func lastEndedDay(now time.Time) Date {
	today := DateOf(now)
	if now.Before(today.CloseTime()) {
		return today.AddDays(-1)
	}
	return today
}

type probeKey struct {
	today                 Date
	afterOpen, afterClose bool
}

type probeResult struct {
	err error // set when no source answered
}

// probe records the recent days on which any source saw trades.
func (s *Service) probe(ctx context.Context, now time.Time) probeResult {
	today := DateOf(now)
	var failures []error
	answered := false
	for _, source := range s.sources {
		days, err := ask(ctx, s, source, func(ctx context.Context) ([]Date, error) {
			return source.TradedDays(ctx, today.AddDays(-probeDays), today)
		})
		if err != nil {
			if isFailure(err) {
				failures = append(failures, err)
			}
			continue
		}
		answered = true
		s.observed.add(days)
		if !s.observed.judge(s.calendar, now).anySilent {
			return probeResult{}
		}
	}
	switch {
	case !answered:
		return probeResult{errors.Join(ErrUnavailable, errors.Join(failures...))}
	case len(failures) == 0:
		s.observed.markChecked(now)
	}
	return probeResult{}
}

// observations is what the sources have shown of the days past the calendar's
// end. It grows by one date a trading day.
type observations struct {
	mu        sync.RWMutex
	traded    map[Date]bool
	checkedAt time.Time // business time at which every source last answered
}

func (o *observations) add(days []Date) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.traded == nil {
		o.traded = map[Date]bool{}
	}
	for _, d := range days {
		o.traded[d] = true
	}
}

func (o *observations) markChecked(now time.Time) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.checkedAt = now
}

// judgement is a session by observation. LastClose is empty when the silence
// is too long to be a holiday.
type judgement struct {
	Session
	anySilent    bool // it rests on a weekday that shows no trades
	anyUnchecked bool // and such a day has opened since the sources last answered
}

func (o *observations) judge(calendar *Calendar, now time.Time) judgement {
	o.mu.RLock()
	defer o.mu.RUnlock()

	var j judgement
	silentDays, unconfirmed := 0, false
	traded := func(d Date) bool {
		if !calendar.IsTradingDay(d) {
			return false
		}
		if d <= calendar.Through() || o.traded[d] {
			return true
		}
		silentDays++
		if o.checkedAt.Before(d.OpenTime().Add(feedLag)) {
			unconfirmed = true
			j.anyUnchecked = j.anyUnchecked || !now.Before(d.OpenTime())
		}
		return false
	}
	j.Session = newSession(now, traded(DateOf(now)))
	for d := lastEndedDay(now); silentDays <= longestClosure; d = d.AddDays(-1) {
		if traded(d) {
			j.LastClose = d
			break
		}
	}
	j.anySilent, j.Unconfirmed = silentDays > 0, unconfirmed
	return j
}

func (s *Service) warnOfCalendarEnd(today Date) {
	const fix = "list the new year's holidays in market.calendar.closed and set market.calendar.through"
	switch through := s.calendar.Through(); {
	case today > through:
		if s.warned.allow(s.wall.Now(), calendarWarnInterval) {
			s.log.Error("the exchange calendar has ended: trading days are now inferred from market data", "through", through, "fix", fix)
		}
	case today.AddDays(calendarNoticeDays) >= through:
		s.log.Warn("the exchange calendar ends soon", "through", through, "fix", fix)
	}
}

// throttle allows something once per interval of a clock that tests can steer.
type throttle struct {
	mu   sync.Mutex
	next time.Time
}

func (t *throttle) allow(now time.Time, interval time.Duration) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if now.Before(t.next) {
		return false
	}
	t.next = now.Add(interval)
	return true
}
