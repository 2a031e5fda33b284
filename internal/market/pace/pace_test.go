package pace_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/time/rate"

	"wxadvisor/internal/market/pace"
	"wxadvisor/internal/platform/urgency"
)

// drained returns a limiter whose next permit is due after every.
func drained(t *testing.T, every time.Duration) *pace.Limiter {
	limiter := pace.NewLimiter(rate.Every(every), 1)
	require.NoError(t, limiter.Wait(t.Context()))
	return limiter
}

func TestPermitsGoToWhoeverIsAwaitedMost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limiter, served, tap := drained(t, time.Second), make(chan string), urgency.Mark(t.Context())
		ask := func(ctx context.Context, name string) {
			go func() {
				assert.NoError(t, limiter.Wait(ctx))
				served <- name
			}()
			synctest.Wait()
		}
		abandoned, work := pace.Begin(tap)
		work.Await(tap)()
		outer, outerWork := pace.Begin(t.Context())
		inner, innerWork := pace.Begin(outer)
		defer outerWork.Await(t.Context())()
		defer innerWork.Await(outer)()

		ask(abandoned, "abandoned")
		ask(t.Context(), "first bulk")
		ask(t.Context(), "second bulk")
		ask(tap, "tap")
		assert.Equal(t, "tap", <-served)
		ask(tap, "later tap")
		ask(inner, "joined")
		defer outerWork.Await(tap)()
		for _, want := range []string{"joined", "later tap", "first bulk", "second bulk", "abandoned"} {
			assert.Equal(t, want, <-served)
		}
	})
}

func TestATimeoutStopsWhileAwaitedWorkIsQueued(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limiter, start := drained(t, time.Minute), time.Now()
		shared, work := pace.Begin(t.Context())
		go func() { assert.NoError(t, limiter.Wait(shared)) }()
		ctx, cancel := pace.WithTimeout(t.Context(), 3*time.Second)
		defer cancel()
		time.Sleep(time.Second)
		defer work.Await(ctx)()

		<-ctx.Done()
		assert.Equal(t, time.Minute+2*time.Second, time.Since(start))
		assert.Equal(t, context.DeadlineExceeded, context.Cause(ctx))
	})
}

func TestEveryWaitEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limiter, start := drained(t, time.Hour), time.Now()
		require.ErrorIs(t, limiter.Wait(t.Context()), pace.ErrBusy)
		assert.Equal(t, pace.MaxWait, time.Since(start))

		impatient, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		require.ErrorIs(t, limiter.Wait(impatient), context.DeadlineExceeded)

		down := errors.New("down")
		time.AfterFunc(time.Second, func() { limiter.Refuse(down) })
		require.ErrorIs(t, limiter.Wait(t.Context()), down)
		time.Sleep(time.Hour) // for the limiter's goroutine to end
	})
}
