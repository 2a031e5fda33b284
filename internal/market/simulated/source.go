// Package simulated is the market source "simulated": made-up prices for demos
// and tests, always marked as such. A price depends only on the symbol and the
// time, so every process sees the same market.
package simulated

import (
	"context"
	"slices"

	"wxadvisor/internal/market"
)

// Source generates prices for any symbol in a known code range.
type Source struct {
	calendar *market.Calendar
}

// New returns a Source that trades on the calendar's trading days.
func New(calendar *market.Calendar) *Source { return &Source{calendar: calendar} }

// Name implements market.Source.
func (*Source) Name() string { return "simulated" }

// Quotes implements market.Source.
func (s *Source) Quotes(
	_ context.Context, at market.Session, symbols []market.Symbol,
) (map[market.Symbol]market.Quote, error) {
	date, state, when := at.LastClose, market.StateClosed, at.LastClose.CloseTime()
	if at.Open {
		date, state, when = at.Today, market.StateTrading, at.Now
	}
	previous := s.calendar.TradingDayBefore(date)
	quotes := make(map[market.Symbol]market.Quote, len(symbols))
	for _, symbol := range symbols {
		if symbol.Kind() == market.KindOther {
			continue
		}
		w := newWalk(symbol)
		bar := w.bar(previous, date, dayFraction(when))
		quotes[symbol] = market.Quote{
			Symbol: symbol, Name: stockNames[symbol], State: state, Time: when, Simulated: true,
			Price: bar.Close, PrevClose: w.closeOn(previous), ChangePct: 100 * bar.Return,
			Open: bar.Open, High: bar.High, Low: bar.Low, Volume: bar.Volume,
		}
	}
	return quotes, nil
}

// Bars implements market.Source.
func (s *Source) Bars(_ context.Context, symbol market.Symbol, through market.Date, days int) (market.History, error) {
	if symbol.Kind() == market.KindOther {
		return market.History{}, market.ErrUnknownSymbol
	}
	w := newWalk(symbol)
	bars := make([]market.Bar, days)
	date := s.calendar.TradingDayBefore(through.AddDays(1))
	for i := range slices.Backward(bars) {
		previous := s.calendar.TradingDayBefore(date)
		bars[i], date = w.bar(previous, date, 1), previous
	}
	return market.History{Symbol: symbol, Simulated: true, Bars: bars}, nil
}

// TradedDays implements market.Source.
func (s *Source) TradedDays(_ context.Context, first, last market.Date) ([]market.Date, error) {
	var days []market.Date
	for d := first; d <= last; d = d.AddDays(1) {
		if s.calendar.IsTradingDay(d) {
			days = append(days, d)
		}
	}
	return days, nil
}
