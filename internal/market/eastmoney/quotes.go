package eastmoney

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"wxadvisor/internal/market"
	"wxadvisor/internal/market/feed"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/collect"
)

const (
	quotesPath    = "/api/qt/ulist.np/get?fltt=2&fields=f1,f2,f5,f12,f13,f14,f15,f16,f17,f18,f124&secids="
	codeNoneKnown = 102
	maxDecimals   = 6
	// maxStamp is in Unix seconds, and far below a stamp in milliseconds.
	maxStamp = 1e10
)

// figure is a number as the feed wrote it, or empty for its "-".
type figure string

func (f *figure) UnmarshalJSON(raw []byte) error {
	if *f = figure(strings.Trim(string(raw), `"`)); *f == "-" || *f == "null" {
		*f = ""
	}
	return nil
}

type quoteRow struct {
	Decimals  figure `json:"f1"`
	Last      figure `json:"f2"`
	Lots      figure `json:"f5"`
	Code      string `json:"f12"`
	Market    figure `json:"f13"`
	Name      string `json:"f14"`
	High      figure `json:"f15"`
	Low       figure `json:"f16"`
	Open      figure `json:"f17"`
	PrevClose figure `json:"f18"`
	Stamp     figure `json:"f124"`
}

// Quotes implements market.Source. It leaves out open-end funds, whose digits
// the feed would take for a listed instrument's.
func (s *Source) Quotes(
	ctx context.Context, at market.Session, symbols []market.Symbol,
) (map[market.Symbol]market.Quote, error) {
	listed := slices.DeleteFunc(slices.Clone(symbols), func(s market.Symbol) bool {
		return s.Kind() == market.KindFund
	})
	quotes := make(map[market.Symbol]market.Quote, len(listed))
	for batch := range slices.Chunk(listed, market.QuotesPerRequest) {
		ids := collect.Map(batch, secid)
		rows, err := feed.Fetch(ctx, s.quotes, quotesPath+strings.Join(ids, ","), parseQuoteRows)
		if err != nil {
			return nil, err
		}
		for i, symbol := range batch {
			if row, ok := rows[ids[i]]; ok {
				q, err := row.quote(symbol, at.Now)
				quotes[symbol] = feed.ApplySession(at, q, err)
			}
		}
	}
	return quotes, nil
}

// parseQuoteRows keys the reply by secid.
func parseQuoteRows(body []byte) (map[string]quoteRow, error) {
	var reply struct {
		Code int `json:"rc"`
		Data *struct {
			Diff json.RawMessage `json:"diff"`
		} `json:"data"`
	}
	switch err := json.Unmarshal(body, &reply); {
	case err != nil:
		return nil, fmt.Errorf("reading the quotes: %w", err)
	case reply.Code == codeNoneKnown:
		return nil, nil
	case reply.Code != 0 || reply.Data == nil:
		return nil, fmt.Errorf("the feed gave no quotes, with code %d", reply.Code)
	}
	var list []quoteRow
	if err := json.Unmarshal(reply.Data.Diff, &list); err != nil {
		var byPosition map[string]quoteRow
		if json.Unmarshal(reply.Data.Diff, &byPosition) != nil {
			return nil, fmt.Errorf("reading the quotes: %w", err)
		}
		list = slices.Collect(maps.Values(byPosition))
	}
	rows := make(map[string]quoteRow, len(list))
	for _, row := range list {
		if row.Market == "" {
			return nil, errors.New("a quote does not say which exchange it is from")
		}
		rows[string(row.Market)+"."+row.Code] = row
	}
	return rows, nil
}

// quote reads the row. Time is the feed's stamp, or now for an untraded row without one.
func (r quoteRow) quote(symbol market.Symbol, now time.Time) (market.Quote, error) {
	q := market.Quote{Symbol: symbol, Name: strings.TrimSpace(r.Name), Time: now}
	var decimals, lots, stamp float64
	for target, f := range map[*float64]figure{
		&q.Price: r.Last, &q.PrevClose: r.PrevClose, &q.Open: r.Open, &q.High: r.High, &q.Low: r.Low,
		&decimals: r.Decimals, &lots: r.Lots, &stamp: r.Stamp,
	} {
		if f == "" {
			continue
		}
		n, err := feed.Number(string(f))
		if err != nil {
			return market.Quote{}, err
		}
		*target = n
	}
	// Prices in yuan always have a point, as in 290.0. Without any, the feed has
	// ignored fltt=2 and scaled them.
	if !strings.Contains(string(r.Last+r.PrevClose+r.Open+r.High+r.Low), ".") {
		if r.Decimals == "" || decimals < 0 || decimals > maxDecimals {
			return market.Quote{}, errors.New("the prices are integers of an unknown scale")
		}
		for _, price := range []*float64{&q.Price, &q.PrevClose, &q.Open, &q.High, &q.Low} {
			*price /= math.Pow10(int(decimals))
		}
	}
	q.Volume = feed.Shares(symbol, lots)
	switch q = feed.Classify(q); {
	case stamp > maxStamp:
		return market.Quote{}, fmt.Errorf("%v is not a time in seconds", stamp)
	case stamp > 0:
		q.Time = time.Unix(int64(stamp), 0).In(clock.Shanghai)
	case q.Traded():
		return market.Quote{}, errors.New("the quote has no time")
	}
	return q, nil
}
