package schedule

import (
	"context"
	"slices"

	"wxadvisor/internal/follower"
	"wxadvisor/internal/follower/audience"
)

// comparison says which audiences share a subscriber of one topic.
type comparison struct {
	topic     follower.Topic
	audiences []string
	shared    audience.Overlaps
}

// compare compares the audiences of those of all that send a topic. It may read every follower, so no lock may be held.
func (s *Service) compare(ctx context.Context, all []Schedule, topic follower.Topic) (c comparison, err error) {
	c.topic = topic
	for _, sc := range all {
		if sc.Topic() == topic && sc.NamedAudience() != "" && !sc.Spec().IsOnceADay() {
			c.audiences = append(c.audiences, sc.NamedAudience())
		}
	}
	c.shared, err = audience.OverlapsAmong(s.DB.Read(ctx), s.Market.Now(), topic, c.audiences)
	return c, err
}

// mayShare is for two schedules of one topic. It is true if they were not compared,
// as when one goes to all subscribers, or a colleague has only just saved it.
func (c comparison) mayShare(a, b Schedule) bool {
	first, second := a.NamedAudience(), b.NamedAudience()
	wereCompared := a.Topic() == c.topic && slices.Contains(c.audiences, first) && slices.Contains(c.audiences, second)
	return !wereCompared || first == second || c.shared[[2]string{first, second}]
}

// overlaps returns the names of the other active schedules whose message some of sc's recipients would get as well.
func (s *Service) overlaps(sc Schedule, all []Schedule, c comparison) (names []string) {
	for _, other := range all {
		if other.Name != sc.Name && !other.Paused && other.Topic() == sc.Topic() && s.sendTwice(sc, other, c) {
			names = append(names, other.Name)
		}
	}
	return names
}

// sendTwice is for two schedules of one topic. Who is in a robot's group is not known.
func (s *Service) sendTwice(a, b Schedule, c comparison) bool {
	if a.IsForRobot() || b.IsForRobot() {
		return s.targetOf(a) == s.targetOf(b)
	}
	return !a.Spec().IsOnceADay() && c.mayShare(a, b)
}
