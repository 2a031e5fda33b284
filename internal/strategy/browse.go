package strategy

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/model"
)

// View is a stored view with all that explains it, for staff.
type View struct {
	ID       string        `json:"id"`
	Slot     Slot          `json:"slot"`
	Code     market.Symbol `json:"code"`
	Name     string        `json:"name"`
	Action   Action        `json:"action"`
	Reason   string        `json:"reason"`
	DataTime time.Time     `json:"data_time"`
	// Summary and RiskTips are the engine's, and go out with the view.
	Summary  string   `json:"summary,omitempty"`
	RiskTips []string `json:"risk_tips,omitempty"`
	// LeftOut are the clauses of the engine's answer that followers are not shown.
	LeftOut []string `json:"left_out,omitempty"`
	// Current is set for the view that everyone gets in its slot.
	Current bool `json:"current"`
	// Proposed is set for an adviser's view that waits for approval, and Replaces names the one that stood before it.
	Proposed  bool   `json:"proposed,omitempty"`
	Replaces  string `json:"replaces,omitempty"`
	Simulated bool   `json:"simulated"`

	// Evidence is JSON, and RawAnswer the engine's unchecked text.
	Evidence      string    `json:"evidence"`
	Engine        string    `json:"engine"`
	Author        string    `json:"author,omitempty"`
	Signature     string    `json:"signature,omitempty"`
	Model         string    `json:"model,omitempty"`
	PromptVersion string    `json:"prompt_version,omitempty"`
	RawAnswer     string    `json:"raw_answer,omitempty"`
	CreatedAt     time.Time `json:"created_at"`

	// Review is empty outside review mode.
	Review   model.ReviewState `json:"review,omitempty"`
	Reviewer string            `json:"reviewer,omitempty"`
	// Withdrawal is the correction, if the view has been taken back.
	Withdrawal  string `json:"withdrawal,omitempty"`
	WithdrawnBy string `json:"withdrawn_by,omitempty"`
	// ReplacedBy is the id of the adviser's view for which it was taken back.
	ReplacedBy string `json:"replaced_by,omitempty"`
}

// ViewFilter narrows Views. Zero fields do not.
type ViewFilter struct {
	Code          market.Symbol
	Offset, Limit int
}

// Views returns views, newest first.
func Views(ctx context.Context, db *model.DB, filter ViewFilter) ([]View, error) {
	var rows []model.StrategyView
	err := db.Read(ctx).Where(&model.StrategyView{Symbol: string(filter.Code)}).
		Order("created_at DESC").Offset(filter.Offset).Limit(cmp.Or(filter.Limit, 50)).Find(&rows).Error
	if err != nil {
		return nil, fmt.Errorf("list views: %w", err)
	}
	return describeViews(db.Read(ctx), rows)
}

// LoadView returns one view, or a fault.NotFound.
func LoadView(ctx context.Context, db *model.DB, id string) (View, error) {
	return ReadView(db.Read(ctx), id)
}

// ReadView is LoadView within a transaction.
func ReadView(db *gorm.DB, id string) (View, error) {
	row, err := takeView(db, id)
	if err != nil {
		return View{}, err
	}
	views, err := describeViews(db, []model.StrategyView{row})
	if err != nil {
		return View{}, err
	}
	return views[0], nil
}

func describeViews(db *gorm.DB, rows []model.StrategyView) ([]View, error) {
	views, ids, byID := make([]View, len(rows)), make([]string, len(rows)), make(map[string]*View)
	for i, row := range rows {
		var evidence Evidence
		if err := json.Unmarshal([]byte(row.Evidence), &evidence); err != nil {
			return nil, fmt.Errorf("evidence of view %s: %w", row.ID, err)
		}
		symbol := market.Symbol(row.Symbol)
		views[i] = View{
			ID: row.ID, Slot: Slot(row.Slot), Code: symbol, Name: cmp.Or(evidence.Name, symbol.Code()),
			Action: Action(row.Action), Reason: row.Reason, DataTime: row.DataTime.Time().In(clock.Shanghai),
			Summary: row.Summary, RiskTips: row.RiskTips, Current: row.Variant == "", Simulated: row.Simulated,
			Evidence: row.Evidence, Engine: row.Engine, Author: row.Author, Model: row.Model,
			PromptVersion: row.PromptVersion, RawAnswer: row.RawAnswer, LeftOut: row.LeftOut,
			Signature: row.Signature, Proposed: row.Variant == proposed, Replaces: row.Replaces,
			CreatedAt: row.CreatedAt.Time().In(clock.Shanghai),
		}
		ids[i], byID[row.ID] = row.ID, &views[i]
	}
	var reviews []model.Review
	var withdrawals []model.Withdrawal
	if err := db.Find(&reviews, "id IN ?", ids).Error; err != nil {
		return nil, err
	}
	if err := db.Find(&withdrawals, "view_id IN ?", ids).Error; err != nil {
		return nil, fmt.Errorf("describe views: %w", err)
	}
	for _, review := range reviews {
		byID[review.ID].Review, byID[review.ID].Reviewer = review.State, review.Reviewer
	}
	for _, withdrawal := range withdrawals {
		view := byID[withdrawal.ViewID]
		view.Withdrawal, view.WithdrawnBy, view.ReplacedBy = withdrawal.Correction, withdrawal.Actor, withdrawal.ReplacedBy
	}
	return views, nil
}
