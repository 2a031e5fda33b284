package tasks

// signal wakes one goroutine. Any number raised while it is busy count as one, and none is lost.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}
