package market

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// ask calls a source within the timeout, and once more if it fails.
func ask[T any](ctx context.Context, s *Service, source Source, call func(context.Context) (T, error)) (T, error) {
	result, err := tryTwice(ctx, s.timeout, call)
	if !isFeed(source) { // a Feed keeps its own record
		s.outcomes.record(source.Name(), s.wall.Now(), err)
	}
	return result, s.sourceFailed(source.Name(), err)
}

func tryTwice[T any](ctx context.Context, timeout time.Duration, call func(context.Context) (T, error)) (T, error) {
	attempt := func() (result T, err error) {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		// Loads have their own goroutine, where a panic would end the process.
		defer func() {
			if r := recover(); r != nil {
				err = fmt.Errorf("panic: %v", r)
			}
		}()
		return call(ctx)
	}
	result, err := attempt()
	if !isFailure(err) {
		return result, err
	}
	if again, errAgain := attempt(); !errors.Is(errAgain, ErrPaused) {
		return again, errAgain
	}
	return result, err // the cause of the pause says more
}

func isFeed(source Source) bool {
	_, ok := source.(Feed)
	return ok
}

func isFailure(err error) bool {
	return err != nil && !errors.Is(err, ErrUnknownSymbol) && !errors.Is(err, errors.ErrUnsupported)
}

// sourceFailed logs a failure and returns it as an ErrUnavailable. Any other
// err, nil included, comes back unchanged.
func (s *Service) sourceFailed(source string, err error) error {
	if !isFailure(err) {
		return err
	}
	if !errors.Is(err, ErrPaused) { // its cause has been logged
		s.log.Warn("market source failed", "source", source, "error", err)
	}
	return fmt.Errorf("%w: %s: %w", ErrUnavailable, source, err)
}
