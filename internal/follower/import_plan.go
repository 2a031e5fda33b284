package follower

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"wxadvisor/model"
)

const (
	importSource = "import"
	// statementRows is how many rows one statement writes.
	statementRows = 200
)

// plan is what must be written for a batch of people.
type plan struct {
	batch    []*person
	stored   map[string]Identity
	added    []model.Follower
	mapped   []model.Follower // known already, and gaining a customer id
	consents []model.Consent
	changes  []model.ConsentChange

	newIDs            []*person // those gaining a customer id, known or not
	optedIn, optedOut int
	keptOut, keptIn   []int // lines
}

func newPlan(db *gorm.DB, batch []*person, now time.Time) (*plan, error) {
	stored, err := identitiesBy(db, "openid", openidsOf(batch))
	if err != nil {
		return nil, err
	}
	return planWith(db, batch, stored, now)
}

func openidsOf(batch []*person) []string {
	openids := make([]string, len(batch))
	for i, who := range batch {
		openids[i] = who.openid
	}
	return openids
}

type consentKey struct{ openid, topic string }

func planWith(db *gorm.DB, batch []*person, stored map[string]Identity, now time.Time) (*plan, error) {
	var choosers []string // only a stored follower can have chosen before
	for _, who := range batch {
		if _, known := stored[who.openid]; known && len(who.choices) > 0 {
			choosers = append(choosers, who.openid)
		}
	}
	var rows []model.Consent
	if len(choosers) > 0 {
		if err := db.Where("topic IN ? AND openid IN ?", AllTopics(), choosers).Find(&rows).Error; err != nil {
			return nil, fmt.Errorf("read consents: %w", err)
		}
	}
	standing := make(map[consentKey]*model.Consent, len(rows))
	for i, row := range rows {
		standing[consentKey{row.OpenID, row.Topic}] = &rows[i]
	}
	p := &plan{batch: batch, stored: stored}
	for _, who := range batch {
		p.planIdentity(who, now)
		p.planChoices(who, standing, now)
	}
	return p, nil
}

func (p *plan) planIdentity(who *person, now time.Time) {
	identity, known := p.stored[who.openid]
	row := model.Follower{OpenID: who.openid, Status: model.FollowUnknown, CreatedAt: model.MillisOf(now)}
	if who.customerID != "" && identity.CustomerID == "" {
		row.CustomerID = &who.customerID
		p.newIDs = append(p.newIDs, who)
	}
	if !known {
		p.added = append(p.added, row)
	} else if row.CustomerID != nil {
		p.mapped = append(p.mapped, row)
	}
}

// planChoices stamps a consent with the start of its day, or with 0 if it has
// no date. So whatever a follower chooses afterwards outranks it, even if their
// callback was already on its way.
func (p *plan) planChoices(who *person, standing map[consentKey]*model.Consent, now time.Time) {
	var optedIn, optedOut, keptOut, keptIn bool
	for _, choice := range who.choices {
		consent := model.Consent{OpenID: who.openid, Topic: string(choice.topic), Granted: choice.granted, ChosenAt: choice.day}
		switch before := standing[consentKey{consent.OpenID, consent.Topic}]; {
		case before != nil && before.Granted == choice.granted:
			if choice.day > before.ChosenAt {
				p.consents = append(p.consents, consent)
			}
		case before != nil && !choice.outranks(before.ChosenAt):
			keptOut, keptIn = keptOut || choice.granted, keptIn || !choice.granted
		default:
			optedIn, optedOut = optedIn || choice.granted, optedOut || !choice.granted
			p.consents = append(p.consents, consent)
			p.changes = append(p.changes, model.ConsentChange{
				OpenID: who.openid, Topic: consent.Topic, Granted: choice.granted, Source: importSource,
				ChosenAt: model.MillisOf(time.Unix(0, cmp.Or(choice.day, now.UnixNano()))),
			})
		}
	}
	if optedIn {
		p.optedIn++
	}
	if optedOut {
		p.optedOut++
	}
	if keptOut {
		p.keptOut = append(p.keptOut, who.line)
	}
	if keptIn {
		p.keptIn = append(p.keptIn, who.line)
	}
}

// outranks reports whether c replaces the opposite choice, stamped chosenAt.
// Where their order is unknown, the opt-out wins.
func (c listedChoice) outranks(chosenAt int64) bool {
	if c.granted {
		return chosenAt == 0 || c.day > chosenAt
	}
	return c.day == 0 || c.day+int64(24*time.Hour) > chosenAt
}

