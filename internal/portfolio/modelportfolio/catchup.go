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

// CatchUpAll records every portfolio's missing days. If one is overdue, it tells the staff and fails.
func (s *Service) CatchUpAll(ctx context.Context) error {
	portfolios, err := model.Find[model.ModelPortfolio](s.DB.Read(ctx).Where("started_on <> ''"))
	failures := []error{err}
	for _, p := range portfolios {
		delay, err := s.catchUp(ctx, ctx, p)
		if err == nil && delay != nil && s.isOverdue(delay.Day) {
			err = s.reportDelay(ctx, p, *delay)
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
	next, err := s.valueMissingDays(ctx, fetching, p, "")
	if err != nil || len(next.rows) == 0 {
		return next.delay, err
	}
	return next.delay, s.DB.Write(ctx, func(tx *model.Tx) error {
		_, err := next.store(tx)
		return err
	})
}

// continuation is days that are valued and not yet stored.
type continuation struct {
	// last and rebalances are what the rows were worked out from.
	last       model.PortfolioDay
	rebalances []model.Rebalance

	rows []model.PortfolioDay
	// confirmed are the moves in the rows, in order of symbol.
	confirmed []Move
	delay     *Delay
}

// valueMissingDays takes the moves of confirmedDay, which may be empty, for real.
func (s *Service) valueMissingDays(
	ctx, fetching context.Context, p model.ModelPortfolio, confirmedDay market.Date,
) (continuation, error) {
	last, book, err := lastDay(s.DB.Read(ctx), p.Name)
	c := continuation{last: last}
	if err != nil || last.Day == "" {
		return c, err
	}
	days := s.finalDaysAfter(fetching, market.Date(last.Day))
	if len(days) == 0 {
		return c, nil
	}
	if c.rebalances, err = published(s.DB.Read(ctx), p.Name, last.Sequence+1); err != nil {
		return c, err
	}
	symbols := append(book.Symbols(), market.Symbol(p.Benchmark))
	for _, r := range c.rebalances {
		symbols = append(symbols, targetsOf(r).Symbols()...)
	}
	err = c.value(p, book, days, s.fetch(fetching, p, symbols, market.Date(last.Day)), confirmedDay)
	return c, err
}

// store writes nothing if another process was first, or if a rebalance has been published meanwhile.
func (c *continuation) store(tx *model.Tx) (stored bool, _ error) {
	name := c.last.Portfolio
	if _, err := Take(tx.ForUpdate(), name); err != nil {
		return false, err
	}
	last, _, err := lastDay(tx.DB, name)
	if err != nil || last.Day != c.last.Day {
		return false, err
	}
	since, err := published(tx.DB, name, last.Sequence+1)
	if err != nil || len(since) != len(c.rebalances) {
		return false, err
	}
	return true, tx.CreateInBatches(c.rows, daysPerInsert).Error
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
func (c *continuation) value(
	p model.ModelPortfolio, book *nav.Book, days []market.Date, prices prices, confirmedDay market.Date,
) error {
	last, benchmark := c.last, market.Symbol(p.Benchmark)
	for _, day := range days {
		sequence := last.Sequence
		for _, r := range c.rebalances {
			if r.Sequence > sequence && r.PublishedAt.Time().Before(day.OpenTime()) {
				book.Rebalance(targetsOf(r))
				sequence = r.Sequence
			}
		}
		symbols := append(book.Symbols(), benchmark)
		for _, symbol := range symbols {
			if err := prices.settles(symbol, day); err != nil {
				c.delay = &Delay{Day: day, Cause: fmt.Sprintf("%s: %v", symbol, err)}
				return nil
			}
		}
		if moves := prices.moves(symbols, day); day == confirmedDay {
			c.confirmed = moves
		} else if len(moves) > 0 {
			const advice = ", beyond any price limit; add the missing split to the source, or confirm that the move is real"
			c.delay = &Delay{day, describe(moves) + advice, moves}
			return nil
		}
		if prices.showHoliday(day) {
			continue
		}
		row, err := dayRow(p.Name, book.Step(day, prices.bars, nav.Costs{Commission: p.Commission}), book)
		if err != nil {
			return err
		}
		row.Sequence, row.BenchmarkValue = sequence, last.BenchmarkValue*prices.growth(benchmark, market.Date(last.Day), day)
		c.rows, last = append(c.rows, row), row
	}
	return nil
}
