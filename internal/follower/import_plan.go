package follower

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"wxadvisor/internal/tabular/importing"
	"wxadvisor/model"
)

const importSource = "import"

// plan is what must be written for a batch of people.
type plan struct {
	now time.Time
	// synced is set if WeChat's list has been stored, so that every follower should be known.
	synced bool
	// result counts this batch on top of those before it.
	result ImportResult

	added  []model.Follower
	mapped []person // known already, and gaining a customer id
	// consents are the choices to store, and changes those of them that differ from the stored one.
	consents, changes []model.Consent
	replaced          map[Topic][]string // openids whose stored choice gives way
	// outcomes say, for an observer, what becomes of each person.
	outcomes []importing.Change
}

// after returns an empty plan for the batch that follows those which result counts.
func (p *plan) after(result ImportResult) plan {
	return plan{now: p.now, synced: p.synced, result: result}
}

// add plans a batch from what is stored. It reads the followers' own rows through followers, which may lock them.
func (p *plan) add(db, followers *gorm.DB, batch []person) error {
	stored, err := identitiesBy(followers, "openid", openidsOf(batch))
	if err != nil {
		return err
	}
	var ids []string
	for _, who := range batch {
		ids = append(ids, who.identity().IDs()...)
	}
	erased, erasedErr := ErasedAmong(db, ids)
	consents, consentsErr := Consents(db, slices.Sorted(maps.Keys(stored))...)
	if err := cmp.Or(erasedErr, consentsErr); err != nil {
		return err
	}
	p.replaced = map[Topic][]string{}
	for _, who := range batch {
		if erased.Has(who.identity()) { // since the file was read
			p.result.Erased = append(p.result.Erased, who.Line)
			continue
		}
		if err := p.addIdentity(who, stored[who.OpenID]); err != nil {
			return err
		}
		earlier := len(p.changes)
		p.addChoices(who, consents[who.OpenID])
		p.outcomes = append(p.outcomes, outcomeOf(who, stored[who.OpenID], consents[who.OpenID], p.changes[earlier:]))
	}
	return nil
}

func (p *plan) shown() []importing.Change { return p.outcomes }

// outcomeOf has a field for the customer id, and one for each topic whose choice changes.
func outcomeOf(who person, stored Identity, consents, changes []model.Consent) importing.Change {
	words := map[bool]string{true: "yes", false: "no"}
	outcome := importing.Change{Verb: importing.Update, Subject: who.OpenID}
	outcome.Set(colCustomer, stored.CustomerID, cmp.Or(who.CustomerID, stored.CustomerID))
	for _, change := range changes {
		var before string
		if slices.ContainsFunc(consents, func(c model.Consent) bool { return c.Topic == change.Topic }) {
			before = words[!change.Granted]
		}
		outcome.Set(change.Topic, before, words[change.Granted])
	}
	if stored.OpenID == "" {
		outcome.Verb = importing.Add
	} else if len(outcome.Fields) == 0 {
		outcome.Verb = importing.Keep
	}
	return outcome
}

func (p *plan) addIdentity(who person, stored Identity) error {
	row := model.Follower{OpenID: who.OpenID}
	if who.CustomerID != "" && who.CustomerID != stored.CustomerID {
		if stored.CustomerID != "" {
			return errors.New("another import has changed the same customer ids")
		}
		row.CustomerID = &who.CustomerID
		p.result.Mapped++
	}
	if stored.OpenID == "" {
		p.added = append(p.added, row)
		p.result.Added++
		if p.synced {
			p.result.Strangers = append(p.result.Strangers, who.Line)
		}
	} else if row.CustomerID != nil {
		p.mapped = append(p.mapped, who)
	}
	return nil
}

