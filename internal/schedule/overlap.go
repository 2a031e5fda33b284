package schedule

import (
	"context"
	"slices"

	"wxadvisor/internal/follower"
	"wxadvisor/internal/follower/audience"
	"wxadvisor/internal/platform/collect"
)

// overlaps returns, by name, for each of all that sends one of topics, the other
// active schedules that send the same topic to some of the same recipients.
func (s *Service) overlaps(ctx context.Context, all []Schedule, topics ...follower.Topic) (map[string][]string, error) {
	others := map[string][]string{}
	for _, topic := range topics {
		alike := slices.DeleteFunc(slices.Clone(all), func(sc Schedule) bool { return sc.Topic() != topic })
		if len(alike) < 2 {
			continue
		}
		shared, err := audience.OverlapsAmong(s.DB.Read(ctx), s.Market.Now(), topic, collect.Map(alike, Schedule.NamedAudience))
		if err != nil {
			return nil, err
		}
		for _, sc := range alike {
			for _, other := range alike {
				if other.Name != sc.Name && !other.Paused && s.shareRecipients(sc, other, shared) {
					others[sc.Name] = append(others[sc.Name], other.Name)
				}
			}
		}
	}
	return others, nil
}

// shareRecipients is for two schedules of one topic. Who is in a robot's group is not known.
func (s *Service) shareRecipients(a, b Schedule, shared audience.Overlaps) bool {
	if a.IsForRobot() || b.IsForRobot() {
		return s.targetOf(a) == s.targetOf(b)
	}
	first, second := a.NamedAudience(), b.NamedAudience()
	return first == "" || second == "" || first == second || shared[[2]string{first, second}]
}
