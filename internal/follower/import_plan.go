package follower

import (
	"fmt"
	"time"

	"gorm.io/gorm"

	"wxadvisor/model"
)

// plan is what must be written for a batch of people.
type plan struct {
	batch  []*person
	stored map[string]Identity
	added  []model.Follower
	mapped []model.Follower // known already, and gaining a customer id
	// These hold openids, by the choice to write for them.
	replaced, consents, changes map[listedChoice][]string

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
	erased, err := erasedAmong(db, batch)
	if err != nil {
		return nil, err
	}
	p := &plan{batch: batch, stored: stored,
		replaced: map[listedChoice][]string{}, consents: map[listedChoice][]string{}, changes: map[listedChoice][]string{},
	}
	for _, who := range batch {
		p.planIdentity(who, now)
		if erased[who.openid] || erased[who.customerID] {
			p.keepOut(who)
		} else {
			p.planChoices(who, standing)
		}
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
func (p *plan) planChoices(who *person, standing map[consentKey]*model.Consent) {
	var optedIn, optedOut, keptOut, keptIn bool
	for _, choice := range who.choices {
		before := standing[consentKey{who.openid, string(choice.topic)}]
		switch {
		case before != nil && before.Granted == choice.granted:
			if choice.day <= before.ChosenAt {
				continue
			}
		case before != nil && !choice.outranks(before.ChosenAt):
			keptOut, keptIn = keptOut || choice.granted, keptIn || !choice.granted
			continue
		default:
			optedIn, optedOut = optedIn || choice.granted, optedOut || !choice.granted
			p.changes[choice] = append(p.changes[choice], who.openid)
		}
		p.consents[choice] = append(p.consents[choice], who.openid)
		if before != nil {
			p.replaced[choice] = append(p.replaced[choice], who.openid)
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
