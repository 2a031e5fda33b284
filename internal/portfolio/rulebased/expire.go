package rulebased

import (
	"context"

	"gorm.io/gorm"

	"wxadvisor/internal/portfolio/modelportfolio"
	"wxadvisor/model"
)

// CheckApproval refuses the rebalance that awaits review if it is a proposal that has expired.
func (s *Service) CheckApproval(tx *model.Tx, head modelportfolio.Head) error {
	expired, err := s.hasExpired(tx.DB, head)
	if err == nil && expired {
		return errStale
	}
	return err
}

// hasExpired reports whether a proposal awaits review past its close, or under another rule than made it.
func (s *Service) hasExpired(db *gorm.DB, head modelportfolio.Head) (bool, error) {
	if !head.AwaitsReview {
		return false, nil
	}
	row, err := lastProposal(db.Where("rebalance_id = ?", head.LastID), head.Name)
	return row.ID != "" && (s.isPastClose(row) || row.Rule != head.Rule.String()), err
}

// expire takes an expired proposal out of review, and returns the head as it then stands.
func (s *Service) expire(ctx context.Context, head modelportfolio.Head) (modelportfolio.Head, error) {
	if expired, err := s.hasExpired(s.DB.Read(ctx), head); err != nil || !expired {
		return head, err
	}
	err := s.DB.Write(ctx, func(tx *model.Tx) error {
		locked, err := modelportfolio.Lock(tx, head.Name)
		if err != nil {
			return err
		}
		if expired, err := s.hasExpired(tx.DB, locked); err != nil || !expired {
			return err
		}
		return s.Portfolios.DropFromReview(tx, locked.LastID)
	})
	if err != nil {
		return head, err
	}
	return s.Portfolios.Head(ctx, head.Name)
}