func (p *plan) empty() bool { return len(p.added)+len(p.mapped)+len(p.consents) == 0 }

func (p *plan) count(result *ImportResult) {
	result.Added += len(p.added)
	result.Mapped += len(p.newIDs)
	result.OptedIn += p.optedIn
	result.OptedOut += p.optedOut
	for _, line := range p.keptOut {
		result.KeptOut.add(line)
	}
	for _, line := range p.keptIn {
		result.KeptIn.add(line)
	}
}

// findRemapped notes those who already have another customer id. Holdings go by
// that id, so moving it would show one person's to another.
func (p *plan) findRemapped(found *problems) {
	for _, who := range p.batch {
		if has := p.stored[who.openid].CustomerID; has != "" && who.customerID != "" && has != who.customerID {
			found.add(who.line, "%s already has customer id %s, not %s", who.openid, has, who.customerID)
		}
	}
}

// findClashes notes every customer id that the database contradicts.
func (p *plan) findClashes(db *gorm.DB, found *problems) error {
	if p.findRemapped(found); len(p.newIDs) == 0 {
		return nil
	}
	ids := make([]string, len(p.newIDs))
	for i, who := range p.newIDs {
		ids[i] = who.customerID
	}
	customers, err := identitiesBy(db, "customer_id", ids)
	if err != nil {
		return err
	}
	namesakes, err := identitiesBy(db, "openid", ids)
	if err != nil {
		return err
	}
	for _, who := range p.newIDs {
		if owner, taken := customers[who.customerID]; taken && owner.OpenID != who.openid {
			found.add(who.line, "customer id %s already belongs to %s", who.customerID, owner.OpenID)
		} else if _, taken := namesakes[who.customerID]; taken && who.customerID != who.openid {
			found.add(who.line, "customer id %s is another follower's openid", who.customerID)
		}
	}
	return nil
}

// apply plans a batch afresh while it holds the followers' rows, as Record
// does, so that an opt-out made since the check is respected. Then it writes.
func apply(tx *model.Tx, batch []*person, now time.Time) (*plan, error) {
	stored, err := identitiesBy(tx.ForUpdate(), "openid", openidsOf(batch))
	if err != nil {
		return nil, err
	}
	p, err := planWith(tx.DB, batch, stored, now)
	if err != nil {
		return nil, err
	}
	var clashes problems
	if p.findRemapped(&clashes); clashes.count > 0 {
		return nil, errors.New("another import has changed the same customer ids")
	}
	// Someone whose first callback came just now fails this insert, before their choice can be overwritten.
	if err := insert(tx.DB, p.added); err != nil {
		return nil, fmt.Errorf("add followers: %w", err)
	}
	if err := setCustomerIDs(tx, p.mapped); err != nil {
		return nil, fmt.Errorf("set customer ids: %w", err)
	}
	replace := clause.OnConflict{
		Columns: []clause.Column{{Name: "topic"}, {Name: "openid"}}, DoUpdates: clause.AssignmentColumns([]string{"granted", "chosen_at"}),
	}
	if err := insert(tx.Clauses(replace), p.consents); err != nil {
		return nil, fmt.Errorf("record consents: %w", err)
	}
	if err := insert(tx.DB, p.changes); err != nil {
		return nil, fmt.Errorf("record consents: %w", err)
	}
	return p, nil
}

func insert[T any](db *gorm.DB, rows []T) error {
	if len(rows) == 0 {
		return nil
	}
	return db.CreateInBatches(rows, statementRows).Error
}

// setCustomerIDs is not an upsert, which MySQL would also apply to whoever else holds the id.
func setCustomerIDs(tx *model.Tx, rows []model.Follower) error {
	for chunk := range slices.Chunk(rows, statementRows) {
		value, openids := clause.Expr{SQL: "CASE openid"}, make([]string, len(chunk))
		for i, row := range chunk {
			value.SQL += " WHEN ? THEN ?"
			value.Vars, openids[i] = append(value.Vars, row.OpenID, *row.CustomerID), row.OpenID
		}
		value.SQL += " END"
		if err := tx.Model(&model.Follower{}).Where("openid IN ?", openids).Update("customer_id", value).Error; err != nil {
			return err
		}
	}
	return nil
}
