package delivery

import (
	"context"
	"errors"
	"fmt"

	"wxadvisor/internal/follower"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/strategy"
	"wxadvisor/internal/throttle"
	"wxadvisor/model"
)

// Reply addresses an answer to a follower. However often its job runs, one
// Reply reaches them at most once.
type Reply struct {
	// Origin names what is being answered, in at most 64 bytes.
	Origin string `json:"origin"`
	OpenID string `json:"openid"`
}

// ReplyText sends a customer-service message. Outside the reply window it is
// skipped: a greeting is not worth a template. The error may be a jobs.Snooze.
func (s *Service) ReplyText(ctx context.Context, lease *jobs.Lease, reply Reply, message *Message) error {
	_, err := s.reply(ctx, lease, reply, model.ChannelText, message)
	return err
}

// ReplyStrategy sends a strategy as a customer-service message or, when WeChat
// allows none, as a template message. The error may be a jobs.Snooze.
func (s *Service) ReplyStrategy(ctx context.Context, lease *jobs.Lease, reply Reply, advice strategy.Strategy) error {
	message, err := s.Composer.strategyText(advice)
	if err != nil {
		return err
	}
	row, err := s.reply(ctx, lease, reply, model.ChannelText, message)
	if err != nil || Reason(row.Reason) != WindowClosed {
		return err
	}
	message, err = s.Composer.strategyTemplate(advice)
	if err != nil && !errors.Is(err, errNoTemplate) {
		return err
	}
	_, err = s.reply(ctx, lease, reply, model.ChannelTemplate, message)
	return err
}

// HasBegun reports whether the reply has a ledger row yet.
func (s *Service) HasBegun(ctx context.Context, reply Reply) (bool, error) {
	var rows int64
	err := s.DB.Read(ctx).Model(&model.Delivery{}).Where("origin = ? AND openid = ?", reply.Origin, reply.OpenID).Count(&rows).Error
	return rows > 0, err
}

// Abandon closes the reply's row if an earlier run left it open, because there
// is no longer any point in sending it.
func (s *Service) Abandon(ctx context.Context, lease *jobs.Lease, reply Reply) error {
	var row model.Delivery
	found := s.DB.Read(ctx).Where("origin = ? AND openid = ?", reply.Origin, reply.OpenID).Where(openRows).Find(&row)
	if found.Error != nil || found.RowsAffected == 0 {
		return found.Error
	}
	return s.record(ctx, lease, []ruling{end(&row, model.Skipped, Expired)})
}

// reply takes the reply's row on one channel a step further. It returns the row
// once that is closed, and a jobs.Snooze while it waits for a retry.
func (s *Service) reply(ctx context.Context, lease *jobs.Lease, reply Reply, channel model.Channel, message *Message) (*model.Delivery, error) {
	row := &model.Delivery{Origin: reply.Origin, OpenID: reply.OpenID, Channel: channel, State: model.Queued, CreatedAt: s.now()}
	if err := s.DB.Read(ctx).Where(row, "origin", "openid", "channel").Find(row).Error; err != nil {
		return nil, fmt.Errorf("read the ledger: %w", err)
	}
	if isOpen(row.State) && row.DueAt <= s.now() {
		if err := s.attempt(ctx, lease, row, message); err != nil {
			return nil, err
		}
	}
	if isOpen(row.State) {
		return nil, jobs.Snooze{Until: row.DueAt.Time()}
	}
	return row, nil
}

// attempt makes one call for an open row that stands alone, storing the row if
// it is new, or closes it if no call may be made.
func (s *Service) attempt(ctx context.Context, lease *jobs.Lease, row *model.Delivery, message *Message) error {
	obstacle, err := s.obstacle(ctx, row, message)
	if err != nil {
		return err
	}
	permit := &throttle.Permit{}
	if obstacle == nil && row.Channel == model.ChannelTemplate {
		if row.State == model.Sending {
			if message, err = s.loadMessage(ctx, row.MessageID); err != nil {
				return err
			}
		}
		if permit, err = s.Throttle.Acquire(ctx, throttle.Tap); err != nil {
			return err
		}
		defer permit.Release()
	}

	isNew, began := row.ID == 0, false
	err = lease.Write(ctx, func(tx *model.Tx) (err error) {
		if isNew {
			row.ID = 0 // a rolled-back try may have set it
			if err := tx.Create(row).Error; err != nil {
				return fmt.Errorf("add a ledger row: %w", err)
			}
		}
		if obstacle != nil {
			return settle(tx, []ruling{*obstacle}, s.now())
		}
		admitted, err := s.admit(tx, []departure{{row: row, message: message}}, s.Quota.Daily)
		began = len(admitted) == 1
		return err
	})
	if err != nil || !began {
		return err
	}
	msgID, callErr := s.call(ctx, row, message, permit.Gate)
	outcome := judge(row, msgID, callErr, false)
	if callErr != nil {
		s.Logger.WarnContext(ctx, "send did not succeed", "delivery", row.ID, "channel", row.Channel, "state", outcome.state, "error", callErr)
	} else {
		s.Logger.DebugContext(ctx, "sent", "delivery", row.ID, "channel", row.Channel, "msg_id", msgID)
	}
	return s.record(ctx, lease, []ruling{outcome})
}

// obstacle returns the ruling on a row that cannot be sent at all, or nil.
func (s *Service) obstacle(ctx context.Context, row *model.Delivery, message *Message) (*ruling, error) {
	if message == nil {
		return new(end(row, model.Failed, NoTemplate)), nil
	}
	if row.Channel != model.ChannelText {
		return nil, nil
	}
	until, err := follower.ReplyUntil(ctx, s.DB, row.OpenID)
	if err != nil || s.Wall.Now().Before(until) {
		return nil, err
	}
	return new(end(row, model.Skipped, WindowClosed)), nil
}
