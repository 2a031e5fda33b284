package modelportfolio

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"wxadvisor/internal/access"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

var errMovesChanged = fault.Conflict.New("moves_not_awaited", "",
	"the record does not wait for these moves; give the day and every code that its delay lists")

// Move is a day's return that no price limit allows. It is real, or else the source lacks a split.
type Move struct {
	Symbol market.Symbol `json:"symbol"`
	Return float64       `json:"return"`
}

// Percent returns the move as in -40.00%.
func (m Move) Percent() string { return fmt.Sprintf("%+.2f%%", 100*m.Return) }

func describe(moves []Move) string {
	return strings.Join(collect.Map(moves, func(m Move) string { return fmt.Sprint(m.Symbol, " moved ", m.Percent()) }), ", ")
}

// Confirmation says that the moves at which a record waits are real.
type Confirmation struct {
	Name  string   `json:"-" path:"name" doc:"The portfolio's name."`
	Day   string   `json:"day" max:"32" doc:"The day of the record's delay, as in 2026-06-30."`
	Codes []string `json:"codes" max:"201" doc:"Every instrument in the delay's moves."`
}

// ConfirmMoves stores the day at which a record waits, with its moves as the source gives them, and catches up.
// The stored day is all that a confirmation leaves besides its audit entry, so it covers no other day or portfolio.
func (s *Service) ConfirmMoves(ctx context.Context, actor access.Actor, c Confirmation) (Portfolio, error) {
	day, symbols, err := c.parse()
	if err = cmp.Or(actor.Authorise(access.ConfirmMoves), err); err != nil {
		return Portfolio{}, err
	}
	p, err := Take(s.DB.Read(ctx), c.Name)
	if err != nil {
		return Portfolio{}, err
	}
	next, err := s.valueMissingDays(ctx, ctx, p, day)
	if err != nil {
		return Portfolio{}, err
	}
	if !slices.Equal(symbols, collect.Map(next.confirmed, func(m Move) market.Symbol { return m.Symbol })) {
		return Portfolio{}, errMovesChanged
	}
	detail := fmt.Sprintf("%s: %s", day, describe(next.confirmed))
	err = s.Audit.Write(ctx, actor, access.ConfirmMoves, p.Name, detail, func(tx *model.Tx) error {
		stored, err := next.store(tx)
		if err == nil && !stored {
			return errMovesChanged
		}
		return err
	})
	if err != nil {
		return Portfolio{}, err
	}
	return s.Get(ctx, p.Name)
}

// parse returns the symbols in order, each once.
func (c Confirmation) parse() (day market.Date, symbols []market.Symbol, err error) {
	switch day, err = market.ParseBound("day", c.Day); {
	case err != nil:
		return "", nil, err
	case day == "":
		return "", nil, required("day")
	case len(c.Codes) == 0:
		return "", nil, required("codes")
	}
	for _, code := range c.Codes {
		symbol, err := parseSymbol("codes", code)
		if err != nil {
			return "", nil, err
		}
		symbols = append(symbols, symbol)
	}
	slices.Sort(symbols)
	return day, slices.Compact(symbols), nil
}
