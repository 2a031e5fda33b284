package strategy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/sync/errgroup"

	"wxadvisor/internal/market"
)

const (
	// historyDays leaves the longest window whole for a slot a few weeks old.
	historyDays  = quarter + month
	maxToolCalls = 8 // in flight for bars, and again for news

	// extrasWait bounds the calls that a view can do without.
	extrasWait      = time.Second
	maxHeadlines    = 5
	maxHeadlineDays = 7
	maxRisks        = 3
	maxRiskYears    = 3 // the age of the oldest report worth quoting

	maxTitleLength = 60 // characters
	maxRiskLength  = 80
	maxNameLength  = 32
	maxURLLength   = 500
)

// rawData is what the tools returned about one instrument.
type rawData struct {
	quote   quote // zero if there is none
	history history
	news    []article
	err     error // of get_daily_bars
}

// gather returns the evidence of the symbols that have enough data, in their
// order, and the failures of the others.
func (s *Service) gather(ctx context.Context, slot Slot, symbols []market.Symbol) ([]Evidence, map[market.Symbol]draft, error) {
	session, err := s.sessions.Session(ctx)
	if err != nil {
		return nil, nil, fmt.Errorf("find the trading session: %w", err)
	}
	fetched := s.fetch(ctx, slot, symbols)
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	var evidence []Evidence
	failed := map[market.Symbol]draft{}
	for i, symbol := range symbols {
		data := fetched[i]
		e, err := data.evidence(symbol, slot, session.LastClose)
		if err == nil && !s.simulated && (data.history.Simulated || data.quote.Simulated) {
			err = errors.New("the prices are simulated, and this service gives real advice")
		}
		if err != nil {
			s.log.WarnContext(ctx, "not enough data for a view", "slot", slot, "code", symbol, "error", err)
			failed[symbol] = draft{outcome: outcome{failure: data.lack()}}
			continue
		}
		evidence = append(evidence, e)
	}
	s.addRisks(ctx, slot, evidence)
	return evidence, failed, nil
}

// addRisks looks for each stock's filings by its code, then by its name. Most have none.
func (s *Service) addRisks(ctx context.Context, slot Slot, evidence []Evidence) {
	ctx, cancel := context.WithTimeout(ctx, extrasWait)
	defer cancel()
	inParallel(len(evidence), func(i int) {
		e := &evidence[i]
		if e.Code.Kind() != market.KindStock {
			return
		}
		for _, company := range slices.Compact([]string{e.Code.Code(), e.Name}) {
			flags, err := getRiskFlags(ctx, s.tools, company)
			if err == nil {
				e.Risks = flags.disclosed(slot.Date())
				return
			}
			s.log.DebugContext(ctx, "no risk flags", "code", e.Code, "error", err)
		}
	})
}

// disclosed keeps a passage for each of the main risks, unless the report is
// stale or, in a replay, is of a year that had not ended by day.
func (f riskFlags) disclosed(day market.Date) []DisclosedRisk {
	if age := day.CloseTime().Year() - f.Year; age < 1 || age > maxRiskYears {
		return nil
	}
	var kept []DisclosedRisk
	for _, flag := range f.Risks {
		if len(flag.Passages) > 0 && len(kept) < maxRisks {
			first := flag.Passages[0]
			kept = append(kept, DisclosedRisk{f.Year, oneLine(first.Doc, maxTitleLength), first.Page, oneLine(first.Passage, maxRiskLength)})
		}
	}
	return kept
}

// fetch calls the three market tools in parallel.
func (s *Service) fetch(ctx context.Context, slot Slot, symbols []market.Symbol) []rawData {
	extras, cancel := context.WithTimeout(ctx, extrasWait)
	defer cancel()
	quoteCtx := ctx
	if slot.IsClose() {
		quoteCtx = extras // a close takes only the name and the state from the quote
	}

	data := make([]rawData, len(symbols))
	quotes := map[market.Symbol]quote{}
	var tools sync.WaitGroup
	tools.Go(func() {
		for chunk := range slices.Chunk(symbols, maxQuoteCodes) {
			got, err := getQuotes(quoteCtx, s.tools, chunk)
			if err != nil {
				s.log.WarnContext(ctx, "no quotes", "slot", slot, "error", err)
			}
			maps.Copy(quotes, got)
		}
	})
	tools.Go(func() {
		inParallel(len(symbols), func(i int) {
			data[i].history, data[i].err = getHistory(ctx, s.tools, symbols[i], historyDays)
		})
	})
	tools.Go(func() {
		inParallel(len(symbols), func(i int) {
			var err error
			if data[i].news, err = getNews(extras, s.tools, symbols[i], 2*maxHeadlines); err != nil {
				s.log.DebugContext(ctx, "no news", "code", symbols[i], "error", err)
			}
		})
	})
	tools.Wait()
	for i, symbol := range symbols {
		data[i].quote = quotes[symbol]
	}
	return data
}

