package conversation

import (
	"cmp"
	"context"

	"wxadvisor/internal/access"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

// Done says that staff have dealt with a conversation as they last saw it.
type Done struct {
	UserID  string `json:"-" path:"user_id" doc:"A customer id or an openid."`
	Written int    `json:"written" min:"1" doc:"The conversation's written, as it was when you read it."`
}

// MarkDone settles a conversation, until a later message needs a person. If the
// follower has written since it was read, it changes nothing and returns a fault.Conflict.
func (s *Service) MarkDone(ctx context.Context, actor access.Actor, done Done) error {
	if err := actor.Authorise(access.CloseConversation); err != nil {
		return err
	}
	if done.Written < 1 {
		return fault.Invalid.New("required", "written", "is required")
	}
	found, err := s.open(ctx, done.UserID)
	if err != nil {
		return err
	}
	return s.audit().Write(ctx, actor, access.CloseConversation, found.OpenID, "", func(tx *model.Tx) error {
		c, err := lock(tx, found.OpenID)
		if err != nil || c.OpenID == "" {
			return cmp.Or(err, errNoConversation)
		}
		if c.Written != int64(done.Written) {
			return fault.Conflict.New("newer_message", "",
				"the follower has written since you read the conversation; read that, and then mark it done")
		}
		if c.DoneID, err = model.First[int64](inUse(tx.DB, c.OpenID).Select("MAX(id)")); err != nil {
			return err
		}
		c.Urgency, c.RepliedAt = model.Settled, 0
		return tx.Select("urgency", "replied_at", "done_id").Updates(&c).Error
	})
}
