package morning

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"wxadvisor/internal/market"
)

const (
	// maxEach is how many announcements a note lists of one instrument, and maxListed of how many instruments.
	maxEach   = 3
	maxListed = 30
	// maxFetches is how many instruments one caller asks about at once.
	maxFetches = 8
)

// announcement is what a note says of one instrument.
type announcement struct {
	// text is empty if it has announced nothing.
	text string
	// isPartial is set if a source did not answer.
	isPartial bool
}

// announcements words each instrument's announcements, once for an edition however many hold it.
func (w *Writer) announcements(ctx context.Context, e *edition, held []market.Symbol) map[market.Symbol]announcement {
	symbols := slices.Compact(slices.Sorted(slices.Values(held)))
	found := make([]announcement, len(symbols))
	var fetching errgroup.Group
	fetching.SetLimit(maxFetches)
	for i, symbol := range symbols {
		if known, ok := e.announced.Load(symbol); ok {
			found[i] = known.(announcement)
			continue
		}
		fetching.Go(func() error {
			if found[i] = w.announcementOf(ctx, e, symbol); !found[i].isPartial {
				e.announced.Store(symbol, found[i])
			}
			return nil
		})
	}
	_ = fetching.Wait() // a failure is in its announcement
	bySymbol := make(map[market.Symbol]announcement, len(symbols))
	for i, symbol := range symbols {
		bySymbol[symbol] = found[i]
	}
	return bySymbol
}

func (w *Writer) announcementOf(ctx context.Context, e *edition, symbol market.Symbol) announcement {
	if ctx.Err() != nil { // asking would start a fetch that nobody awaits
		return announcement{isPartial: true}
	}
	all, err := w.Market.Announcements(ctx, symbol, e.since())
	if len(all) == 0 {
		return announcement{isPartial: err != nil}
	}
	var listed []string
	for _, h := range all {
		if len(listed) < maxEach && isQuotable(h) {
			listed = append(listed, "· "+quote(h))
		}
	}
	if more := len(all) - len(listed); more > 0 {
		listed = append(listed, fmt.Sprintf("· 另有 %d 条未列出，请见交易所披露。", more))
	}
	return announcement{text: w.label(ctx, symbol) + "\n" + strings.Join(listed, "\n"), isPartial: err != nil}
}

// label is the instrument's name, if a source has it, and its code.
func (w *Writer) label(ctx context.Context, symbol market.Symbol) string {
	if quotes, err := w.Market.Quotes(ctx, []market.Symbol{symbol}); err == nil && quotes[0].Name != "" {
		return quotes[0].Name + " " + symbol.Code()
	}
	return symbol.Code()
}

// holdingsLines returns the personal part of a note, which is empty for someone who holds nothing.
func holdingsLines(held []market.Symbol, announced map[market.Symbol]announcement) (lines []string) {
	var partial int
	for _, symbol := range held {
		a := announced[symbol]
		if a.text != "" {
			lines = append(lines, a.text)
		}
		if a.isPartial {
			partial++
		}
	}
	if more := len(lines) - maxListed; more > 0 {
		lines = append(lines[:maxListed], fmt.Sprintf("另有 %d 只持仓有公告，请见交易所披露。", more))
	}
	switch {
	case partial > 0:
		return append(lines, fmt.Sprintf("有 %d 只持仓的公告暂未取得，请以交易所披露为准。", partial))
	case len(held) > 0 && len(lines) == 0:
		return []string{"未查到您持仓的新公告。"}
	}
	return lines
}
