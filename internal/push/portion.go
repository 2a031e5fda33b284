package push

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"wxadvisor/internal/delivery"
	"wxadvisor/internal/jobs"
	"wxadvisor/model"
)

const (
	// portionLength is how long a portion should take to send. What is unsent after
	// passLength is composed again, so this leaves room for the pace to fall.
	portionLength = 3 * time.Second
	// maxPortionGrowth keeps one lucky pass from undoing what the others have shown.
	maxPortionGrowth = 3
)

// portion is how many recipients of a personalised push one pass composes. It follows the pace of
// recent passes, since replicas, other pushes, taps and WeChat all change a chunk's part of the send rate.
type portion struct {
	mu   sync.Mutex
	rows int
}

// newPortion starts at a second of the send rate, which four chunks can each send within a pass.
func newPortion(sendRate int) *portion {
	return &portion{rows: min(cmp.Or(sendRate, chunkSize), chunkSize)}
}

func (p *portion) size() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.rows
}

// note records that a pass took so long to start so many sends.
func (p *portion) note(started int, took time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if 2*started < p.rows && took < portionLength {
		return // a small push, or a chunk's last rows, says little about the pace
	}
	fitting := int(time.Duration(started) * portionLength / max(took, time.Millisecond))
	p.rows = max(1, min(fitting, maxPortionGrowth*p.rows, chunkSize))
}

// composePortion is compose for about as many of rows as one pass can send. It
// goes on past those who must wait, so that they never hold up the rest.
func (w *Worker) composePortion(
	ctx context.Context, lease *jobs.Lease, push *stored, rows []*model.Delivery,
) (outgoing []delivery.Outgoing, wait error) {
	size := w.portion.size()
	for part := range slices.Chunk(rows, size) {
		composed, err := w.compose(ctx, lease, push, part)
		if waitOf(err) != "" {
			wait = err
		} else if err != nil {
			return nil, err
		}
		if outgoing = append(outgoing, composed...); 2*len(outgoing) >= size {
			break
		}
	}
	if len(outgoing) == 0 {
		return nil, wait
	}
	return outgoing, nil
}
