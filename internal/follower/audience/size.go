package audience

import (
	"context"
	"fmt"
	"strings"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/follower"
	"wxadvisor/model"
)

// listWait is how long a list spends on counting, since each count reads every follower.
const listWait = 5 * time.Second

// Audience is a named filter, and how many it matches now.
type Audience struct {
	Name string `json:"name"`
	Filter
	// Size and OptedIn leave out those who are known not to follow.
	Size    *int                   `json:"size,omitempty" doc:"The followers who match. A list leaves it out once counting has taken 5 s."`
	OptedIn map[follower.Topic]int `json:"opted_in,omitempty" doc:"Those of them whom a push of each request type would go to."`
	SetBy   string                 `json:"set_by"`
	SetAt   time.Time              `json:"set_at"`
	Version string                 `json:"version"`
}

// Get returns an audience with its size.
func (s *Service) Get(ctx context.Context, name string) (Audience, error) {
	row, err := load(s.DB.Read(ctx), name)
	if err != nil {
		return Audience{}, err
	}
	return s.measured(ctx, row)
}

// List returns every audience in order of name, with the sizes that could be counted in listWait.
func (s *Service) List(ctx context.Context) ([]Audience, error) {
	rows, err := model.Find[model.Audience](s.DB.Read(ctx).Order("name"))
	if err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, listWait)
	defer cancel()
	all := make([]Audience, len(rows))
	for i, row := range rows {
		if all[i], err = s.measured(limited, row); err != nil && limited.Err() == nil {
			return nil, err
		}
	}
	return all, ctx.Err()
}

// Subscribers returns Everyone, with how many have opted in to each topic.
func (s *Service) Subscribers(ctx context.Context) (Audience, error) {
	everyone := Audience{Name: Everyone, OptedIn: map[follower.Topic]int{}}
	for _, topic := range follower.AllTopics() {
		counts, err := follower.CountConsents(ctx, s.DB, topic)
		if err != nil {
			return Audience{}, err
		}
		everyone.OptedIn[topic] = counts.OptedIn - counts.NotFollowing
	}
	return everyone, nil
}

// measured returns the audience without its size if counting fails.
func (s *Service) measured(ctx context.Context, row model.Audience) (a Audience, err error) {
	a = Audience{Name: row.Name, SetBy: row.Actor, SetAt: row.SetAt.InShanghai(), Version: versionOf(row)}
	if a.Filter, err = decode(row); err != nil {
		return a, err
	}
	size, optedIn, err := a.count(s.DB.Read(ctx), s.Wall.Now())
	if err != nil {
		return a, fmt.Errorf("count the audience %s: %w", row.Name, err)
	}
	a.Size, a.OptedIn = &size, optedIn
	return a, nil
}

// count makes one pass over the followers.
func (f Filter) count(db *gorm.DB, now time.Time) (size int, byTopic map[follower.Topic]int, _ error) {
	topics := follower.AllTopics()
	counts, targets, args := make([]int, len(topics)), []any{&size}, []any{}
	for i, topic := range topics {
		targets, args = append(targets, &counts[i]), append(args, optedIn(topic))
	}
	err := f.Followers(db, now).Where("f.status NOT IN ?", follower.GoneStatuses()).
		Select("COUNT(*)"+strings.Repeat(", COUNT(CASE WHEN ? THEN 1 END)", len(topics)), args...).Row().Scan(targets...)
	byTopic = make(map[follower.Topic]int, len(topics))
	for i, topic := range topics {
		byTopic[topic] = counts[i]
	}
	return size, byTopic, err
}
