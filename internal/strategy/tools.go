package strategy

import (
	"context"
	"encoding/json"
	"time"

	"wxadvisor/internal/clock"
	"wxadvisor/internal/market"
)

// This file is the strategy job's side of the MCP tools' contract.

const maxQuoteCodes = 50

type quote struct {
	Name      string   `json:"name"`
	State     string   `json:"state"`
	Price     float64  `json:"price"`
	PrevClose float64  `json:"prev_close"`
	ChangePct *float64 `json:"change_pct"`
	Time      toolTime `json:"time"`
	Source    string   `json:"source"`
	Simulated bool     `json:"simulated"`
}

func getQuotes(ctx context.Context, tools Tools, symbols []market.Symbol) (map[market.Symbol]quote, error) {
	args := struct {
		Codes []market.Symbol `json:"codes"`
	}{symbols}
	var result struct {
		Quotes map[market.Symbol]quote `json:"quotes"`
	}
	if err := tools.Call(ctx, "get_etf_quote", args, &result); err != nil {
		return nil, err
	}
	return result.Quotes, nil
}

type history struct {
	Name      string `json:"name"`
	Source    string `json:"source"`
	Simulated bool   `json:"simulated"`
	Bars      []bar  `json:"bars"` // oldest first
}

type bar struct {
	Date   market.Date `json:"date"`
	Close  float64     `json:"close"`
	Volume float64     `json:"volume"`
	// TotalReturn is the day's return as a fraction, dividends and splits counted.
	TotalReturn float64 `json:"total_return"`
}

func getHistory(ctx context.Context, tools Tools, symbol market.Symbol, days int) (history, error) {
	args := struct {
		Code market.Symbol `json:"code"`
		Days int           `json:"days"`
	}{symbol, days}
	var result history
	if err := tools.Call(ctx, "get_daily_bars", args, &result); err != nil {
		return history{}, err
	}
	return result, nil
}

type article struct {
	Title string   `json:"title"`
	URL   string   `json:"url"`
	Time  toolTime `json:"time"`
}

func getNews(ctx context.Context, tools Tools, symbol market.Symbol, limit int) ([]article, error) {
	args := struct {
		Code  market.Symbol `json:"code"`
		Limit int           `json:"limit"`
	}{symbol, limit}
	var result struct {
		News []article `json:"news"`
	}
	if err := tools.Call(ctx, "get_finance_news", args, &result); err != nil {
		return nil, err
	}
	return result.News, nil
}

type position struct {
	Code     string      `json:"code"`
	Quantity json.Number `json:"quantity"` // a number, or a decimal in quotes
}

func (p position) isClosed() bool {
	quantity, err := p.Quantity.Float64()
	return err == nil && quantity == 0
}

func getPositions(ctx context.Context, tools Tools, userID string) ([]position, error) {
	args := struct {
		UserID string `json:"user_id"`
	}{userID}
	var result struct {
		Positions []position `json:"positions"`
	}
	if err := tools.Call(ctx, "get_positions", args, &result); err != nil {
		return nil, err
	}
	return result.Positions, nil
}

// toolTime is a time as a tool wrote it. It is parsed late, so that one odd
// value does not spoil the rest of a result.
type toolTime string

// parse returns the time in Shanghai, or the zero time if it is unreadable.
func (t toolTime) parse() time.Time {
	for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02 15:04", time.DateOnly} {
		if parsed, err := time.ParseInLocation(layout, string(t), clock.Shanghai); err == nil {
			return parsed.In(clock.Shanghai)
		}
	}
	return time.Time{}
}
