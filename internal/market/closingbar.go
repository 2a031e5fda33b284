package market

import (
	"context"
	"math"
	"slices"

	"wxadvisor/internal/market/pace"
)

// exDateMarks start a Shanghai listing's name on the day of a dividend or a bonus issue.
var exDateMarks = []string{"XD", "XR", "DR"}

// withQuotedClose adds the bar of the last close from its quote, if that is the only day that a
// series lacks. Quotes come by the hundred, where bars take two requests for each instrument.
// Such a bar is never stored: the feed's own takes its place on the next trading day.
func (s *Service) withQuotedClose(ctx context.Context, have series, key historyKey) series {
	if key.symbol.Kind() == KindFund || have.lastDate() != s.calendar.TradingDayBefore(key.through) ||
		s.sessionOrPresumed(ctx).Open {
		return have
	}
	ctx, cancel := pace.WithTimeout(ctx, s.timeout)
	defer cancel()
	quotes, err := s.Quotes(ctx, []Symbol{key.symbol})
	if err != nil {
		return have
	}
	q := quotes[0]
	isFromFeed := slices.ContainsFunc(s.sources, func(from Source) bool { return isFeed(from) && from.Name() == q.Source })
	if bar, ok := q.closingBar(have.Bars[len(have.Bars)-1]); ok && isFromFeed && bar.Date == key.through {
		have.Bars, have.Source = append(have.Bars, bar), q.Source
	}
	return have
}

// closingBar returns the bar that follows previous, provided that no dividend or split lies between
// them. On an ex-date the exchange lowers the previous close, so it differs from that bar's.
func (q Quote) closingBar(previous Bar) (Bar, bool) {
	const samePrice = 1e-6 // yuan; far below any tick
	bar := Bar{
		Date: DateOf(q.Time), Open: q.Open, High: q.High, Low: q.Low, Close: q.Price, Volume: q.Volume,
		Return: q.Price/previous.Close - 1,
	}
	mayBeExDate := math.Abs(q.PrevClose-previous.Close) > samePrice || hasAnyPrefix(q.Name, exDateMarks) ||
		math.Abs(bar.Return) > WidestDailyLimit
	return bar, q.State == StateClosed && !mayBeExDate && bar.Check() == nil
}