func inParallel(n int, call func(i int)) {
	var group errgroup.Group
	group.SetLimit(maxToolCalls)
	for i := range n {
		group.Go(func() error {
			call(i)
			return nil
		})
	}
	_ = group.Wait() // no call returns an error
}

// evidence uses no price from after the slot's day, whenever it is asked.
func (d rawData) evidence(symbol market.Symbol, slot Slot, lastClose market.Date) (Evidence, error) {
	if d.err != nil {
		return Evidence{}, d.err
	}
	day := slot.Date()
	bars := slices.DeleteFunc(slices.Clone(d.history.Bars), func(b bar) bool {
		return b.Date > day || b.Date == day && !slot.IsClose()
	})
	if len(bars) <= month {
		return Evidence{}, fmt.Errorf("%d daily bars, and %d are needed", len(bars), month+1)
	}
	var returns []float64
	for i, b := range bars {
		if b.Close <= 0 || b.TotalReturn <= -1 || i > 0 && b.Date <= bars[i-1].Date {
			return Evidence{}, fmt.Errorf("the bar of %.10s is impossible or out of order", b.Date)
		}
		returns = append(returns, b.TotalReturn)
	}
	returns = returns[1:] // the first bar may have had no day before it
	last := bars[len(bars)-1]

	var e Evidence
	if slot.IsClose() {
		if last.Date != day {
			return Evidence{}, fmt.Errorf("the last bar is of %.10s", last.Date)
		}
		e = measure(returns)
		e.Price, e.DataTime, e.Source, e.VolumeRatio = last.Close, day.CloseTime(), d.history.Source, volumeRatio(bars)
	} else {
		if err := d.quote.follows(last, day, lastClose); err != nil {
			return Evidence{}, err
		}
		e = measure(append(returns, *d.quote.ChangePct/100))
		e.Price, e.DataTime, e.Source = d.quote.Price, d.quote.Time.parse(), d.quote.Source
	}
	e.Code = symbol
	e.Name = cmp.Or(oneLine(d.quote.Name, maxNameLength), oneLine(d.history.Name, maxNameLength), symbol.Code())
	e.News = headlines(d.news, day)
	return e, nil
}

// follows checks that q is a live price of day, and that no day lies between it and last.
func (q quote) follows(last bar, day, lastClose market.Date) error {
	switch {
	case q.State != "trading" && q.State != "closed", q.Price <= 0, q.ChangePct == nil, *q.ChangePct <= -100:
		return fmt.Errorf("no live price (state %.20q)", q.State)
	case market.DateOf(q.Time.parse()) != day:
		return fmt.Errorf("the quote is of %.30q", q.Time)
	case last.Date != lastClose && last.Close != q.PrevClose:
		return fmt.Errorf("the last bar is of %.10s", last.Date)
	default:
		return nil
	}
}

// lack names the reason for too little data, as far as the quote tells it.
func (d rawData) lack() failure {
	switch d.quote.State {
	case "suspended":
		return suspended
	case "delisted":
		return delisted
	default:
		return noData
	}
}

// headlines keeps the newest news of the week that ends with day.
func headlines(news []article, day market.Date) []Headline {
	var kept []Headline
	for _, a := range news {
		headline := Headline{Title: oneLine(a.Title, maxTitleLength), URL: oneLine(a.URL, maxURLLength), Time: a.Time.parse()}
		if date := market.DateOf(headline.Time); headline.Title != "" && date <= day && date > day.AddDays(-maxHeadlineDays) {
			kept = append(kept, headline)
		}
	}
	slices.SortStableFunc(kept, func(a, b Headline) int { return b.Time.Compare(a.Time) })
	return kept[:min(len(kept), maxHeadlines)]
}

// oneLine cuts outside text to limit printable characters on one line.
func oneLine(text string, limit int) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	return fmt.Sprintf("%.*s", limit, strings.Join(words, " "))
}
