package inbox

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"wxadvisor/internal/follower"
	"wxadvisor/model"
)

// rapidTaps is how close together two taps are when they mean one request.
const rapidTaps = 3 * time.Second

// repeatWithin lists the requests that are answered once in a period. The default reply's is that of WeChat's back office.
var repeatWithin = map[verb]time.Duration{
	askClosing: rapidTaps, askIntraday: rapidTaps, askPortfolio: rapidTaps, sayDefault: time.Hour,
}

func (r received) tap(v verb) model.Tap {
	return model.Tap{OpenID: r.Event.User(), Command: string(v), EventKey: r.Event.Key(), TappedAt: model.MillisOf(r.At)}
}

// findRepeats reports of each tap whether it only repeats one that was made moments ago or is
// still being answered. The others become the last. The caller holds the followers' rows.
func findRepeats(tx *model.Tx, taps ...model.Tap) ([]bool, error) {
	lasts, err := follower.LastTaps(tx, taps...)
	if err != nil {
		return nil, err
	}
	pending, err := stillAnswering(tx, lasts)
	if err != nil {
		return nil, err
	}
	repeated, accepted := make([]bool, len(taps)), map[model.Tap]model.Tap{}
	for n, tap := range taps {
		kind := model.Tap{OpenID: tap.OpenID, Command: tap.Command}
		_, isSecond := accepted[kind]
		switch last := lasts[n]; {
		case last.EventKey == tap.EventKey:
		case isSecond, pending[last.EventKey], tap.TappedAt.Time().Sub(last.TappedAt.Time()) < repeatWithin[verb(tap.Command)]:
			repeated[n] = true
		default:
			accepted[kind] = tap
		}
	}
	return repeated, follower.SaveTaps(tx, slices.Collect(maps.Values(accepted))...)
}

// stillAnswering returns the event keys of those taps whose answer has an open job.
func stillAnswering(tx *model.Tx, taps []model.Tap) (map[string]bool, error) {
	var strategies, portfolios []string
	for _, tap := range taps {
		switch verb(tap.Command) {
		case askClosing, askIntraday:
			strategies = append(strategies, tap.EventKey)
		case askPortfolio:
			portfolios = append(portfolios, tap.EventKey)
		}
	}
	states, strategiesErr := answerJob.States(tx, strategies)
	more, portfoliosErr := portfolioJob.States(tx, portfolios)
	maps.Copy(states, more)
	open := map[string]bool{}
	for key, state := range states {
		open[key] = state == model.JobOpen
	}
	return open, cmp.Or(strategiesErr, portfoliosErr)
}
