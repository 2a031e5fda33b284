package tencent

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/simplifiedchinese"

	"wxadvisor/internal/clock"
	"wxadvisor/internal/market"
)

// quotesPerRequest stays well under the 900 or so that fit in the URL.
const quotesPerRequest = 200

// Positions in a quote record.
const (
	fieldName      = 1
	fieldLast      = 3
	fieldPrevClose = 4
	fieldOpen      = 5
	fieldVolume    = 6
	fieldStamp     = 30
	fieldHigh      = 33
	fieldLow       = 34
	fieldStatus    = 40
)

var quoteRecord = regexp.MustCompile(`v_(\w+)="([^"]*)"`)

// Quotes implements market.Source.
func (s *Source) Quotes(ctx context.Context, at market.Session, symbols []market.Symbol) (map[market.Symbol]market.Quote, error) {
	quotes := make(map[market.Symbol]market.Quote, len(symbols))
	for batch := range slices.Chunk(symbols, quotesPerRequest) {
		records, err := s.fetchRecords(ctx, batch)
		if err != nil {
			return nil, err
		}
		for _, symbol := range batch {
			if records[symbol] == "" {
				continue
			}
			q, err := parseQuote(symbol, records[symbol])
			if err == nil {
				q, err = placeInSession(q, at)
			}
			if err != nil {
				q = market.Quote{Symbol: symbol, State: market.StateUnknown, Err: err}
			}
			quotes[symbol] = q
		}
	}
	return quotes, nil
}

// fetchRecords keys the reply by its variable names: unknown symbols are left
// out, so order means nothing.
func (s *Source) fetchRecords(ctx context.Context, symbols []market.Symbol) (map[market.Symbol]string, error) {
	list := make([]string, len(symbols))
	for i, symbol := range symbols {
		list[i] = string(symbol)
	}
	body, err := s.get(ctx, s.quotesHost+"/q="+strings.Join(list, ","))
	if err != nil {
		return nil, err
	}
	// Decode before splitting: the second byte of a GBK character can be '~'.
	if !utf8.Valid(body) {
		if body, err = simplifiedchinese.GB18030.NewDecoder().Bytes(body); err != nil {
			return nil, fmt.Errorf("decoding the reply: %w", err)
		}
	}
	records := map[market.Symbol]string{}
	for _, match := range quoteRecord.FindAllStringSubmatch(string(body), -1) {
		records[market.Symbol(match[1])] = match[2]
	}
	if len(records) == 0 {
		return nil, errors.New("the reply holds no quote records")
	}
	return records, nil
}

// parseQuote reads one record. Time is the feed's stamp, and whatever has traded
// is StateTrading; placeInSession refines both.
func parseQuote(symbol market.Symbol, record string) (market.Quote, error) {
	fields := strings.Split(record, "~")
	if len(fields) <= fieldStatus {
		return market.Quote{}, fmt.Errorf("the record has only %d fields", len(fields))
	}
	q := market.Quote{Symbol: symbol, Name: strings.TrimSpace(fields[fieldName])}
	var volume float64
	err := parseNumbers(fields, map[int]*float64{
		fieldLast: &q.Price, fieldPrevClose: &q.PrevClose, fieldOpen: &q.Open,
		fieldHigh: &q.High, fieldLow: &q.Low, fieldVolume: &volume,
	})
	if err != nil {
		return market.Quote{}, err
	}
	if q.Time, err = parseStamp(fields[fieldStamp]); err != nil {
		return market.Quote{}, err
	}

	switch {
	case fields[fieldStatus] == "D":
		q.State = market.StateDelisted
	case fields[fieldStatus] == "S":
		q.State = market.StateSuspended
	case volume <= 0 || q.Price <= 0: // in the opening auction, last is only indicative
		q.State = market.StateNotTraded
	default:
		q.State, q.Volume = market.StateTrading, shares(symbol, volume)
		if q.PrevClose > 0 {
			q.ChangePct = 100 * (q.Price/q.PrevClose - 1)
		}
		return q, nil
	}
	q.Price = q.PrevClose
	return q, nil
}

func parseStamp(field string) (time.Time, error) {
	t, err := time.ParseInLocation("20060102150405", field, clock.Shanghai)
	if err != nil {
		return time.Time{}, fmt.Errorf("%.20q is not a time stamp", field)
	}
	return t, nil
}

// placeInSession turns the feed's stamp, which keeps moving when nothing
// trades, into the time of the price.
func placeInSession(q market.Quote, at market.Session) (market.Quote, error) {
	day := market.DateOf(q.Time)
	// A minute's grace allows for a clock that runs behind the feed's.
	if day > at.Today || q.Traded() && at.Now.Add(time.Minute).Before(day.CloseTime()) && q.Time.After(day.CloseTime()) {
		return market.Quote{}, errors.New("the quote is later than the business clock: a live feed cannot serve a replay")
	}
	if !q.Traded() {
		return q, nil
	}
	isHoliday := !at.TradingDay && !at.Unconfirmed
	beforeAuction := q.Time.Before(day.At(9, 15))
	switch {
	case at.Open && (day < at.Today || beforeAuction):
		q.State = market.StateStale
	case day > at.LastClose && (day < at.Today || isHoliday || beforeAuction):
		q.State, q.Time = market.StateClosed, at.LastClose.CloseTime()
	case !q.Time.Before(day.CloseTime()):
		q.State, q.Time = market.StateClosed, day.CloseTime()
	}
	return q, nil
}
