// Package backcheck scores the advice that went out against what the market then did.
package backcheck

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/model"
)

// batchSize keeps write transactions short and lists of ids small.
const batchSize = 200

// horizons are in trading days.
var horizons = []int{1, 5, 20}

// Options are the parts and settings of a Scorer. All are required.
type Options struct {
	DB     *model.DB
	Market *market.Service
	// Calendar counts the horizons.
	Calendar   *market.Calendar
	Thresholds Thresholds
	// Simulated says that prices are made up. Only views of the same sort are scored.
	Simulated bool
	// Wall is the clock that dates ledger rows.
	Wall   clock.Clock
	Logger *slog.Logger
}

// Scorer scores advice and reports on it. Any number may share a database.
type Scorer struct{ Options }

// New returns a Scorer.
func New(options Options) *Scorer { return &Scorer{options} }

// ScoreDue scores what has come due. An instrument whose prices cannot be had is
// logged and left for the next time.
func (s *Scorer) ScoreDue(ctx context.Context) error {
	if err := s.addPendingScores(ctx); err != nil {
		return fmt.Errorf("find the advice that went out: %w", err)
	}
	var pending []*model.Score
	err := s.DB.Read(ctx).Find(&pending, "state = ? AND simulated = ?", model.ScorePending, s.Simulated).Error
	if err != nil {
		return fmt.Errorf("read pending scores: %w", err)
	}
	if err := s.fillOutcomes(ctx, pending); err != nil {
		return err
	}
	decided := slices.DeleteFunc(pending, func(score *model.Score) bool { return score.State == model.ScorePending })
	slices.SortFunc(decided, func(a, b *model.Score) int { // so that replicas lock rows in one order
		return cmp.Or(cmp.Compare(a.ViewID, b.ViewID), cmp.Compare(a.Horizon, b.Horizon))
	})
	for batch := range slices.Chunk(decided, batchSize) {
		if err := s.DB.Write(ctx, func(tx *model.Tx) error { return saveOutcomes(tx, batch) }); err != nil {
			return fmt.Errorf("save scores: %w", err)
		}
	}
	return nil
}

// saveOutcomes stores the scores that are still pending, so the first replica's result stands.
func saveOutcomes(tx *model.Tx, scores []*model.Score) error {
	for _, score := range scores {
		err := tx.Exec("UPDATE scores SET state = ?, total_return = ? WHERE view_id = ? AND horizon = ? AND state = ?",
			score.State, score.TotalReturn, score.ViewID, score.Horizon, model.ScorePending).Error
		if err != nil {
			return err
		}
	}
	return nil
}

// Trial reports on the views of a replay as if they had gone out, without the database.
func (s *Scorer) Trial(ctx context.Context, views []model.StrategyView, filter Filter) (Report, error) {
	t := newReportBuilder(filter, s.Thresholds, s.Simulated)
	scores := make([]*model.Score, len(views))
	for i, view := range views {
		scores[i] = pendingScore(view, t.report.Horizon)
	}
	if err := s.fillOutcomes(ctx, scores); err != nil {
		return Report{}, err
	}
	for _, score := range scores {
		t.add(*score)
	}
	return s.withNames(ctx, t.finish()), nil
}

// Report sums up the scores stored so far.
func (s *Scorer) Report(ctx context.Context, filter Filter) (Report, error) {
	t := newReportBuilder(filter, s.Thresholds, s.Simulated)
	db := s.DB.Read(ctx)
	rows, err := db.Model(&model.Score{}).Where("horizon = ? AND simulated = ? AND trading_date BETWEEN ? AND ?",
		t.report.Horizon, s.Simulated, cmp.Or(filter.From, "0000-01-01"), cmp.Or(filter.To, "9999-12-31")).Rows()
	if err != nil {
		return Report{}, fmt.Errorf("read scores: %w", err)
	}
	defer rows.Close()
	for err == nil && rows.Next() {
		var score model.Score
		if err = db.ScanRows(rows, &score); err == nil {
			t.add(score)
		}
	}
	if err := cmp.Or(err, rows.Err()); err != nil {
		return Report{}, fmt.Errorf("read scores: %w", err)
	}
	return s.withNames(ctx, t.finish()), nil
}

// withNames names the report's instruments. One whose name cannot be had keeps only its code.
func (s *Scorer) withNames(ctx context.Context, r Report) Report {
	if len(r.ByInstrument) == 0 {
		return r
	}
	known, err := s.Market.Instruments(ctx)
	if err != nil {
		s.Logger.WarnContext(ctx, "the back-check may lack some names", "error", err)
	}
	slices.Reverse(known) // the last is kept, and the current name came first
	bySymbol := collect.By(known, func(in market.Instrument) market.Symbol { return in.Symbol })
	for i, tally := range r.ByInstrument {
		r.ByInstrument[i].Name = bySymbol[market.Symbol(tally.Key)].Name
	}
	return r
}
