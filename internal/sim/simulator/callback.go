package simulator

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"wxadvisor/internal/platform/clock"
)

const (
	typeEvent = "event"
	typeText  = "text"

	eventFollow   = "subscribe"
	eventUnfollow = "unsubscribe"
	eventScan     = "SCAN"
	eventClick    = "CLICK"
	eventView     = "VIEW"
	eventReceipt  = "TEMPLATESENDJOBFINISH"

	maxAnswerBytes = 64 << 10
	serviceError   = "该公众号提供的服务出现故障，请稍后再试"
)

var errNoCallbackURL = errors.New("no callback URL is set")

// Ack is the service's answer to one delivery of a callback.
type Ack struct {
	Status    int           `json:"status"`
	Body      string        `json:"body"`
	Took      time.Duration `json:"took_ns"`
	Reply     string        `json:"reply,omitempty"`     // of a passive reply, as Message.Text
	Kind      string        `json:"kind,omitempty"`      // of a passive reply, as Message.Kind
	Malformed string        `json:"malformed,omitempty"` // why WeChat would not accept the answer
	Diverted  bool          `json:"diverted,omitempty"`  // the message went to WeChat's desk instead

	shown *content // nil without a passive reply
}

// VerifyURL runs the check that WeChat makes when a callback URL is saved.
func (s *Server) VerifyURL(ctx context.Context) error {
	query, echo := s.signedQuery(), strconv.FormatInt(rand.Int64(), 10)
	query.Set("echostr", echo)
	ack, err := s.exchange(ctx, http.MethodGet, "verify", envelope{query: query})
	if err != nil {
		return fmt.Errorf("verify URL: %w", err)
	}
	if ack.Status != http.StatusOK || ack.Body != echo {
		return fmt.Errorf("verify URL: the answer (HTTP %d) is not echostr", ack.Status)
	}
	return nil
}

// Deliver makes one attempt at any callback. WeChat's side of it, such as
// opening a message window, happens the first time only, so delivering the same
// value again is a resend, of whose passive replies the phone shows the first.
// The error is nil whenever an answer came in time.
func (s *Server) Deliver(ctx context.Context, c Callback) (Ack, error) {
	c = s.withDefaults(c)
	if c.isUserAction() && !s.applyOnce(c) {
		return Ack{Diverted: true}, nil
	}
	ack, err := s.attempt(ctx, c, s.wrap(c))
	if err == nil && (ack.shown == nil || s.isFirstReply(c)) {
		s.showAnswer(c, ack.shown, ack.Malformed != "")
	}
	return ack, err
}

// applyOnce applies an action unless it is a resend, and reports whether it goes to the callback URL.
func (s *Server) applyOnce(c Callback) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, isResend := s.repliedTo[c]; isResend {
		return true
	}
	s.apply(c)
	if s.divert(c) {
		return false
	}
	s.repliedTo[c] = false
	return true
}

func (s *Server) isFirstReply(c Callback) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	replied := s.repliedTo[c]
	s.repliedTo[c] = true
	return !replied
}

func (s *Server) withDefaults(c Callback) Callback {
	c.ToUserName = cmp.Or(c.ToUserName, s.opts.AccountID)
	c.CreateTime = cmp.Or(c.CreateTime, s.opts.Clock.Now().Unix())
	if c.MsgType == "" && c.Event != "" {
		c.MsgType = typeEvent
	}
	return c
}

func (c Callback) name() string { return cmp.Or(c.Event, c.MsgType) }

// deliverWithResends delivers c until it is answered, at most attempts times (0 is no
// limit). It fails unless WeChat would accept the answer.
func (s *Server) deliverWithResends(ctx context.Context, c Callback, attempts int) (Ack, error) {
	wrapped := s.wrap(c)
	for n := 1; ; n++ {
		ack, err := s.attempt(ctx, c, wrapped)
		resend := err != nil || ack.Status >= http.StatusInternalServerError && !s.opts.NoResendOn5xx
		if err == nil && ack.Malformed != "" {
			err = errors.New(ack.Malformed)
		}
		if err == nil {
			return ack, nil
		}
		if !resend || n == attempts || errors.Is(err, errNoCallbackURL) {
			return ack, fmt.Errorf("%s callback, attempt %d: %w", c.name(), n, err)
		}
		if err := cmp.Or(ctx.Err(), clock.Sleep(ctx, s.opts.ResendDelay-ack.Took)); err != nil {
			return ack, fmt.Errorf("%s callback: %w", c.name(), err)
		}
		if !s.opts.ResendIdentical {
			wrapped = s.wrap(c)
		}
	}
}

func (s *Server) attempt(ctx context.Context, c Callback, wrapped envelope) (Ack, error) {
	ack, err := s.exchange(ctx, http.MethodPost, c.name(), wrapped)
	if err != nil {
		return ack, err
	}
	var problem error
	if ack.Status != http.StatusOK {
		problem = fmt.Errorf("the service answered HTTP %d", ack.Status)
	} else {
		ack.shown, problem = s.readReply(c, ack.Body)
	}
	if ack.shown != nil {
		ack.Kind, ack.Reply = ack.shown.kind, ack.shown.text
	}
	if problem != nil {
		ack.Malformed = problem.Error()
	}
	return ack, nil
}

// exchange makes one request to the service, and gives up after CallbackTimeout.
func (s *Server) exchange(ctx context.Context, method, name string, e envelope) (ack Ack, err error) {
	base := s.callbackURL.Load()
	if base == nil {
		return ack, errNoCallbackURL
	}
	target := *base
	if target.RawQuery != "" {
		target.RawQuery += "&"
	}
	target.RawQuery += e.query.Encode()

	start := time.Now()
	defer func() {
		ack.Took = time.Since(start)
		s.traffic.record(activity{Kind: "callback", Name: name, Status: ack.Status}, start)
	}()
	ctx, cancel := context.WithTimeout(ctx, s.opts.CallbackTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, method, target.String(), bytes.NewReader(e.body))
	if err != nil {
		return ack, err
	}
	req.Header.Set("Content-Type", "text/xml")
	resp, err := s.client.Do(req)
	if err != nil {
		if withURL, ok := errors.AsType[*url.Error](err); ok {
			err = withURL.Err // a signed URL is a credential in plain mode
		}
		return ack, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxAnswerBytes))
	if err != nil {
		return ack, err
	}
	return Ack{Status: resp.StatusCode, Body: string(body)}, nil
}

// showAnswer puts a passive reply, or WeChat's notice of failure, on the phone.
func (s *Server) showAnswer(c Callback, shown *content, failed bool) {
	if !c.showsAnswer() || shown == nil && !failed {
		return
	}
	if failed {
		shown = &content{kind: KindError, text: serviceError}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	u, now := s.users[c.FromUserName], s.opts.Clock.Now()
	switch {
	case shown.kind == KindTransfer && s.opts.DeskUnstaffed:
		return
	case shown.kind == KindTransfer:
		u.openChat().atDeskUntil = now.Add(deskSessionLife)
	case !failed && s.opts.PassiveSpends:
		u.openChat().spend(now)
	}
	u.add(sent{content: shown, at: now.UnixNano()})
}
