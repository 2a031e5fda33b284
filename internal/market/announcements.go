package market

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

const (
	// maxCachedAnnouncements has room for every listed stock and fund, so that a large push asks once for each.
	maxCachedAnnouncements = 10_000
	announcementsTTL       = time.Hour
)

// AnnouncementSource is a NewsSource that has what companies and funds file with their exchange.
type AnnouncementSource interface {
	// Announcements is like News, but returns only those.
	Announcements(ctx context.Context, symbol Symbol) ([]Headline, error)
}

// announcements is what the sources gave for an instrument, and why that is not all.
type announcements struct {
	found []Headline
	err   error
}

func (a announcements) ttl() time.Duration {
	if a.err != nil {
		return newsTTL
	}
	return announcementsTTL
}

// Announcements returns what an instrument has announced from a time until now, newest first. A source that has no
// announcements gives its headlines that name the instrument. If there is no source or one fails, the error
// wraps ErrUnavailable, and comes with what the others have.
func (s *Service) Announcements(ctx context.Context, symbol Symbol, since time.Time) ([]Headline, error) {
	if len(s.newsSources) == 0 {
		return nil, fmt.Errorf("no news source is configured: %w", ErrUnavailable)
	}
	all, err := s.announcements.get(ctx, symbol, func(ctx context.Context) announcements {
		return s.loadAnnouncements(ctx, symbol)
	})
	now := s.business.Now()
	return slices.DeleteFunc(slices.Clone(all.found), func(h Headline) bool {
		return h.Time.Before(since) || h.Time.After(now)
	}), errors.Join(err, all.err)
}

func (s *Service) loadAnnouncements(ctx context.Context, symbol Symbol) announcements {
	var name string
	if slices.ContainsFunc(s.newsSources, func(source NewsSource) bool {
		_, has := source.(AnnouncementSource)
		return !has
	}) {
		name = s.nameInNews(ctx, symbol)
	}
	found, err := s.askNewsSources(ctx, func(ctx context.Context, source NewsSource) ([]Headline, error) {
		if source, has := source.(AnnouncementSource); has {
			return source.Announcements(ctx, symbol)
		}
		return source.News(ctx, symbol, name)
	})
	if err != nil {
		err = fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return announcements{found, err}
}
