package client

import (
	"cmp"

	"wxadvisor/internal/follower"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

// Seen is who a person was when somebody decided to act on them. Either of their ids may since
// have been bound to another. A nil id is not checked, and an empty one says that they had none.
type Seen struct{ CustomerID, OpenID *string }

// Check returns a fault.Conflict unless who is the person that was seen.
func (s Seen) Check(who follower.Identity) error {
	switch otherClient := s.CustomerID != nil && *s.CustomerID != who.CustomerID; {
	case otherClient && who.CustomerID == "":
		return fault.Conflict.New("follower_unbound", "",
			"the follower %s has been unbound since you read it, so nothing was done", who.OpenID)
	case otherClient:
		return fault.Conflict.New("follower_rebound", "",
			"the follower %s now belongs to another client, %s, so nothing was done", who.OpenID, who.CustomerID)
	case s.OpenID != nil && *s.OpenID != who.OpenID:
		return fault.Conflict.New("client_rebound", "",
			"the follower of the client %s has changed since you read it, so nothing was done", who.CustomerID)
	}
	return nil
}

// CheckFollower is Check for a stored follower, who cannot then be rebound until tx ends.
func (s Seen) CheckFollower(tx *model.Tx, openid string) error {
	if s == (Seen{}) {
		return nil
	}
	row, err := model.First[model.Follower](tx.ForUpdate().Where("openid = ?", openid))
	return cmp.Or(err, s.Check(follower.Identity{OpenID: openid, CustomerID: *cmp.Or(row.CustomerID, new(""))}))
}
