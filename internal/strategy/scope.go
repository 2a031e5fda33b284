package strategy

import (
	"context"
	"fmt"
	"slices"

	"wxadvisor/internal/market"
)

// scope is what one strategy covers.
type scope struct {
	requestType  RequestType
	slot         Slot
	symbols      []market.Symbol // distinct, in the order shown
	held         []market.Symbol
	holdingNote  string // tells the follower of holdings that were left out
	personal     bool   // the follower's own instruments count
	exposure     exposure
	marketReview *market.Review
}

func (sc *scope) add(symbols []market.Symbol) {
	for _, symbol := range symbols {
		if !slices.Contains(sc.symbols, symbol) {
			sc.symbols = append(sc.symbols, symbol)
		}
	}
}

func (s *Service) scopeOf(ctx context.Context, req Request) (scope, error) {
	requestType, err := ParseRequestType(string(req.Type))
	if err != nil {
		return scope{}, err
	}
	codes := req.Codes
	if len(codes) == 0 {
		codes = s.watchlist
	}
	if len(codes) > MaxCodes {
		return scope{}, fmt.Errorf("a strategy covers at most %d named instruments, not %d", MaxCodes, len(codes))
	}
	sc := scope{requestType: requestType, slot: req.Slot}
	for _, code := range codes {
		symbol, err := market.ParseSymbol(string(code))
		if err != nil {
			return scope{}, err
		}
		sc.add([]market.Symbol{symbol})
	}
	if sc.slot == "" {
		if sc.slot, err = s.CurrentSlot(ctx, requestType); err != nil {
			return scope{}, err
		}
	}
	if sc.slot.start().IsZero() {
		return scope{}, fmt.Errorf("slot %.40q is not like 2026-06-30 or 2026-06-30T10:30", sc.slot)
	}
	return sc, nil
}
