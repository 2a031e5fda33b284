package portfolio

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/follower"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/model"
)

// Limits of one person's Book.
const (
	MaxPositions = 500
	MaxWatched   = 50
)

// Book is what one person holds and watches, each in the order of its symbols.
type Book struct {
	Positions []Position
	Watchlist []market.Symbol
	// UpdatedAt is zero for an empty book.
	UpdatedAt time.Time

	records records
}

// Change names the people whose positions have changed.
type Change struct {
	// Key tells one change from another.
	Key     string   `json:"key"`
	UserIDs []string `json:"user_ids"`
}

// Changed is the job added with every change of positions. A package that can send handles it.
var Changed = jobs.Kind[Change]{Name: "holdings", Queue: jobs.Background}

// settleTime lets someone finish editing before they are sent a strategy about it.
const settleTime = 5 * time.Second

// Store reads and writes books. A user is named by customer id or openid.
type Store struct {
	db   *model.DB
	jobs *jobs.Store
	wall clock.Clock
	// prices is nil until UseMarket.
	prices  *market.Service
	lookups *model.Batcher[*lookup]
}

// NewStore returns a Store on db.
func NewStore(db *model.DB, jobs *jobs.Store, wall clock.Clock) *Store {
	s := &Store{db: db, jobs: jobs, wall: wall}
	s.lookups = model.NewBatcher(lookupBatch, s.readLookups)
	return s
}

// UseMarket has the Store learn of splits from prices, and date holdings by its clock. Call it before any other method.
func (s *Store) UseMarket(prices *market.Service) { s.prices = prices }

// now is the business clock's time.
func (s *Store) now() time.Time {
	if s.prices == nil {
		return s.wall.Now()
	}
	return s.prices.Now()
}

// Identify returns who each user id names, in order.
func (s *Store) Identify(ctx context.Context, userIDs ...string) ([]follower.Identity, error) {
	return follower.Resolve(ctx, s.db, userIDs)
}

// Book returns a user's book in today's units, which is empty for someone unknown.
func (s *Store) Book(ctx context.Context, userID string) (Book, error) {
	book, err := s.lookUpBook(ctx, userID)
	if err != nil {
		return Book{}, err
	}
	return s.withLatestSplits(ctx, book)
}

func readBook(db *gorm.DB, who follower.Identity) (Book, error) {
	stored, err := readRows(db, who.IDs())
	if err != nil {
		return Book{}, err
	}
	return bookOf(stored, who)
}

// Edit makes a follower's own changes to their book, whole or not at all, and returns the result. A
// position whose quantity is left at zero is removed. edit may run twice.
func (s *Store) Edit(ctx context.Context, userID string, edit func(*Book) error) (Book, error) {
	who, err := follower.ResolveOne(ctx, s.db, userID)
	if err != nil {
		return Book{}, err
	}
	r := &revision{Statement: Statement{Person: who}}
	err = s.write(ctx, func(tx *model.Tx) (err error) {
		if r.before, err = readBook(tx.DB, who); err != nil {
			return err
		}
		wanted := r.before
		wanted.Positions, wanted.Watchlist = slices.Clone(wanted.Positions), slices.Clone(wanted.Watchlist)
		if err := cmp.Or(edit(&wanted), wanted.tidy()); err != nil {
			return err
		}
		if r.after, err = r.before.edited(wanted); err != nil {
			return err
		}
		return s.save(tx, []*revision{r})
	})
	return r.after, err
}

// editLock makes writers of books take turns. An empty book has no row to lock.
const editLock model.State[struct{}] = "holdings_lock"

func (s *Store) write(ctx context.Context, change func(*model.Tx) error) error {
	return s.db.Write(ctx, func(tx *model.Tx) error {
		if _, err := editLock.Lock(tx); err != nil {
			return err
		}
		return change(tx)
	})
}

// saveBatch is how many people one Change names at most.
const saveBatch = 500

// save replaces the books, and adds Changed jobs for those whose quantities differ.
func (s *Store) save(tx *model.Tx, revisions []*revision) error {
	now, statedAt := s.wall.Now(), model.MillisOf(s.now())
	var traders []string
	for batch := range slices.Chunk(revisions, saveBatch) {
		var rows []model.Holding
		for _, r := range batch {
			r.after.UpdatedAt = now
			if rows = append(rows, r.after.records.stamped(model.MillisOf(now), statedAt)...); r.traded() {
				traders = append(traders, r.owner())
			}
		}
		if err := deleteRows(tx, allOwners(batch)); err != nil {
			return fmt.Errorf("replace holdings: %w", err)
		}
		if _, err := tx.InsertMissing(rows); err != nil {
			return fmt.Errorf("store holdings: %w", err)
		}
	}
	var changes []jobs.Job
	for userIDs := range slices.Chunk(traders, saveBatch) {
		key := model.NewID()
		changes = append(changes, Changed.New(key, Change{Key: key, UserIDs: userIDs}).At(now.Add(settleTime)))
	}
	return s.jobs.Add(tx, changes...)
}

// Erase deletes the books that are kept under any of the ids.
func Erase(tx *model.Tx, userIDs ...string) error {
	if err := tx.Where(model.In("owner", userIDs)).Delete(&model.EmptiedBook{}).Error; err != nil {
		return err
	}
	return deleteRows(tx, userIDs)
}

func deleteRows(tx *model.Tx, owners []string) error {
	return tx.Where(model.In("owner", owners)).Delete(&model.Holding{}).Error
}
