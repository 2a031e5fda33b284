package market

import (
	"context"
	"errors"
	"fmt"
	"time"

	"wxadvisor/internal/market/pace"
)

// callSource calls a source within the timeout, and once more if it fails.
func callSource[T any](
	ctx context.Context, s *Service, source Source, call func(context.Context) (T, error),
) (T, error) {
	result, err := tryTwice(ctx, s.timeout, call)
	if !isFeed(source) { // a Feed keeps its own record
		s.healthRecords.record(source.Name(), s.wall.Now(), err)
	}
	return result, s.asUnavailable(source.Name(), err)
}

func tryTwice[T any](ctx context.Context, timeout time.Duration, call func(context.Context) (T, error)) (T, error) {
	result, err := tryOnce(ctx, timeout, call)
	if !isFailure(err) || errors.Is(err, pace.ErrBusy) {
		return result, err
	}
	if again, errAgain := tryOnce(ctx, timeout, call); !errors.Is(errAgain, ErrPaused) {
		return again, errAgain
	}
	return result, err // the cause of the pause says more
}

// tryOnce turns a panic into an error, because a cache's loads run on their own
// goroutine, where one would end the process. Waiting for a permit is no part of the limit.
func tryOnce[T any](ctx context.Context, limit time.Duration, call func(context.Context) (T, error)) (_ T, err error) {
	ctx, cancel := pace.WithTimeout(ctx, limit)
	defer cancel()
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("panic: %v", r)
		} else if errors.Is(err, context.Canceled) && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
	}()
	return call(ctx)
}

func isFeed(source Source) bool {
	_, ok := source.(Feed)
	return ok
}

func isFailure(err error) bool {
	return err != nil && !errors.Is(err, ErrUnknownSymbol) && !errors.Is(err, errors.ErrUnsupported)
}

// asUnavailable logs a failure and returns it as an ErrUnavailable. Any other
// err, nil included, comes back unchanged.
func (s *Service) asUnavailable(source string, err error) error {
	if !isFailure(err) {
		return err
	}
	if !errors.Is(err, ErrPaused) { // its cause has been logged
		s.logFailure("market source failed", source, err)
	}
	return fmt.Errorf("%w: %s: %w", ErrUnavailable, source, err)
}

// logFailure does not blame a source for our own rate limit.
func (s *Service) logFailure(message, source string, err error) {
	if errors.Is(err, pace.ErrBusy) {
		message = "a request gave up waiting for our rate limit"
	}
	s.log.Warn(message, "source", source, "error", err)
}
