package modelportfolio

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"gorm.io/gorm"

	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/portfolio/nav"
	"wxadvisor/model"
)

const (
	// MaxHoldings is the most instruments that a rebalance may name.
	MaxHoldings = 100
	// sumSlack lets weights such as 0.1, 0.2 and 0.7 make 100% in binary arithmetic.
	sumSlack     = 1e-9
	weightsField = "weights"
)

// ParseWeights reads target weights by code, and drops those of 0.
func ParseWeights(typed map[string]float64) (nav.Weights, error) {
	switch {
	case typed == nil:
		return nil, required(weightsField)
	case len(typed) > MaxHoldings:
		return nil, fault.Invalid.New("too_many", weightsField, "has more than %d items", MaxHoldings)
	}
	weights := make(nav.Weights, len(typed))
	for _, code := range slices.Sorted(maps.Keys(typed)) {
		symbol, err := parseSymbol(weightsField, code)
		switch _, repeated := weights[symbol]; {
		case err != nil:
			return nil, err
		case repeated:
			return nil, fault.Invalid.New("repeated_code", weightsField, "%s is given twice", symbol)
		case !(typed[code] >= 0):
			return nil, fault.Invalid.New("bad_weight", weightsField, "the weight of %s must be a number, 0 or more", symbol)
		case !isTradable(symbol):
			return nil, fault.Refused.New("not_tradable", weightsField,
				"%s is not traded in yuan on an exchange; a portfolio holds A-shares, ETFs, LOFs, REITs and convertibles", symbol)
		}
		weights[symbol] = typed[code]
	}
	if sum := weights.Sum(); sum > 1+sumSlack {
		return nil, fault.Refused.New("weights_over_100", weightsField,
			"they add up to %.6g%%, which is over 100%%; write 40%% as 0.4", 100*sum)
	}
	maps.DeleteFunc(weights, func(_ market.Symbol, weight float64) bool { return weight == 0 })
	return weights, nil
}

// isTradable leaves out indices, open-end funds, which have no open to fill at, and B-shares, which are priced in dollars.
func isTradable(symbol market.Symbol) bool {
	isBShare := strings.HasPrefix(string(symbol), "sh900") || strings.HasPrefix(string(symbol), "sz20")
	return symbol.Kind().LotSize() > 0 && !isBShare
}

func targetsOf(row model.Rebalance) nav.Weights {
	targets := nav.Weights{}
	for _, change := range row.Changes.V {
		if change.Target > 0 {
			targets[market.Symbol(change.Symbol)] = change.Target
		}
	}
	return targets
}

// checkRatings refuses an instrument that is rated above risk, and returns those that are unrated.
func checkRatings(db *gorm.DB, field string, risk int, symbols []market.Symbol) (unrated []market.Symbol, _ error) {
	levels, err := client.RiskLevels(db, symbols)
	if err != nil {
		return nil, err
	}
	for _, symbol := range symbols {
		switch level := levels[symbol]; {
		case level == 0:
			unrated = append(unrated, symbol)
		case level > risk:
			return nil, fault.Refused.New("holding_above_risk", field,
				"%s is rated %s, which is above the portfolio's %s", symbol, client.RiskOf(level), client.RiskOf(risk))
		}
	}
	return unrated, nil
}

// checkSuitable is checkRatings for new targets, all of which need a rating if the firm serves only clients.
func (s *Service) checkSuitable(db *gorm.DB, p model.ModelPortfolio, targets nav.Weights) ([]market.Symbol, error) {
	unrated, err := checkRatings(db, weightsField, p.Risk, targets.Symbols())
	if len(unrated) > 0 && s.Gate.RequireClient {
		return nil, fault.Refused.New("holding_unrated", weightsField,
			"%s has no risk rating, and compliance.require_client is on; rate it first", unrated[0])
	}
	return unrated, err
}

// lookUp refuses an instrument that has no bars to be valued by.
func (s *Service) lookUp(ctx context.Context, field string, symbol market.Symbol) (market.History, error) {
	history, err := s.Market.Bars(ctx, symbol, 1)
	switch {
	case errors.Is(err, market.ErrUnknownSymbol):
		err = fault.Refused.New("no_such_instrument", field, "no market source has prices of %s", symbol)
	case errors.Is(err, market.ErrUnavailable):
		err = fault.Refused.New("prices_unavailable", field, "the prices of %s cannot be read just now; try again", symbol)
	}
	return history, err
}

func errMixedPrices(symbol market.Symbol) error {
	return fault.Refused.New("prices_mixed", "", "%s: simulated and real prices cannot be in one record", symbol)
}
