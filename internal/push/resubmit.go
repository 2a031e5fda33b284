package push

import (
	"slices"

	"wxadvisor/internal/delivery"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

// Resubmit copies a push whose text was rejected, and returns the copy's id. The copy waits for
// approval, which the caller must ask for, and expires when the first would have. That one stays cancelled.
func (s *Service) Resubmit(tx *model.Tx, id string) (string, error) {
	first, err := load(tx.ForUpdate(), id)
	if err != nil {
		return "", err
	}
	if err := s.checkResubmission(tx, first); err != nil {
		return "", err
	}
	named, err := namedIn(tx, first)
	if err != nil {
		return "", err
	}
	row := model.Push{
		ID: model.NewID(), Caller: first.Caller, Request: first.Request, Slot: first.Slot, Strategy: first.Strategy,
		AwaitsReview: true, CreatedAt: s.now(), ExpiresAt: first.ExpiresAt,
	}
	holdFor(&row, AwaitingReview)
	return row.ID, s.insert(tx, row, named)
}

// checkResubmission refuses stale words, and words that anyone may have got: before
// review mode was switched on, or from the installation that a backup replaced.
func (s *Service) checkResubmission(tx *model.Tx, first *stored) error {
	if s.now() >= first.ExpiresAt {
		return errStale
	}
	totals, err := delivery.TotalsIn(tx, first.ID)
	if err != nil {
		return err
	}
	restores, err := delivery.RestoreTimes(tx.DB)
	isLater := func(at model.Millis) bool { return at >= first.CreatedAt }
	if err == nil && (totals.In(mayHaveArrived...) > 0 || slices.ContainsFunc(restores, isLater)) {
		return fault.Conflict.New("push_partly_sent", "id", "some of its recipients may have got it; compose a new push")
	}
	return err
}

// namedIn returns the users whom a locked push names. Its row does not keep them.
func namedIn(tx *model.Tx, p *stored) ([]string, error) {
	switch {
	case p.spec.isBroadcast() || p.spec.findsRecipients() || p.spec.MsgType == model.ChannelRobot:
		return nil, nil
	case p.Listed:
		return model.Find[string](tx.Table("deliveries").Select("openid").Where("origin = ?", p.ID))
	}
	job, err := listJob.Payload(tx, p.ID)
	return job.UserIDs, err
}
