package review

import (
	"cmp"
	"context"
	"strings"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/input"
	"wxadvisor/internal/platform/version"
	"wxadvisor/internal/strategy"
	"wxadvisor/model"
)

// Edit asks for a review's words to be replaced. For a view, either field may be empty to keep it.
type Edit struct {
	ID     string          `json:"-" path:"id" doc:"The review's id."`
	Action strategy.Action `json:"action,omitempty" enum:"add,reduce,hold" doc:"A view's new direction."`
	Text   input.Document  `json:"text,omitempty" doc:"A view's new reason, or a push's whole new message."`
	// Seen, if set, is the Version of the review's Latest words as the editor saw them. Those are edited, unless they have changed.
	Seen string `json:"-"`
}

// Edit returns the id of the review that the new words wait for. They must pass the
// checks that the old ones did. An approved view can be edited too, which voids its approval.
func (s *Service) Edit(ctx context.Context, actor access.Actor, e Edit) (newID string, err error) {
	if err := cmp.Or(actor.Authorise(access.EditReview), input.CheckFilled(e)); err != nil {
		return "", err
	}
	if e.Seen != "" {
		row, last, err := s.latest(ctx, e.ID)
		if err != nil || version.IsStale(e.Seen, versionOf(row)) {
			return "", cmp.Or(err, last.Conflict())
		}
		e.ID = row.ID
	}
	replace, err := s.prepareEdit(ctx, actor.Name(), e)
	if err != nil {
		return "", err
	}
	err = s.DB.Write(ctx, func(tx *model.Tx) error {
		row, err := takeReview(tx.ForUpdate(), e.ID)
		if err != nil {
			return err
		}
		if version.IsStale(e.Seen, versionOf(row)) { // it changed while the words were checked
			return version.Change{}.Conflict()
		}
		// The reviewer stays, since what has gone out did so on their approval.
		decision := model.Review{State: model.ReviewReplaced}
		switch row.State {
		case model.ReviewReplaced:
			return errDecided(row)
		case model.ReviewPending:
			decision.DecidedAt = model.MillisOf(s.Wall.Now())
		}
		if newID, err = replace(tx); err != nil {
			return err
		}
		if err := compliance.Decide(tx, row.ID, decision); err != nil {
			return err
		}
		return s.Audit.Add(tx, actor, access.EditReview, e.ID, replacedBy+newID)
	})
	return newID, err
}

// prepareEdit does what may be slow, and returns the write that stores the words and opens their review.
func (s *Service) prepareEdit(ctx context.Context, editor string, e Edit) (func(*model.Tx) (string, error), error) {
	text := strings.TrimSpace(string(e.Text))
	switch row, err := takeReview(s.DB.Read(ctx), e.ID); {
	case err != nil:
		return nil, err
	case row.Kind == model.ReviewOfBrief:
		return nil, fault.Conflict.New("brief_not_editable", "id",
			"a brief cannot be edited; reject it and write another")
	case row.Kind == model.ReviewOfRebalance:
		return nil, fault.Conflict.New("rebalance_not_editable", "id",
			"a rebalance cannot be edited; submit another, which replaces it")
	case row.Kind == model.ReviewOfExplanation:
		return nil, fault.Conflict.New("explanation_not_editable", "id",
			"a withdrawal's explanation cannot be edited; approve or reject it")
	case text == "" && (e.Action == "" || row.Kind == model.ReviewOfPush):
		return nil, fault.Invalid.New("empty_edit", "text", "give the new text, or for a view a new action")
	case row.Kind == model.ReviewOfPush:
		content, err := s.Pushes.CheckRewording(ctx, row.PushID, text, editor)
		return func(tx *model.Tx) (string, error) {
			return s.Pushes.Reword(ctx, tx, row.PushID, content, editor)
		}, fault.Rename(err, "message", "text")
	}
	return func(tx *model.Tx) (string, error) {
		author, err := s.editorOf(tx, e.ID, editor)
		if err != nil {
			return "", err
		}
		id, err := strategy.Revise(tx, e.ID, e.Action, text, author, s.Wall.Now())
		if err != nil {
			return "", err
		}
		edited := model.Review{ID: id, Kind: model.ReviewOfView, Submitter: editor}
		return id, compliance.Submit(tx, s.Wall.Now(), edited)
	}, nil
}

// editorOf returns how an edit of the view is signed. A proposed view's editor needs a licence, as its author did.
func (s *Service) editorOf(tx *model.Tx, viewID, editor string) (strategy.Author, error) {
	view, err := strategy.ReadView(tx.DB, viewID)
	if err != nil {
		return strategy.Author{}, err
	}
	sign := s.Gate.Signature
	if view.Proposed {
		sign = s.Gate.LicensedSignature
	}
	signature, err := sign(tx.DB, editor)
	return strategy.Author{Name: editor, Signature: signature}, err
}
