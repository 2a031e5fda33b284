package client

import (
	"cmp"
	"context"
	"slices"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/access"
	"wxadvisor/internal/access/link"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/model"
)

const (
	// confirmWindow is how long a follower has to confirm their erasure.
	confirmWindow = 10 * time.Minute
	erasureSource = "erasure"
)

// Erasure names who was erased. Either id may be empty.
type Erasure struct {
	CustomerID string    `json:"customer_id"`
	OpenID     string    `json:"openid"`
	At         time.Time `json:"erased_at"`
}

// ErasureRequest asks for a person to be erased.
type ErasureRequest struct {
	// UserID is a customer id or an openid.
	UserID string
	Seen   Seen
}

// Erase removes what need not be kept about a person, under all their ids, ends their
// links, and stops the use of the rest. The record of what they were told stays.
func (s *Service) Erase(ctx context.Context, actor access.Actor, r ErasureRequest) (Erasure, error) {
	userID := r.UserID
	named, err := Identify(ctx, s.DB, userID)
	if err != nil {
		return Erasure{}, err
	}
	var who follower.Identity
	now := s.Wall.Now()
	err = s.audit().Write(ctx, actor, access.EraseClient, userID, "", func(tx *model.Tx) (err error) {
		who = follower.Identity{CustomerID: userID}
		if userID != named.CustomerID { // someone known only from the ledger needs a row to be opted out
			who = follower.Identity{OpenID: userID}
			err = follower.Record(tx, follower.Contact{OpenID: userID, At: now})
		}
		if err == nil {
			who, err = s.erase(tx, who, now)
		}
		return cmp.Or(err, r.Seen.Check(who)) // who was read under the lock, and a refusal rolls all of it back
	})
	return Erasure{CustomerID: who.CustomerID, OpenID: who.OpenID, At: model.MillisOf(now).InShanghai()}, err
}

// AskErasure notes a follower's wish to be erased, which they must confirm.
func (s *Service) AskErasure(tx *model.Tx, r Request) (Outcome, error) {
	return s.once(tx, r, func() (Outcome, error) { return ErasureAsked, nil })
}

// ConfirmErasure erases a follower who has just asked for it. The outcome is ErasureDone or ErasureNotAsked.
func (s *Service) ConfirmErasure(tx *model.Tx, r Request) (Outcome, error) {
	return s.once(tx, r, func() (Outcome, error) {
		asked, err := s.countSince(tx, r.OpenID, ErasureAsked, confirmWindow)
		if err != nil || asked == 0 {
			return ErasureNotAsked, err
		}
		if _, err := s.erase(tx, follower.Identity{OpenID: r.OpenID}, r.At); err != nil {
			return "", err
		}
		return ErasureDone, s.audit().Add(tx, access.System("follower"), access.EraseClient, r.OpenID, "")
	})
}

// erase erases the person who has one id, and returns both of theirs.
func (s *Service) erase(tx *model.Tx, who follower.Identity, at time.Time) (follower.Identity, error) {
	if _, err := bindingsLock.Lock(tx); err != nil {
		return who, err
	}
	row, err := model.First[model.Follower](rowsOf(tx.ForUpdate(), who))
	if who.OpenID = row.OpenID; row.CustomerID != nil {
		who.CustomerID = *row.CustomerID
	}
	var ids []string
	if err == nil {
		ids, err = customerIDsOf(tx.DB, who)
	}
	if err == nil {
		err = s.endLinks(tx, who.OpenID, ids)
	}
	if err == nil {
		err = s.deleteData(tx, append(ids, follower.Identity{OpenID: who.OpenID}.IDs()...), at)
	}
	if err != nil || who.OpenID == "" {
		return who, err
	}
	return who, follower.OptOutOfAll(tx, who.OpenID, erasureSource, at)
}

// customerIDsOf returns a person's customer id, and each earlier one that nobody else has held since.
// A binding that staff found to be a mistake counts for nothing.
func customerIDsOf(db *gorm.DB, who follower.Identity) ([]string, error) {
	ids := follower.Identity{CustomerID: who.CustomerID}.IDs()
	if who.OpenID == "" {
		return ids, nil
	}
	held, err := Bindings(db, follower.Identity{OpenID: who.OpenID})
	if err != nil {
		return nil, err
	}
	for _, binding := range held {
		holders, err := Bindings(db, follower.Identity{CustomerID: binding.CustomerID})
		if err != nil {
			return nil, err
		}
		holders = slices.DeleteFunc(holders, func(b Binding) bool { return b.Mistaken })
		if !binding.Mistaken && holders[len(holders)-1].OpenID == who.OpenID && !slices.Contains(ids, binding.CustomerID) {
			ids = append(ids, binding.CustomerID)
		}
	}
	return ids, nil
}

// endLinks ends the links of the openid, if there is one, and those that
// were sent to any other while it held one of the customer ids.
func (s *Service) endLinks(tx *model.Tx, openid string, customerIDs []string) error {
	ended := tx.Where("openid <> ? AND ended_at > 0", openid)
	former, err := model.FindIn[model.Binding](ended, "customer_id", customerIDs)
	if err != nil {
		return err
	}
	for _, binding := range former {
		if err := link.End(tx, binding.OpenID, binding.EndedAt); err != nil {
			return err
		}
	}
	if openid == "" {
		return nil
	}
	return link.End(tx, openid, s.now())
}

// DeleteWorkingData deletes what every package keeps under ids and the record does not need.
func (s *Service) DeleteWorkingData(tx *model.Tx, ids ...string) error {
	for _, erase := range append(slices.Clip(s.Erasers), follower.Forget, eraseDetails) {
		if err := erase(tx, ids...); err != nil {
			return err
		}
	}
	return nil
}

// deleteData deletes what is kept under ids, and marks them as erased.
func (s *Service) deleteData(tx *model.Tx, ids []string, at time.Time) error {
	if err := s.DeleteWorkingData(tx, ids...); err != nil {
		return err
	}
	if err := tx.Delete(&model.Invitation{}, "customer_id IN ?", ids).Error; err != nil {
		return err
	}
	// Other requests stay: they limit guessing, and keep reruns harmless.
	if err := tx.Delete(&model.ClientRequest{}, "openid IN ? AND outcome = ?", ids, ErasureAsked).Error; err != nil {
		return err
	}
	return tx.Upsert(collect.Map(ids, func(id string) model.Erasure {
		return model.Erasure{UserID: id, At: model.MillisOf(at)}
	}))
}

// Resume lets an erased follower start afresh with a request made since, and
// reports whether the request may be acted on: one from before may not. Their
// opt-outs stand, and their customer id stays erased until they bind again.
func Resume(tx *model.Tx, r Request) (bool, error) {
	erasure, err := model.First[model.Erasure](tx.Where("user_id = ?", r.OpenID))
	if isErased := erasure.UserID != ""; !isErased || model.MillisOf(r.At) <= erasure.At {
		return !isErased, err
	}
	return true, tx.Delete(&erasure).Error
}
