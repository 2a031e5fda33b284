// Package retention says which tables are records and which are working data, and
// prunes the working data so that it stays the same size over months.
package retention

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/jobs"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/model"
)

const (
	// Every is how often to call Prune.
	Every = time.Hour
	// batch is how many keys one transaction deletes, which bounds a callback's wait for it.
	batch = 200
)

// Pruner deletes working data that is of no more use.
type Pruner struct {
	DB             *model.DB
	Jobs           *jobs.Store
	Wall, Business clock.Clock
}

// Prune goes through every working table, even if one fails. It is safe to run on
// several replicas at once.
func (p Pruner) Prune(ctx context.Context) error {
	failures := []error{p.Jobs.Prune(ctx, keepDoneJobs)}
	for _, r := range working {
		if err := p.apply(ctx, r); err != nil {
			failures = append(failures, fmt.Errorf("prune %s: %w", r.table, err))
		}
	}
	return errors.Join(failures...)
}

func (p Pruner) apply(ctx context.Context, r rule) error {
	cutoff := r.cutoff(p, r.keep)
	stale := func(db *gorm.DB) *gorm.DB { return db.Table(r.table).Where(r.stale, cutoff) }
	if r.partition == "" {
		return p.deleteAll(ctx, r, stale)
	}
	var parts []string
	if err := stale(p.DB.Read(ctx)).Distinct().Pluck(r.partition, &parts).Error; err != nil {
		return err
	}
	for _, part := range parts {
		staleInPart := func(db *gorm.DB) *gorm.DB { return stale(db).Where(r.partition+" = ?", part) }
		if err := p.deleteAll(ctx, r, staleInPart); err != nil {
			return err
		}
	}
	return nil
}

// deleteAll searches in one pass outside any transaction, and deletes by key. It
// checks each row again as it does, since one may have been renewed meanwhile.
func (p Pruner) deleteAll(ctx context.Context, r rule, stale func(*gorm.DB) *gorm.DB) error {
	key, limit := r.key, cmp.Or(r.batch, batch)
	var keys []string
	for {
		search := stale(p.DB.Read(ctx))
		if len(keys) > 0 {
			search = search.Where(key+" > ?", keys[len(keys)-1])
		}
		if err := search.Order(key).Limit(limit).Pluck(key, &keys).Error; err != nil || len(keys) == 0 {
			return err
		}
		err := p.DB.WriteBulk(ctx, func(tx *model.Tx) error {
			return stale(tx.DB).Where(key+" IN ?", keys).Delete(nil).Error
		})
		if err != nil || len(keys) < limit {
			return err
		}
	}
}
