package auditlog

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"gorm.io/gorm"

	"wxadvisor/internal/compliance/review"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

// Kind is a sort of subject.
type Kind string

// The kinds of subject.
const (
	Push      Kind = "push"
	View      Kind = "view"
	Brief     Kind = "brief"
	Portfolio Kind = "portfolio"
	Person    Kind = "person"
	Audience  Kind = "audience"
	Reply     Kind = "reply"
	Staff     Kind = "staff"
	Import    Kind = "import"
	// reviewed is whichever of a push, a view, a brief and a portfolio a review was of.
	reviewed Kind = "reviewed"
)

// Subject is what an entry is about, as it is called today, or a person by the customer id that they had then.
// It is zero if that is unknown.
type Subject struct {
	Kind Kind `json:"kind"`
	// ID is empty if the thing is gone.
	ID   string `json:"id"`
	Name string `json:"name"`
}

type reference struct {
	kind Kind
	id   string
}

func subjectOf(row model.AuditEntry) reference {
	return reference{ActionOf(row.Action).subject, row.Subject}
}

func idsOf(kind Kind, references []reference) (ids []string) {
	for _, r := range references {
		if r.kind == kind {
			ids = append(ids, r.id)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// names are subjects, by the id that entries give them.
type names map[string]Subject

// nameAll makes a few queries for each kind of subject.
func nameAll(db *gorm.DB, l fault.Language, references []reference) (map[reference]Subject, error) {
	subjects := map[reference]Subject{}
	for kind, some := range collect.Groups(references, func(r reference) Kind { return r.kind }) {
		found, err := kind.name(db, l, idsOf(kind, some))
		if err != nil {
			return nil, err
		}
		for id, subject := range found {
			subjects[reference{kind, id}] = subject
		}
	}
	return subjects, nil
}

func (k Kind) name(db *gorm.DB, l fault.Language, ids []string) (names, error) {
	switch k {
	case Push:
		return nameRows(k, db.Select("id", "request", "created_at"), "id", ids, func(p model.Push) (id, name string) {
			return p.ID, namePush(p, l)
		})
	case View:
		return nameRows(k, db.Select("id", "symbol", "action", "evidence", "trading_date"), "id", ids,
			func(v model.StrategyView) (id, name string) { return v.ID, nameView(v, l) })
	case Brief:
		return nameRows(k, db.Select("id", "company", "fiscal_year"), "id", ids, func(b model.Brief) (id, name string) {
			return b.ID, strings.TrimSuffix(fmt.Sprint(b.Company, " ", b.FiscalYear), " 0")
		})
	case Portfolio:
		return nameRows(k, db, "name", ids, func(p model.ModelPortfolio) (id, name string) { return p.Name, p.Title })
	case Audience:
		return nameRows(k, db, "name", ids, func(a model.Audience) (id, name string) { return a.Name, a.Name })
	case Staff:
		return nameRows(k, db.Select("login", "name"), "login", ids, func(m model.StaffMember) (id, name string) {
			return m.Login, strings.TrimSpace(m.Login + " " + m.Name)
		})
	case Import:
		return nameRows(k, db.Select("id", "created_at"), "id", ids, func(i model.Import) (id, name string) {
			return i.ID, i.CreatedAt.InShanghai().Format("2006-01-02 15:04")
		})
	case Reply:
		return nameReplies(db, l, ids)
	case Person:
		return namePeople(db, ids)
	case reviewed:
		return nameReviewed(db, l, ids)
	}
	return nil, nil
}

func nameRows[Row any](
	kind Kind, db *gorm.DB, column string, ids []string, nameOf func(Row) (id, name string),
) (names, error) {
	rows, err := model.FindIn[Row](db, column, ids)
	found := names{}
	for _, row := range rows {
		id, name := nameOf(row)
		found[id] = Subject{kind, id, name}
	}
	return found, err
}

func namePush(p model.Push, l fault.Language) string {
	var request struct {
		Topic string `json:"request_type"`
		Title string `json:"title"`
	}
	_ = json.Unmarshal([]byte(p.Request), &request) // its time still names it
	return cmp.Or(request.Title, l.Term(request.Topic)) + " " + p.CreatedAt.InShanghai().Format("2006-01-02 15:04")
}

func nameView(v model.StrategyView, l fault.Language) string {
	var evidence struct{ Name string }
	_ = json.Unmarshal([]byte(v.Evidence), &evidence) // its code still names it
	return cmp.Or(evidence.Name, v.Symbol) + " " + l.Term(v.Action) + " " + v.TradingDate
}

func nameReplies(db *gorm.DB, l fault.Language, ids []string) (names, error) {
	rules, err := model.FindIn[model.AccountRule](db, "id", ids)
	found := names{}
	for _, id := range ids {
		if name := l.TermOf("reply", id); name != id { // the welcome and the default, before they are first saved
			found[id] = Subject{Kind: Reply, Name: name}
		}
	}
	for _, rule := range rules {
		var content struct{ Name string }
		_ = json.Unmarshal([]byte(rule.Content), &content) // its kind still names it
		subject := Subject{Kind: Reply, Name: cmp.Or(content.Name, l.TermOf("reply", rule.Kind))}
		if !rule.Deleted {
			subject.ID = rule.ID
		}
		found[rule.ID] = subject
	}
	return found, err
}

// namePeople calls people by the id that was logged. Showing a client's name would itself have to be logged.
func namePeople(db *gorm.DB, ids []string) (names, error) {
	found := names{}
	for _, place := range []struct{ table, column string }{
		{"followers", "openid"}, {"followers", "customer_id"}, {"client_terms", "customer_id"}, {"bindings", "customer_id"},
	} {
		known, err := model.FindIn[string](db.Table(place.table).Distinct(place.column), place.column, ids)
		if err != nil {
			return nil, err
		}
		for _, id := range known {
			found[id] = Subject{Person, id, id}
		}
	}
	return found, nil
}

func nameReviewed(db *gorm.DB, l fault.Language, ids []string) (names, error) {
	reviews, reviewsErr := model.FindIn[model.Review](db, "id", ids)
	rebalances, rebalancesErr := model.FindIn[model.Rebalance](db, "id", ids)
	if err := cmp.Or(reviewsErr, rebalancesErr); err != nil {
		return nil, err
	}
	targets, explanations := map[string]reference{}, map[string]bool{}
	for _, id := range ids {
		targets[id] = reference{View, id}
	}
	for _, r := range reviews {
		switch r.Kind {
		case model.ReviewOfPush:
			targets[r.ID] = reference{Push, r.PushID}
		case model.ReviewOfBrief:
			targets[r.ID] = reference{Brief, r.ID}
		case model.ReviewOfExplanation:
			explanation, err := review.ReadExplanation(db, r)
			if err != nil {
				return nil, err
			}
			targets[r.ID], explanations[r.ID] = reference{View, explanation.View.ID}, true
		}
	}
	for _, r := range rebalances {
		targets[r.ID] = reference{Portfolio, r.Portfolio}
	}
	subjects, err := nameAll(db, l, collect.Map(ids, func(id string) reference { return targets[id] }))
	found := names{}
	for id, target := range targets {
		subject := subjects[target]
		if explanations[id] { // or its approval would read as the withdrawn view's
			subject.Name = wording{Language: l}.pair("explanation_of_the_withdrawal", subject.Name)
		}
		found[id] = subject
	}
	return found, err
}
