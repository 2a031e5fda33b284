package backcheck

import (
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"time"

	"wxadvisor/internal/strategy"
	"wxadvisor/model"
)

// ledgerLag allows for rows that commit late, or come from a replica whose clock is slow.
const ledgerLag = 15 * time.Minute

// watermark saves reading the whole ledger: every row created before Since is final and has been read.
type watermark struct {
	Since model.Millis `json:"since"`
}

const ledgerWatermark model.State[watermark] = "backcheck_ledger"

const newlySent = `SELECT DISTINCT l.view_id FROM messages m JOIN strategy_links l ON l.strategy_id = m.strategy_id
	WHERE m.id IN (SELECT message_id FROM deliveries WHERE created_at >= ? AND state IN ?)
	AND NOT EXISTS (SELECT 1 FROM scores s WHERE s.view_id = l.view_id)`

// addPendingScores gives pending scores to the views that have gone out since the last time.
func (s *Scorer) addPendingScores(ctx context.Context) error {
	mark, err := ledgerWatermark.Read(s.DB.Read(ctx))
	if err != nil {
		return err
	}
	// Open rows are read first, so one that is sent between the two queries is seen by both.
	next := watermark{Since: model.MillisOf(s.Wall.Now().Add(-ledgerLag))}
	var oldestOpen sql.NullInt64
	err = s.DB.Read(ctx).Raw("SELECT MIN(created_at) FROM deliveries WHERE created_at >= ? AND state IN ?",
		mark.Since, []model.DeliveryState{model.Queued, model.Sending}).Scan(&oldestOpen).Error
	if err != nil {
		return err
	}
	if oldestOpen.Valid {
		next.Since = min(next.Since, model.Millis(oldestOpen.Int64))
	}

	var ids []string
	wentOut := []model.DeliveryState{model.Accepted, model.Delivered, model.Unknown}
	if err := s.DB.Read(ctx).Raw(newlySent, mark.Since, wentOut).Scan(&ids).Error; err != nil {
		return err
	}
	slices.Sort(ids)
	for batch := range slices.Chunk(ids, batchSize) {
		if err := s.addScoresFor(ctx, batch); err != nil {
			return err
		}
	}
	// A slower replica may set the mark back, which costs only a second reading.
	return s.DB.Write(ctx, func(tx *model.Tx) error { return ledgerWatermark.Save(tx, next) })
}

func (s *Scorer) addScoresFor(ctx context.Context, viewIDs []string) error {
	var views []model.StrategyView
	err := s.DB.Read(ctx).Omit("raw_answer").Order("id").Find(&views, "id IN ?", viewIDs).Error
	if err != nil {
		return err
	}
	if views, err = s.withoutDuplicateCalls(ctx, views); err != nil || len(views) == 0 {
		return err
	}
	var scores []*model.Score
	for _, view := range views {
		for _, horizon := range horizons {
			scores = append(scores, pendingScore(view, horizon))
		}
	}
	return s.DB.Write(ctx, func(tx *model.Tx) error {
		_, err := tx.InsertMissing(scores)
		return err
	})
}

func pendingScore(view model.StrategyView, horizon int) *model.Score {
	var evidence struct {
		Price float64 `json:"price"`
	}
	if intraday := view.Slot != view.TradingDate; intraday {
		_ = json.Unmarshal([]byte(view.Evidence), &evidence) // without a price, the close stands in
	}
	if view.Engine == strategy.AdviserEngine { // an edit is the adviser's, not the prompt's
		view.PromptVersion = ""
	}
	return &model.Score{
		ViewID: view.ID, Horizon: horizon, Symbol: view.Symbol, Simulated: view.Simulated,
		TradingDate: view.TradingDate, Action: view.Action, Engine: view.Engine, PromptVersion: view.PromptVersion,
		Author: view.Author, IntradayPrice: evidence.Price, State: model.ScorePending,
	}
}

// withoutDuplicateCalls keeps one view for each caller, instrument, day and direction, so a
// workflow that rewords its advice for each follower is scored once.
func (s *Scorer) withoutDuplicateCalls(ctx context.Context, views []model.StrategyView) ([]model.StrategyView, error) {
	var kept []model.StrategyView
	seen := make(map[model.Score]bool)
	for _, view := range views {
		call := model.Score{
			Symbol: view.Symbol, TradingDate: view.TradingDate, Action: view.Action,
			Engine: view.Engine, Author: view.Author, Simulated: view.Simulated,
		}
		var stored int64
		if view.Engine == strategy.CallerEngine {
			if seen[call] {
				continue
			}
			seen[call] = true
			err := s.DB.Read(ctx).Model(&model.Score{}).
				Where(&call, "symbol", "trading_date", "action", "engine", "author", "simulated").Count(&stored).Error
			if err != nil {
				return nil, err
			}
		}
		if stored == 0 {
			kept = append(kept, view)
		}
	}
	return kept, nil
}
