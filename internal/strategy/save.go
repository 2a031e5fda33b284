package strategy

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/model"
)

// ErrNotFound reports that no strategy has the id.
var ErrNotFound = errors.New("no such strategy")

type storedStrategy struct {
	Strategy
	Record *SummaryRecord `json:"summary_record,omitempty"`
	// Parts name the suggestions of a personal strategy, which has none of its own in the row.
	Parts []string `json:"parts,omitempty"`
	// MarketReviewID names the market review, of which the row has no copy.
	MarketReviewID string `json:"market_review_id,omitempty"`
}

// Save stores s and links it to its views. The id is a hash of the content, so
// equal strategies share a row and saving again changes nothing. The id can be
// worked out from the content: it is no secret.
func (s Strategy) Save(tx *model.Tx, now time.Time) (id string, err error) {
	s.DataTime = s.DataTime.In(clock.Shanghai)
	stored := storedStrategy{Strategy: s, Record: s.SummaryRecord}
	if r := s.MarketReview; r != nil {
		stored.MarketReviewID = marketReviewID(r.Date, r.Simulated)
	}
	if s.Personal && len(s.Suggestions) > 0 {
		if stored.Parts, err = saveParts(tx, s.Suggestions); err != nil {
			return "", fmt.Errorf("save the strategy: %w", err)
		}
		stored.Suggestions = nil
	}
	content, err := json.Marshal(stored)
	if err != nil {
		return "", fmt.Errorf("save the strategy: %w", err)
	}

	id = model.HashID(string(content))

	var links []model.StrategyLink
	for _, suggestion := range s.Views() {
		if suggestion.ViewID != "" {
			links = append(links, model.StrategyLink{ViewID: suggestion.ViewID, StrategyID: id})
		}
	}
	inserted, err := tx.InsertMissing(&model.Strategy{
		ID:          id,
		RequestType: string(s.Type),
		Slot:        string(s.Slot),
		Content:     string(content),
		CreatedAt:   model.MillisOf(now),
	})
	if err == nil && inserted > 0 && len(links) > 0 {
		_, err = tx.InsertMissing(links)
	}
	if err == nil && inserted > 0 && len(links) > 0 && s.ByCaller {
		_, err = tx.InsertMissing(callersViews(s, now))
	}
	if err != nil {
		return "", fmt.Errorf("save the strategy: %w", err)
	}
	return id, nil
}

// Load returns the strategy that Save stored under id, or ErrNotFound.
func Load(ctx context.Context, db *model.DB, id string) (Strategy, error) {
	found, err := LoadAll(db.Read(ctx), []string{id})
	if err != nil || found[id] == nil {
		return Strategy{}, cmp.Or(err, ErrNotFound)
	}
	return *found[id], nil
}

// LoadAll returns those of the strategies that exist, by id, each with all that its row refers to.
func LoadAll(db *gorm.DB, ids []string) (map[string]*Strategy, error) {
	rows, err := model.FindIn[model.Strategy](db, "id", slices.Compact(slices.Sorted(slices.Values(ids))))
	if err != nil {
		return nil, fmt.Errorf("load strategies: %w", err)
	}
	found, reviews := make(map[string]*Strategy, len(rows)), map[string]*market.Review{}
	for _, row := range rows {
		var s storedStrategy
		err := json.Unmarshal([]byte(row.Content), &s)
		if err == nil && len(s.Parts) > 0 {
			s.Suggestions, err = loadParts(db, s.Parts)
		}
		if id := s.MarketReviewID; err == nil && id != "" && reviews[id] == nil {
			reviews[id], err = loadMarketReview(db, id)
		}
		if err != nil {
			return nil, fmt.Errorf("load strategy %s: %w", row.ID, err)
		}
		s.DataTime, s.SummaryRecord, s.MarketReview = s.DataTime.In(clock.Shanghai), s.Record, reviews[s.MarketReviewID]
		found[row.ID] = &s.Strategy
	}
	return found, nil
}

// LoadSent is Load for a follower's page, which names the approvers and marks the views that have been withdrawn.
func LoadSent(ctx context.Context, db *model.DB, id string) (Strategy, error) {
	sent, err := Load(ctx, db, id)
	if err == nil {
		err = cmp.Or(markWithdrawals(ctx, db, &sent), nameApprovers(ctx, db, id, &sent))
	}
	return sent, err
}

func nameApprovers(ctx context.Context, db *model.DB, id string, s *Strategy) error {
	views := collect.Map(s.Suggestions, func(view Suggestion) string { return view.ViewID })
	// A review keeps its reviewer when an edit replaces it.
	approvals, err := model.Find[model.Review](db.Read(ctx).Where("reviewer <> '' AND state <> ?", model.ReviewRejected).
		Where("id IN ? OR strategy_id = ?", views, id))
	for _, approval := range approvals {
		approver := Author{Name: approval.Reviewer, Signature: approval.Signature}
		if at := slices.Index(views, approval.ID); at >= 0 && !s.ByCaller {
			s.Suggestions[at].Approver = approver
		} else {
			s.Approver = approver
		}
	}
	return err
}
