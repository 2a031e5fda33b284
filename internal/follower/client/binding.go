package client

import (
	"cmp"
	"math"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"wxadvisor/internal/follower"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/model"
)

const (
	importSource = "import"
	// bindingsLock orders bindings and erasures, each of which touches several people's rows.
	bindingsLock model.State[struct{}] = "bindings_lock"
)

// Binding is a time during which an openid was a customer's.
type Binding struct {
	CustomerID string    `json:"customer_id"`
	OpenID     string    `json:"openid"`
	Source     string    `json:"source" enum:"code,qr,import,staff"`
	From       time.Time `json:"from"`
	// Until is zero while it lasts.
	Until    time.Time `json:"until,omitzero"`
	Mistaken bool      `json:"mistaken,omitempty" doc:"Staff ended it because the customer id was wrong."`
	// FromStart is set if the openid was theirs from its first message, which
	// can be a moment before the follower was stored.
	FromStart bool `json:"-"`
}

// Covers reports whether the binding held at an instant.
func (b Binding) Covers(at time.Time) bool {
	return (b.FromStart || !at.Before(b.From)) && (b.Until.IsZero() || at.Before(b.Until))
}

// CustomerAt returns whose the openid was at an instant, or "" if it was nobody's.
// Whatever shows the past names its client by this, and never by the follower's present id.
func CustomerAt(bindings []Binding, openid string, at time.Time) string {
	for _, binding := range bindings {
		if binding.OpenID == openid && binding.Covers(at) {
			return binding.CustomerID
		}
	}
	return ""
}

// During returns the SQL condition that a column of wall times falls in the binding, as Covers judges it.
func (b Binding) During(column string) clause.Expr {
	from, until := model.MillisOf(b.From), cmp.Or(model.MillisOf(b.Until), math.MaxInt64)
	if b.FromStart {
		from = 0
	}
	return gorm.Expr(column+" >= ? AND "+column+" < ?", from, until)
}

// Bindings returns, oldest first, the followers that a customer has been or, if
// who has no customer id, the customers that a follower has been.
func Bindings(db *gorm.DB, who follower.Identity) ([]Binding, error) {
	rows, rowsErr := model.Find[model.Binding](rowsOf(db, who).Order("id"))
	holder, holderErr := model.First[model.Follower](rowsOf(db, who))
	var current model.Binding
	err := cmp.Or(rowsErr, holderErr)
	if err == nil && holder.CustomerID != nil {
		if current, err = currentBinding(db, holder); current.ID == 0 {
			rows = append(rows, current)
		}
	}
	return collect.Map(rows, bindingOf), err
}

func bindingOf(row model.Binding) Binding {
	return Binding{
		CustomerID: row.CustomerID, OpenID: row.OpenID, Source: row.Source,
		From: row.BoundAt.InShanghai(), Until: row.EndedAt.InShanghai(), FromStart: row.FromStart,
		Mistaken: row.Mistaken,
	}
}

// rowsOf selects by who's customer id or, without one, their openid.
func rowsOf(db *gorm.DB, who follower.Identity) *gorm.DB {
	if who.CustomerID != "" {
		return db.Where("customer_id = ?", who.CustomerID)
	}
	return db.Where("openid = ?", who.OpenID)
}

// currentBinding returns the binding of a follower who has a customer id. One
// that an import made is not stored, so it has no ID; it counts from the end of
// the follower's last binding, or else from their creation.
func currentBinding(db *gorm.DB, holder model.Follower) (model.Binding, error) {
	last, err := model.First[model.Binding](db.Where("openid = ?", holder.OpenID).Order("id DESC").Limit(1))
	return bindingAfter(last, holder), err
}

// bindingAfter is currentBinding, given the follower's last stored one.
func bindingAfter(last model.Binding, holder model.Follower) model.Binding {
	if last.ID != 0 && last.EndedAt == 0 {
		return last
	}
	return model.Binding{
		CustomerID: *holder.CustomerID, OpenID: holder.OpenID, Source: importSource,
		BoundAt: cmp.Or(last.EndedAt, holder.CreatedAt), FromStart: last.ID == 0,
	}
}

// bind gives the customer id to the follower, ending whichever bindings either had.
func bind(tx *model.Tx, customerID, openid, source string, now model.Millis) error {
	const holdsEither = "customer_id = ? OR (openid = ? AND customer_id IS NOT NULL)"
	holders, err := model.Find[model.Follower](tx.ForUpdate().Where(holdsEither, customerID, openid))
	if err != nil {
		return err
	}
	for _, holder := range holders {
		if holder.OpenID == openid && *holder.CustomerID == customerID {
			return nil
		}
		if err := unbind(tx, holder, now, false); err != nil {
			return err
		}
	}
	if err := follower.SetCustomerID(tx, openid, &customerID); err != nil {
		return err
	}
	return tx.Create(&model.Binding{CustomerID: customerID, OpenID: openid, Source: source, BoundAt: now}).Error
}

// unbind takes a follower's customer id away, and keeps the binding as history.
func unbind(tx *model.Tx, holder model.Follower, now model.Millis, mistaken bool) error {
	ending, err := currentBinding(tx.DB, holder)
	if err != nil {
		return err
	}
	ending.EndedAt, ending.Mistaken = now, mistaken
	if err := tx.Save(&ending).Error; err != nil {
		return err
	}
	return follower.SetCustomerID(tx, holder.OpenID, nil)
}
