package metrics

import "strconv"

// These methods create series at zero. Prometheus sees no increase in a series that first
// appears with a count, so alerts would miss the first event.

// ExpectRequests starts a route's series.
func (s *Set) ExpectRequests(route string, statuses ...int) {
	for _, status := range statuses {
		s.requests.WithLabelValues(route, strconv.Itoa(status))
	}
}

// ExpectEngine starts the engine's series.
func (s *Set) ExpectEngine(outcomes ...string) {
	for _, outcome := range outcomes {
		s.engine.WithLabelValues(outcome)
	}
}

// ExpectRefusedCalls starts the series of one limit on model calls.
func (s *Set) ExpectRefusedCalls(limit string) { s.refusedCalls.WithLabelValues(limit) }

// ExpectSends starts one series of calls that send.
func (s *Set) ExpectSends(channel, outcome string) { s.sends.WithLabelValues(channel, outcome) }

// ExpectDeliveries starts one series of ledger rows.
func (s *Set) ExpectDeliveries(channel, state, reason string) {
	s.deliveries.WithLabelValues(channel, state, reason)
}
