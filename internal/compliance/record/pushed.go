package record

import (
	"context"

	"gorm.io/gorm"

	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/push"
	"wxadvisor/model"
)

// maxSearched is the most recipients among whom a message is sought when none is known to have one.
const maxSearched = 10_000

// Samples returns, by push, the message of its first recipient who has one. It has no terms or consents.
func (s *Service) Samples(ctx context.Context, pushes ...push.Push) (map[string]*Entry, error) {
	var ids []int64
	for _, p := range pushes {
		if c := p.Counts; c.Sending+c.Accepted+c.Delivered+c.Unknown == 0 && p.Total > maxSearched {
			continue
		}
		id, err := model.First[int64](s.worded(ctx, p.ID).Select("id").Order("openid").Limit(1))
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	entries, err := s.entries(ctx, &subject{}, s.DB.Read(ctx).Where("id IN ?", ids))
	samples := collect.Map(entries, func(e Entry) *Entry { return &e })
	return collect.By(samples, func(e *Entry) string { return e.Origin }), err
}

// Pushed returns one recipient's message in a push, or nil if none was worded. It has no terms or consents.
func (s *Service) Pushed(ctx context.Context, pushID, openid string) (*Entry, error) {
	entries, err := s.entries(ctx, &subject{}, s.worded(ctx, pushID).Where("openid = ?", model.Storable(openid, len(openid))))
	if len(entries) == 0 {
		return nil, err
	}
	return &entries[0], err
}

func (s *Service) worded(ctx context.Context, pushID string) *gorm.DB {
	return s.DB.Read(ctx).Table("deliveries"+s.DB.Dialect().ForceIndex("deliveries_origin")).
		Where("origin = ? AND message_id <> ''", pushID)
}
