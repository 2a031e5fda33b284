package filings

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/platform/version"
	"wxadvisor/model"
)

const (
	// A transaction holds at most so many pages, and ends with the page that
	// passes so many bytes: SQLite has one writer, which callbacks also need.
	batchPages = 32
	batchBytes = 256 << 10
	// abandonedAfter is when pages that no filing names count as left by a crash.
	abandonedAfter = 24 * time.Hour
)

// versionPrefix is how the versions begun at t start.
func versionPrefix(t time.Time) string { return fmt.Sprintf("%012x", t.UnixMilli()) }

// versionTime is when a version was begun.
func versionTime(version string) time.Time {
	var millis int64
	_, _ = fmt.Sscanf(version, "%12x", &millis) // store gives every version the prefix
	return time.UnixMilli(millis)
}

// store writes the pages under a new version that no reader sees, then switches the filing to it.
func (l *Library) store(ctx context.Context, filing model.Filing, pages []string) error {
	filing.Version = versionPrefix(l.options.Wall.Now()) + rand.Text()[:16]
	if err := l.storePages(ctx, filing.Version, pages); err != nil {
		return errors.Join(err, l.discard(context.WithoutCancel(ctx), filing.Version))
	}
	return l.change(ctx, filing.Name, func(tx *model.Tx, _ model.Filing) error {
		return tx.Clauses(clause.OnConflict{UpdateAll: true}).Create(&filing).Error
	})
}

func (l *Library) storePages(ctx context.Context, version string, pages []string) error {
	var batch []model.FilingPage
	size := 0
	for i, body := range pages {
		batch = append(batch, model.FilingPage{Version: version, Page: i + 1, Body: body})
		if size += len(body); size < batchBytes && len(batch) < batchPages && i+1 < len(pages) {
			continue
		}
		if err := l.db.Write(ctx, func(tx *model.Tx) error { return tx.Create(&batch).Error }); err != nil {
			return fmt.Errorf("storing pages: %w", err)
		}
		batch, size = nil, 0
	}
	return nil
}

// Remove deletes a document, or returns a fault.NotFound. If seen is not empty, it must be the document's version.
func (l *Library) Remove(ctx context.Context, actor access.Actor, doc, seen string) error {
	filing, err := l.filing(ctx, doc)
	if err := cmp.Or(actor.Authorise(access.RemoveFiling), err); err != nil {
		return err
	}
	return l.change(ctx, filing.Name, func(tx *model.Tx, old model.Filing) error {
		if version.IsStale(seen, old.Version) {
			return version.Change{}.Conflict()
		}
		if err := tx.Delete(&filing).Error; err != nil {
			return err
		}
		return audit.Log{DB: l.db, Wall: l.options.Wall}.Add(tx, actor, access.RemoveFiling, filing.Name, "")
	})
}

// change replaces or deletes a filing's row, then discards the version it named.
func (l *Library) change(ctx context.Context, name string, apply func(tx *model.Tx, old model.Filing) error) error {
	var old model.Filing
	err := l.db.Write(ctx, func(tx *model.Tx) error {
		old = model.Filing{}
		if err := tx.ForUpdate().Where("name = ?", name).Find(&old).Error; err != nil {
			return err
		}
		return apply(tx, old)
	})
	if err != nil || old.Version == "" {
		return err
	}
	return l.discard(context.WithoutCancel(ctx), old.Version)
}

// discard deletes a version's pages and vectors, a few at a time.
func (l *Library) discard(ctx context.Context, version string) error {
	var last int
	err := l.db.Read(ctx).Model(&model.FilingPage{}).Where("version = ?", version).
		Select("COALESCE(MAX(page), 0)").Scan(&last).Error
	for ; err == nil && last > 0; last -= batchPages {
		err = l.db.Write(ctx, func(tx *model.Tx) error {
			const tail = "version = ? AND page > ?"
			if err := tx.Delete(&model.FilingVector{}, tail, version, last-batchPages).Error; err != nil {
				return err
			}
			return tx.Delete(&model.FilingPage{}, tail, version, last-batchPages).Error
		})
	}
	return err
}

// discardAbandoned deletes the pages that interrupted ingests left behind.
func (l *Library) discardAbandoned(ctx context.Context) error {
	var versions []string
	cutoff := versionPrefix(l.options.Wall.Now().Add(-abandonedAfter))
	err := l.db.Read(ctx).Model(&model.FilingPage{}).
		Where("page = 1 AND version < ? AND version NOT IN (SELECT version FROM filings)", cutoff).
		Pluck("version", &versions).Error
	for _, version := range versions {
		err = errors.Join(err, l.discard(ctx, version))
	}
	return err
}

// versionPages returns a version's pages, or none if it was replaced or removed.
func (l *Library) versionPages(ctx context.Context, version string) (pages []string, err error) {
	err = l.pageRows(ctx).Where("filings.version = ?", version).Pluck("body", &pages).Error
	return pages, err
}

// pageRows selects, in order, the pages of current versions. It never mixes two versions of a document.
func (l *Library) pageRows(ctx context.Context) *gorm.DB {
	return l.db.Read(ctx).Model(&model.FilingPage{}).
		Joins("JOIN filings ON filings.version = filing_pages.version").Order("page")
}
