package strategy

import (
	"context"
	"maps"
	"sync"

	"golang.org/x/sync/errgroup"

	"wxadvisor/internal/budget"
	"wxadvisor/internal/market"
)

// writeInTurns writes, for a request that nobody is waiting for, those of symbols that nobody else
// is writing. It claims one batch at each of its turns. So a tap finds few of its instruments
// claimed by a push, on any replica, and those close to being asked about.
func (s *Service) writeInTurns(ctx context.Context, slot Slot, symbols []market.Symbol) (outcomes, error) {
	var found progress
	batches, running := errgroup.WithContext(ctx)
	batches.Go(func() error {
		for rest := symbols; len(rest) > 0; {
			if err := s.turns.Acquire(running, 1); err != nil {
				return err
			}
			if spent := found.spentLimit(); spent != "" { // evidence for the rest would be fetched in vain
				s.turns.Release(1)
				return s.giveUp(running, slot, rest, spent, &found)
			}
			next := newBatch(running, slot)
			var err error
			if rest, err = s.fill(next, rest, &found); err != nil {
				s.inProgress.abandon(next)
				s.turns.Release(1)
				return err
			}
			batches.Go(func() error {
				defer s.turns.Release(1)
				written, err := s.produce(next)
				found.add(written)
				return err
			})
		}
		return nil
	})
	err := batches.Wait()
	return found.known, err
}

// fill moves free symbols into b until it is full, and returns those that it has not come to.
func (s *Service) fill(b *batch, symbols []market.Symbol, found *progress) ([]market.Symbol, error) {
	for len(b.symbols) < MaxBatch && len(symbols) > 0 {
		n := min(MaxBatch-len(b.symbols), len(symbols))
		state, err := s.store.look(b.ctx, b.slot, symbols[:n])
		if err != nil {
			return nil, err
		}
		found.add(state.known)
		s.inProgress.await(b, state.free)
		symbols = symbols[n:]
	}
	return symbols, nil
}

// giveUp marks as over budget those of symbols that nobody else has written or claimed meanwhile.
func (s *Service) giveUp(
	ctx context.Context, slot Slot, symbols []market.Symbol, spent budget.Spent, found *progress,
) error {
	state, err := s.store.look(ctx, slot, symbols)
	for _, symbol := range state.free {
		state.known[symbol] = outcome{spent: spent}
	}
	found.add(state.known)
	return err
}

// progress collects the outcomes of one request's batches.
type progress struct {
	mu    sync.Mutex
	known outcomes
	spent budget.Spent
}

func (p *progress) add(known outcomes) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.known == nil {
		p.known = outcomes{}
	}
	maps.Copy(p.known, known)
	for _, o := range known {
		if o.spent != "" {
			p.spent = o.spent
		}
	}
}

// spentLimit returns the limit that has refused one of the batches, if any has.
func (p *progress) spentLimit() budget.Spent {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.spent
}
