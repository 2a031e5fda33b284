package strategy

import (
	"context"
	"fmt"
	"time"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/clock"
)

const (
	slotLength     = 30 * time.Minute
	intradayLayout = "2006-01-02T15:04"
)

// Slot names one edition of the views: a close, "2026-06-30", or the half hour
// that starts at a time of day, "2026-06-30T10:30". As strings, slots sort by
// day and then by time, with a day's close ahead of its half hours.
type Slot string

// Date is the slot's trading day.
func (s Slot) Date() market.Date { return market.Date(s[:min(len(s), len(time.DateOnly))]) }

// IsClose reports whether the slot is a day's close.
func (s Slot) IsClose() bool { return len(s) == len(time.DateOnly) }

// start is when the slot begins, or the zero time if it is malformed.
func (s Slot) start() time.Time {
	if s.IsClose() {
		return s.Date().CloseTime()
	}
	start, err := time.ParseInLocation(intradayLayout, string(s), clock.Shanghai)
	if err != nil {
		return time.Time{}
	}
	return start
}

// CurrentSlot returns the slot that a request of type t gets now. Closing gets
// the last completed day. The others get the running half hour while the market
// is open, and the last close otherwise.
func (s *Service) CurrentSlot(ctx context.Context, t RequestType) (Slot, error) {
	session, err := s.sessions.Session(ctx)
	if err != nil {
		return "", fmt.Errorf("find the trading session: %w", err)
	}
	return slotOf(session, t), nil
}

func slotOf(session market.Session, t RequestType) Slot {
	if t == Closing || !session.Open {
		return Slot(session.LastClose)
	}
	start := session.Now.Truncate(slotLength)
	if lunch := session.Today.At(11, 30); !start.Before(lunch) && start.Before(session.Today.At(13, 0)) {
		start = lunch.Add(-slotLength)
	}
	return Slot(start.In(clock.Shanghai).Format(intradayLayout))
}
