package inspection

import (
	"cmp"
	"time"

	"wxadvisor/internal/platform/spool"
	"wxadvisor/model"
)

type view struct {
	ID            string     `json:"id"`
	Code          string     `json:"code"`
	Slot          string     `json:"slot"`
	Action        string     `json:"action"`
	Reason        string     `json:"reason"`
	Summary       string     `json:"summary"`
	RiskTips      []string   `json:"risk_tips"`
	LeftOut       []string   `json:"left_out,omitempty"`
	Evidence      storedJSON `json:"evidence"`
	DataTime      time.Time  `json:"data_time"`
	Simulated     bool       `json:"simulated"`
	Replaces      string     `json:"replaces,omitempty"`
	AIWritten     bool       `json:"ai_written"`
	Engine        string     `json:"engine"`
	Author        string     `json:"author,omitempty"`
	Signature     string     `json:"signature,omitempty"`
	Model         string     `json:"model,omitempty"`
	PromptVersion string     `json:"prompt_version,omitempty"`
	RawAnswer     string     `json:"raw_answer,omitempty"`
	CreatedAt     time.Time  `json:"created_at"`
}

// writeViews writes those that were sent, written, reviewed or withdrawn in the period.
func (e *export) writeViews(put put) error {
	for _, ids := range []spool.Seq[string]{
		keysWhere[string](e, "strategy_views", "id", inPeriod("created_at")),
		keysWhere[string](e, "withdrawals", "view_id", inPeriod("at")),
		e.reviewed(model.ReviewOfView),
	} {
		if err := ids(e.views.add); err != nil {
			return err
		}
	}
	return eachRow(e.db, "id", e.views.all(), func(v model.StrategyView) error {
		return cmp.Or(e.reviews.add(v.ID), put(view{
			ID: v.ID, Code: v.Symbol, Slot: v.Slot, Action: v.Action, Reason: v.Reason, Summary: v.Summary,
			RiskTips: v.RiskTips, LeftOut: v.LeftOut, Evidence: storedJSON(v.Evidence), DataTime: v.DataTime.InShanghai(),
			Simulated: v.Simulated, Replaces: v.Replaces, AIWritten: v.AIWritten, Engine: v.Engine,
			Author: v.Author, Signature: v.Signature, Model: v.Model, PromptVersion: v.PromptVersion,
			RawAnswer: v.RawAnswer, CreatedAt: v.CreatedAt.InShanghai(),
		}))
	})
}

type withdrawal struct {
	ViewID     string    `json:"view_id"`
	By         string    `json:"by"`
	ReplacedBy string    `json:"replaced_by,omitempty"`
	Correction string    `json:"correction"`
	At         time.Time `json:"at"`
}

// writeWithdrawals writes those of the export's views, even if they came after the period.
func (e *export) writeWithdrawals(put put) error {
	return eachRow(e.db, "view_id", e.views.all(), func(w model.Withdrawal) error {
		return put(withdrawal{w.ViewID, w.Actor, w.ReplacedBy, w.Correction, w.At.InShanghai()})
	})
}

type approval struct {
	ID        string            `json:"id"`
	Kind      model.ReviewKind  `json:"kind"`
	PushID    string            `json:"push_id,omitempty"`
	Page      string            `json:"page,omitempty"`
	State     model.ReviewState `json:"state"`
	Submitter string            `json:"submitter"`
	Reviewer  string            `json:"reviewer"`
	Signature string            `json:"signature,omitempty"`
	Note      string            `json:"note,omitempty"`
	CreatedAt time.Time         `json:"created_at"`
	DecidedAt time.Time         `json:"decided_at,omitzero"`
}

// reviewed returns the ids of the reviews of one kind that were opened or decided in the period.
func (e *export) reviewed(kind model.ReviewKind) spool.Seq[string] {
	return e.reviewsWhere("kind = '" + string(kind) + "'")
}

func (e *export) reviewsWhere(condition string) spool.Seq[string] {
	return keysWhere[string](e, "reviews", "id",
		"("+condition+") AND ("+inPeriod("created_at")+" OR "+inPeriod("decided_at")+")")
}

// noteReview notes a review, with the page of the words that it was of.
func (e *export) noteReview(r model.Review) error {
	return cmp.Or(e.reviews.add(r.ID), e.strategies.add(r.StrategyID), e.bulletins.add(r.BulletinID))
}

func (e *export) writeApprovals(put put) error {
	return eachRow(e.db, "id", e.reviews.all(), func(r model.Review) error {
		return put(approval{
			ID: r.ID, Kind: r.Kind, PushID: r.PushID, Page: cmp.Or(r.StrategyID, r.BulletinID), State: r.State,
			Submitter: r.Submitter, Reviewer: r.Reviewer, Signature: r.Signature, Note: r.Note,
			CreatedAt: r.CreatedAt.InShanghai(), DecidedAt: r.DecidedAt.InShanghai(),
		})
	})
}
