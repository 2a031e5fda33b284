package conversation

import (
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/model"
)

// accept takes a reply that has passed its checks.
func (d desk) accept(id string) error {
	row := model.StaffReply{ID: id, OpenID: "oA", Content: "您好"}
	return d.DB.Write(d.tb.Context(), func(tx *model.Tx) error { return d.queue(tx, tester, row, false) })
}

func (d desk) record(origin string, state model.DeliveryState, detail string) {
	row := model.Delivery{
		Origin: origin, OpenID: "oA", Channel: model.ChannelText, State: state, Detail: detail, CreatedAt: model.MillisOf(d.clock.Now()),
	}
	require.NoError(d.tb, d.DB.Write(d.tb.Context(), func(tx *model.Tx) error { return tx.Create(&row).Error }))
}

func TestWhatUsesTheAllowance(t *testing.T) {
	eachDesk(t, func(t *testing.T, d desk) {
		left := func() int { return d.thread("oA").RepliesLeft }
		asked := d.write("oA", "在吗", unclear)
		d.record(asked.Key, model.Delivered, model.PassiveReply)
		d.record(model.NewID(), model.Delivered, "")
		assert.Equal(t, 5, left(), "neither a passive reply nor the answer to a tap")
		d.record(asked.Key+"/2", model.Delivered, "")
		assert.Equal(t, 4, left())

		for _, id := range []string{"sent", "failed", "retried", "waiting"} {
			require.NoError(t, d.accept(id))
		}
		assert.ErrorIs(t, d.accept("sixth"), errAllowanceSpent)
		assert.NoError(t, d.accept("waiting"), "a repeat")
		d.record("sent", model.Delivered, "")
		d.record("failed", model.Failed, "")
		d.record("retried", model.Queued, "")
		assert.Equal(t, 1, left())

		d.write("oA", "还在吗", unclear)
		assert.Equal(t, 3, left(), "two have yet to go")
		d.clock.Advance(time.Second)
		d.record(model.NewID(), model.Skipped, allowanceSpent)
		assert.Zero(t, left())
	})
}

func TestColleaguesCannotOverspendTheAllowance(t *testing.T) {
	eachDesk(t, func(t *testing.T, d desk) {
		d.write("oA", "在吗", unclear)
		var colleagues sync.WaitGroup
		for i := range 2 * Allowance {
			colleagues.Go(func() {
				if err := d.accept(fmt.Sprint(i)); !errors.Is(err, errAllowanceSpent) {
					assert.NoError(t, err)
				}
			})
		}
		colleagues.Wait()
		assert.Equal(t, Allowance, d.jobs(sendJob.Name))
	})
}
