package inbox

import (
	"context"
	"errors"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/market"
	"wxadvisor/model"
)

// composeMorning gives the follower's morning note. It needs the feeds, so it is never a passive reply.
func (i *Inbox) composeMorning(ctx context.Context, q question) ([]*compliance.Message, error) {
	switch {
	case i.Market.StatusSoFar(market.DateOf(i.Market.Now())) == market.DayClosed:
		return i.worded(ctx, "morning_closed", nil)
	case !q.mayWait:
		return nil, errNotReady
	}
	openid := q.Event.User()
	switch note, err := i.Morning.For(ctx, openid); {
	case errors.Is(err, market.ErrUnavailable):
		return i.worded(ctx, "market_missing", nil)
	case err != nil:
		return nil, err
	default:
		return i.Gate.Advice(ctx, compliance.Route{Channel: model.ChannelText}, []string{openid}, []compliance.Advice{note})
	}
}
