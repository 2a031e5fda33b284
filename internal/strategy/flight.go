package strategy

import (
	"sync"

	"wxadvisor/internal/market"
)

// flights lets one request in a process do the claiming and polling for each
// missing view, while the others sleep until it has the outcome.
type flights struct {
	mu     sync.Mutex
	active map[flightKey]*flight
}

type flightKey struct {
	slot   Slot
	symbol market.Symbol
}

type flight struct {
	done    chan struct{}
	outcome outcome // zero if the leader gave up
}

// join returns the flights of symbols. The caller leads those that it started,
// and must land each of them.
func (f *flights) join(slot Slot, symbols []market.Symbol) (joined map[market.Symbol]*flight, led []market.Symbol) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.active == nil {
		f.active = map[flightKey]*flight{}
	}
	joined = map[market.Symbol]*flight{}
	for _, symbol := range symbols {
		key := flightKey{slot, symbol}
		if f.active[key] == nil {
			f.active[key] = &flight{done: make(chan struct{})}
			led = append(led, symbol)
		}
		joined[symbol] = f.active[key]
	}
	return joined, led
}

// land wakes the waiters of fl, unless it has landed already.
func (f *flights) land(key flightKey, fl *flight, o outcome) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.active[key] == fl {
		delete(f.active, key)
		fl.outcome = o
		close(fl.done)
	}
}

func (fl *flight) hasLanded() bool {
	select {
	case <-fl.done:
		return true
	default:
		return false
	}
}
