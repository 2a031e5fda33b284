package names

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/collect"
)

const (
	// RefreshEvery is how often a process that serves calls Refresh.
	RefreshEvery = 30 * time.Second
	// maxMentioned is more instruments than a message covers.
	maxMentioned = 60
)

// Directory keeps in memory an Index of the instruments that a market knows. It is safe for concurrent use.
type Directory struct {
	market *market.Service
	index  atomic.Pointer[Index]

	refreshing sync.Mutex
	indexed    []market.Instrument
}

// NewDirectory returns a Directory that has read nothing yet.
func NewDirectory(prices *market.Service) *Directory { return &Directory{market: prices} }

// Index returns the latest index. It waits only if there is none yet, and then has whatever names could be read.
func (d *Directory) Index(ctx context.Context) *Index {
	if d.index.Load() == nil {
		_ = d.Refresh(ctx) // it leaves an index even if it fails, and the next refresh reports the failure
	}
	return d.index.Load()
}

// Refresh reads the names again, and replaces the index if they have changed. A failure loses no name.
func (d *Directory) Refresh(ctx context.Context) error {
	d.refreshing.Lock()
	defer d.refreshing.Unlock()
	instruments, err := d.market.Instruments(ctx)
	if d.index.Load() == nil || err == nil && !slices.Equal(instruments, d.indexed) {
		d.indexed = instruments
		d.index.Store(NewIndex(instruments))
	}
	return err
}

// Stocks implements market.Nicknames. It leaves out funds, since someone who holds a 证券ETF may hold any of them.
func (d *Directory) Stocks(ctx context.Context, name string) []market.Instrument {
	m := d.Index(ctx).names[fold(name).text]
	if m == nil || m.closeness == shortening {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(m.candidates), func(in market.Instrument) bool {
		return in.Symbol.Kind() != market.KindStock
	})
}

// Mentioned returns the instruments that a message may name. It errs towards a match, for the gate: a whole name counts
// even if it is an ordinary word. A loose shortening counts only for those of likely, whose names alone it asks the feeds for.
func (d *Directory) Mentioned(ctx context.Context, text string, likely []market.Symbol) (found []market.Instrument) {
	quotes, _ := d.market.Quotes(ctx, likely) // it fails only by running out of time
	quoted := collect.Map(quotes, func(q market.Quote) market.Instrument {
		return market.Instrument{Symbol: q.Symbol, Name: q.Name}
	})
	known := d.Index(ctx).Scan(text)
	ofLikely := slices.DeleteFunc(NewIndex(quoted).Scan(text), func(part Mention) bool { // 50ETF is in 科创50ETF
		return slices.ContainsFunc(known, func(m Mention) bool {
			return m.Text != part.Text && strings.Contains(m.Text, part.Text)
		})
	})
	for _, mention := range slices.Concat(known, ofLikely) {
		for _, in := range mention.Candidates {
			isWholeName := market.BaseName(mention.Text) == market.BaseName(in.Name)
			isMeant := mention.IsCode || !mention.Doubtful || isWholeName || slices.Contains(likely, in.Symbol)
			if isMeant && !slices.Contains(found, in) {
				found = append(found, in)
			}
		}
	}
	return found[:min(len(found), maxMentioned)]
}
