package throttle

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/platform/clock"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

// account is WeChat's side: it notes when requests arrive. These tests run in
// synctest's virtual time, so they are exact and do not wait.
type account struct {
	*testing.T
	db      *model.DB
	running sync.WaitGroup

	mu       sync.Mutex
	random   *rand.Rand
	arrivals []time.Time
	// stalls makes some requests arrive late, in bunches.
	stalls bool
}

func inVirtualTime(t *testing.T, test func(a *account)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		a := &account{T: t, db: modeltest.Open(t), random: rand.New(rand.NewPCG(1, 2))}
		t.Cleanup(a.running.Wait)
		test(a)
	})
}

// replica starts a throttle and senders that send all they can until stop is called.
func (a *account) replica(rate, senders int) (throttle *Throttle, stop context.CancelFunc) {
	ctx, stop := context.WithCancel(a.Context())
	throttle = New(a.db, rate)
	a.running.Go(func() { throttle.Run(ctx, slog.New(slog.DiscardHandler)) })
	for range senders {
		a.running.Go(func() {
			for ctx.Err() == nil {
				a.send(ctx, throttle, Bulk)
			}
		})
	}
	return throttle, stop
}

func (a *account) send(ctx context.Context, throttle *Throttle, priority Priority) {
	permit, err := throttle.Acquire(ctx, priority)
	defer permit.Release()
	if err != nil {
		return
	}
	done, err := permit.Pace(ctx)
	if err != nil {
		return
	}
	defer done()
	a.mu.Lock()
	travel := time.Duration(a.random.Int64N(int64(4 * time.Millisecond)))
	if intoCycle := time.Duration(time.Now().UnixNano()) % (1700 * time.Millisecond); a.stalls && intoCycle < 300*time.Millisecond {
		travel = 300*time.Millisecond - intoCycle
	}
	a.arrivals = append(a.arrivals, time.Now().Add(travel))
	a.mu.Unlock()
	_ = clock.Sleep(ctx, travel+50*time.Millisecond)
}

// watch lets d pass, and returns the mean rate over it and the busiest second ever.
func (a *account) watch(d time.Duration) (mean float64, peak int) {
	start := time.Now()
	time.Sleep(d)
	a.mu.Lock()
	defer a.mu.Unlock()
	slices.SortFunc(a.arrivals, time.Time.Compare)
	first := 0
	for i, at := range a.arrivals {
		for at.Sub(a.arrivals[first]) >= time.Second {
			first++
		}
		peak = max(peak, i-first+1)
		if at.After(start) {
			mean += 1 / d.Seconds()
		}
	}
	return mean, peak
}

func TestReplicasShareTheRateAndUseNearlyAllOfIt(t *testing.T) {
	inVirtualTime(t, func(a *account) {
		_, stopFirst := a.replica(200, 32)
		a.watch(2 * time.Second)
		a.replica(200, 32)
		a.watch(2 * time.Second)
		mean, _ := a.watch(6 * time.Second)
		assert.Greater(a, mean, 190.0)

		stopFirst() // as in a crash: its share is not handed back
		a.watch(5 * time.Second)
		mean, peak := a.watch(3 * time.Second)
		assert.Greater(a, mean, 190.0)
		assert.LessOrEqual(a, peak, 200)
	})
}

func TestLimitHoldsWhenRequestsBunchUp(t *testing.T) {
	inVirtualTime(t, func(a *account) {
		a.stalls = true
		a.replica(100, 64)
		a.replica(100, 64)
		mean, peak := a.watch(10 * time.Second)
		assert.Greater(a, mean, 70.0)
		assert.LessOrEqual(a, peak, 100)
	})
}

func TestTapGoesAheadOfAPushOnAnyReplica(t *testing.T) {
	inVirtualTime(t, func(a *account) {
		busy, _ := a.replica(5, 64)
		idle, _ := a.replica(5, 0)
		a.watch(3 * time.Second)
		for _, throttle := range []*Throttle{busy, idle} {
			start := time.Now()
			a.send(a.Context(), throttle, Tap)
			assert.Less(a, time.Since(start), 2*time.Second, "the push has 13 s of sends waiting")
		}
		_, peak := a.watch(time.Second)
		assert.LessOrEqual(a, peak, 5)
	})
}

func TestComplaintSlowsEveryReplicaForAWhile(t *testing.T) {
	for _, rate := range []int{100, 0} {
		t.Run("", func(t *testing.T) {
			inVirtualTime(t, func(a *account) {
				complainer, _ := a.replica(rate, 4)
				a.replica(rate, 4)
				a.watch(3 * time.Second)
				before, _ := a.watch(2 * time.Second)

				complainer.SlowDown()
				complainer.SlowDown()
				a.watch(time.Second)
				slowed, _ := a.watch(time.Second)
				require.Less(a, slowed, before*0.75)
				require.Greater(a, slowed, before*0.4, "one burst of complaints halves it once")

				a.watch(5 * time.Second)
				after, _ := a.watch(2 * time.Second)
				assert.Greater(a, after, before*0.95)
			})
		})
	}
}

// The pauses cover a share that is held, one that is given up and has yet to lapse, and none.
func TestASendIsServedAfterAPauseOfAnyLength(t *testing.T) {
	inVirtualTime(t, func(a *account) {
		throttle, _ := a.replica(10, 0)
		sends := 0
		for pause := time.Duration(0); pause < 4*time.Second; pause += 70 * time.Millisecond {
			time.Sleep(pause)
			ctx, cancel := context.WithTimeout(a.Context(), 2*period)
			a.send(ctx, throttle, Tap)
			cancel()
			sends++
			require.Len(a, a.arrivals, sends, "after %v", pause)
		}
	})
}
