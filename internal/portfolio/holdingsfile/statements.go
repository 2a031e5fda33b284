package holdingsfile

import (
	"cmp"

	"github.com/shopspring/decimal"

	"wxadvisor/internal/follower"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/spool"
	"wxadvisor/internal/portfolio"
)

// maxInstruments is how many one person's rows may name, counting those that are no longer held.
const maxInstruments = 20_000

// byPersonAndInstrument is the order in which statements needs the records.
func byPersonAndInstrument(a, b record) int {
	if a.Person != b.Person {
		return cmp.Or(
			cmp.Compare(cmp.Or(a.Person.CustomerID, a.Person.OpenID), cmp.Or(b.Person.CustomerID, b.Person.OpenID)),
			cmp.Compare(a.Person.OpenID, b.Person.OpenID))
	}
	return cmp.Or(cmp.Compare(a.Position.Symbol, b.Position.Symbol), a.Line-b.Line)
}

// statements gathers each person's records, and sums those of one instrument.
func (f *file) statements(records spool.Seq[record], merge bool, visit func(portfolio.Statement) error) error {
	var g gathering
	flush := func() error {
		if g.firstLine == 0 {
			return nil
		}
		if g.stranger {
			f.warnings.Add(g.firstLine, fault.Invalid.New("customer_unknown", colUser,
				"%s is neither a known client nor a follower: check the id, as the holdings are kept under it", g.person.OpenID))
		}
		if g.endLots(); !merge && !g.holds {
			f.warnings.Add(g.firstLine, g.whyNotReplaced())
		}
		if len(g.positions) > maxInstruments {
			f.rowErrors.Add(g.firstLine, fault.Invalid.New("too_many_instruments_listed", "",
				"this customer's rows name more than %d instruments", maxInstruments))
		}
		f.hasChanges = f.hasChanges || g.holds || merge && len(g.positions) > 0
		f.people++
		return visit(portfolio.Statement{Person: g.person, Positions: g.positions, Merge: merge || !g.holds})
	}
	err := records(func(r record) error {
		if g.firstLine == 0 || r.Person != g.person {
			if err := flush(); err != nil {
				return err
			}
			g = gathering{person: r.Person, stranger: r.Stranger, firstLine: r.Line}
		}
		if g.add(r); r.holds() && g.lots.count > 1 {
			f.warnings.Add(r.Line, fault.Invalid.New("lots_added", colCode,
				"%s is also on line %d: the quantities were added", r.Position.Symbol, g.lots.firstLine))
		}
		return nil
	})
	if err != nil {
		return err
	}
	return flush()
}

func (r record) holds() bool { return r.Position.Quantity.IsPositive() }

// gathering is one person's records so far.
type gathering struct {
	person    follower.Identity
	stranger  bool
	firstLine int
	holds     bool
	positions []portfolio.Position
	lots      lots // of the latest instrument
}

func (g *gathering) add(r record) {
	g.firstLine, g.holds = min(g.firstLine, r.Line), g.holds || r.holds()
	if r.Position.Symbol != g.lots.total.Symbol {
		g.endLots()
		g.lots.total.Symbol = r.Position.Symbol
	}
	if r.holds() {
		g.lots.add(r)
	}
}

// whyNotReplaced says what becomes of the holdings of someone who holds nothing in the file.
func (g *gathering) whyNotReplaced() error {
	if len(g.positions) == 0 {
		return fault.Invalid.New("customer_without_positions", "",
			"this customer has no positions in the file that can be imported, so their other positions are kept")
	}
	return fault.Invalid.New("customer_without_positions.zeros", "",
		"this customer has no positions in the file: those listed with 0 are removed, and their other positions are kept")
}

func (g *gathering) endLots() {
	if g.lots.total.Symbol != "" && len(g.positions) <= maxInstruments {
		g.positions = append(g.positions, g.lots.sum())
	}
	g.lots = lots{}
}

// lots are the rows of one instrument.
type lots struct {
	count, firstLine int
	total            portfolio.Position
	paid             decimal.Decimal
}

func (l *lots) add(r record) {
	lot := r.Position
	if l.count++; l.count == 1 {
		l.firstLine, l.total, l.paid = r.Line, lot, lot.Quantity.Mul(lot.Cost.Decimal)
		return
	}
	l.total.Name = cmp.Or(l.total.Name, lot.Name)
	l.total.Quantity = l.total.Quantity.Add(lot.Quantity)
	l.paid = l.paid.Add(lot.Quantity.Mul(lot.Cost.Decimal))
	if !lot.Cost.Valid {
		l.total.Cost = decimal.NullDecimal{}
	}
}

// sum has the weighted cost, which is unknown if any lot's is.
func (l *lots) sum() portfolio.Position {
	if l.count > 1 && l.total.Cost.Valid {
		l.total.Cost.Decimal = l.paid.DivRound(l.total.Quantity, averagePlaces)
	}
	return l.total
}
