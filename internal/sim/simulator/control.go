package simulator

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"strconv"
	"time"
)

const (
	maxControlBytes = 1 << 20
	maxNumbered     = 1_000_000
	maxOpenIDBytes  = 128
	maxWait         = time.Minute
)

func (s *Server) routeControl(mux *http.ServeMux) {
	for pattern, handle := range map[string]controlHandler{
		"POST /sim/users":                   withBody(s.postUsers),
		"POST /sim/users/bulk":              withBody(s.postNumberedUsers),
		"GET /sim/users/{openid}":           s.getUser,
		"GET /sim/users/{openid}/messages":  s.getMessages,
		"POST /sim/users/{openid}/{action}": withBody(s.postAction),
		"GET /sim/users/{openid}/desk":      s.getDesk,
		"DELETE /sim/users/{openid}/desk":   s.deleteDesk,
		"POST /sim/media":                   withBody(s.postMedia),
		"POST /sim/deliver":                 withBody(s.postCallback),
		"PUT /sim/callback-url":             withBody(s.putCallbackURL),
		"POST /sim/verify":                  s.postVerify,
		"POST /sim/faults":                  withBody(s.postFault),
		"DELETE /sim/faults":                command(s.ClearFaults),
		"DELETE /sim/tokens":                command(s.RevokeTokens),
		"GET /sim/robots/{name}":            s.getRobotMessages,
		"PUT /sim/back-office":              withBody(s.putBackOffice),
		"GET /sim/menu":                     report(s.currentMenu),
		"GET /sim/unreached":                report(s.Unreached),
		"GET /sim/stats":                    report(s.Stats),
		"GET /sim/activity":                 report(s.traffic.latest),
	} {
		mux.Handle(pattern, handle)
	}
}

// controlHandler returns an answer to encode. An error is HTTP 400 unless it is a controlError.
type controlHandler func(*http.Request) (any, error)

type controlError struct {
	error
	status int
}

// done is the answer of a control that has nothing to report.
type done struct{}

func (h controlHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxControlBytes)
	w.Header().Set("Cache-Control", "no-store")
	answer, err := h(r)
	if err == nil {
		writeJSON(w, http.StatusOK, answer)
		return
	}
	failure, _ := errors.AsType[controlError](err)
	writeJSON(w, cmp.Or(failure.status, http.StatusBadRequest), struct {
		Error string `json:"error"`
	}{err.Error()})
}

// withBody decodes the request, refusing unknown keys. An empty body is the zero value.
func withBody[T any](handle func(*http.Request, T) (any, error)) controlHandler {
	return func(r *http.Request) (any, error) {
		var body T
		decoder := json.NewDecoder(r.Body)
		decoder.DisallowUnknownFields()
		err := decoder.Decode(&body)
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			return nil, controlError{errors.New("the body is over 1 MiB"), http.StatusRequestEntityTooLarge}
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		return handle(r, body)
	}
}

func command(run func()) controlHandler {
	return func(*http.Request) (any, error) {
		run()
		return done{}, nil
	}
}

func report[T any](read func() T) controlHandler {
	return func(*http.Request) (any, error) { return read(), nil }
}

// asBadGateway marks the failure of a callback as the service's, not the caller's.
func asBadGateway(err error) error {
	if err == nil || errors.Is(err, errNotPossible) {
		return err
	}
	return controlError{err, http.StatusBadGateway}
}

func notFound(kind, name string) error {
	return controlError{fmt.Errorf("no %s %q", kind, name), http.StatusNotFound}
}

func checkOpenID(openid string) error {
	if openid == "" || len(openid) > maxOpenIDBytes {
		return fmt.Errorf("an openid has 1 to %d bytes", maxOpenIDBytes)
	}
	return nil
}

func (s *Server) postUsers(_ *http.Request, users []User) (any, error) {
	for i, u := range users {
		if err := checkOpenID(u.OpenID); err != nil {
			return nil, fmt.Errorf("user %d: %w", i+1, err)
		}
	}
	s.AddUsers(users...)
	return done{}, nil
}

type numberedRequest struct {
	User
	Prefix string `json:"prefix"`
	Count  int    `json:"count"`
}

func (s *Server) postNumberedUsers(_ *http.Request, req numberedRequest) (any, error) {
	if req.Count < 1 || req.Count > maxNumbered {
		return nil, fmt.Errorf("count must be from 1 to %d", maxNumbered)
	}
	if req.OpenID != "" {
		return nil, errors.New("give prefix, not openid")
	}
	first, last := NumberedOpenID(req.Prefix, 1), NumberedOpenID(req.Prefix, req.Count)
	if err := checkOpenID(last); err != nil {
		return nil, err
	}
	s.AddNumberedUsers(req.Prefix, req.Count, req.User)
	return struct {
		First string `json:"first"`
		Last  string `json:"last"`
	}{first, last}, nil
}

