package strategy

import (
	"context"
	"encoding/json"
	"time"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/clock"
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

// getMarketReview asks for a day's close, or with no day for the market as it stands.
func getMarketReview(ctx context.Context, tools Tools, day market.Date) (market.Review, error) {
	args := struct {
		Date market.Date `json:"date,omitempty"`
	}{day}
	var result market.Review
	if err := tools.Call(ctx, "get_market_review", args, &result); err != nil {
		return market.Review{}, err
	}
	return result, nil
}

type article struct {
	Title  string   `json:"title"`
	URL    string   `json:"url"`
	Source string   `json:"source"`
	Time   toolTime `json:"time"`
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

// riskFlags has the most discussed risk first.
type riskFlags struct {
	Year  int `json:"year"`
	Risks []struct {
		Passages []DisclosedRisk `json:"passages"`
	} `json:"risks"`
}

func getRiskFlags(ctx context.Context, tools Tools, company string) (riskFlags, error) {
	args := struct {
		Company string `json:"company"`
	}{company}
	var result riskFlags
	if err := tools.Call(ctx, "generate_risk_flags", args, &result); err != nil {
		return riskFlags{}, err
	}
	return result, nil
}

// position has its figures as numbers, or as decimals in quotes.
type position struct {
	Code     string      `json:"code"`
	SplitOn  market.Date `json:"split_on"`
	Quantity json.Number `json:"quantity"`
	Cost     json.Number `json:"cost"`
}

type account struct {
	Positions []position `json:"positions"`
	Watchlist []string   `json:"watchlist"`
}

func getPositions(ctx context.Context, tools Tools, userID string) (account, error) {
	args := struct {
		UserID string `json:"user_id"`
	}{userID}
	var result account
	if err := tools.Call(ctx, "get_positions", args, &result); err != nil {
		return account{}, err
	}
	return result, nil
}

// analysis is in fractions, and lacks figures when there is too little history.
type analysis struct {
	Returns     int      `json:"n_returns"`
	Return      *float64 `json:"cumulative_return"`
	Volatility  *float64 `json:"annual_volatility"`
	MaxDrawdown *float64 `json:"max_drawdown"`
}

func analyzePortfolio(
	ctx context.Context, tools Tools, weights map[market.Symbol]float64, to market.Date,
) (analysis, error) {
	args := struct {
		Weights map[market.Symbol]float64 `json:"weights"`
		To      market.Date               `json:"to"`
	}{weights, to}
	var result analysis
	if err := tools.Call(ctx, "analyze_portfolio", args, &result); err != nil {
		return analysis{}, err
	}
	return result, nil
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
