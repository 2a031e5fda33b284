package delivery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/access/link"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/model"
)

const (
	openingsBatch = 100
	// countWait is the longest that Count keeps its caller. The write goes on without them.
	countWait = 300 * time.Millisecond
)

// Opens records each recipient's first opening of a message's page.
type Opens struct {
	ledger  Ledger
	log     *slog.Logger
	waiting *model.Batcher[opening]
}

type opening struct {
	sent model.Delivery
	at   model.Millis
}

func newOpens(ledger Ledger, log *slog.Logger) *Opens {
	o := &Opens{ledger: ledger, log: log}
	o.waiting = model.NewBatcher(openingsBatch, o.store)
	return o
}

// Count notes that the page of a row from Sender.PageOf has been shown. A failure is only logged.
func (o *Opens) Count(ctx context.Context, sent model.Delivery) {
	if sent.Channel == model.ChannelRobot { // a group's link is nobody's
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), countWait)
	defer cancel()
	earlier, _ := model.First[model.Opening]( // after an error the write finds out
		o.ledger.db.Read(ctx).Where("openid = ? AND origin = ?", sent.OpenID, sent.Origin))
	if earlier.OpenID == "" {
		_ = o.waiting.Submit(ctx, opening{sent, o.ledger.now()}) // store logs its errors
	}
}

// store takes its locks in one order, so that replicas do not deadlock.
func (o *Opens) store(ctx context.Context, openings []opening) error {
	slices.SortStableFunc(openings, func(a, b opening) int {
		return cmp.Or(cmp.Compare(a.sent.OpenID, b.sent.OpenID), cmp.Compare(a.sent.Origin, b.sent.Origin))
	})
	err := o.ledger.db.Write(ctx, func(tx *model.Tx) error {
		added := map[string]int{}
		for _, one := range openings {
			isFirst, err := one.insert(tx)
			if err != nil {
				return err
			}
			if isFirst && one.sent.Totalled {
				added[one.sent.Origin]++
			}
		}
		if len(added) == 0 {
			return nil
		}
		totals := collect.Map(slices.Sorted(maps.Keys(added)), func(origin string) model.OpenTotal {
			return model.OpenTotal{Origin: origin, Recipients: added[origin]}
		})
		return tx.Clauses(addRecipients(tx, "open_totals", "origin")).Create(totals).Error
	})
	if err != nil {
		o.log.WarnContext(ctx, "cannot count the openings of pages", "openings", len(openings), "error", err)
	}
	return err
}

func (one opening) insert(tx *model.Tx) (isFirst bool, err error) {
	switch err := link.CheckSent(tx.DB, one.sent); {
	case errors.Is(err, link.ErrExpired): // erased since the page was shown
		return false, nil
	case err != nil:
		return false, err
	}
	inserted, err := tx.InsertMissing(&model.Opening{OpenID: one.sent.OpenID, Origin: one.sent.Origin, At: one.at})
	return inserted > 0, err
}

// ReadOpened returns how many recipients have opened the page of each push.
func ReadOpened(db *gorm.DB, origins ...string) (map[string]int, error) {
	rows, err := model.FindIn[model.OpenTotal](db, "origin", origins)
	opened := make(map[string]int, len(rows))
	for _, row := range rows {
		opened[row.Origin] = row.Recipients
	}
	return opened, err
}

// OpenedAt returns, by id, when each of the rows that has been opened first was.
func OpenedAt(db *gorm.DB, rows []model.Delivery) (map[int64]model.Millis, error) {
	type key struct{ openid, origin string }
	origins := slices.Compact(slices.Sorted(slices.Values(collect.Map(rows, func(r model.Delivery) string { return r.Origin }))))
	openids := slices.Compact(slices.Sorted(slices.Values(collect.Map(rows, func(r model.Delivery) string { return r.OpenID }))))
	openings, err := model.FindIn[model.Opening](db.Where("origin IN ?", origins), "openid", openids)
	found := collect.By(openings, func(o model.Opening) key { return key{o.OpenID, o.Origin} })
	times := make(map[int64]model.Millis, len(openings))
	for _, row := range rows {
		if first, isOpened := found[key{row.OpenID, row.Origin}]; isOpened {
			times[row.ID] = first.At
		}
	}
	return times, err
}

// UncountedThrough returns when the last row was added by a release that did not count openings, or zero.
func UncountedThrough(db *gorm.DB) (through model.Millis, err error) {
	if err := db.Raw("SELECT COALESCE(MAX(through), 0) FROM uncounted_opens").Scan(&through).Error; err != nil {
		return 0, fmt.Errorf("read since when openings are counted: %w", err)
	}
	return through, nil
}

// EraseOpens deletes what the people opened, and when. The pushes' totals stay.
func EraseOpens(tx *model.Tx, openids ...string) error {
	return tx.Delete(&model.Opening{}, "openid IN ?", openids).Error
}
