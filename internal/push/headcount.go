package push

import (
	"context"
	"slices"
	"time"

	"wxadvisor/internal/follower"
	"wxadvisor/model"
	"wxadvisor/wechat"
)

// unknownShown is how many unknown ids a Forecast names.
const unknownShown = 20

// countAudience fills in the audience, and who is excluded whatever the time and the quota.
func (s *Service) countAudience(ctx context.Context, spec Spec, lookUpFor time.Duration) (f Forecast, err error) {
	switch {
	case spec.MsgType == model.ChannelRobot:
		return Forecast{Audience: 1}, nil
	case spec.isBroadcast():
		counts, err := s.countConsents(ctx, spec)
		f.Audience = counts.OptedIn + counts.OptedOut
		f.Excluded = Exclusions{OptedOut: counts.OptedOut, NotFollowing: counts.NotFollowing}
		return f, err
	}
	next, err := recipientsOf(ctx, s.DB, spec, spec.UserIDs, s.Wall.Now())
	if err != nil {
		return f, err
	}
	var strangers []string
	for after := ""; ; {
		openids, err := next(after)
		if err != nil {
			return f, err
		}
		if len(openids) == 0 {
			s.countStrangers(ctx, &f, strangers, lookUpFor)
			return f, nil
		}
		unknown, err := s.countKnown(ctx, &f, spec, openids)
		if err != nil {
			return f, err
		}
		after, strangers = openids[len(openids)-1], append(strangers, unknown...)
	}
}

func (s *Service) countConsents(ctx context.Context, spec Spec) (follower.ConsentCounts, error) {
	if spec.Filter == nil {
		return follower.CountConsents(ctx, s.DB, spec.RequestType)
	}
	return follower.CountConsentsAmong(spec.Filter.Followers(s.DB.Read(ctx), s.Wall.Now()), spec.RequestType)
}

// countKnown counts the openids, and returns those of which we have no record.
func (s *Service) countKnown(
	ctx context.Context, f *Forecast, spec Spec, openids []string,
) (strangers []string, err error) {
	statuses, err := follower.Statuses(s.DB.Read(ctx), openids)
	if err != nil {
		return nil, err
	}
	var optedOut []string
	if !spec.terms().Owed {
		optedOut, err = follower.OptedOut(s.DB.Read(ctx), spec.RequestType, openids)
	}
	f.Audience += len(openids)
	for _, openid := range openids {
		switch status, known := statuses[openid]; {
		case slices.Contains(optedOut, openid):
			f.Excluded.OptedOut++
		case !known:
			strangers = append(strangers, openid)
		case status == model.NotFollowing, status == model.BadOpenID:
			f.Excluded.NotFollowing++
		}
	}
	return strangers, err
}

// countStrangers asks WeChat about the ids while there is time and it answers. The rest go by their form.
func (s *Service) countStrangers(ctx context.Context, f *Forecast, ids []string, lookUpFor time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, lookUpFor)
	defer cancel()
	mayAsk := s.Followers != nil && lookUpFor > 0
	for batch := range slices.Chunk(ids, wechat.MaxLookUp) {
		var statuses map[string]model.FollowStatus
		if mayAsk {
			var err error
			statuses, err = follower.Check(ctx, s.DB, s.Followers, batch, s.Wall, s.Policy.FollowCache)
			mayAsk = err == nil
		}
		for _, id := range batch {
			switch status := statuses[id]; {
			case status == model.Following:
			case status == model.NotFollowing:
				f.Excluded.NotFollowing++
			case status == "" && wechat.LooksLikeOpenID(id):
				f.Unchecked++
			default:
				if f.Excluded.Unknown++; len(f.UnknownIDs) < unknownShown {
					f.UnknownIDs = append(f.UnknownIDs, id)
				}
			}
		}
	}
}
