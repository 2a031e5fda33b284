package urgency_test

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"

	"wxadvisor/internal/platform/urgency"
)

func TestMarkedWorkHasAReserveAndGoesFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slots, releases := urgency.NewSlots(2), map[string]func(){}
		var served []string
		take := func(ctx context.Context, name string) {
			go func() {
				if release, err := slots.Take(ctx); err == nil {
					served, releases[name] = append(served, name), release
				}
			}()
			synctest.Wait()
		}
		do := func(step func()) {
			step()
			synctest.Wait()
		}
		joined, promote := urgency.Promotable(t.Context())
		impatient, giveUp := context.WithCancel(urgency.Mark(t.Context()))

		take(t.Context(), "first batch")
		take(t.Context(), "second batch")
		take(joined, "joined batch")
		assert.Equal(t, []string{"first batch"}, served, "one slot is kept free")
		do(promote)
		assert.Equal(t, []string{"first batch", "joined batch"}, served)

		take(impatient, "cancelled")
		take(urgency.Mark(t.Context()), "tap")
		do(giveUp)
		do(releases["first batch"])
		do(releases["joined batch"])
		assert.Equal(t, []string{"first batch", "joined batch", "tap", "second batch"}, served)
	})
}
