package modelportfolio

import (
	"context"
	"errors"
	"fmt"
	"time"

	"wxadvisor/internal/market"
	"wxadvisor/internal/portfolio/nav"
	"wxadvisor/model"
)

const (
	// CatchUpEvery is how often CatchUpAll should run.
	CatchUpEvery = time.Minute
	// readerPatience is how long a request waits for bars before it makes do with the stored days.
	readerPatience = 4 * time.Second
	daysPerInsert  = 250
)

// Delay says why a record stops short of the last close.
type Delay struct {
	// Day is the first that is not recorded.
	Day market.Date `json:"day"`
	// Cause is for staff, in English.
	Cause string `json:"cause"`
}

// CatchUpAll records every portfolio's missing days. It fails if one is still missing a day after its close.
func (s *Service) CatchUpAll(ctx context.Context) error {
	portfolios, err := model.Find[model.ModelPortfolio](s.DB.Read(ctx).Where("started_on <> ''"))
	failures := []error{err}
	for _, p := range portfolios {
		delay, err := s.catchUp(ctx, ctx, p)
		if err == nil && delay != nil && s.Market.Now().After(delay.Day.AddDays(1).CloseTime()) {
			err = fmt.Errorf("its record waits at %s: %s", delay.Day, delay.Cause)
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("the portfolio %s: %w", p.Name, err))
		}
	}
	return errors.Join(failures...)
}

func (s *Service) catchUpBriefly(ctx context.Context, p model.ModelPortfolio) (*Delay, error) {
	fetching, cancel := context.WithTimeout(ctx, readerPatience)
	defer cancel()
	return s.catchUp(ctx, fetching, p)
}

// catchUp stores the days that are final, up to the first that lacks a bar. fetching bounds the wait for the market.
func (s *Service) catchUp(ctx, fetching context.Context, p model.ModelPortfolio) (*Delay, error) {
	last, book, err := lastDay(s.DB.Read(ctx), p.Name)
	if err != nil || last.Day == "" {
		return nil, err
	}
	days := s.finalDaysAfter(fetching, market.Date(last.Day))
	if len(days) == 0 {
		return nil, nil
	}
	rebalances, err := published(s.DB.Read(ctx), p.Name, last.Sequence+1)
	if err != nil {
		return nil, err
	}
	symbols := append(book.Symbols(), market.Symbol(p.Benchmark))
	for _, r := range rebalances {
		symbols = append(symbols, targetsOf(r).Symbols()...)
	}
	rows, delay, err := value(p, last, book, rebalances, days, s.fetch(fetching, p, symbols, market.Date(last.Day)))
	if err != nil || len(rows) == 0 {
		return delay, err
	}

	return delay, s.DB.Write(ctx, func(tx *model.Tx) error {
		if _, err := Take(tx.ForUpdate(), p.Name); err != nil {
			return err
		}
		stored, _, err := lastDay(tx.DB, p.Name)
		if err != nil || stored.Day != last.Day {
			return err // another process was first
		}
		since, err := published(tx.DB, p.Name, last.Sequence+1)
		if err != nil || len(since) != len(rebalances) {
			return err // the next run takes the new rebalance into account
		}
		return tx.CreateInBatches(rows, daysPerInsert).Error
	})
}

// finalDaysAfter lists the days since last that may have traded, and whose prices can no longer change.
func (s *Service) finalDaysAfter(ctx context.Context, last market.Date) (days []market.Date) {
	final := market.Date.CloseTime
	if s.Market.StoresBars() { // a feed's bar settles a little after the close
		final = market.Date.SettleTime
	}
	for day := last.AddDays(1); !s.Market.Now().Before(final(day)); day = day.AddDays(1) {
		if s.Market.StatusOf(ctx, day) != market.DayClosed {
			days = append(days, day)
		}
	}
	return days
}

// value steps the book through days, and stops before the first that the prices cannot settle.
func value(
	p model.ModelPortfolio, last model.PortfolioDay, book *nav.Book,
	rebalances []model.Rebalance, days []market.Date, prices prices,
) (rows []model.PortfolioDay, _ *Delay, _ error) {
	benchmark := market.Symbol(p.Benchmark)
	for _, day := range days {
		sequence := last.Sequence
		for _, r := range rebalances {
			if r.Sequence > sequence && r.PublishedAt.Time().Before(day.OpenTime()) {
				book.Rebalance(targetsOf(r))
				sequence = r.Sequence
			}
		}
		for _, symbol := range append(book.Symbols(), benchmark) {
			if err := prices.settles(symbol, day); err != nil {
				return rows, &Delay{day, fmt.Sprintf("%s: %v", symbol, err)}, nil
			}
		}
		if prices.showHoliday(day) {
			continue
		}
		row, err := dayRow(p.Name, book.Step(day, prices.bars, nav.Costs{Commission: p.Commission}), book)
		if err != nil {
			return nil, nil, err
		}
		row.Sequence, row.BenchmarkValue = sequence, last.BenchmarkValue*prices.growth(benchmark, market.Date(last.Day), day)
		rows, last = append(rows, row), row
	}
	return rows, nil, nil
}
