package strategy

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/compliance/facts"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/model"
)

// standing returns the id and direction of each of the symbols' view in the slot.
// One that an adviser rejected or withdrew does not count.
func (st viewStore) standing(db *gorm.DB, slot Slot, symbols []market.Symbol) (map[market.Symbol]Suggestion, error) {
	rows, err := model.Find[model.StrategyView](st.rows(db, slot, symbols...).Select("id", "symbol", "action").
		Where("variant IN ('', ?)", overtaken).
		Where("NOT EXISTS (SELECT 1 FROM withdrawals WHERE view_id = strategy_views.id)").
		Where("id NOT IN (SELECT id FROM reviews WHERE state = ?)", model.ReviewRejected))
	views := map[market.Symbol]Suggestion{}
	for _, row := range rows {
		symbol := market.Symbol(row.Symbol)
		views[symbol] = Suggestion{Code: symbol, Action: Action(row.Action), ViewID: row.ID}
	}
	return views, err
}

func directionsOf(views map[market.Symbol]Suggestion) map[market.Symbol]Action {
	directions := map[market.Symbol]Action{}
	for symbol, view := range views {
		directions[symbol] = view.Action
	}
	return directions
}

// Readers says whom a caller wrote for, and so how much of their reason anyone else may read.
type Readers int

// The readers.
const (
	// Anyone may read all of it.
	Anyone Readers = iota
	// NamedPeople share only its opinions: the rest may be about their holdings.
	NamedPeople
	// AnAudience shares none of it, since its words are what that audience is sold.
	AnAudience
)

// Stand makes each of a caller's directions the slot's view of its instrument, unless there is one
// already, and returns those that differ from it. The views then go to everyone who asks.
// In review mode, approver is the adviser who approved the message.
func (s *Service) Stand(tx *model.Tx, a Adopted, to Readers, approver Author) ([]compliance.Contradiction, error) {
	st := s.store
	views := callersViews(a.Strategy, st.wall.Now())
	slices.SortFunc(views, func(x, y model.StrategyView) int { return cmp.Compare(x.Symbol, y.Symbol) })
	directions := map[market.Symbol]Action{}
	for _, row := range views {
		symbol := market.Symbol(row.Symbol)
		if err := st.lockClaim(tx, a.Slot, symbol); err != nil {
			return nil, err
		}
		standing, err := st.standing(tx.DB, a.Slot, []market.Symbol{symbol})
		if err != nil {
			return nil, err
		}
		at := slices.IndexFunc(a.Evidence, func(e Evidence) bool { return e.Code == symbol })
		if maps.Copy(directions, directionsOf(standing)); len(standing) > 0 || at < 0 {
			continue
		}
		if err := st.putStanding(tx, sharedView(row, a.Evidence[at], to), approver); err != nil {
			return nil, err
		}
	}
	return contradictions(a.Views(), directions), nil
}

// sharedView is a caller's view as everyone may read it.
func sharedView(row model.StrategyView, e Evidence, to Readers) model.StrategyView {
	evidence, _ := json.Marshal(e) // it has been encoded before, with the push
	row.Variant, row.Evidence, row.DataTime = "", string(evidence), model.MillisOf(e.DataTime)
	row.AnswerID, row.AnswerSize, row.RawAnswer = row.ID, 1, row.Reason
	if to == AnAudience {
		row.Reason = ""
	}
	if to != Anyone || row.Reason == "" {
		about := e.subject(Action(row.Action))
		kept := sift(compliance.EngineView, row.Reason, facts.Evidence{All: []facts.Subject{about}, About: &about})
		row.Reason = e.stateFacts(collect.Map(kept.Cited, facts.Fact.Key), nil) + kept.Opinion
	}
	return row
}

// lockClaim keeps an engine and other callers from storing the instrument's view until tx ends.
func (st viewStore) lockClaim(tx *model.Tx, slot Slot, symbol market.Symbol) error {
	// As in claim, the update goes first.
	locked := st.rows(tx.Model(&model.ViewClaim{}), slot, symbol).Update("symbol", symbol)
	if locked.Error != nil || locked.RowsAffected > 0 {
		return locked.Error
	}
	expired := model.ViewClaim{
		Slot: string(slot), Symbol: string(symbol), Simulated: st.simulated, State: model.ClaimWorking,
	}
	if _, err := tx.InsertMissing(&expired); err != nil {
		return err
	}
	return st.rows(tx.ForUpdate(), slot, symbol).Take(&expired).Error
}

// putStanding stores the view that everyone gets. An engine that is writing one loses its claim.
func (st viewStore) putStanding(tx *model.Tx, row model.StrategyView, approver Author) error {
	slot, symbol := Slot(row.Slot), market.Symbol(row.Symbol)
	if taken, err := model.Count(tx.Model(&model.Withdrawal{}).Where("view_id = ?", row.ID)); err != nil || taken > 0 {
		return err
	}
	rejected := st.rows(tx.Model(&model.StrategyView{}), slot, symbol).Where("variant IN ('', ?)", overtaken)
	if err := rejected.Update("variant", gorm.Expr("id")).Error; err != nil {
		return err
	}
	if err := tx.Save(&row).Error; err != nil { // its review may have stored it as a variant
		return err
	}
	err := st.rows(tx.DB, slot, symbol).Select("state", "failure").Updates(model.ViewClaim{State: model.ClaimDone}).Error
	if err != nil || approver.Name == "" {
		return err
	}
	now := st.wall.Now()
	review := model.Review{ID: row.ID, Kind: model.ReviewOfView, Submitter: row.Author}
	if err := compliance.Submit(tx, now, review); err != nil {
		return err
	}
	approval := model.Review{
		State: model.ReviewApproved, Reviewer: approver.Name, Signature: approver.Signature, DecidedAt: model.MillisOf(now),
	}
	return compliance.Decide(tx, row.ID, approval)
}

// callersViews records a caller's directions beside the engines', so that they too are scored.
func callersViews(s Strategy, now time.Time) (views []model.StrategyView) {
	for _, suggestion := range s.Views() {
		if suggestion.ViewID != "" {
			views = append(views, model.StrategyView{
				ID: suggestion.ViewID, Variant: suggestion.ViewID,
				Slot: string(s.Slot), Symbol: string(suggestion.Code),
				Simulated: s.Simulated, TradingDate: string(s.Slot.Date()), DataTime: model.MillisOf(s.DataTime),
				Action: string(suggestion.Action), Reason: suggestion.Reason, Evidence: "{}", RiskTips: []string{},
				AIWritten: s.AIWritten, Engine: CallerEngine, Author: s.Author, Signature: s.Signature,
				CreatedAt: model.MillisOf(now),
			})
		}
	}
	return views
}
