package mcp

import (
	"context"
	"encoding/json"

	"wxadvisor/internal/market"
)

type positionsArgs struct {
	UserID string `json:"user_id" max:"128" doc:"A customer id such as u_001, or a WeChat openid."`
}

type positionsResult struct {
	Positions []position      `json:"positions"`
	Watchlist []market.Symbol `json:"watchlist" doc:"The codes that the follower watches."`
}

// position carries its decimals as JSON numbers with every digit kept.
type position struct {
	Code     market.Symbol `json:"code"`
	Name     string        `json:"name"`
	Quantity json.Number   `json:"quantity" doc:"In shares or fund units."`
	Cost     json.Number   `json:"cost,omitempty" doc:"In yuan for one unit. Absent when unknown."`
}

func positionsTool(source PositionSource) tool[positionsArgs, positionsResult] {
	return tool[positionsArgs, positionsResult]{
		name:        "get_positions",
		title:       "A follower's holdings",
		description: "The instruments that one follower holds, with quantity and cost, and those they watch. A list is empty when nothing is on record.",
		effects:     effects{readOnly: true, idempotent: true},
		run: func(ctx context.Context, args positionsArgs) (positionsResult, error) {
			book, err := source.Book(ctx, args.UserID)
			if err != nil {
				return positionsResult{}, err
			}
			positions := make([]position, len(book.Positions))
			for i, p := range book.Positions {
				positions[i] = position{Code: p.Symbol, Name: p.Name, Quantity: json.Number(p.Quantity.String())}
				if p.Cost.Valid {
					positions[i].Cost = json.Number(p.Cost.Decimal.String())
				}
			}
			return positionsResult{positions, append([]market.Symbol{}, book.Watchlist...)}, nil
		},
	}
}
