// Package urgency marks the work that a person is waiting for, so that shared resources
// such as the model and the feeds can serve it before bulk work.
package urgency

import "context"

type key struct{}

// Mark returns a context for work that a person is waiting for.
func Mark(ctx context.Context) context.Context { return context.WithValue(ctx, key{}, true) }

// Is reports whether ctx, or a context that it was derived from, is marked.
func Is(ctx context.Context) bool { return ctx.Value(key{}) != nil }
