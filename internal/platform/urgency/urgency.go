// Package urgency marks the work that a person is waiting for, so that shared resources
// such as the model and the feeds can serve it before bulk work.
package urgency

import (
	"context"
	"sync"
)

// key holds a channel that is closed once the work is marked.
type key struct{}

var closed = func() chan struct{} {
	c := make(chan struct{})
	close(c)
	return c
}()

// Mark returns a context for work that a person is waiting for.
func Mark(ctx context.Context) context.Context { return context.WithValue(ctx, key{}, closed) }

// Promotable returns a context for work that a person may come to wait for, which promote then marks.
func Promotable(ctx context.Context) (_ context.Context, promote func()) {
	if Is(ctx) {
		return ctx, func() {}
	}
	c := make(chan struct{})
	return context.WithValue(ctx, key{}, c), sync.OnceFunc(func() { close(c) })
}

// Marked returns a channel that is closed once ctx is marked. It is nil if that can never be.
func Marked(ctx context.Context) <-chan struct{} {
	c, _ := ctx.Value(key{}).(chan struct{})
	return c
}

// Is reports whether ctx, or a context that it was derived from, is marked.
func Is(ctx context.Context) bool {
	select {
	case <-Marked(ctx):
		return true
	default:
		return false
	}
}