// getUser reports an unknown openid as not following, which is what its phone shows.
func (s *Server) getUser(r *http.Request) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	u := s.users[r.PathValue("openid")]
	if u == nil {
		return User{OpenID: r.PathValue("openid")}, nil
	}
	return User{
		OpenID: u.openid, Following: u.following, RefusesTemplates: u.refuses,
		BlocksTemplates: u.receiptStatus == statusBlocked, ReceiptStatus: u.receiptStatus,
	}, nil
}

// getMessages returns the phone's messages once there are min of them, or when the wait is over.
func (s *Server) getMessages(r *http.Request) (any, error) {
	n, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("min"), "0"))
	if err != nil {
		return nil, errors.New("min must be a whole number")
	}
	wait, err := time.ParseDuration(cmp.Or(r.URL.Query().Get("wait"), "10s"))
	if err != nil || wait > maxWait {
		return nil, errors.New("wait must be a duration of at most 1m")
	}
	if err := checkOpenID(r.PathValue("openid")); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(r.Context(), wait)
	defer cancel()
	messages, err := s.WaitMessages(ctx, r.PathValue("openid"), n)
	if err != nil && ctx.Err() == nil {
		return nil, controlError{err, http.StatusServiceUnavailable}
	}
	return messages, nil
}

type actionRequest struct {
	Key   string `json:"key"`
	Text  string `json:"text"`
	Scene string `json:"scene"`
	Image []byte `json:"image"`
	URL   string `json:"url"`
}

func (s *Server) postAction(r *http.Request, req actionRequest) (any, error) {
	openid, action := r.PathValue("openid"), r.PathValue("action")
	if err := checkOpenID(openid); err != nil {
		return nil, err
	}
	plain := func(act func(context.Context, string) error) (any, error) {
		return done{}, asBadGateway(act(r.Context(), openid))
	}
	with := func(act func(context.Context, string, string) error, field, value string) (any, error) {
		if value == "" {
			return nil, fmt.Errorf("%s needs %q", action, field)
		}
		return done{}, asBadGateway(act(r.Context(), openid, value))
	}
	switch action {
	case "follow":
		return plain(s.Follow)
	case "unfollow":
		return plain(s.Unfollow)
	case "voice":
		return plain(s.Voice)
	case "revoke":
		return plain(s.RevokeAuthorization)
	case "tap":
		return with(s.Tap, "key", req.Key)
	case "view":
		return with(s.View, "url", req.URL)
	case "type":
		return with(s.Type, "text", req.Text)
	case "choose":
		return with(s.Choose, "text", req.Text)
	case "picture":
		return done{}, asBadGateway(s.Picture(r.Context(), openid, req.Image))
	case "scan":
		return with(s.Scan, "scene", req.Scene)
	}
	return nil, notFound("action", action)
}

type mediaRequest struct {
	ContentType string `json:"content_type"`
	Data        []byte `json:"data"`
}

func (s *Server) postMedia(_ *http.Request, req mediaRequest) (any, error) {
	if req.ContentType == "" || len(req.Data) == 0 {
		return nil, errors.New("media needs content_type and data")
	}
	return struct {
		ID string `json:"media_id"`
	}{s.AddTemporaryMedia(req.ContentType, req.Data)}, nil
}

func (s *Server) postCallback(r *http.Request, c Callback) (any, error) {
	if err := checkOpenID(c.FromUserName); err != nil {
		return nil, fmt.Errorf("from_user_name: %w", err)
	}
	ack, err := s.Deliver(r.Context(), c)
	return ack, asBadGateway(err)
}

func (s *Server) postVerify(r *http.Request) (any, error) {
	return done{}, asBadGateway(s.VerifyURL(r.Context()))
}

type urlRequest struct {
	URL string `json:"url"`
}

// putCallbackURL takes loopback only: the control API has no login, and must
// not let a caller aim requests at other hosts.
func (s *Server) putCallbackURL(_ *http.Request, req urlRequest) (any, error) {
	if u, ok := parseWebURL(req.URL); ok {
		if ip, _ := netip.ParseAddr(u.Hostname()); ip.IsLoopback() || u.Hostname() == "localhost" {
			return done{}, s.SetCallbackURL(req.URL)
		}
	}
	return nil, errors.New("url must be an http or https address on loopback")
}

type faultRequest struct {
	Fault
	Delay string `json:"delay"`
}

func (s *Server) postFault(_ *http.Request, req faultRequest) (any, error) {
	f := req.Fault
	var err error
	switch f.Delay, err = time.ParseDuration(cmp.Or(req.Delay, "0")); {
	case err != nil:
		return nil, fmt.Errorf("delay: %w", err)
	case f.HTTPStatus != 0 && (f.HTTPStatus < 200 || f.HTTPStatus > 599):
		return nil, errors.New("http_status must be from 200 to 599")
	case !f.fails() && f.Delay <= 0:
		return nil, errors.New("a fault needs errcode, http_status, drop or delay")
	}
	s.Inject(f)
	return done{}, nil
}

func (s *Server) getRobotMessages(r *http.Request) (any, error) {
	name := r.PathValue("name")
	if s.robotNamed(name) == nil {
		return nil, notFound("robot", name)
	}
	return s.RobotMessages(name), nil
}
