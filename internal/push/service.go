package push

import (
	"log/slog"
	"sync/atomic"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/model"
)

// Options are the parts and settings of a Service and a Worker.
type Options struct {
	DB   *model.DB
	Jobs *jobs.Store
	// Sources has one for each topic that may be pushed.
	Sources map[follower.Topic]Source
	Gate    *compliance.Gate
	Outbox  *delivery.Outbox
	// Followers asks WeChat who follows. Only a Worker cannot do without.
	Followers follower.Lookup
	Market    *market.Service
	Policy    Policy
	Wall      clock.Clock
	Logger    *slog.Logger
}

// Service holds the use cases of pushes. It is safe for concurrent use.
type Service struct {
	store
	audit audit.Log
}

// New returns a Service.
func New(options Options) *Service {
	return &Service{store: store{options}, audit: audit.Log{DB: options.DB, Wall: options.Wall}}
}

// Worker carries out the pushes that a Service has committed. A process needs one.
type Worker struct {
	store
	// inFlight and connections bound what pushes are sending at once.
	inFlight    slots
	connections chan struct{}
	writers     writers
	outage      *outage
	portion     *portion
	// awaited counts the pushes to one person whose advice is being written.
	awaited atomic.Int32
}

// NewWorker returns a Worker.
func NewWorker(options Options) *Worker {
	return &Worker{
		store: store{options}, inFlight: slots{free: maxInFlight}, connections: make(chan struct{}, maxConnections),
		writers: writers{byPush: map[string]*writer{}}, outage: newOutage(),
		portion: newPortion(options.Policy.SendRate),
	}
}

var (
	listJob  = jobs.Kind[listing]{Name: "list", Queue: jobs.Background}
	chunkJob = jobs.Kind[chunk]{Name: "chunk", Queue: jobs.Bulk}
	// closeJob ends what is left of a push when it is cancelled or expires. Its payload is the push's id.
	closeJob = jobs.Kind[string]{Name: "close", Queue: jobs.Background}
)

// Handlers returns the handlers of the worker's jobs.
func (w *Worker) Handlers() []jobs.Handler {
	return []jobs.Handler{listJob.Handle(w.listRecipients), chunkJob.Handle(w.sendChunk), closeJob.Handle(w.close)}
}
