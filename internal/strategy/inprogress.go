package strategy

import (
	"context"
	"slices"
	"sync"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/urgency"
)

// inProgress lets one request in a process do the claiming and polling for each
// missing view, while the others sleep until it has the outcome.
type inProgress struct {
	mu    sync.Mutex
	views map[viewKey]*awaitedView
}

type viewKey struct {
	slot   Slot
	symbol market.Symbol
}

type awaitedView struct {
	done    chan struct{}
	outcome outcome // zero if its owner gave up
	owner   *batch
}

// batch is the views that one request has undertaken to resolve together.
type batch struct {
	ctx context.Context
	// promote marks ctx as work that a person is waiting for.
	promote func()
	slot    Slot
	symbols []market.Symbol
	views   map[market.Symbol]*awaitedView
}

func newBatch(ctx context.Context, slot Slot) *batch {
	ctx, promote := urgency.Promotable(ctx)
	return &batch{ctx: ctx, promote: promote, slot: slot, views: map[market.Symbol]*awaitedView{}}
}

// pending returns the symbols that are yet to be resolved.
func (b *batch) pending() []market.Symbol {
	return slices.DeleteFunc(slices.Clone(b.symbols), func(s market.Symbol) bool { return b.views[s].isResolved() })
}

// await adds to b the symbols that nobody was awaiting yet, and returns the views of the
// others. If a person is waiting for b, it promotes the batches that those belong to.
func (p *inProgress) await(b *batch, symbols []market.Symbol) (joined map[market.Symbol]*awaitedView) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.views == nil {
		p.views = map[viewKey]*awaitedView{}
	}
	joined = map[market.Symbol]*awaitedView{}
	for _, symbol := range symbols {
		key := viewKey{b.slot, symbol}
		if v := p.views[key]; v != nil {
			if joined[symbol] = v; urgency.Is(b.ctx) {
				v.owner.promote()
			}
			continue
		}
		p.views[key] = &awaitedView{done: make(chan struct{}), owner: b}
		b.symbols, b.views[symbol] = append(b.symbols, symbol), p.views[key]
	}
	return joined
}

// abandon leaves what b has not resolved to whoever awaits it.
func (p *inProgress) abandon(b *batch) {
	for symbol, v := range b.views {
		p.resolve(viewKey{b.slot, symbol}, v, outcome{})
	}
}

// resolve wakes whoever awaits v, unless it is resolved already.
func (p *inProgress) resolve(key viewKey, v *awaitedView, o outcome) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.views[key] == v {
		delete(p.views, key)
		v.outcome = o
		close(v.done)
	}
}

func (v *awaitedView) isResolved() bool {
	select {
	case <-v.done:
		return true
	default:
		return false
	}
}
