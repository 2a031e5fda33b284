package follower

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"gorm.io/gorm/clause"

	"wxadvisor/model"
)

const (
	importSource = "import"
	// Statements are kept short, because the SQLite driver's time to bind
	// parameters grows with the square of their number.
	statementRows    = 50
	statementOpenIDs = 250
)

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
	if err := tx.CreateInBatches(p.added, statementRows).Error; err != nil {
		return nil, fmt.Errorf("add followers: %w", err)
	}
	if err := setCustomerIDs(tx, p.mapped); err != nil {
		return nil, fmt.Errorf("set customer ids: %w", err)
	}
	if err := p.writeConsents(tx, now); err != nil {
		return nil, fmt.Errorf("record consents: %w", err)
	}
	return p, nil
}

// writeConsents writes each choice for all who share it at once.
func (p *plan) writeConsents(tx *model.Tx, now time.Time) error {
	for choice, openids := range p.consents {
		err := execFor(tx, p.replaced[choice], "DELETE FROM consents WHERE topic = ? AND openid IN ?", choice.topic)
		if err != nil {
			return err
		}
		err = execFor(tx, openids, `INSERT INTO consents (openid, topic, granted, chosen_at)
			SELECT openid, ?, ?, ? FROM followers WHERE openid IN ?`, choice.topic, choice.granted, choice.day)
		if err != nil {
			return err
		}
		chosen := model.MillisOf(time.Unix(0, cmp.Or(choice.day, now.UnixNano())))
		err = execFor(tx, p.changes[choice], `INSERT INTO consent_changes (openid, topic, granted, source, chosen_at)
			SELECT openid, ?, ?, ?, ? FROM followers WHERE openid IN ?`, choice.topic, choice.granted, importSource, chosen)
		if err != nil {
			return err
		}
	}
	return nil
}

// execFor runs a statement whose last parameter is a list of openids.
func execFor(tx *model.Tx, openids []string, statement string, args ...any) error {
	for chunk := range slices.Chunk(openids, statementOpenIDs) {
		if err := tx.Exec(statement, append(slices.Clip(args), chunk)...).Error; err != nil {
			return err
		}
	}
	return nil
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
