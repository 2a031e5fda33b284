package market

import (
	"cmp"
	"context"
	"slices"
	"time"

	"wxadvisor/model"
)

const (
	// feedHistoryTimeout allows for a history of many pages.
	feedHistoryTimeout = 30 * time.Second
	// storeTimeout keeps a busy database from holding up prices.
	storeTimeout = 5 * time.Second
	// firstBarTTL is how long a stored bar counts as an instrument's first.
	// The feed may only have cut its reply short.
	firstBarTTL = 24 * time.Hour
)

// series is a history with no bar missing. Its prices are raw and each return was
// worked out within one fetch, so two can be joined whatever has been adjusted since.
type series struct {
	History
	previous Date // of the bar before the first; empty if there is none
}

// join returns r followed by later, or later alone if there is a gap between them.
func (r series) join(later series) series {
	last := r.lastDate()
	if later.lastDate() <= last {
		return r
	}
	i := slices.IndexFunc(later.Bars, func(b Bar) bool { return b.Date > last })
	before := later.previous
	if i > 0 {
		before = later.Bars[i-1].Date
	}
	if last == "" || before != last {
		return later
	}
	later.Name = cmp.Or(later.Name, r.Name)
	later.Bars, later.previous = slices.Concat(r.Bars, later.Bars[i:]), r.previous
	return later
}

// feedBars asks a feed for just the days that have lacks.
func (s *Service) feedBars(ctx context.Context, feed Source, key historyKey, have series) (History, error) {
	if last := have.lastDate(); last < key.through {
		missing := key.days
		if last != "" { // in calendar days, because a fund may publish on any
			missing = min(missing, key.through.DaysSince(last))
		}
		newer, err := s.fetchSeries(ctx, feed, historyKey{key.symbol, key.through, missing})
		if err != nil {
			return History{}, err
		}
		have = have.join(newer)
	}
	if missing := key.days - len(have.Bars); missing > 0 && have.previous != "" {
		older, err := s.fetchSeries(ctx, feed, historyKey{key.symbol, have.previous, missing})
		if err != nil {
			return History{}, err
		}
		have = older.join(have)
	}
	have.Bars = have.Bars[max(0, len(have.Bars)-key.days):]
	return have.History, nil
}

func (s *Service) fetchSeries(ctx context.Context, feed Source, key historyKey) (series, error) {
	code := s.feedCodes(ctx, key.symbol)[key.symbol]
	if code.err != nil {
		return series{}, code.err
	}
	h, err := tryTwice(ctx, max(s.timeout, feedHistoryTimeout), func(ctx context.Context) (History, error) {
		return feed.Bars(ctx, code.symbol, key.through, key.days+1) // one more, for its date
	})
	if err != nil {
		return series{}, s.asUnavailable(feed.Name(), err)
	}
	h.Symbol, h.Source = key.symbol, feed.Name()
	r := series{History: h}
	if len(r.Bars) > key.days {
		r.previous, r.Bars = r.Bars[0].Date, r.Bars[1:]
	}
	s.storeSeries(ctx, r)
	s.rememberNames(ctx, []Instrument{{code.symbol, h.Name}})
	return r, nil
}

// storedSeries returns the latest unbroken stored bars, none later than key.through.
func (s *Service) storedSeries(ctx context.Context, key historyKey) series {
	if s.db == nil {
		return series{}
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	var rows []model.DailyBar
	err := s.db.Read(ctx).
		Where("symbol = ? AND day <= ?", key.symbol, key.through).
		Where("(previous_day <> '' OR fetched_at >= ?)", s.firstBarCutoff()).
		Order("day DESC").Limit(key.days).Find(&rows).Error
	if err != nil {
		s.log.Warn("stored bars cannot be read", "error", err)
	}
	if err != nil || len(rows) == 0 {
		return series{}
	}
	r := series{
		History:  History{Symbol: key.symbol, Name: s.storedName(ctx, key.symbol), Source: rows[0].Source},
		previous: Date(rows[0].Day),
	}
	for _, row := range rows {
		if Date(row.Day) != r.previous {
			break
		}
		r.Bars = append(r.Bars, Bar{
			Date: r.previous, Open: row.OpenPrice, High: row.HighPrice, Low: row.LowPrice, Close: row.ClosePrice,
			Volume: row.Volume, Return: row.TotalReturn, Units: row.Units,
		})
		r.previous = Date(row.PreviousDay)
	}
	slices.Reverse(r.Bars)
	return r
}

// storeSeries adds the settled bars that are new. A failure only costs a later fetch.
func (s *Service) storeSeries(ctx context.Context, r series) {
	var rows []model.DailyBar
	now, previous := s.wall.Now(), r.previous
	for _, b := range r.Bars {
		if settled := b.Date.SettleTime(); now.Before(settled) || s.business.Now().Before(settled) {
			break
		}
		rows = append(rows, model.DailyBar{
			Symbol: string(r.Symbol), Day: string(b.Date), PreviousDay: string(previous),
			OpenPrice: b.Open, HighPrice: b.High, LowPrice: b.Low, ClosePrice: b.Close, Volume: b.Volume,
			TotalReturn: b.Return, Units: b.Units, Source: r.Source, FetchedAt: model.MillisOf(now),
		})
		previous = b.Date
	}
	if s.db == nil || len(rows) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	err := s.db.Write(ctx, func(tx *model.Tx) error {
		expired := tx.Where("symbol = ? AND previous_day = '' AND fetched_at < ?", r.Symbol, s.firstBarCutoff())
		if err := expired.Delete(&model.DailyBar{}).Error; err != nil {
			return err
		}
		_, err := tx.InsertMissing(rows)
		return err
	})
	if err != nil {
		s.log.Warn("bars cannot be stored", "error", err)
	}
}

func (s *Service) firstBarCutoff() model.Millis {
	return model.MillisOf(s.wall.Now().Add(-firstBarTTL))
}
