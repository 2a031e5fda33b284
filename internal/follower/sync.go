package follower

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/model"
	"wxadvisor/wechat"
)

// Lister pages through the account's followers. *wechat.Client implements it.
type Lister interface {
	ListFollowers(ctx context.Context, next string) (wechat.FollowerPage, error)
}

// SyncResult is what a Sync has found.
type SyncResult struct {
	Total  int // WeChat's own count: the lowest it gave, since people leave meanwhile
	Listed int
	Added  int // listed, and unknown before
	Left   int // newly marked as not following
}

// Complete reports whether the list was as long as WeChat said it would be.
func (r SyncResult) Complete() bool { return r.Listed >= r.Total }

// Sync stores everyone on WeChat's list as following, and calls progress after
// each page. Only if the list is complete does it then mark everyone else as not
// following. Events that arrive meanwhile take precedence over both.
func Sync(
	ctx context.Context, db *model.DB, actor access.Actor, lister Lister, wall clock.Clock, progress func(SyncResult),
) (SyncResult, error) {
	if err := (audit.Log{DB: db, Wall: wall}).Begin(ctx, actor, access.SyncFollowers, "", ""); err != nil {
		return SyncResult{}, err
	}
	s := syncer{writer: model.BulkWriter{DB: db}, listed: map[string]bool{}, began: wall.Now()}
	for next := ""; ; {
		asked := wall.Now()
		page, err := lister.ListFollowers(ctx, next)
		if err != nil {
			return s.result, fmt.Errorf("list followers: %w", err)
		}
		if next == "" || len(page.OpenIDs) > 0 && page.Total < s.result.Total {
			s.result.Total = page.Total
		}
		if len(page.OpenIDs) == 0 {
			break
		}
		if err := s.store(ctx, page.OpenIDs, asked); err != nil {
			return s.result, err
		}
		progress(s.result)
		if next = page.Next; next == "" {
			break
		}
	}
	if s.result.Complete() {
		if err := s.markUnlisted(ctx); err != nil {
			return s.result, err
		}
	}
	return s.result, db.Write(ctx, func(tx *model.Tx) error { return syncState.Save(tx, Synced{s.result, wall.Now()}) })
}

// Synced is a Sync that came to the end of WeChat's list.
type Synced struct {
	SyncResult
	At time.Time
}

const syncState model.State[Synced] = "follower_sync"

// LastSync returns the latest by any door. It is zero if there has been none.
func LastSync(db *gorm.DB) (Synced, error) { return syncState.Read(db) }

type syncer struct {
	writer model.BulkWriter
	began  time.Time
	listed map[string]bool
	result SyncResult
}

func (s *syncer) store(ctx context.Context, openids []string, asked time.Time) error {
	var unseen []string
	for _, openid := range openids {
		if !wechat.ValidOpenID(openid) {
			return errors.New("list followers: WeChat listed something that is not an openid")
		}
		if !s.listed[openid] {
			s.listed[openid] = true
			unseen = append(unseen, openid)
		}
	}
	if len(unseen) == 0 {
		return errors.New("list followers: WeChat's list repeats itself instead of ending")
	}
	slices.Sort(unseen)
	for batch := range slices.Chunk(unseen, writeBatch) {
		var added int
		err := s.writer.Write(ctx, func(tx *model.Tx) (err error) {
			added, err = learnOrAdd(tx, batch, model.Following, asked)
			return err
		})
		if err != nil {
			return fmt.Errorf("store followers: %w", err)
		}
		s.result.Listed += len(batch)
		s.result.Added += added
	}
	return nil
}

func (s *syncer) markUnlisted(ctx context.Context) error {
	present, err := model.Find[string](s.writer.DB.Read(ctx).Table("followers").Select("openid").
		Where("status NOT IN ? AND status_at <= ?", GoneStatuses(), s.began.Truncate(time.Second).UnixNano()))
	if err != nil {
		return err
	}
	unlisted := slices.DeleteFunc(present, func(openid string) bool { return s.listed[openid] })
	for left := range slices.Chunk(unlisted, writeBatch) {
		err := s.writer.Write(ctx, func(tx *model.Tx) error { return Learn(tx, left, model.NotFollowing, s.began) })
		if err != nil {
			return fmt.Errorf("mark those who left: %w", err)
		}
		s.result.Left += len(left)
	}
	return nil
}
