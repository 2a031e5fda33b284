// Package inbox receives what followers do, and answers it.
//
// A callback is acknowledged only once it is stored. If its answer is ready, that commit holds
// the answer too, which goes back as a passive reply (accept.go). Otherwise the callback becomes
// a job, keyed so that WeChat's resends collapse (event.go). tap.go follows a tap along both ways.
package inbox

import (
	"context"
	"log/slog"
	"time"

	"golang.org/x/sync/semaphore"

	"wxadvisor/internal/access/link"
	"wxadvisor/internal/account"
	"wxadvisor/internal/bulletin/morning"
	"wxadvisor/internal/compliance"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/inbox/conversation"
	"wxadvisor/internal/inbox/intent"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/market"
	"wxadvisor/internal/market/names"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/portfolio"
	"wxadvisor/internal/portfolio/risk"
	"wxadvisor/internal/portfolio/subscription"
	"wxadvisor/internal/research"
	"wxadvisor/internal/strategy"
	"wxadvisor/internal/strategy/advice"
	"wxadvisor/model"
	"wxadvisor/wechat"
)

// received is a stored callback.
type received struct {
	Event wechat.Event `json:"event"`
	At    time.Time    `json:"at"`
}

var eventJob = jobs.Kind[received]{Name: "event", Queue: jobs.Taps}

// Options are the parts and settings of an Inbox.
type Options struct {
	DB            *model.DB
	Jobs          *jobs.Store
	Gate          *compliance.Gate
	Outbox        *delivery.Outbox
	Strategies    *strategy.Service
	Advice        *advice.Desk
	Clients       *client.Service
	Holdings      *portfolio.Store
	Analyst       *risk.Analyst
	Market        *market.Service
	Morning       *morning.Writer
	Briefs        *research.Service
	Links         link.Signer
	Account       *account.Service
	Conversations *conversation.Service
	Subscriptions *subscription.Service
	Names         *names.Directory
	// Classifier is nil without a model.
	Classifier *intent.Classifier
	// HasBackend says that the firm has a backend for what is not recognised here, and
	// HasDesk that its staff use WeChat's own customer-service desk.
	HasBackend, HasDesk bool
	// Holders returns those of openids whose strategy may be personal.
	Holders func(ctx context.Context, openids []string) ([]string, error)
	// PassiveReplies lets Accept answer. It must be off unless callbacks' bodies are authenticated,
	// since the answer goes to whoever sent the callback.
	PassiveReplies bool
	// Menu is the account's menu. Typing a button's name is the same as tapping it.
	Menu   []wechat.Button
	Wall   clock.Clock
	Logger *slog.Logger
}

// Inbox stores and answers callbacks. It is safe for concurrent use.
type Inbox struct {
	Options
	words    vocabulary
	arrivals *model.Batcher[*arrival]
	// composing bounds the personal strategies that are being composed while WeChat waits, and asking the other answers.
	composing, asking *semaphore.Weighted
}

// New returns an Inbox.
func New(options Options) *Inbox {
	i := &Inbox{
		Options: options, words: newVocabulary(options.Menu),
		composing: semaphore.NewWeighted(maxComposing), asking: semaphore.NewWeighted(maxAsking),
	}
	i.arrivals = model.NewBatcher(batchSize, i.commit)
	return i
}

// Handlers returns the handlers of the inbox's jobs.
func (i *Inbox) Handlers() []jobs.Handler {
	return []jobs.Handler{
		eventJob.Handle(i.handleEvent), answerJob.Handle(i.answer), lateJob.Handle(i.answerLate),
		changedJob.Handle(i.sayChanged), questionJob.Handle(i.answerQuestion), lookUpJob.Handle(i.answerQuestion),
		noticeJob.Handle(i.notice),
		portfolioJob.Handle(i.answerPortfolio), watchlistJob.Handle(i.answerWatchlist),
		editJob.Handle(i.edit), confirmJob.Handle(i.confirm),
	}
}

// isHandled leaves out a revoked authorisation, which concerns profile data. We keep none.
func isHandled(event wechat.Event) bool {
	switch event.Event {
	case wechat.EventSubscribe, wechat.EventUnsubscribe, wechat.EventScan, wechat.EventClick, wechat.EventView,
		wechat.EventAuthCancelled:
		return true
	}
	return event.MsgType != wechat.TypeEvent
}

func (r received) reply() delivery.Reply {
	return delivery.Reply{Origin: r.Event.Key(), OpenID: r.Event.User(), AskedAt: r.At}
}

// orderedTime places the event in time: by WeChat's stamp, which has only seconds,
// and within that second by order of arrival.
func (r received) orderedTime() time.Time {
	const scale, longest = 1000, 400 * time.Second // so that every delay maps to under a second
	stamp := time.Unix(r.Event.CreateTime, 0)
	delay := min(max(r.At.Sub(stamp), -longest), longest)
	return stamp.Add((longest + delay) / scale)
}
