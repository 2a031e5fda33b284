package review

import (
	"context"

	"wxadvisor/internal/compliance"
	"wxadvisor/model"
)

const (
	maxPending  = 200
	maxRejected = 50
	// openDays is how long a review is worth deciding. It is longer than any holiday.
	openDays = 14

	notWithdrawn = "push_id = '' AND id NOT IN (SELECT view_id FROM withdrawals)"
)

func (s *Service) openSince() model.Millis {
	return model.MillisOf(s.Wall.Now().AddDate(0, 0, -openDays))
}

// pending selects the reviews that are still worth deciding.
func (s *Service) pending(ctx context.Context) ([]model.Review, error) {
	const pushWaits = "push_id IN (SELECT id FROM pushes WHERE created_at > ? AND finished_at = 0)"
	since := s.openSince()
	return model.Find[model.Review](s.DB.Read(ctx).Where("state = ? AND created_at > ?", model.ReviewPending, since).
		Where(pushWaits+" OR "+notWithdrawn, since).Order("created_at DESC").Limit(maxPending))
}

// Pending returns what waits for an adviser, newest first.
func (s *Service) Pending(ctx context.Context) ([]Item, error) {
	rows, err := s.pending(ctx)
	if err != nil {
		return nil, err
	}
	return s.itemsOf(ctx, rows)
}

// Rejected returns the latest rejections, but for those of withdrawn views and of stale pushes.
func (s *Service) Rejected(ctx context.Context) ([]Item, error) {
	const pushIsFresh = "EXISTS (SELECT 1 FROM pushes WHERE pushes.id = reviews.push_id AND expires_at > ?)"
	rows, err := model.Find[model.Review](s.DB.Read(ctx).
		Where("state = ? AND created_at > ?", model.ReviewRejected, s.openSince()).
		Where(pushIsFresh+" OR "+notWithdrawn, model.MillisOf(s.Wall.Now())).Order("decided_at DESC").Limit(maxRejected))
	if err != nil {
		return nil, err
	}
	return s.itemsOf(ctx, rows)
}

// Announce tells the advisers, through the robot, of reviews they have not heard of.
func (s *Service) Announce(ctx context.Context) error {
	rows, err := s.pending(ctx)
	if err != nil {
		return err
	}
	var unheard []string
	for _, row := range rows {
		if !row.Announced {
			unheard = append(unheard, row.ID)
		}
	}
	if len(unheard) == 0 {
		return nil
	}
	return s.DB.Write(ctx, func(tx *model.Tx) error {
		marked, err := compliance.MarkAnnounced(tx, unheard)
		if err != nil || marked == 0 {
			return err
		}
		return s.Alerts.Alert(tx, model.NewID(), "review", struct {
			New, Waiting int
			URL          string
		}{marked, len(rows), s.ConsoleURL})
	})
}
