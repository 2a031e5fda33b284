package model

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"gorm.io/gorm"
)

const (
	// maxCommitDelay is how long a commit may be put off to take in more writes.
	maxCommitDelay = 5 * time.Millisecond
	// maxBulkSkips is how many writes in a row may go ahead of a bulk one.
	maxBulkSkips = 16
)

// sqliteWriter shares SQLite's one write connection. Writes run one at a time,
// and those that have queued up share a commit, whose flush to disk costs more
// than most of them. Each has a savepoint, so it fails alone, and none returns
// before the commit.
type sqliteWriter struct {
	db *gorm.DB

	mu           sync.Mutex
	busy         bool
	urgent, bulk []chan *commitGroup // those who wait for their turn, in order of arrival
	bulkSkips    int
}

// commitGroup is a transaction that is passed from write to write.
type commitGroup struct {
	tx     *gorm.DB
	opened time.Time
	done   chan struct{}
	// hasUrgent is set once a write that is not bulk has joined. No bulk one may then delay the commit.
	hasUrgent bool
	// err, once set, fails every write in the group.
	err error
}

func (w *sqliteWriter) write(ctx context.Context, isBulk bool, fn func(*gorm.DB) error) (err error) {
	group, err := w.takeTurn(ctx, isBulk)
	if err != nil {
		return err
	}
	if group == nil {
		// It has no context, since cancelling would make the pool discard the connection.
		tx := w.db.Begin()
		group = &commitGroup{tx: tx, opened: time.Now(), done: make(chan struct{}), err: tx.Error}
	}
	group.hasUrgent = group.hasUrgent || !isBulk
	succeeded := false
	defer func() { // after a panic too
		if !succeeded {
			group.exec("ROLLBACK TO one_write")
		}
		group.exec("RELEASE one_write")
		w.endTurn(group)
		<-group.done
		err = cmp.Or(err, group.err)
	}()
	if group.exec("SAVEPOINT one_write"); group.err == nil {
		err = fn(group.tx.WithContext(context.WithoutCancel(ctx)))
		succeeded = err == nil
	}
	return err
}

func (g *commitGroup) exec(statement string) {
	if g.err == nil {
		if err := g.tx.Exec(statement).Error; err != nil {
			g.err = fmt.Errorf("the database has dropped the transaction, as it does on a full disk: %w", err)
		}
	}
}

// takeTurn returns the group to join, or nil if the caller is to begin one.
func (w *sqliteWriter) takeTurn(ctx context.Context, isBulk bool) (*commitGroup, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	w.mu.Lock()
	if !w.busy {
		w.busy = true
		w.mu.Unlock()
		return nil, nil
	}
	turn, queue := make(chan *commitGroup, 1), &w.urgent
	if isBulk {
		queue = &w.bulk
	}
	*queue = append(*queue, turn)
	w.mu.Unlock()

	select {
	case group := <-turn:
		return group, nil
	case <-ctx.Done():
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if place := slices.Index(*queue, turn); place >= 0 {
		*queue = slices.Delete(*queue, place, place+1)
		return nil, ctx.Err()
	}
	return <-turn, nil // the turn was already passed to this write, which must end it
}

// endTurn leaves the group to the next write, or else ends it.
func (w *sqliteWriter) endTurn(group *commitGroup) {
	if group.err == nil && time.Since(group.opened) < maxCommitDelay && w.passTurn(group) {
		return
	}
	if group.err == nil {
		group.err = group.tx.Commit().Error
	} else {
		group.tx.Rollback()
	}
	close(group.done)
	w.passTurn(nil)
}

// passTurn reports whether a write took the turn. If none did and no group is open, the connection is free.
func (w *sqliteWriter) passTurn(group *commitGroup) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	queue := &w.urgent
	switch {
	case len(w.urgent) == 0 && len(w.bulk) == 0:
		w.busy = group != nil
		return false
	case len(w.urgent) == 0, len(w.bulk) > 0 && w.bulkSkips >= maxBulkSkips:
		if group != nil && group.hasUrgent {
			return false
		}
		queue, w.bulkSkips = &w.bulk, 0
	case len(w.bulk) > 0:
		w.bulkSkips++
	}
	(*queue)[0] <- group
	*queue = slices.Delete(*queue, 0, 1)
	return true
}
