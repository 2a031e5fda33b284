package console

import (
	"cmp"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/compliance/review"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/strategy"
)

type writingData struct {
	// Grounds is nil until an instrument with evidence is chosen.
	Grounds *strategy.Grounds
	// Signature is empty for an adviser who cannot yet sign.
	Signature    string
	AwaitsReview bool
	MaxLength    int
}

// showWriting draws the form beside the evidence, under the refusal of a view if cause is one.
func (c *console) showWriting(r *request, cause error) error {
	data := writingData{AwaitsReview: c.Reviews.Gate.Review, MaxLength: compliance.AdviserView.MaxLength()}
	signature, err := c.Reviews.Gate.LicensedSignature(c.DB.Read(r.ctx), r.actor().Name())
	if err == nil {
		data.Signature = signature
	} else if fault.Of(err) == nil {
		return err
	}
	query := strategy.GroundsQuery{Code: r.value("code"), Slot: strategy.Slot(r.value("slot"))}
	if query.Code == "" {
		return r.showForm("write_view", data, cause)
	}
	grounds, err := c.Reviews.Strategies.Grounds(r.ctx, query)
	if fault.Conflict.Is(err) { // the slot has ended, so the words are offered again beside the new one's evidence
		cause, query.Slot = cmp.Or(cause, err), ""
		grounds, err = c.Reviews.Strategies.Grounds(r.ctx, query)
	}
	if err == nil {
		data.Grounds = &grounds
	}
	return r.showForm("write_view", data, cmp.Or(cause, err))
}

func (c *console) writingPage(r *request) error { return c.showWriting(r, nil) }

func (c *console) writeView(r *request) error {
	written, err := c.Reviews.Write(r.ctx, r.actor(), review.Writing{
		Code: r.value("code"), Action: strategy.Action(r.value("action")), Reason: r.value("reason"),
		Replaces: r.value("replaces"), Slot: strategy.Slot(r.value("slot")),
	})
	switch {
	case err != nil:
		return c.showWriting(r, err)
	case written.Proposed:
		return r.redirect("/views/"+written.ID, r.t("已提交，须由另一位投顾批准。", "Submitted. Another adviser must approve it."))
	}
	return r.redirect("/views/"+written.ID, r.t("观点已发布，此后的点击和推送都将使用它。", "Published. Taps and pushes now give this view."))
}