// addChoices stamps a consent with the start of its day, or with 0 if it has no
// date. So whatever a follower chooses afterwards replaces it, even if their
// callback was already on its way.
func (p *plan) addChoices(who person, stored []model.Consent) {
	var optedIn, optedOut, keptOut, keptIn bool
	for _, choice := range who.Choices {
		row := model.Consent{
			OpenID: who.OpenID, Topic: string(choice.Topic), Granted: choice.Granted, ChosenAt: choice.Day,
		}
		at := slices.IndexFunc(stored, func(c model.Consent) bool { return c.Topic == row.Topic })
		switch {
		case at >= 0 && stored[at].Granted == choice.Granted:
			if choice.Day <= stored[at].ChosenAt {
				continue
			}
		case at >= 0 && !choice.replaces(stored[at].ChosenAt):
			keptOut, keptIn = keptOut || choice.Granted, keptIn || !choice.Granted
			continue
		default:
			optedIn, optedOut = optedIn || choice.Granted, optedOut || !choice.Granted
			p.changes = append(p.changes, row)
		}
		if p.consents = append(p.consents, row); at >= 0 {
			p.replaced[choice.Topic] = append(p.replaced[choice.Topic], who.OpenID)
		}
	}
	if optedIn {
		p.result.OptedIn++
	}
	if optedOut {
		p.result.OptedOut++
	}
	if keptOut {
		p.result.KeptOut = append(p.result.KeptOut, who.Line)
	}
	if keptIn {
		p.result.KeptIn = append(p.result.KeptIn, who.Line)
	}
}

// replaces reports whether c replaces the opposite choice, stamped chosenAt.
// Where their order is unknown, the opt-out wins.
func (c listedChoice) replaces(chosenAt int64) bool {
	if c.Granted {
		return chosenAt == 0 || c.Day > chosenAt
	}
	return c.Day == 0 || c.Day+int64(24*time.Hour) > chosenAt
}

func (p *plan) write(tx *model.Tx) error {
	added, err := tx.InsertColumns("followers", len(p.added),
		model.Each("openid", func(i int) string { return p.added[i].OpenID }),
		model.Each("customer_id", func(i int) *string { return p.added[i].CustomerID }),
		model.Same("status", model.FollowUnknown), model.Same("created_at", model.MillisOf(p.now)),
		model.Same[int64]("status_at", 0), model.Same[int64]("followed_at", 0),
		model.Same[int64]("reply_until", 0), model.Same("scene", ""))
	if err != nil || int(added) < len(p.added) { // going on could overwrite the choice of someone who has just arrived
		return cmp.Or(err, errors.New("a callback or another import has just added one of the same people"))
	}
	if err := setCustomerIDs(tx, p.mapped); err != nil {
		return fmt.Errorf("set customer ids: %w", err)
	}
	for topic, openids := range p.replaced {
		if err := tx.Where(model.In("openid", openids)).Delete(&model.Consent{}, "topic = ?", topic).Error; err != nil {
			return err
		}
	}
	if err := insertChoices(tx, "consents", p.consents, func(day int64) int64 { return day }); err != nil {
		return err
	}
	inMillis := func(day int64) int64 { return time.Unix(0, cmp.Or(day, p.now.UnixNano())).UnixMilli() }
	return insertChoices(tx, "consent_changes", p.changes, inMillis, model.Same("source", importSource))
}

// insertChoices adds rows to a table that has a Consent's columns, and perhaps more.
func insertChoices(
	tx *model.Tx, table string, rows []model.Consent, stamp func(chosenAt int64) int64, more ...model.Column,
) error {
	_, err := tx.InsertColumns(table, len(rows), append(more,
		model.Each("openid", func(i int) string { return rows[i].OpenID }),
		model.Each("topic", func(i int) string { return rows[i].Topic }),
		model.Each("granted", func(i int) bool { return rows[i].Granted }),
		model.Each("chosen_at", func(i int) int64 { return stamp(rows[i].ChosenAt) }))...)
	return err
}

// setCustomerIDs is not an upsert, which MySQL would also apply to whoever else holds the id.
func setCustomerIDs(tx *model.Tx, people []person) error {
	for some := range slices.Chunk(people, 50) { // a CASE is searched from its start for every row
		value := clause.Expr{SQL: "CASE openid" + strings.Repeat(" WHEN ? THEN ?", len(some)) + " END"}
		for _, who := range some {
			value.Vars = append(value.Vars, who.OpenID, who.CustomerID)
		}
		rows := tx.Model(&model.Follower{}).Where(model.In("openid", openidsOf(some)))
		if err := rows.Update("customer_id", value).Error; err != nil {
			return err
		}
	}
	return nil
}
