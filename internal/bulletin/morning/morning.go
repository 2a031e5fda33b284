// Package morning writes the morning note: the last close, headlines, and announcements on the reader's
// holdings. Code writes all of it, and it gives no advice. A part that cannot be had is said to be missing.
package morning

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/semaphore"

	"wxadvisor/internal/bulletin"
	"wxadvisor/internal/compliance"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/urgency"
	"wxadvisor/internal/portfolio"
	"wxadvisor/internal/push"
	"wxadvisor/model"
)

// Options are the parts and settings of a Writer.
type Options struct {
	Market   *market.Service
	Holdings *portfolio.Store
	Wording  *compliance.Wording
	// Review returns the review of a day's close, or nil if there is none.
	Review func(context.Context, market.Date) (*market.Review, error)
	// Watchlist is the firm's. Its headlines join those of the market.
	Watchlist []market.Symbol
	Wall      clock.Clock
}

// Writer writes morning notes, and is their push.Source. It is safe for concurrent use.
type Writer struct {
	Options
	// writing lets one caller write the edition for all, and guards latest.
	writing *semaphore.Weighted
	latest  *edition
}

// New returns a Writer.
func New(options Options) *Writer {
	return &Writer{Options: options, writing: semaphore.NewWeighted(1)}
}

// Prepare keeps the note fit to send until the day's close, which outdates it.
func (w *Writer) Prepare(_ context.Context, spec push.Spec, _ string) (push.Content, error) {
	switch {
	case spec.Message != "":
		return push.Content{}, fault.Invalid.New("not_for_topic", "message", "does not go with this request_type")
	case len(spec.TargetCodes) > 0:
		return push.Content{}, fault.Invalid.New("not_for_topic", "target_codes", "does not go with this request_type")
	}
	now := w.Market.Now()
	today := market.DateOf(now)
	return push.Content{Slot: string(today), StaleIn: today.CloseTime().Sub(now)}, nil
}

// Advice returns each recipient's note. They wait while there is neither a review nor a headline to tell.
func (w *Writer) Advice(ctx context.Context, _ model.Push, spec push.Spec, openids []string) ([]push.Item, error) {
	e, err := w.edition(ctx)
	if err != nil {
		return nil, err
	}
	held := make([][]market.Symbol, len(openids))
	if spec.MsgType != model.ChannelRobot && !slices.Equal(openids, []string{""}) {
		if held, err = w.Holdings.Held(ctx, openids); err != nil {
			return nil, err
		}
	}
	items := make([]push.Item, len(openids))
	for i, note := range w.notes(ctx, e, held) {
		if items[i].Advice = note; e.isEmpty {
			items[i].NotReady = push.AwaitingPrices
		}
	}
	return items, ctx.Err()
}

// For returns the note of a follower who is waiting for it.
func (w *Writer) For(ctx context.Context, openid string) (compliance.Advice, error) {
	ctx = urgency.Mark(ctx)
	e, err := w.edition(ctx)
	if err != nil {
		return nil, err
	}
	held, err := w.Holdings.Held(ctx, []string{openid})
	if err != nil {
		return nil, err
	}
	brief, cancel := context.WithTimeout(ctx, feedWait)
	defer cancel()
	return w.notes(brief, e, held)[0], ctx.Err()
}

// notes returns a note for each list of holdings. Equal notes are one, so that the gate words them once.
func (w *Writer) notes(ctx context.Context, e *edition, held [][]market.Symbol) []compliance.Advice {
	announced := w.announcements(ctx, e, slices.Concat(held...))
	notes, made := make([]compliance.Advice, len(held)), map[string]compliance.Advice{}
	for i, symbols := range held {
		lines := holdingsLines(symbols, announced)
		key := strings.Join(lines, "\n")
		if made[key] == nil {
			note := e.common
			if note.Personal = len(lines) > 0; note.Personal {
				note.Sections = append(slices.Clip(note.Sections), bulletin.Section{Heading: "持仓公告", Lines: lines})
			}
			made[key] = bulletin.ForAnyone(note.Draft())
		}
		notes[i] = made[key]
	}
	return notes
}
