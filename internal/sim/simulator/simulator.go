// Package simulator simulates WeChat for the demo, the tests and the benchmarks.
//
// A [Server] is the Official Account API, the sender of callbacks, the
// followers' phones and the three group robots. It is strict, so that a
// mistake fails here and not on a live account, and it shares no protocol code
// with the service, so that the two cannot agree on the same mistake.
package simulator

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

// Server is one simulated Official Account. It is safe for concurrent use.
type Server struct {
	opts    Options
	cipher  *messageCipher // nil in plain mode
	client  *http.Client
	handler http.Handler

	lifetime context.Context // ends at Close
	stop     context.CancelFunc
	workers  sync.WaitGroup

	callbackURL atomic.Pointer[url.URL]
	lastID      atomic.Int64
	warnLost    rate.Sometimes

	// Each of these has its own lock.
	tokens   tokenStore
	grants   grantStore
	media    mediaStore
	quotas   quotaCounter
	contents contentCache
	receipts receiptQueue
	faults   faultList
	traffic  traffic
	robots   []*robot

	mu                sync.Mutex // guards the fields below and every user
	users             map[string]*user
	userOrder         []*user          // in order of creation, which is the order of user/get
	watchedChats      map[string]*chat // phones being watched whose owners do not exist yet
	unreached         map[string]Unreached
	repliedTo         map[Callback]bool // what Deliver has sent, and whether it has had a passive reply
	menu              []button          // made through the API
	office            BackOffice
	delivered         int // templates that reached a phone
	usersWithMultiple int // users holding more than one
}

// firstID is far above 2^53, so a client that reads ids as floats corrupts them.
const firstID = 3_500_000_000_000_000_000

// New starts a simulator. The caller serves it over HTTP, and closes it.
func New(opts Options) (*Server, error) {
	s := &Server{
		opts:         opts.withDefaults(),
		warnLost:     rate.Sometimes{Interval: 10 * time.Second},
		tokens:       tokenStore{byValue: map[string]*token{}},
		grants:       grantStore{byCode: map[string]*grant{}},
		traffic:      traffic{calls: map[string]int{}},
		users:        map[string]*user{},
		watchedChats: map[string]*chat{},
		unreached:    map[string]Unreached{},
		repliedTo:    map[Callback]bool{},
	}
	if err := s.configure(); err != nil {
		return nil, fmt.Errorf("simulator: %w", err)
	}
	// Starting from the time keeps a restarted simulator from reusing ids.
	s.lastID.Store(firstID + s.opts.Clock.Now().UnixMicro())
	s.client = &http.Client{
		Transport:     &http.Transport{MaxIdleConnsPerHost: s.opts.ReceiptWorkers + 64, DisableCompression: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}

	mux := http.NewServeMux()
	s.routeAPI(mux)
	s.routeControl(mux)
	routePhone(mux)
	mux.HandleFunc("GET /sim/media/{id}", s.showMedia)
	mux.HandleFunc("GET "+PathAuthorize, s.authorize)
	mux.HandleFunc("POST /sim/browser/{openid}", handOverBrowser)
	s.handler = http.NewCrossOriginProtection().Handler(mux)

	s.lifetime, s.stop = context.WithCancel(context.Background())
	s.receipts.changed.L = &s.receipts.mu
	for range s.opts.ReceiptWorkers {
		s.workers.Go(s.deliverReceipts)
	}
	return s, nil
}

func (s *Server) configure() (err error) {
	if err = s.opts.validate(); err != nil {
		return err
	}
	if s.opts.Mode != ModePlain {
		if s.cipher, err = newMessageCipher(s.opts.AESKey, s.opts.AppID); err != nil {
			return err
		}
	}
	if err = s.SetBackOffice(s.opts.BackOffice); err != nil {
		return err
	}
	if s.robots, err = newRobots(s.opts.Robots); err != nil {
		return err
	}
	if s.opts.CallbackURL == "" {
		return nil
	}
	return s.SetCallbackURL(s.opts.CallbackURL)
}

// ServeHTTP serves WeChat's API, the robots, the control API and the phone page.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.handler.ServeHTTP(w, r) }

// Close drops pending receipts and releases every waiting request. Call it
// before shutting down the HTTP server, which would wait for those requests.
func (s *Server) Close() {
	s.receipts.mu.Lock()
	s.stop()
	s.receipts.changed.Broadcast()
	s.receipts.mu.Unlock()
	s.workers.Wait()
	s.client.CloseIdleConnections()
}

// SetCallbackURL says where callbacks go from now on, pending receipts included.
func (s *Server) SetCallbackURL(address string) error {
	u, ok := parseWebURL(address)
	if !ok {
		return fmt.Errorf("callback URL %q is not an http or https address", address)
	}
	s.callbackURL.Store(u)
	return nil
}

func parseWebURL(address string) (*url.URL, bool) {
	u, err := url.Parse(address)
	return u, err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != ""
}
