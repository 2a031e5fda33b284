package e2e

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/require"

	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/sim/simulator"
	"wxadvisor/wechat"
)

// trick is played on the next so many requests.
type trick struct{ left, played atomic.Int64 }

func (t *trick) arm(requests int64) { t.left.Store(requests) }

func (t *trick) strikes() bool {
	if t.left.Add(-1) < 0 {
		return false
	}
	t.played.Add(1)
	return true
}

// serveLoopback serves handler until the test ends, and returns its URL.
func (d *desk) serveLoopback(handler http.Handler) string {
	server := httptest.NewServer(handler)
	d.Cleanup(server.Close)
	return server.URL
}

// proxyTo answers 502 when the host that it picks does not answer.
func proxyTo(host func() string) http.Handler {
	return &httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = "http", host() },
		Transport: &http.Transport{MaxIdleConnsPerHost: 64, IdleConnTimeout: 10 * time.Second},
		ErrorLog:  log.New(io.Discard, "", 0),
	}
}

// answerOf has handler answer a request whose body has been read.
func answerOf(handler http.Handler, r *http.Request, body []byte) *httptest.ResponseRecorder {
	answer, again := httptest.NewRecorder(), r.Clone(r.Context())
	again.Body = io.NopCloser(bytes.NewReader(body))
	handler.ServeHTTP(answer, again)
	return answer
}

func passOn(w http.ResponseWriter, answer *httptest.ResponseRecorder) {
	maps.Copy(w.Header(), answer.Header())
	w.WriteHeader(answer.Code)
	_, _ = answer.Body.WriteTo(w) // fails only when the caller has gone
}

// stallAfter is how slow an answer shows that the machine has stalled for long
// enough to lose a worker its lease, which is a crash as far as its job can tell.
const stallAfter = 2 * time.Second

// frontDoor is the load balancer at the public URL. It notes what the service acknowledges.
type frontDoor struct {
	loseAnswer, loseReceipt, doubleReceipt trick

	receiver *wechat.Receiver
	proxy    http.Handler

	mu       sync.Mutex
	backends []string
	turn     int
	actions  map[actionID]*seenAction
	receipts map[int64]bool // acknowledged, by message id
	stalls   []period
}

func newFrontDoor(d *desk) *frontDoor {
	account := d.process().Config.WeChat
	receiver, err := wechat.NewReceiver(wechat.ReceiverOptions{AppID: account.AppID, Token: account.Token, AESKey: account.AESKey, Mode: wechat.Safe})
	require.NoError(d, err)
	door := &frontDoor{receiver: receiver, actions: map[actionID]*seenAction{}, receipts: map[int64]bool{}}
	door.proxy = proxyTo(door.nextBackend)
	server := &httptest.Server{Listener: d.listener, Config: &http.Server{Handler: door}}
	server.Start()
	d.Cleanup(server.Close)
	return door
}

func (f *frontDoor) replace(former, address string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.backends = append(slices.DeleteFunc(f.backends, func(backend string) bool { return backend == former }), address)
}

func (f *frontDoor) nextBackend() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.turn++
	return f.backends[f.turn%len(f.backends)]
}

func (f *frontDoor) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	event, notCallback := f.receiver.Open(r.URL.Query(), body)
	if event.IsReceipt() && f.loseReceipt.strikes() {
		_, _ = io.WriteString(w, "success")
		return
	}
	if event.IsReceipt() && f.doubleReceipt.strikes() {
		answerOf(f.proxy, r, body)
	}
	asked := time.Now()
	answer := answerOf(f.proxy, r, body)
	lost := !event.IsReceipt() && f.loseAnswer.strikes()
	if notCallback == nil {
		passedOn := !lost && r.Context().Err() == nil && isPassiveReply(answer.Body.Bytes())
		f.note(event, asked, answer.Code == http.StatusOK, passedOn)
	}
	if lost {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	passOn(w, answer)
}

func (f *frontDoor) note(event wechat.Event, asked time.Time, acknowledged, passedReply bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if now := time.Now(); now.Sub(asked) > stallAfter {
		f.stalls = append(f.stalls, period{asked, now})
	}
	if event.IsReceipt() {
		if acknowledged {
			f.receipts[event.TemplateMsgID] = true
		}
		return
	}
	id := actionID{openid: event.From, event: event.Event, second: event.CreateTime}
	if f.actions[id] == nil {
		f.actions[id] = &seenAction{actionID: id}
	}
	action := f.actions[id]
	action.origins = append(action.origins, event.Key())
	action.acknowledged = action.acknowledged || acknowledged
	action.failed = action.failed || !acknowledged
	if passedReply {
		action.replies++
	}
}

// wiretap stands between the service and the simulator, and notes every send.
type wiretap struct {
	// answerLate holds a template's answer back, so that its receipt comes first.
	answerLate trick

	wx        *simulator.Server
	openTexts atomic.Int64

	mu    sync.Mutex
	calls []seenCall
}

func newWiretap(d *desk) *wiretap {
	wire := &wiretap{wx: d.wx}
	d.set("WECHAT__API_BASE=" + d.serveLoopback(wire))
	return wire
}

// awaitCall waits a moment for a reply to be under way, since a crash hurts most then.
func (t *wiretap) awaitCall() {
	for deadline := time.Now().Add(time.Second); t.openTexts.Load() == 0 && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
	}
}

func (t *wiretap) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	isText := r.URL.Path == simulator.PathCustomSend
	if !isText && r.URL.Path != simulator.PathTemplateSend {
		t.wx.ServeHTTP(w, r)
		return
	}
	var send struct {
		ToUser, URL string
		Text        struct{ Content string }
	}
	body, err := io.ReadAll(r.Body)
	if err != nil || json.Unmarshal(body, &send) != nil {
		return
	}
	if isText {
		t.openTexts.Add(1)
		defer t.openTexts.Add(-1)
	}
	call := seenCall{wording: wording{openid: send.ToUser, text: cmp.Or(send.URL, send.Text.Content)}}
	defer func() { // the simulator hangs up by panicking
		call.ended = time.Now()
		t.mu.Lock()
		defer t.mu.Unlock()
		t.calls = append(t.calls, call)
	}()
	answer := answerOf(t.wx, r, body)
	if !isText && t.answerLate.strikes() {
		_ = clock.Sleep(r.Context(), 500*time.Millisecond)
	}
	var status struct{ ErrCode int }
	call.answered = json.Unmarshal(answer.Body.Bytes(), &status) == nil && r.Context().Err() == nil
	call.errCode = status.ErrCode
	passOn(w, answer)
}
