package strategy

import (
	"cmp"
	"context"
	"maps"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/urgency"
)

const (
	renewEvery = time.Second
	pollEvery  = 100 * time.Millisecond
)

// obtain returns an outcome for every symbol.
func (s *Service) obtain(ctx context.Context, slot Slot, symbols []market.Symbol) (outcomes, error) {
	state, err := s.store.look(ctx, slot, symbols)
	if err != nil {
		return nil, err
	}
	known := state.known
	if missing := known.missing(symbols); len(missing) > 0 && !urgency.Is(ctx) {
		written, err := s.writeInTurns(ctx, slot, missing)
		if err != nil {
			return nil, err
		}
		maps.Copy(known, written)
	}
	// A further round is needed only when another request gave up a view that it owned.
	for missing := known.missing(symbols); len(missing) > 0; missing = known.missing(symbols) {
		mine := newBatch(ctx, slot)
		joined := s.inProgress.await(mine, missing)
		written, err := s.produce(mine)
		if err != nil {
			return nil, err
		}
		maps.Copy(known, written)
		for symbol, v := range joined {
			select {
			case <-v.done:
			case <-ctx.Done():
				return nil, ctx.Err()
			}
			if v.outcome != (outcome{}) {
				known[symbol] = v.outcome
			}
		}
	}
	return known, nil
}

// produce writes the views of b that it can claim, polls for those that another process
// holds, and wakes whoever awaits each. It returns an outcome for all of them.
func (s *Service) produce(b *batch) (outcomes, error) {
	defer s.inProgress.abandon(b)
	var found progress
	resolve := func(known outcomes) {
		found.add(known)
		for symbol, o := range known {
			if o.spent != "" {
				o = outcome{} // the others have budgets of their own
			}
			s.inProgress.resolve(viewKey{b.slot, symbol}, b.views[symbol], o)
		}
	}
	for len(b.pending()) > 0 {
		state, err := s.store.look(b.ctx, b.slot, b.pending())
		if err != nil {
			return nil, err
		}
		resolve(state.known)
		var won lease
		if len(state.free) > 0 {
			if won, err = s.store.claim(b.ctx, b.slot, state.free); err != nil {
				return nil, err
			}
		}
		if len(won.symbols) > 0 {
			err = s.generate(b.ctx, won, resolve)
		} else if len(b.pending()) > 0 {
			err = clock.Sleep(b.ctx, pollEvery)
		}
		if err != nil {
			return nil, err
		}
	}
	return found.known, nil
}

// generate writes the views of l, and passes on each answer's once they are stored.
func (s *Service) generate(ctx context.Context, l lease, resolve func(outcomes)) (err error) {
	stopRenewing := s.keepAlive(ctx, l)
	defer func() {
		stopRenewing()
		if err != nil {
			s.release(ctx, l)
		}
	}()
	finish := func(drafts map[market.Symbol]draft) error {
		// An answer that has been paid for is kept even if its request has just ended.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaseLength)
		defer cancel()
		stored, err := s.store.finish(ctx, l, drafts)
		for _, o := range stored {
			if o.spent == "" {
				s.metrics.View(cmp.Or(string(o.failure), "written"))
			}
		}
		resolve(stored)
		return err
	}

	evidence, lacking, err := s.gather(ctx, l.slot, l.symbols)
	if err != nil {
		return err
	}
	var batches errgroup.Group
	if len(lacking) > 0 {
		batches.Go(func() error { return finish(lacking) })
	}
	for _, question := range s.questions(l.slot, evidence) {
		batches.Go(func() error {
			drafts, err := s.consult(ctx, question)
			if err != nil {
				return err
			}
			return finish(drafts)
		})
	}
	return batches.Wait()
}

// keepAlive renews l until stop is called. Once stop returns, no renewal can undo a release.
func (s *Service) keepAlive(ctx context.Context, l lease) (stop func()) {
	stopped := make(chan struct{})
	var renewer sync.WaitGroup
	renewer.Go(func() {
		ticker := time.NewTicker(renewEvery)
		defer ticker.Stop()
		for {
			select {
			case <-stopped:
				return
			case <-ticker.C:
				if err := s.store.renew(ctx, l); err != nil && ctx.Err() == nil {
					s.log.WarnContext(ctx, "cannot renew the claim on views", "slot", l.slot, "error", err)
				}
			}
		}
	})
	return func() {
		close(stopped)
		renewer.Wait()
	}
}

// release spares the next request the wait for l to expire.
func (s *Service) release(ctx context.Context, l lease) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaseLength)
	defer cancel()
	if err := s.store.release(ctx, l); err != nil {
		s.log.WarnContext(ctx, "cannot release the claim on views", "slot", l.slot, "error", err)
	}
}
