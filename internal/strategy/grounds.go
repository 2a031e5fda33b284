package strategy

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/compliance/facts"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

// GroundsQuery names the instrument and the slot that an adviser means to write about.
type GroundsQuery struct {
	Code string `json:"code" doc:"The instrument, as in 510300."`
	Slot Slot   `json:"slot,omitempty" doc:"One of the current slots. The default is the newer."`
}

// Grounds are what an adviser writes a view from.
type Grounds struct {
	Slot     Slot     `json:"slot"`
	Slots    []Slot   `json:"slots" doc:"The current slots: the half hour while the market is open, and the last close."`
	Evidence Evidence `json:"evidence"`
	Standing *View    `json:"standing,omitempty" doc:"The view that a new one would replace."`
	Proposed *View    `json:"proposed,omitempty" doc:"An adviser's view that waits for approval."`

	subject   facts.Subject
	simulated bool
}

// Grounds gathers the evidence that an engine would be given. It calls no engine and stores nothing.
func (s *Service) Grounds(ctx context.Context, q GroundsQuery) (g Grounds, err error) {
	symbol, err := market.ParseSymbol(q.Code)
	if err != nil {
		return g, fault.Invalid.New("bad_code", "code", "%v", err)
	}
	session, err := s.sessions.Session(ctx)
	if err != nil {
		return g, fmt.Errorf("find the trading session: %w", err)
	}
	g.Slots = slices.Compact([]Slot{slotOf(session, Intraday), slotOf(session, Closing)})
	if g.Slot = cmp.Or(q.Slot, g.Slots[0]); !slices.Contains(g.Slots, g.Slot) {
		return g, fault.Conflict.New("slot_not_current", "slot",
			"%.20q is not a current slot; the present one is %s", g.Slot, g.Slots[0])
	}
	data := s.fetch(ctx, g.Slot, []market.Symbol{symbol})[0]
	if g.Evidence, g.subject = s.lookUp(data, symbol, g.Slot, session); g.Evidence.Price == 0 {
		return g, cmp.Or(ctx.Err(), fault.Refused.New("no_evidence", "code",
			"%s has too few prices for a view: it is unknown, new or suspended, or the feed is late", symbol))
	}
	g.simulated = s.simulated
	return g, s.addViews(ctx, &g)
}

func (s *Service) addViews(ctx context.Context, g *Grounds) error {
	rows, err := model.Find[model.StrategyView](s.store.rows(s.store.db.Read(ctx), g.Slot, g.Evidence.Code).
		Where("variant IN ('', ?, ?)", overtaken, proposed))
	if err != nil {
		return err
	}
	views, err := describeViews(s.store.db.Read(ctx), rows)
	for _, view := range views {
		if view.Proposed {
			g.Proposed = &view
		} else {
			g.Standing = &view
		}
	}
	return err
}

// Passage returns an adviser's reason for a direction, with what the gate holds it against.
func (g Grounds) Passage(action Action, reason string) compliance.Passage {
	g.subject.Direction = string(action)
	return advisersPassage(g.Evidence.Code, reason, g.subject)
}

func advisersPassage(symbol market.Symbol, reason string, about facts.Subject) compliance.Passage {
	return compliance.Passage{
		Kind: compliance.AdviserView, Where: string(symbol), Text: reason,
		Evidence: facts.Evidence{All: []facts.Subject{about}, About: &about},
	}
}
