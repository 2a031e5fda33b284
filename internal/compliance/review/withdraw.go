package review

import (
	"cmp"
	"context"

	"wxadvisor/internal/access"
	"wxadvisor/internal/platform/input"
	"wxadvisor/internal/strategy"
	"wxadvisor/internal/strategy/answer"
	"wxadvisor/model"
)

// Withdrawal asks for a view to be taken back.
type Withdrawal struct {
	ViewID      string `json:"-" path:"id" doc:"The view's id."`
	Explanation string `json:"correction,omitempty" doc:"An explanation in Chinese, added to the standard correction."`
}

// Withdraw takes a view back: nobody else is sent it, its pages say so, and a
// correction that names it goes to exactly those who got it or may have.
// In review mode all that happens at once, and only the explanation waits for another adviser.
func (s *Service) Withdraw(ctx context.Context, actor access.Actor, w Withdrawal) error {
	if err := cmp.Or(actor.Authorise(access.WithdrawView), input.CheckFilled(w)); err != nil {
		return err
	}
	view, err := strategy.LoadView(ctx, s.DB, w.ViewID)
	if err != nil {
		return err
	}
	explanation := answer.WithoutMarkdown(w.Explanation)
	if err := s.Gate.CheckCorrection("correction", explanation, view.Code); err != nil {
		return err
	}
	return s.Audit.Write(ctx, actor, access.WithdrawView, view.ID, explanation, func(tx *model.Tx) error {
		row := model.Withdrawal{ViewID: view.ID, Actor: actor.Name()}
		if explanation == "" || !s.Gate.Review {
			return s.withdraw(tx, row, explanation)
		}
		if err := s.withdraw(tx, row, ""); err != nil {
			return err
		}
		return s.submitExplanation(tx, view, explanation, actor.Name())
	})
}

// withdraw words the correction of row's view, stores it, and starts the job that sends it.
func (s *Service) withdraw(tx *model.Tx, row model.Withdrawal, explanation string) error {
	view, err := strategy.ReadView(tx.DB, row.ViewID)
	if err != nil {
		return err
	}
	row.At = model.MillisOf(s.Wall.Now())
	if row.Correction, err = s.wordCorrection(view, explanation); err != nil {
		return err
	}
	if err := strategy.Withdraw(tx, row); err != nil {
		return err
	}
	return s.Jobs.Add(tx, correctJob.New(view.ID, view.ID))
}

func (s *Service) wordCorrection(view strategy.View, explanation string) (string, error) {
	return s.Gate.Wording.Render("correction", struct {
		View        strategy.View
		Explanation string
	}{view, explanation})
}
