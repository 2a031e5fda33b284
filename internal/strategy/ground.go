package strategy

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/compliance/facts"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/strategy/answer"
)

// liveDrift is how far, in percent, a price may move while a caller's model writes about it.
const liveDrift = 0.3

// GroundProse returns what to hold a person's prose against in the current slot. It is the only passage.
func (s *Service) GroundProse(ctx context.Context, text string, mentioned []market.Instrument) (Checks, error) {
	slot, err := s.CurrentSlot(ctx, Intraday)
	if err != nil {
		return Checks{}, err
	}
	return s.ground(ctx, &Adopted{Strategy: Strategy{Type: Intraday, Slot: slot, Summary: text}}, nil, mentioned)
}

// ground looks up the instruments that a caller advises on or mentions, and returns the
// caller's words with what they are to be held against.
func (s *Service) ground(
	ctx context.Context, adopted *Adopted, advised []market.Symbol, mentioned []market.Instrument,
) (Checks, error) {
	all := scope{symbols: slices.Clone(advised)}
	all.add(collect.Map(mentioned, func(in market.Instrument) market.Symbol { return in.Symbol }))
	checks := Checks{Passages: adopted.Passages()}
	if len(all.symbols) == 0 {
		return checks, nil
	}
	session, err := s.sessions.Session(ctx)
	if err != nil {
		return checks, fmt.Errorf("find the trading session: %w", err)
	}
	var subjects []facts.Subject
	evidenceOf := map[string]Evidence{}
	for i, data := range s.fetch(ctx, adopted.Slot, all.symbols) {
		e, subject := s.lookUp(data, all.symbols[i], adopted.Slot, session)
		for _, in := range mentioned {
			if in.Symbol == e.Code {
				subject.Names = append(subject.Names, in.Name)
			}
		}
		if i < len(advised) {
			adopted.Evidence = append(adopted.Evidence, e)
		}
		// What a caller says of an instrument that we neither know nor are asked to advise on is their own news.
		if i < len(advised) || len(subject.Facts) > 0 {
			subjects = append(subjects, subject)
			if _, taken := evidenceOf[e.Name]; !taken { // of two funds with one name, the first
				evidenceOf[e.Name] = e
			}
		}
	}
	for i := range checks.Passages {
		checks.Passages[i].Evidence.All = subjects
	}
	directions := map[market.Symbol]Action{}
	for i, suggestion := range adopted.Suggestions {
		if at := slices.Index(advised, suggestion.Code); at >= 0 {
			adopted.Suggestions[i].Name, directions[suggestion.Code] = adopted.Evidence[at].Name, suggestion.Action
			checks.Passages[1+i].Evidence.About = &subjects[at] // the summary comes first
		}
	}

	standing, err := s.store.standing(s.store.db.Read(ctx), adopted.Slot, all.symbols)
	if err != nil {
		return checks, fmt.Errorf("views of %s: %w", adopted.Slot, err)
	}
	maps.Copy(directions, directionsOf(standing))
	checks.Contradictions = contradictions(adopted.Suggestions, directions)
	for _, trade := range tradesIn(checks.Passages) {
		e := evidenceOf[trade.Name]
		said, err := s.suggestionOf(answer.Suggestion{Code: string(e.Code), Action: trade.Direction}, adopted.Slot)
		if err != nil {
			return checks, err
		}
		switch view, isStanding := standing[e.Code]; {
		case trade.Against && directions[e.Code] == said.Action && said.Action != Hold:
			said.Action = Hold
		case trade.Against, trade.OnMove && directions[e.Code] == Hold,
			said.Action == Hold && slices.Contains(advised, e.Code):
			continue
		case directions[e.Code] == "":
			directions[e.Code] = said.Action
			adopted.InProse, adopted.Evidence = append(adopted.InProse, said), append(adopted.Evidence, e)
		case isStanding && view.Action == said.Action && !slices.Contains(adopted.InProse, view):
			adopted.InProse = append(adopted.InProse, view) // so that its withdrawal corrects these readers too
		}
		for _, found := range contradictions([]Suggestion{said}, directions) {
			if !slices.Contains(checks.Contradictions, found) {
				checks.Contradictions = append(checks.Contradictions, found)
			}
		}
	}
	return checks, ctx.Err()
}

// tradesIn returns what the passages plainly advise, with what waits for a price or warns against a trade last.
// Advice to hold counts only where nothing trades the instrument at once, since one may add to what one holds.
func tradesIn(passages []compliance.Passage) []facts.Trade {
	var now, later []facts.Trade
	for _, passage := range passages {
		for _, trade := range passage.Evidence.Check(passage.Text).Trades {
			if trade.OnMove || trade.Against {
				later = append(later, trade)
			} else {
				now = append(now, trade)
			}
		}
	}
	return append(slices.DeleteFunc(slices.Clone(now), func(hold facts.Trade) bool {
		return hold.Direction == string(Hold) && slices.ContainsFunc(now, func(other facts.Trade) bool {
			return other.Name == hold.Name && other.Direction != string(Hold)
		})
	}), later...)
}

// lookUp returns an instrument's evidence, which has no price if there is too little data, and
// what a caller may truly say of it: the slot's figures, or those of the latest quote.
func (s *Service) lookUp(
	data rawData, symbol market.Symbol, slot Slot, session market.Session,
) (Evidence, facts.Subject) {
	usable := s.simulated || !data.history.Simulated && !data.quote.Simulated
	e, err := data.evidence(symbol, slot, session.LastClose)
	if err != nil || !usable {
		name := cmp.Or(oneLine(data.quote.Name, maxNameLength), symbol.Code())
		e = Evidence{Code: symbol, Name: name, DataTime: slot.start()}
	}
	subject := e.subject("")
	if e.Price > 0 {
		subject.Facts = append(subject.Facts, data.calendarReturns(slot, e.ChangePct)...)
	}
	if q := data.quote; usable && q.Price > 0 && q.ChangePct != nil && market.DateOf(q.Time.parse()) >= slot.Date() {
		subject.Facts = append(subject.Facts,
			facts.Fact{Kind: facts.Price, Value: q.Price}, facts.Fact{Kind: facts.Return, Days: 1, Value: *q.ChangePct})
		if session.Open {
			subject.Drift = liveDrift
		}
	}
	return e, subject
}

func contradictions(suggestions []Suggestion, views map[market.Symbol]Action) (found []compliance.Contradiction) {
	for _, s := range suggestions {
		if view := views[s.Code]; view != "" && view != s.Action {
			found = append(found, compliance.Contradiction{
				Code: s.Code, Suggested: string(s.Action), View: string(view),
			})
		}
	}
	return found
}

// calendarReturns are the returns of the slot's week and month so far, given the day's own in percent.
func (d rawData) calendarReturns(slot Slot, changePct float64) (found []facts.Fact) {
	day := slot.Date()
	noon := day.At(12, 0)
	for window, start := range map[int]market.Date{
		facts.WeekToDate: day.AddDays(1 - int(noon.Weekday())), facts.MonthToDate: day.AddDays(1 - noon.Day()),
	} {
		growth := 1 + changePct/100
		for _, b := range d.history.Bars {
			if start <= b.Date && b.Date < day {
				growth *= 1 + b.TotalReturn
			}
		}
		found = append(found, facts.Fact{Kind: facts.Return, Days: window, Value: round2((growth - 1) * 100)})
	}
	return found
}
