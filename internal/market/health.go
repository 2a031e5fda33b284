package market

import (
	"sync"
	"time"
)

// BreakerState says whether requests are reaching a host.
type BreakerState string

// The states of a circuit breaker.
const (
	BreakerClosed   BreakerState = "closed"    // requests go through
	BreakerOpen     BreakerState = "open"      // the host is being left alone
	BreakerHalfOpen BreakerState = "half-open" // the next request is a trial
)

// SourceHealth is what this process has seen of one part of a source.
type SourceHealth struct {
	Name        string       // as in the configuration
	Part        string       // quotes, bars, nav, search or lists; empty for a source in one piece
	Breaker     BreakerState // always closed for a part that has no breaker
	LastSuccess time.Time    // zero: never
	LastFailure time.Time
	LastError   string // holds no URL
}

// Health reports on every source of prices in the configured order, without
// calling any. A feed has an entry for each of its hosts.
func (s *Service) Health() []SourceHealth {
	var report []SourceHealth
	for _, source := range s.sources {
		if feed, ok := source.(Feed); ok {
			report = append(report, feed.Health()...)
		} else {
			report = append(report, s.healthRecords.of(source.Name()))
		}
	}
	return report
}

// healthRecords is the health of the sources that do not keep their own.
type healthRecords struct {
	mu     sync.Mutex
	byName map[string]SourceHealth
}

func (o *healthRecords) record(name string, now time.Time, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.byName == nil {
		o.byName = map[string]SourceHealth{}
	}
	h := o.byName[name]
	if isFailure(err) {
		h.LastFailure, h.LastError = now, err.Error()
	} else {
		h.LastSuccess = now
	}
	o.byName[name] = h
}

func (o *healthRecords) of(name string) SourceHealth {
	o.mu.Lock()
	defer o.mu.Unlock()
	h := o.byName[name]
	h.Name, h.Breaker = name, BreakerClosed
	return h
}
