package client

import (
	"cmp"
	"context"
	"fmt"

	"wxadvisor/internal/access"
	"wxadvisor/internal/access/link"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/input"
	"wxadvisor/model"
)

const staffSource = "staff"

// Correction gives a follower the right customer id, or none.
type Correction struct {
	UserID     string `json:"-" path:"user_id" doc:"The follower's openid, or the customer id that they have now."`
	CustomerID string `json:"customer_id,omitempty" doc:"The right customer id, which no other follower may have."`
	Clear      bool   `json:"clear,omitempty" doc:"Leave the follower without a customer id."`

	SeenCustomerID *string `json:"seen_customer_id,omitempty" max:"64" doc:"Their customer id as you read it, or empty for none. If it has changed since, the answer is 409."`
	SeenOpenID     *string `json:"seen_openid,omitempty" max:"64" doc:"The openid as you read it. If user_id now names another follower, the answer is 409."`
}

// Correct replaces a follower's customer id, and records that the old one was a mistake. Terms and
// imported holdings stay with each customer id; consents and the follower's own entries stay with them.
func (s *Service) Correct(ctx context.Context, actor access.Actor, c Correction) (Client, error) {
	if err := cmp.Or(actor.Authorise(access.CorrectCustomerID), input.CheckFilled(c), c.check()); err != nil {
		return Client{}, err
	}
	who, err := follower.ResolveOne(ctx, s.DB, c.UserID)
	if err != nil {
		return Client{}, err
	}
	err = s.DB.Write(ctx, func(tx *model.Tx) error {
		// The follower before the lock, in the order of a follower's own request.
		holder, err := model.First[model.Follower](tx.ForUpdate().Where("openid = ?", who.OpenID))
		if err != nil || holder.OpenID == "" {
			return cmp.Or[error](err, fault.NotFound.New("no_such_follower", "", "no follower has the id %s", c.UserID))
		}
		old := *cmp.Or(holder.CustomerID, new(""))
		if _, err := bindingsLock.Lock(tx); err != nil || old == c.CustomerID {
			return err
		}
		seen := Seen{CustomerID: c.SeenCustomerID, OpenID: c.SeenOpenID}
		if err := seen.Check(follower.Identity{OpenID: holder.OpenID, CustomerID: old}); err != nil {
			return err
		}
		if err := s.replaceCustomerID(tx, holder, c.CustomerID); err != nil {
			return err
		}
		detail := fmt.Sprintf("from %q to %q", old, c.CustomerID)
		return s.audit().Add(tx, actor, access.CorrectCustomerID, holder.OpenID, detail)
	})
	if err != nil {
		return Client{}, err
	}
	return s.Open(ctx, actor, who.OpenID)
}

func (c Correction) check() error {
	switch {
	case c.Clear == (c.CustomerID != ""):
		return fault.Invalid.New("customer_id_or_clear", "customer_id", "give either a customer id or clear")
	case !c.Clear && !follower.ValidUserID(c.CustomerID):
		return fault.Invalid.New("bad_user_id.customer_id", "customer_id", "must have 1 to 64 bytes and no spaces")
	}
	return nil
}

func (s *Service) replaceCustomerID(tx *model.Tx, holder model.Follower, customerID string) error {
	if holder.CustomerID != nil {
		if err := unbind(tx, holder, s.now(), true); err != nil {
			return err
		}
		// Pages sent so far may show the other customer's holdings.
		if err := link.End(tx, holder.OpenID, s.now()); err != nil {
			return err
		}
	}
	if customerID == "" {
		return nil
	}
	other, otherErr := model.First[model.Follower](tx.ForUpdate().Where("customer_id = ?", customerID))
	erased, erasedErr := follower.Erased(tx.DB, []string{holder.OpenID, customerID})
	switch err := cmp.Or(otherErr, erasedErr, refuseOpenID(tx.DB, customerID)); {
	case err != nil:
		return err
	case other.OpenID != "":
		return fault.Conflict.New("customer_id_taken", "customer_id",
			"%s belongs to the follower %s: correct or clear theirs first", customerID, other.OpenID)
	case len(erased) > 0:
		return fault.Refused.New("erased_needs_code", "customer_id",
			"%s asked to be erased, and can be bound again only by sending a binding code", erased[0])
	}
	return bind(tx, customerID, holder.OpenID, staffSource, s.now())
}
