package review

import (
	"context"
	"errors"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/push"
	"wxadvisor/internal/strategy"
	"wxadvisor/model"
)

// Explanation is why a view was withdrawn, as it was submitted in review mode.
type Explanation struct {
	Text string `json:"text"`
	// View is the withdrawn one.
	View     strategy.View     `json:"view"`
	ReviewID string            `json:"-"`
	State    model.ReviewState `json:"-"`
}

// explanationID is the id of the review of a view's explanation. A view is withdrawn only once.
func explanationID(viewID string) string { return model.HashID("explanation", viewID) }

func (s *Service) submitExplanation(tx *model.Tx, view strategy.View, text, submitter string) error {
	words := strategy.Strategy{
		Type: strategy.Closing, Slot: view.Slot, Summary: text,
		ByCaller: true, Correction: true, Corrected: view.Code, Explains: view.ID,
	}
	id, err := words.Save(tx, s.Wall.Now())
	if err != nil {
		return err
	}
	return compliance.Submit(tx, s.Wall.Now(), model.Review{
		ID: explanationID(view.ID), Kind: model.ReviewOfExplanation, StrategyID: id, Submitter: submitter,
	})
}

// ReadExplanation returns the words of a review whose kind is model.ReviewOfExplanation.
func ReadExplanation(db *gorm.DB, row model.Review) (*Explanation, error) {
	stored, err := strategy.LoadAll(db, []string{row.StrategyID})
	if err != nil {
		return nil, err
	}
	words := stored[row.StrategyID]
	if words == nil {
		return nil, strategy.ErrNotFound
	}
	view, err := strategy.ReadView(db, words.Explains)
	return &Explanation{Text: words.Summary, View: view, ReviewID: row.ID, State: row.State}, err
}

// releaseExplanation adds an approved explanation to its view's pages, and starts the job that sends it.
func (s *Service) releaseExplanation(tx *model.Tx, row model.Review) error {
	e, err := ReadExplanation(tx.DB, row)
	if err != nil {
		return err
	}
	correction, err := s.wordCorrection(e.View, e.Text)
	if err != nil {
		return err
	}
	if err := strategy.RewordCorrection(tx, e.View.ID, correction); err != nil {
		return err
	}
	return s.Jobs.Add(tx, explainJob.New(e.View.ID, e.View.ID))
}

// explain follows each correction that went without the explanation. It waits until
// all of them have ended, so that it takes none of their quota or their time.
func (s *Service) explain(ctx context.Context, _ *jobs.Lease, viewID string) error {
	switch state, err := correctJob.State(ctx, s.Jobs, viewID); {
	case err != nil:
		return err
	case state == model.JobOpen:
		return jobs.Snooze{Until: s.Wall.Now().Add(time.Second)}
	}
	view, err := strategy.LoadView(ctx, s.DB, viewID)
	if err != nil {
		return err
	}
	corrections, err := s.correctionOrders(ctx, view, false)
	if err != nil {
		return err
	}
	for _, order := range corrections {
		switch order.Status {
		case model.PushQueued, model.PushRunning:
			return jobs.Snooze{Until: s.Wall.Now().Add(time.Second)}
		case model.PushHeld, model.PushPaused:
			return jobs.Snooze{Until: s.Wall.Now().Add(time.Minute)}
		}
	}
	var failures []error
	for _, order := range corrections {
		if sent := order.Request; sent.Retries == "" && sent.Message != view.Withdrawal {
			spec := push.Spec{Explains: true, MsgType: sent.MsgType, Robot: sent.Robot, Named: sent.Named}
			failures = append(failures, s.startCorrection(ctx, view, spec))
		}
	}
	return errors.Join(failures...)
}
