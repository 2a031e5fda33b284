package market

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"wxadvisor/internal/market/pace"
	"wxadvisor/model"
)

// List is one of the lists of instruments that feeds publish.
type List string

// The lists.
const (
	ListStocks  List = "stocks"
	ListETFs    List = "ETFs"
	ListLOFs    List = "LOFs"
	ListIndices List = "indices"
)

var allLists = []List{ListStocks, ListETFs, ListLOFs, ListIndices}

// Lister is a Feed that publishes lists of instruments.
type Lister interface {
	// ListPage returns a page of a list, counting from 1, and nothing past its end.
	// A list that the feed lacks is errors.ErrUnsupported.
	ListPage(ctx context.Context, list List, page int) ([]Instrument, error)
}

const (
	// maxListPages is over twice the pages of the longest list.
	maxListPages = 200
	// listingHour is when the lists are fetched each day, in Shanghai.
	listingHour = 8
	// listingLimit is how long a process may fetch the lists before another takes over.
	listingLimit = 20 * time.Minute
	listingRetry = time.Hour
)

type listingSchedule struct {
	Next time.Time `json:"next"`
}

const listingState model.State[listingSchedule] = "instrument_listing"

// UpdateListing stores the names in the feeds' lists if that is due: at first start, each morning, and an hour after a
// failure. Of the processes that call it, one does the work. It uses only the permits that nobody else wants, and
// removes no name.
func (s *Service) UpdateListing(ctx context.Context) error {
	if s.db == nil || !slices.ContainsFunc(s.sources, func(source Source) bool { _, ok := source.(Lister); return ok }) {
		return nil
	}
	if mine, err := s.claimListing(ctx); err != nil || !mine {
		return err
	}
	failure := s.fetchLists(ctx)
	next := DateOf(s.wall.Now().Add(-listingHour*time.Hour)).AddDays(1).At(listingHour, 0)
	switch {
	case ctx.Err() != nil: // the next process to run carries on
		next = s.wall.Now()
	case failure != nil:
		next = s.wall.Now().Add(listingRetry)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
	defer cancel()
	return errors.Join(failure, s.db.Write(ctx, func(tx *model.Tx) error {
		return listingState.Save(tx, listingSchedule{next})
	}))
}

func (s *Service) claimListing(ctx context.Context) (mine bool, err error) {
	now := s.wall.Now()
	if schedule, err := listingState.Read(s.db.Read(ctx)); err != nil || now.Before(schedule.Next) {
		return false, err
	}
	err = s.db.Write(ctx, func(tx *model.Tx) error {
		schedule, err := listingState.Lock(tx)
		if mine = err == nil && !now.Before(schedule.Next); !mine {
			return err
		}
		return listingState.Save(tx, listingSchedule{now.Add(listingLimit)})
	})
	return mine, err
}

// fetchLists asks the last source first, so that a ban for paging falls on the feed that quotes need least.
// A feed that fails is asked nothing more.
func (s *Service) fetchLists(ctx context.Context) (failures error) {
	ctx, cancel := context.WithTimeout(ctx, listingLimit)
	defer cancel()
	ctx, _ = pace.Begin(ctx)
	wanted := allLists
	for _, source := range slices.Backward(s.sources) {
		lister, ok := source.(Lister)
		for ok && len(wanted) > 0 {
			err := s.fetchList(ctx, lister, wanted[0])
			if ok = !isFailure(err); ok {
				wanted = wanted[1:]
			} else {
				failures = errors.Join(failures, fmt.Errorf("list the %s of %s: %w", wanted[0], source.Name(), err))
			}
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	return failures
}

func (s *Service) fetchList(ctx context.Context, lister Lister, list List) error {
	var previous []Instrument
	for page := 1; page <= maxListPages; page++ {
		listed, err := tryOnce(ctx, s.timeout, func(ctx context.Context) ([]Instrument, error) {
			return lister.ListPage(ctx, list, page)
		})
		switch {
		case err != nil:
			return err
		case len(listed) == 0 && page == 1:
			return errors.New("the list is empty")
		case len(listed) == 0:
			return nil
		case slices.Equal(listed, previous):
			return fmt.Errorf("page %d repeats the one before", page)
		}
		if err := s.db.WriteBulk(ctx, func(tx *model.Tx) error { return storeNames(tx, listed) }); err != nil {
			return err
		}
		previous = listed
	}
	return fmt.Errorf("the list has over %d pages", maxListPages)
}
