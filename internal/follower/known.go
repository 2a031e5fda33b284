package follower

import (
	"fmt"

	"gorm.io/gorm"

	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

// ErrErased is what every import says of a row about someone whose data was erased.
var ErrErased error = fault.Say("row_erased", "this person's data was erased")

// StoppedPartWay explains the error of an import that may have written some of its batches.
func StoppedPartWay(err error) error {
	return fmt.Errorf("the import stopped part-way; run it again to finish: %w", err)
}

// IDSet is some openids or customer ids.
type IDSet map[string]bool

// Has reports whether either of a person's ids is in the set.
func (s IDSet) Has(who Identity) bool { return s[who.CustomerID] || s[who.OpenID] }

func (s IDSet) add(ids []string) IDSet {
	for _, id := range ids {
		s[id] = true
	}
	return s
}

// ErasedAmong is Erased as a set.
func ErasedAmong(db *gorm.DB, userIDs []string) (IDSet, error) {
	erased, err := Erased(db, userIDs)
	return IDSet{}.add(erased), err
}

// KnownAmong returns those of userIDs under which anything is kept, whether or not they are bound to a follower.
func KnownAmong(db *gorm.DB, userIDs []string) (IDSet, error) {
	known := IDSet{}
	for _, place := range []struct{ table, column string }{
		{"followers", "customer_id"}, {"followers", "openid"}, {"client_terms", "customer_id"},
		{"bindings", "customer_id"}, {"invitations", "customer_id"}, {"holdings", "owner"}, {"erasures", "user_id"},
	} {
		found, err := model.FindIn[string](db.Table(place.table).Select("DISTINCT "+place.column), place.column, userIDs)
		if err != nil {
			return nil, err
		}
		known.add(found)
	}
	return known, nil
}
