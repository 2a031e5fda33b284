package tasks

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"wxadvisor/internal/jobs"
	"wxadvisor/internal/platform/clock"
)

// lookEvery bounds the wait of a job that nobody announces, such as one added by a command.
const lookEvery = 250 * time.Millisecond

// relays holds a process's relay for each queue.
type relays map[jobs.Queue]*relay

// watchStore wakes each relay when its next job falls due, and at every look while it has due jobs.
// One query serves all the queues.
func (rs relays) watchStore(ctx context.Context, store *jobs.Store, log *slog.Logger) {
	logSometimes := rate.Sometimes{Interval: 10 * time.Second}
	for {
		waits, err := store.UntilDue(ctx)
		if err != nil && ctx.Err() == nil {
			logSometimes.Do(func() { log.Error("jobs are waiting: cannot look for them", "error", err) })
		}
		pause := lookEvery
		for queue, wait := range waits {
			if wait > 0 {
				pause = min(pause, wait)
			} else {
				rs[queue].wake.raise()
			}
		}
		if clock.Sleep(ctx, pause) != nil {
			return
		}
	}
}

// listen wakes the relays that Announce names. The subscription reconnects by itself.
func (rs relays) listen(ctx context.Context, redis *Redis, namespace string) {
	subscription := redis.client.Subscribe(ctx, dueChannel(namespace))
	defer context.AfterFunc(ctx, func() { _ = subscription.Close() })()
	for message := range subscription.Channel() {
		if relay, ok := rs[jobs.Queue(message.Payload)]; ok {
			relay.wake.raise()
		}
	}
}

// Announce wakes other processes' workers for the jobs that this one adds, until ctx ends. It is
// for a process that has no Workers. Adding a job never waits for it.
func Announce(ctx context.Context, redis *Redis, store *jobs.Store, namespace string) {
	var announcers sync.WaitGroup
	for _, p := range pools {
		announcers.Go(func() {
			for {
				select {
				case <-ctx.Done():
					return
				case <-store.Added(p.queue):
					// If this fails, the workers find the job at their next look.
					redis.client.Publish(ctx, dueChannel(namespace), string(p.queue))
				}
			}
		})
	}
	announcers.Wait()
}

func dueChannel(namespace string) string { return "wxadvisor-" + namespace + "-due" }
