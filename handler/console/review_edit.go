package console

import (
	"strings"

	"wxadvisor/internal/compliance/review"
	"wxadvisor/internal/platform/input"
	"wxadvisor/internal/strategy"
)

// Words are edited on a page of their own, which has no way to approve.
// So nobody can approve the old words while new ones are on the screen.

type reviewEditData struct {
	reviewCard
	// Draft is the words as Edit takes them.
	Draft string
	Basis basis
	// OpenedID is that of the review whose page this is. The words are later ones if a colleague has edited it.
	OpenedID string
}

// IsClosed reports whether the words are those of a push that has been let go or cancelled.
func (d reviewEditData) IsClosed() bool {
	return d.PushID != "" && (d.Approved != nil || d.Rejected != nil)
}

func (c *console) editReview(r *request) error {
	_, err := c.Reviews.Edit(r.ctx, r.actor(), review.Edit{
		ID: r.param("id"), Seen: r.value("version"),
		Action: strategy.Action(r.value("action")), Text: input.Document(r.value("text")),
	})
	return r.finish(err, "/reviews", r.t("已修改，须由另一位投顾批准。", "Edited. Another adviser must now approve it."))
}

func (c *console) reviewEditPage(r *request) error {
	item, err := c.Reviews.Latest(r.ctx, r.param("id"))
	if err != nil {
		return err
	}
	if !item.IsEditable() {
		return r.redirect("/reviews", "")
	}
	data := reviewEditData{OpenedID: r.param("id")}
	if data.reviewCard, err = c.reviewCard(r, item); err != nil {
		return err
	}
	data.Draft, err = draftOf(item)
	fields := []storedField{{"text", r.t("内容", "Text"), data.Draft}}
	if item.View != nil {
		fields = append(fields, storedField{"action", r.t("方向", "Direction"), string(item.View.Action)})
	}
	data.Basis = r.wholeBasisOf(item.Version, fields) // a reason argues for its direction
	return r.show("review_edit", data, err)
}

func draftOf(item review.Item) (string, error) {
	switch {
	case item.View != nil:
		return item.View.Reason, nil
	case item.Bulletin != nil:
		return strings.Join(bodyOf(item), "\n"), nil
	case len(item.Strategy.Suggestions)+len(item.Strategy.RiskTips) == 0:
		return item.Strategy.Summary, nil
	}
	return item.Strategy.AsMessage()
}
