package subscription

import (
	"context"

	"wxadvisor/internal/follower"
	"wxadvisor/internal/portfolio/modelportfolio"
	"wxadvisor/model"
)

// Choose applies the follower's own choice. Subscribing switches the Rebalance topic on, or is
// a RefusedError that has written nothing. Anyone may end one. The caller holds the follower's row.
func (s *Service) Choose(tx *model.Tx, c Choice) error {
	_, err := modelportfolio.Take(tx.DB, c.Portfolio)
	if err == nil && c.Subscribed {
		_, err = s.admit(tx.DB, c.OpenID, c.Portfolio)
	}
	if err != nil {
		return err
	}
	if applied, err := Record(tx, c); !applied || !c.Subscribed {
		return err
	}
	return follower.Choose(tx, follower.Choice{
		OpenID: c.OpenID, Topics: []follower.Topic{follower.Rebalance}, Granted: true, Source: string(c.Source), At: c.At,
	})
}

// ChooseOnPage is Choose for a follower who has signed in and pressed a button.
func (s *Service) ChooseOnPage(ctx context.Context, openid, name string, subscribed bool) error {
	return s.DB.Write(ctx, func(tx *model.Tx) error {
		c, err := s.choiceNow(tx, Choice{OpenID: openid, Portfolio: name, Subscribed: subscribed, Source: ByPage})
		if err != nil {
			return err
		}
		return s.Choose(tx, c)
	})
}

// choiceNow takes the follower's row, and returns the choice with the present time.
func (s *Service) choiceNow(tx *model.Tx, c Choice) (_ Choice, err error) {
	now := s.Wall.Now()
	if err = follower.Record(tx, follower.Contact{OpenID: c.OpenID, At: now}); err == nil {
		c.At, err = present(tx.DB, c.OpenID, now)
	}
	return c, err
}
