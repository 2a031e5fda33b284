// Package metrics times and counts each stage of the service for Prometheus.
// Labels come from small fixed sets, never from a request.
package metrics

import (
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

const prefix = "wxadvisor_"

// buckets have edges at the limits that matter: a follower's 2 s and WeChat's 5 s.
var buckets = []float64{0.005, 0.025, 0.1, 0.25, 0.5, 1, 2, 5, 15, 60}

// Set is one process's metrics. It is safe for concurrent use, and a nil Set records nothing.
type Set struct {
	registry *prometheus.Registry

	requests, jobWaits, jobs, tools, engine, sends, replies *prometheus.HistogramVec
	views, refusedCalls, deliveries, strayReceipts          *prometheus.CounterVec
}

// New returns a Set that also reports on the Go runtime and the process.
func New(version string) *Set {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector())
	registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	with.NewGauge(prometheus.GaugeOpts{
		Name: prefix + "build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": version},
	}).Set(1)
	timer := func(name, help string, labels ...string) *prometheus.HistogramVec {
		opts := prometheus.HistogramOpts{Name: prefix + name + "_seconds", Help: help, Buckets: buckets}
		return with.NewHistogramVec(opts, labels)
	}
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: prefix + name + "_total", Help: help}, labels)
	}
	s := &Set{
		registry:      registry,
		requests:      timer("http_request", "HTTP requests, WeChat's callbacks among them.", "route", "code"),
		jobWaits:      timer("job_wait", "From when a job is due to its first start.", "queue"),
		jobs:          timer("job", "Runs of jobs.", "kind", "outcome"),
		tools:         timer("tool", "MCP tool calls, by engines and by outside clients.", "tool", "outcome"),
		engine:        timer("engine", "Calls to the strategy engine, and whether the answer passed its checks.", "outcome"),
		sends:         timer("send", "Calls that send a message.", "channel", "outcome"),
		replies:       timer("reply", "From a follower's callback to the sending of its answer."),
		views:         counter("views", "Instruments for which a view was written, or why not.", "outcome"),
		refusedCalls:  counter("model_calls_refused", "Model calls that a spent budget refused.", "limit"),
		deliveries:    counter("deliveries", "Ledger rows that reached a state.", "channel", "state", "reason"),
		strayReceipts: counter("stray_receipts", "Receipts that matched no ledger row."),
	}
	s.replies.WithLabelValues()
	s.strayReceipts.WithLabelValues()
	return s
}

// Handler serves the metrics. Those that cannot be read are left out.
func (s *Set) Handler() http.Handler {
	opts := promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError, MaxRequestsInFlight: 4}
	return promhttp.HandlerFor(s.registry, opts)
}

// Request records an HTTP request. The route is a pattern, such as /s/:token.
func (s *Set) Request(route string, status int, took time.Duration) {
	if s != nil {
		s.requests.WithLabelValues(route, strconv.Itoa(status)).Observe(took.Seconds())
	}
}

// JobWait records how long a job waited for a worker.
func (s *Set) JobWait(queue string, waited time.Duration) {
	if s != nil {
		s.jobWaits.WithLabelValues(queue).Observe(waited.Seconds())
	}
}

// Job records one run of a job.
func (s *Set) Job(kind, outcome string, took time.Duration) {
	if s != nil {
		s.jobs.WithLabelValues(kind, outcome).Observe(took.Seconds())
	}
}

// Tool records a call to an MCP tool.
func (s *Set) Tool(name, outcome string, took time.Duration) {
	if s != nil {
		s.tools.WithLabelValues(name, outcome).Observe(took.Seconds())
	}
}

// Engine records a call to the strategy engine.
func (s *Set) Engine(outcome string, took time.Duration) {
	if s != nil {
		s.engine.WithLabelValues(outcome).Observe(took.Seconds())
	}
}

// View counts an attempt at one instrument's view.
func (s *Set) View(outcome string) {
	if s != nil {
		s.views.WithLabelValues(outcome).Inc()
	}
}

// ModelCallRefused counts a model call that a limit of the budget refused.
func (s *Set) ModelCallRefused(limit string) {
	if s != nil {
		s.refusedCalls.WithLabelValues(limit).Inc()
	}
}

// Send records a call to WeChat or to a robot.
func (s *Set) Send(channel, outcome string, took time.Duration) {
	if s != nil {
		s.sends.WithLabelValues(channel, outcome).Observe(took.Seconds())
	}
}

// Reply records how long a follower waited for an answer.
func (s *Set) Reply(waited time.Duration) {
	if s != nil {
		s.replies.WithLabelValues().Observe(waited.Seconds())
	}
}

// Deliveries counts ledger rows that have reached a state.
func (s *Set) Deliveries(channel, state, reason string, rows int) {
	if s != nil {
		s.deliveries.WithLabelValues(channel, state, reason).Add(float64(rows))
	}
}

// StrayReceipts counts receipts that were dropped because they matched no ledger row.
func (s *Set) StrayReceipts(receipts int) {
	if s != nil {
		s.strayReceipts.WithLabelValues().Add(float64(receipts))
	}
}
