package tasks

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"
)

// pauseAfterWaking is asynq's TaskCheckInterval, which it sleeps once waitingClient has returned.
const pauseAfterWaking = time.Microsecond

// waitingClient is the Redis client of one asynq server. asynq has no blocking dequeue: it runs a
// script, and sleeps if that finds nothing. This client withholds the empty answer until there is
// a reason to ask again, so an idle pool costs nothing and starts a task at once.
//
// Only this process's relay needs to wake it, since every replica's relay offers every due job.
type waitingClient struct {
	*redis.Client
	queue    string
	enqueued signal
	stopping <-chan struct{}
}

func (c waitingClient) Eval(ctx context.Context, script string, keys []string, args ...any) *redis.Cmd {
	return c.waitIfEmpty(keys, c.Client.Eval(ctx, script, keys, args...))
}

func (c waitingClient) EvalSha(ctx context.Context, sha string, keys []string, args ...any) *redis.Cmd {
	return c.waitIfEmpty(keys, c.Client.EvalSha(ctx, sha, keys, args...))
}

// waitIfEmpty waits after the script, not before it, because its arguments hold the end of the task's lease.
func (c waitingClient) waitIfEmpty(keys []string, answer *redis.Cmd) *redis.Cmd {
	// Of a server's scripts, only the dequeue asks whether the queue is paused.
	if errors.Is(answer.Err(), redis.Nil) && slices.Contains(keys, "asynq:{"+c.queue+"}:paused") {
		select {
		case <-c.enqueued:
		case <-c.stopping:
		}
	}
	return answer
}
