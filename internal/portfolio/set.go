package portfolio

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"

	"github.com/shopspring/decimal"

	"wxadvisor/internal/access"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
)

// maxNumberBytes is ample for any amount, and keeps parsing one cheap.
const maxNumberBytes = 64

// SetRequest states what one person holds, as JSON.
type SetRequest struct {
	UserID    string  `json:"-" path:"user_id" doc:"A customer id such as u_001, or an openid."`
	Positions entries `json:"positions" doc:"Up to 500 positions, each instrument once. An empty list clears the holdings."`
	Mode      string  `json:"mode,omitempty" enum:"replace,merge" doc:"replace (the default) removes the positions that are not named; merge keeps them, and removes those with a quantity of 0."`
	DryRun    bool    `json:"dry_run,omitempty" doc:"Return what would change, and change nothing."`
	Version   string  `json:"version,omitempty" max:"64" doc:"The holdings' version, as a dry run gave it. If it has changed since, the answer is 409."`
}

// Set checks a request and imports it.
func (s *Store) Set(ctx context.Context, actor access.Actor, in SetRequest) (none Preview, err error) {
	statement := Statement{Version: in.Version}
	if statement.Merge, err = IsMerge(in.Mode); err != nil {
		return none, err
	}
	if statement.Positions, err = in.Positions.positions(); err != nil {
		return none, fault.Invalid.New("bad_positions", "positions", "%v", err)
	}
	if statement.Person, err = s.Holder(ctx, in.UserID); err != nil {
		return none, err
	}
	return s.Import(ctx, actor, []Statement{statement}, in.DryRun)
}

// IsMerge reads the mode of an import: merge, or replace, which is the default.
func IsMerge(mode string) (bool, error) {
	if mode != "" && mode != "replace" && mode != "merge" {
		return false, fault.Invalid.New("bad_import_mode", "mode", "must be replace or merge")
	}
	return mode == "merge", nil
}

// entries is an array of positions.
type entries []Entry

func (e *entries) UnmarshalJSON(raw []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.DisallowUnknownFields()
	if opening, _ := decoder.Token(); opening != json.Delim('[') || !json.Valid(raw) {
		return errNotEntries
	}
	// One at a time, so that a list of millions is refused before it is in memory.
	for *e = (entries{}); decoder.More(); {
		if len(*e) == MaxPositions {
			return fault.Invalid.New("too_many.positions", "", "at most %d for one person", MaxPositions)
		}
		// get_positions also gives a name and a date, and its result may be sent back.
		var entry struct {
			Entry
			Name    string `json:"name"`
			SplitOn string `json:"split_on"`
		}
		if decoder.Decode(&entry) != nil {
			return errNotEntries
		}
		*e = append(*e, entry.Entry)
	}
	return nil
}

func (e entries) positions() (positions []Position, err error) {
	if e == nil {
		return nil, fault.Say("positions_missing", "is required; send [] to clear the holdings")
	}
	for i, entry := range e {
		position, err := positionOf(entry)
		if err == nil && slices.ContainsFunc(positions, func(p Position) bool { return p.Symbol == position.Symbol }) {
			err = fault.Say("repeated_code", "%s is given more than once", position.Symbol)
		}
		if err != nil {
			return nil, fault.Say("at_item", "item %d: %w", i+1, err)
		}
		positions = append(positions, position)
	}
	return positions, nil
}

func positionOf(entry Entry) (position Position, err error) {
	if position.Symbol, err = market.ParseSymbol(string(entry.Code)); err != nil {
		return position, err
	}
	if position.Symbol.Kind() == market.KindIndex {
		return position, fault.Say("index_held", "%s is an index, which cannot be held", position.Symbol)
	}
	if position.Quantity, err = amountOf("quantity", entry.Quantity); err == nil && entry.Cost != nil {
		position.Cost.Valid = true
		position.Cost.Decimal, err = amountOf("cost", *entry.Cost)
	}
	if err != nil {
		return position, err
	}
	return position, position.Check()
}

func amountOf(name string, number json.Number) (decimal.Decimal, error) {
	if len(number) <= maxNumberBytes {
		if amount, err := decimal.NewFromString(number.String()); err == nil {
			return amount, nil
		}
	}
	return decimal.Zero, fault.Say("amount_too_long",
		"the %s must be a number of at most %d characters", name, maxNumberBytes)
}

var errNotEntries = fault.Invalid.New("wrong_type.positions", "",
	`must be a list like [{"code": "510300", "quantity": 1000, "cost": 4.5}], with no other fields`)
