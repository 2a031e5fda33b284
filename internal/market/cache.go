package market

import (
	"context"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"wxadvisor/internal/market/pace"
	"wxadvisor/internal/platform/clock"
)

// mergeWait is the longest that a batch collects keys, besides the time for which the batch
// before it awaits a permit. It keeps one hung request from holding up the next.
const mergeWait = 100 * time.Millisecond

// cache is a bounded, expiring cache whose concurrent misses share one load.
// Unlike singleflight it loads in batches, so callers whose keys merely
// overlap still fetch each key once.
type cache[K comparable, V any] struct {
	wall clock.Clock
	ttl  func(K, V) time.Duration
	// mergeUpTo, if set, lets different callers' keys share a batch of that size, which collects
	// them while the batch before it loads. All callers must then pass the same load.
	mergeUpTo int

	mu      sync.Mutex
	entries *simplelru.LRU[K, *entry[K, V]]
	loading map[K]*entry[K, V] // apart, so that none is evicted and fetched twice
	latest  *batch[K, V]       // with mergeUpTo, until it has loaded
}

type entry[K comparable, V any] struct {
	batch   *batch[K, V] // nil once loaded; guarded by cache.mu
	value   V
	expires time.Time
}

// batch is the keys of one load.
type batch[K comparable, V any] struct {
	work    *pace.Work
	keys    []K
	started bool          // no more keys may join
	done    chan struct{} // closed once its entries have their values
}

// loader returns a value for each key. It must bound its own time: it outlives a
// caller that gives up, because others may be waiting for it.
type loader[K comparable, V any] func(context.Context, []K) []V

func newCache[K comparable, V any](size int, wall clock.Clock, ttl func(K, V) time.Duration) *cache[K, V] {
	entries, _ := simplelru.NewLRU[K, *entry[K, V]](size, nil) // fails only for a size below 1
	return &cache[K, V]{wall: wall, ttl: ttl, entries: entries, loading: map[K]*entry[K, V]{}}
}

// getAll returns a value for each key. While it waits, the loads that it needs have its priority.
func (c *cache[K, V]) getAll(ctx context.Context, keys []K, load loader[K, V]) ([]V, error) {
	entries, awaited := c.claim(ctx, keys, load)
	for _, leave := range awaited {
		defer leave()
	}
	for b := range awaited {
		select {
		case <-b.done:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	values := make([]V, len(keys))
	for i, e := range entries {
		values[i] = e.value
	}
	return values, nil
}

// get is getAll for one key.
func (c *cache[K, V]) get(ctx context.Context, key K, load func(context.Context) V) (V, error) {
	values, err := c.getAll(ctx, []K{key}, func(ctx context.Context, _ []K) []V { return []V{load(ctx)} })
	if err != nil {
		var none V
		return none, err
	}
	return values[0], nil
}

// claim returns each key's entry, and the batches that are loading any of them, with the way to stop awaiting each.
func (c *cache[K, V]) claim(
	ctx context.Context, keys []K, load loader[K, V],
) (entries []*entry[K, V], awaited map[*batch[K, V]]func()) {
	entries, awaited = make([]*entry[K, V], len(keys)), map[*batch[K, V]]func(){}
	c.mu.Lock()
	defer c.mu.Unlock()
	now, open := c.wall.Now(), c.latest
	for i, key := range keys {
		e, ok := c.entries.Get(key)
		if !ok || !now.Before(e.expires) {
			e = c.loading[key]
		}
		if e == nil {
			if open == nil || open.started || c.isFull(open) {
				open = c.begin(ctx, load)
			}
			e, open.keys = &entry[K, V]{batch: open}, append(open.keys, key)
			c.loading[key] = e
		}
		if entries[i] = e; e.batch != nil && awaited[e.batch] == nil {
			awaited[e.batch] = e.batch.work.Await(ctx)
		}
	}
	return entries, awaited
}

func (c *cache[K, V]) isFull(b *batch[K, V]) bool {
	return c.mergeUpTo > 0 && len(b.keys) == c.mergeUpTo
}

// begin returns an empty batch, which starts no sooner than the caller releases c.mu.
func (c *cache[K, V]) begin(ctx context.Context, load loader[K, V]) *batch[K, V] {
	ctx, work := pace.Begin(context.WithoutCancel(ctx))
	b, previous := &batch[K, V]{work: work, done: make(chan struct{})}, c.latest
	if c.mergeUpTo > 0 {
		c.latest = b
	}
	go func() {
		c.collect(ctx, b, previous)
		c.fill(b, load(ctx, b.keys))
	}()
	return b
}

// collect returns once no more keys can join b.
func (c *cache[K, V]) collect(ctx context.Context, b, previous *batch[K, V]) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if previous != nil && !c.isFull(b) {
		c.mu.Unlock()
		previous.awaitBriefly(ctx)
		c.mu.Lock()
	}
	b.started = true
}

func (b *batch[K, V]) awaitBriefly(ctx context.Context) {
	ctx, cancel := pace.WithTimeout(ctx, mergeWait)
	defer cancel()
	defer b.work.Await(ctx)()
	select {
	case <-b.done:
	case <-ctx.Done():
	}
}

func (c *cache[K, V]) fill(b *batch[K, V], values []V) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := c.wall.Now()
	for i, key := range b.keys {
		e := c.loading[key]
		e.batch, e.value, e.expires = nil, values[i], now.Add(c.ttl(key, values[i]))
		c.entries.Add(key, e)
		delete(c.loading, key)
	}
	if c.latest == b {
		c.latest = nil
	}
	close(b.done)
}
