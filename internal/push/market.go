package push

import (
	"errors"
	"time"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/market"
	"wxadvisor/model"
)

// This file holds a push back while the market's data is yet to come.

// tellStaffAfter is how long a push waits for the market before the staff hear of it.
const tellStaffAfter = 15 * time.Minute

var errAwaitsPrices = errors.New("the closing prices are late")

// waitOf says what compose's error asks a push to wait for. It is empty for a failure.
func waitOf(err error) delivery.Reason {
	switch {
	case errors.Is(err, compliance.ErrAwaitsReview):
		return AwaitingReview
	case errors.Is(err, errAwaitsPrices):
		return AwaitingPrices
	}
	return ""
}

// closedNote says why a push that is asked for now is skipped, or is empty if it is not. On an
// unproven day only one from around the open may wait: later, its slot would be of the wrong day.
func (s store) closedNote(spec Spec, now time.Time) string {
	today := market.DateOf(now)
	switch status := s.Market.StatusSoFar(today); {
	case !spec.keepsTradingDays() || spec.Scheduled:
	case status == market.DayClosed:
		return "the market is closed today, so nobody is sent anything"
	case status == market.DayUnproven && now.After(today.OpenTime().Add(tellStaffAfter)):
		return "the calendar does not cover today and no source shows trades, so nobody is sent anything"
	}
	return ""
}

// awaitsTrades reports whether today could be a holiday that the calendar does not know.
func (s store) awaitsTrades(spec Spec) bool {
	return (spec.keepsTradingDays() || spec.Scheduled) &&
		s.Market.StatusSoFar(market.DateOf(s.Market.Now())) == market.DayUnproven
}

// reportLatePrices alerts the staff once for a close, however many pushes wait for it.
func (s store) reportLatePrices(tx *model.Tx, p *stored) error {
	if delivery.Reason(p.Reason) != AwaitingPrices || s.Wall.Now().Sub(p.CreatedAt.Time()) < tellStaffAfter {
		return nil
	}
	return s.Outbox.Alerts.Alert(tx, "late:"+p.Slot, "prices_late", p.Push)
}
