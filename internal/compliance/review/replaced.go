package review

import (
	"context"
	"strings"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/version"
	"wxadvisor/model"
)

// replacedBy starts the audit entry of an edit, and is followed by the new review's id. Nothing else links the two.
const replacedBy = "replaced by "

// Latest returns the words that edits have put in the place of a review's, or its own if there were none.
func (s *Service) Latest(ctx context.Context, id string) (Item, error) {
	row, _, err := s.latest(ctx, id)
	if err != nil {
		return Item{}, err
	}
	return s.itemOf(ctx, row)
}

func versionOf(row model.Review) string { return version.Of(row.ID, row.State) }

// latest also says who last edited or decided them. It stops at one that is too old for the audit log's search.
func (s *Service) latest(ctx context.Context, id string) (row model.Review, last version.Change, err error) {
	db := s.DB.Read(ctx)
	for {
		switch row, err = takeReview(db, id); {
		case err != nil, row.State == model.ReviewPending:
			return row, last, err
		case row.State != model.ReviewReplaced:
			return row, version.Change{By: row.Reviewer, At: row.DecidedAt.Time()}, nil
		}
		entry, err := audit.LastEntry(db, id, access.EditReview)
		next, found := strings.CutPrefix(entry.Detail, replacedBy)
		if err != nil || !found {
			return row, last, err
		}
		id, last = next, version.Change{By: entry.Actor, At: entry.At.Time()}
	}
}

// Rewordings returns, by push, the latest words of those of the pushes that an adviser has edited.
func (s *Service) Rewordings(ctx context.Context, pushIDs ...string) (map[string]Item, error) {
	rows, err := model.FindIn[model.Review](s.DB.Read(ctx), "push_id", pushIDs)
	if err != nil {
		return nil, err
	}
	reviewsOf := collect.Groups(rows, func(row model.Review) string { return row.PushID })
	items := map[string]Item{}
	for _, row := range rows {
		if row.State != model.ReviewReplaced && len(reviewsOf[row.PushID]) > 1 {
			if items[row.PushID], err = s.itemOf(ctx, row); err != nil {
				return nil, err
			}
		}
	}
	return items, nil
}
