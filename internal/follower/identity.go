package follower

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gorm.io/gorm"

	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

const maxUserIDBytes = 64

// Identity is a person's two ids. CustomerID is empty if the firm gave them none.
type Identity struct{ OpenID, CustomerID string }

// IDs returns the ids that the person has, the customer id first.
func (who Identity) IDs() []string {
	return slices.DeleteFunc([]string{who.CustomerID, who.OpenID}, func(id string) bool { return id == "" })
}

// ValidUserID reports whether s could be a customer id or an openid: 1 to 64
// bytes of UTF-8 without spaces, control characters or invisible ones.
func ValidUserID(s string) bool {
	return s != "" && len(s) <= maxUserIDBytes && utf8.ValidString(s) && !strings.ContainsFunc(s, func(r rune) bool {
		return r == ' ' || !unicode.IsPrint(r)
	})
}

// CheckUserIDs returns a fault.Invalid for the first id that fails ValidUserID.
func CheckUserIDs(userIDs ...string) error {
	if at := slices.IndexFunc(userIDs, func(id string) bool { return !ValidUserID(id) }); at >= 0 {
		return fault.Invalid.New("bad_user_id.given", "user_id",
			"must be a customer id or an openid: 1 to %d bytes without spaces, not %.70q", maxUserIDBytes, userIDs[at])
	}
	return nil
}

// Resolve returns the identity of each user id, in order. A known customer id
// gives its follower, and anything else is taken as an openid, known or not.
// An id that fails ValidUserID is a fault.Invalid.
func Resolve(ctx context.Context, db *model.DB, userIDs []string) ([]Identity, error) {
	if err := CheckUserIDs(userIDs...); err != nil {
		return nil, err
	}
	customers, customersErr := identitiesBy(db.Read(ctx), "customer_id", userIDs)
	followers, followersErr := identitiesBy(db.Read(ctx), "openid", userIDs)
	return collect.Map(userIDs, func(id string) Identity {
		return cmp.Or(customers[id], followers[id], Identity{OpenID: id})
	}), cmp.Or(customersErr, followersErr)
}

// ResolveOne is Resolve for one user id.
func ResolveOne(ctx context.Context, db *model.DB, userID string) (Identity, error) {
	identities, err := Resolve(ctx, db, []string{userID})
	if err != nil {
		return Identity{}, err
	}
	return identities[0], nil
}

// identitiesBy finds followers by column, "openid" or "customer_id", and keys them by it.
func identitiesBy(db *gorm.DB, column string, ids []string) (map[string]Identity, error) {
	query := db.Table("followers").Select("openid AS open_id, COALESCE(customer_id, '') AS customer_id")
	found, err := model.FindIn[Identity](query, column, ids)
	if column == "openid" {
		return collect.By(found, func(who Identity) string { return who.OpenID }), err
	}
	return collect.By(found, func(who Identity) string { return who.CustomerID }), err
}

// OpenIDsOf returns the users' openids, sorted. Someone named in two ways is there once.
func OpenIDsOf(ctx context.Context, db *model.DB, userIDs []string) ([]string, error) {
	identities, err := Resolve(ctx, db, userIDs)
	openids := collect.Map(identities, func(who Identity) string { return who.OpenID })
	slices.Sort(openids)
	return slices.Compact(openids), err
}

// Erased returns those of userIDs, openids or customer ids, whose data must not be used.
func Erased(db *gorm.DB, userIDs []string) ([]string, error) {
	return model.FindIn[string](db.Table("erasures").Select("user_id"), "user_id", userIDs)
}
