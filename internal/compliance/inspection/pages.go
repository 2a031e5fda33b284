package inspection

import (
	"cmp"
	"maps"
	"slices"

	"wxadvisor/internal/bulletin"
	"wxadvisor/internal/market"
	"wxadvisor/internal/strategy"
	"wxadvisor/model"
)

// page is what a message's link showed: a strategy, a bulletin or a brief.
type page struct {
	ID           string                  `json:"id"`
	Strategy     *strategy.Strategy      `json:"strategy,omitempty"`
	MarketReview *market.Review          `json:"market_review,omitempty"`
	SummaryModel *strategy.SummaryRecord `json:"summary_model,omitempty"`
	Bulletin     *bulletin.Bulletin      `json:"bulletin,omitempty"`
	// Brief is Markdown.
	Brief string `json:"brief,omitempty"`
}

func (e *export) writePages(to put) error {
	if err := eachRow(e.db, "id", e.reviewsWhere("strategy_id <> '' OR bulletin_id <> ''"), e.noteReview); err != nil {
		return err
	}
	for _, write := range []func(put) error{e.writeStrategies, e.writeBulletins, e.writeBriefs} {
		if err := write(to); err != nil {
			return err
		}
	}
	return nil
}

func (e *export) writeStrategies(put put) error {
	return e.strategies.all().Batches(batchSize, func(ids []string) error {
		found, err := strategy.LoadAll(e.db, ids)
		for _, id := range slices.Sorted(maps.Keys(found)) {
			s := found[id]
			for _, suggestion := range slices.Concat(s.Suggestions, s.InProse) {
				err = cmp.Or(err, e.views.add(suggestion.ViewID))
			}
			err = cmp.Or(err, put(page{ID: id, Strategy: s, MarketReview: s.MarketReview, SummaryModel: s.SummaryRecord}))
		}
		return err
	})
}

func (e *export) writeBulletins(put put) error {
	return e.bulletins.all().Batches(batchSize, func(ids []string) error {
		found, err := bulletin.LoadAll(e.db, ids)
		for _, id := range slices.Sorted(maps.Keys(found)) {
			err = cmp.Or(err, e.rebalances.add(found[id].Rebalance), put(page{ID: id, Bulletin: found[id]}))
		}
		return err
	})
}

func (e *export) writeBriefs(put put) error {
	if err := e.reviewed(model.ReviewOfBrief)(e.briefs.add); err != nil {
		return err
	}
	return eachRow(e.db.Select("id", "markdown"), "id", e.briefs.all(), func(b model.Brief) error {
		return cmp.Or(e.reviews.add(b.ID), put(page{ID: b.ID, Brief: b.Markdown}))
	})
}
