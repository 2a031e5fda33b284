package modelportfolio

import (
	"cmp"
	"fmt"
	"slices"

	"gorm.io/gorm"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/portfolio/nav"
	"wxadvisor/model"
)

// Submit is the second half of Publish, for a caller with more to write. It returns the rebalance's id.
// One that still awaits review is replaced.
func (s *Service) Submit(tx *model.Tx, d Draft) (id string, err error) {
	row, now := d.row, s.Audit.Wall.Now()
	p, err := Take(tx.ForUpdate(), row.Portfolio)
	if err != nil {
		return "", err
	}
	if first, err := s.findRepeat(tx.DB, row); err != nil || first.ID != "" {
		return first.ID, err
	}
	last, err := lastSubmitted(tx.DB, p.Name)
	if err = cmp.Or(err, checkRebalanceSeen(tx.DB, p.Name, d.seen)); err != nil {
		return "", err
	}
	review, err := reviewState(tx.DB, last.ID)
	if review == model.ReviewPending {
		err = s.DropFromReview(tx, last.ID)
	}
	if err != nil {
		return "", err
	}

	row.Sequence, row.CreatedAt = last.Sequence+1, model.MillisOf(now)
	if err := tx.Create(&row).Error; err != nil {
		return "", fmt.Errorf("store a rebalance: %w", err)
	}
	if s.Gate.Review {
		err = compliance.Submit(tx, now, model.Review{ID: row.ID, Kind: model.ReviewOfRebalance, Submitter: row.Author})
	} else {
		err = s.publish(tx, p, row)
	}
	if err != nil {
		return "", err
	}
	return row.ID, s.Audit.Add(tx, d.actor, access.PublishRebalance, p.Name, fmt.Sprint(row.ID, " ", targetsOf(row)))
}

// DropFromReview closes a rebalance's pending review, so that it is never published. tx must hold the portfolio's lock.
func (s *Service) DropFromReview(tx *model.Tx, id string) error {
	return compliance.Decide(tx, id, model.Review{State: model.ReviewReplaced, DecidedAt: model.MillisOf(s.Audit.Wall.Now())})
}

// CheckResubmission refuses a rejected rebalance that may not await review again. It takes the portfolio's lock.
func (s *Service) CheckResubmission(tx *model.Tx, id string) error {
	row, err := takeRebalance(tx.DB, id)
	if err != nil {
		return err
	}
	head, err := Lock(tx, row.Portfolio)
	switch {
	case err != nil:
		return err
	case head.LastID != id:
		return fault.Conflict.New("rebalance_overtaken", "id", "a newer rebalance has been submitted since")
	case s.CheckApproval == nil:
		return nil
	}
	head.AwaitsReview, head.WasRejected = true, false
	return s.CheckApproval(tx, head)
}

// PublishApproved publishes a rebalance, as of now, in the transaction that approves it.
func (s *Service) PublishApproved(tx *model.Tx, id string) error {
	row, err := takeRebalance(tx.DB, id)
	if err != nil {
		return err
	}
	p, err := Take(tx.ForUpdate(), row.Portfolio)
	if err != nil {
		return err
	}
	head, err := headOf(tx.DB, p)
	if err == nil && s.CheckApproval != nil {
		err = s.CheckApproval(tx, head)
	}
	if err != nil {
		return err
	}
	return s.publish(tx, p, row)
}

// publish reads the clock under the portfolio's lock, so no day that the rebalance should be in can have been stored.
func (s *Service) publish(tx *model.Tx, p model.ModelPortfolio, row model.Rebalance) (err error) {
	if _, err := s.checkSuitable(tx.DB, p, targetsOf(row)); err != nil {
		return err
	}
	now := s.Market.Now()
	row.PublishedAt = model.MillisOf(now)
	fillsOn := market.DateOf(s.Calendar.NextOpen(now))
	if p.StartedOn == "" {
		err = start(tx, p.Name, s.Calendar.TradingDayBefore(fillsOn), row.Simulated)
	} else {
		err = s.checkFollows(tx.DB, p, row, fillsOn)
	}
	if err != nil {
		return err
	}
	if row.Changes.V, err = withPrevious(tx.DB, row); err != nil {
		return err
	}
	isWindUp := len(targetsOf(row)) == 0
	if err := tx.Model(&model.ModelPortfolio{Name: p.Name}).Update("rule_paused", isWindUp).Error; err != nil {
		return err
	}
	if err := tx.Model(&row).Select("changes", "published_at").Updates(row).Error; err != nil || s.Announce == nil {
		return err
	}
	return s.Announce(tx, row.ID)
}

// start begins a record at 1, all in cash.
func start(tx *model.Tx, name string, day market.Date, simulated bool) error {
	first, err := dayRow(name, nav.Day{Point: nav.Point{Date: day, Value: 1}}, nav.NewBook())
	if err != nil {
		return err
	}
	first.BenchmarkValue = 1
	if err := tx.Create(&first).Error; err != nil {
		return fmt.Errorf("start a record: %w", err)
	}
	return tx.Model(&model.ModelPortfolio{Name: name}).
		Updates(model.ModelPortfolio{StartedOn: string(day), Simulated: simulated}).Error
}

// checkFollows refuses a rebalance that does not continue the record, as when the clock has been set back.
func (s *Service) checkFollows(db *gorm.DB, p model.ModelPortfolio, row model.Rebalance, fillsOn market.Date) error {
	day, _, err := lastDay(db, p.Name)
	if err != nil {
		return err
	}
	last, err := lastPublished(db, p.Name)
	// Opens are compared, not instants, so that replicas' clocks may differ a little.
	switch reached := max(market.Date(day.Day).AddDays(1), market.DateOf(s.Calendar.NextOpen(last.PublishedAt.Time()))); {
	case err != nil:
		return err
	case row.Simulated != p.Simulated:
		return errMixedPrices(market.Symbol(p.Benchmark))
	case fillsOn < reached:
		return fault.Conflict.New("rebalance_backdated", "",
			"the clock is behind the record, whose next open is no sooner than %s; nothing can be backdated", reached)
	}
	return nil
}

// withPrevious returns a rebalance's targets beside the weights at the last stored close, with what it sells out of.
// That includes what followers have been told to buy since, even if the record never did.
func withPrevious(db *gorm.DB, row model.Rebalance) ([]model.WeightChange, error) {
	day, book, err := lastDay(db, row.Portfolio)
	if err != nil {
		return nil, err
	}
	earlier, err := published(db, row.Portfolio, 0)
	names, targets, previous := namesIn(append(earlier, row)), targetsOf(row), book.Weights()
	book.Rebalance(targets)
	changes := []model.WeightChange{}
	for _, symbol := range withTargetsSince(book.Symbols(), earlier, day.Sequence) {
		changes = append(changes, model.WeightChange{
			Symbol: string(symbol), Name: names[symbol], Previous: previous[symbol], Target: targets[symbol],
		})
	}
	slices.SortStableFunc(changes, func(a, b model.WeightChange) int { return cmp.Compare(b.Target, a.Target) })
	return changes, err
}

// namesIn returns each instrument's latest name.
func namesIn(rebalances []model.Rebalance) map[market.Symbol]string {
	names := map[market.Symbol]string{}
	for _, r := range rebalances {
		for _, change := range r.Changes.V {
			symbol := market.Symbol(change.Symbol)
			names[symbol] = cmp.Or(change.Name, names[symbol])
		}
	}
	return names
}
