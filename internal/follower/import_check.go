package follower

import (
	"cmp"
	"slices"

	"gorm.io/gorm"

	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/spool"
	"wxadvisor/internal/tabular/table"
)

// claim is an id, and the person whom a file gives it to.
type claim struct {
	ID, OpenID string
	Line       int
}

// checkOwners rejects an id that the file gives to two people.
func (l *list) checkOwners() error {
	rank := func(c claim) int { // an openid's own claim comes first
		if c.ID == c.OpenID {
			return 0
		}
		return c.Line
	}
	claims := spool.NewSorter(func(a, b claim) int { return cmp.Or(cmp.Compare(a.ID, b.ID), rank(a)-rank(b)) })
	defer claims.Close()
	err := l.people(func(p person) (err error) {
		for _, id := range slices.Compact(p.identity().IDs()) {
			err = cmp.Or(err, claims.Add(claim{id, p.OpenID, p.Line}))
		}
		return err
	})
	if err != nil {
		return err
	}
	reject := func(first *claim, c claim) {
		if first.ID == first.OpenID {
			l.problems.Add(c.Line, fault.Invalid.New("customer_id_is_listed_openid", colCustomer,
				"customer id %s is the openid on line %d", c.ID, first.Line))
		} else {
			l.problems.Add(c.Line, fault.Invalid.New("customer_id_given_twice", colCustomer,
				"customer id %s is given to %s here and to %s on line %d",
				c.ID, c.OpenID, first.OpenID, first.Line))
		}
	}
	return spool.Fold(claims.Sorted(), func(c claim) string { return c.ID }, reject, func(claim) error { return nil })
}

// checkAgainst returns a fault.Invalid that names the first wrong lines, if there
// are any, counting the customer ids that the database contradicts.
func (l *list) checkAgainst(db *gorm.DB) error {
	err := l.people.Batches(writeBatch, func(batch []person) error {
		return l.checkCustomerIDs(db, slices.DeleteFunc(batch, func(who person) bool { return who.CustomerID == "" }))
	})
	if err != nil || l.problems.Count == 0 {
		return err
	}
	return l.problems.Refusal(table.ErrNothingImported)
}

// checkCustomerIDs rejects an id that would move. Holdings are kept by customer id,
// so moving one would show one person's holdings to another.
func (l *list) checkCustomerIDs(db *gorm.DB, batch []person) error {
	ids := collect.Map(batch, func(who person) string { return who.CustomerID })
	customers, customersErr := identitiesBy(db, "customer_id", ids)
	followers, followersErr := identitiesBy(db, "openid", append(openidsOf(batch), ids...))
	for _, who := range batch {
		_, isOpenID := followers[who.CustomerID]
		switch has, owner := followers[who.OpenID].CustomerID, customers[who.CustomerID].OpenID; {
		case has == who.CustomerID:
		case has != "":
			l.problems.Add(who.Line, fault.Invalid.New("follower_has_other_id", colCustomer,
				"%s already has customer id %s, not %s", who.OpenID, has, who.CustomerID))
		case owner != "" && owner != who.OpenID:
			l.problems.Add(who.Line, fault.Invalid.New("customer_id_has_owner", colCustomer,
				"customer id %s already belongs to %s", who.CustomerID, owner))
		case isOpenID && who.CustomerID != who.OpenID:
			l.problems.Add(who.Line, fault.Invalid.New("customer_id_is_others_openid", colCustomer,
				"customer id %s is another follower's openid", who.CustomerID))
		}
	}
	return cmp.Or(customersErr, followersErr)
}

func openidsOf(batch []person) []string {
	return collect.Map(batch, func(who person) string { return who.OpenID })
}
