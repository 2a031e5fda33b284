package client

import (
	"cmp"

	"gorm.io/gorm"

	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

// A client's name and phone number are kept apart from their terms, which are a permanent
// record, so that erasure can delete them. They leave this package only on a Card.

func storedDetails(db *gorm.DB, customerIDs []string) (map[string]model.ClientDetails, error) {
	rows, err := model.FindIn[model.ClientDetails](db, "customer_id", customerIDs)
	return collect.By(rows, func(row model.ClientDetails) string { return row.CustomerID }), err
}

func (c Change) applyToDetails(row model.ClientDetails) (model.ClientDetails, error) {
	row, mistakes := c.tryOnDetails(row)
	return row, cmp.Or(mistakes...)
}

// tryOnDetails is applyToDetails with a mistake for each field that has one.
func (c Change) tryOnDetails(row model.ClientDetails) (_ model.ClientDetails, mistakes []error) {
	if c.Name != nil {
		if row.Name = valueOf(*c.Name); checkText(row.Name) != nil {
			mistakes = append(mistakes,
				fault.Invalid.New("bad_client_name", "name", "must be one line of at most %d characters", maxTextLength))
		}
	}
	if c.Phone != nil {
		if row.Phone = valueOf(*c.Phone); row.Phone == "" {
			return row, mistakes
		}
		var err error
		if row.Phone, err = parsePhone(row.Phone); err != nil {
			mistakes = append(mistakes, fault.Invalid.New("bad_phone", "phone", "%v", err))
		}
	}
	return row, mistakes
}

func saveDetails(tx *model.Tx, rows []model.ClientDetails) error {
	return tx.UpsertColumns("client_details", len(rows),
		[]model.Column{model.Each("customer_id", func(i int) string { return rows[i].CustomerID })},
		model.Each("name", func(i int) string { return rows[i].Name }),
		model.Each("phone", func(i int) string { return rows[i].Phone }))
}

// eraseDetails waits for any import that read its clients before they were erased.
func eraseDetails(tx *model.Tx, ids ...string) error {
	if _, err := termsLock.Lock(tx); err != nil {
		return err
	}
	return tx.Delete(&model.ClientDetails{}, "customer_id IN ?", ids).Error
}
