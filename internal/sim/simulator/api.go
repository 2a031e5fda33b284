package simulator

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"
	"unicode/utf8"
)

// Paths of the calls, for Fault.Path and Stats.Calls.
const (
	PathToken        = "/cgi-bin/token"
	PathStableToken  = "/cgi-bin/stable_token"
	PathUserInfo     = "/cgi-bin/user/info"
	PathBatchGet     = "/cgi-bin/user/info/batchget"
	PathUserList     = "/cgi-bin/user/get"
	PathMenuCreate   = "/cgi-bin/menu/create"
	PathMenuGet      = "/cgi-bin/menu/get"
	PathSelfMenu     = "/cgi-bin/get_current_selfmenu_info"
	PathAutoReplies  = "/cgi-bin/get_current_autoreply_info"
	PathTags         = "/cgi-bin/tags/get"
	PathTagged       = "/cgi-bin/user/tag/get"
	PathCustomSend   = "/cgi-bin/message/custom/send"
	PathMedia        = "/cgi-bin/media/get"
	PathAddMaterial  = "/cgi-bin/material/add_material"
	PathTemplateSend = "/cgi-bin/message/template/send"
	PathTemplateList = "/cgi-bin/template/get_all_private_template"
	PathQRCode       = "/cgi-bin/qrcode/create"
	PathQuota        = "/cgi-bin/openapi/quota/get"
	PathSignIn       = "/sns/oauth2/access_token"
	PathWeCom        = "/cgi-bin/webhook/send"
	PathDingTalk     = "/robot/send"
	PathFeishu       = "/open-apis/bot/v2/hook/" // followed by the robot's key
)

const (
	codeBadOpenID    = 40003
	codeNotFollowing = 43004
	codeRefused      = 43101
	codeQuota        = 45009

	maxCallBytes = 256 << 10
)

// status is the errcode and errmsg of an answer.
type status struct {
	Code    int    `json:"errcode"`
	Message string `json:"errmsg"`
}

func succeeded() status { return status{Message: "ok"} }

// refuse builds an error answer. Like WeChat's, it ends in a random request id, so clients cannot match its text.
func refuse(code int, format string, args ...any) *status {
	return &status{code, fmt.Sprintf(format, args...) + " rid: " + strconv.FormatUint(rand.Uint64(), 16)}
}

// call is one request to an endpoint.
type call struct {
	*http.Request
	body      []byte
	throttled bool      // it arrived over Options.RateLimit
	receipts  []receipt // to send once the call is answered
}

func (c *call) decode(into any) *status {
	if len(c.body) == 0 {
		return refuse(44002, "empty post data")
	}
	if !utf8.Valid(c.body) || json.Unmarshal(c.body, into) != nil {
		return refuse(47001, "data format error")
	}
	return nil
}

// endpoint is one API. Its handler returns an answer to encode, a *mediaFile, or a refusal.
type endpoint struct {
	method, path string
	handle       func(*call) (any, *status)
	open         bool // needs no access token
}

func (e endpoint) maxBytes() int64 {
	if e.path == PathAddMaterial {
		return maxUploadBytes
	}
	return maxCallBytes
}

func (s *Server) routeAPI(mux *http.ServeMux) {
	const get, post = http.MethodGet, http.MethodPost
	for _, e := range []endpoint{
		{get, PathToken, s.issueToken, true},
		{post, PathStableToken, s.issueStableToken, true},
		{get, PathUserInfo, s.userInfo, false},
		{post, PathBatchGet, s.batchGet, false},
		{get, PathUserList, s.listUsers, false},
		{post, PathMenuCreate, s.createMenu, false},
		{get, PathMenuGet, s.getMenu, false},
		{get, PathSelfMenu, s.getSelfMenu, false},
		{get, PathAutoReplies, s.getAutoReplies, false},
		{get, PathTags, s.listTags, false},
		{post, PathTagged, s.listTagged, false},
		{post, PathCustomSend, s.sendCustom, false},
		{get, PathMedia, s.getMedia, false},
		{post, PathAddMaterial, s.addMaterial, false},
		{post, PathTemplateSend, s.sendTemplate, false},
		{get, PathTemplateList, s.listTemplates, false},
		{post, PathQRCode, createQRCode, false},
		{post, PathQuota, s.getQuota, false},
		{get, PathSignIn, s.exchangeCode, true},
		{post, PathWeCom, s.sendWeCom, true},
		{post, PathDingTalk, s.sendDingTalk, true},
		{post, PathFeishu, s.sendFeishu, true},
	} {
		mux.HandleFunc(e.path, func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, e) })
	}
}

// serve runs a call through the injected faults and its endpoint.
func (s *Server) serve(w http.ResponseWriter, r *http.Request, e endpoint) {
	start, c := time.Now(), &call{Request: r}
	c.throttled = !s.traffic.arrive(e.path, s.opts.RateLimit)
	seen := activity{Kind: "api", Name: e.path}
	defer func() {
		s.traffic.record(seen, start)
		for _, owed := range c.receipts {
			s.receipts.push(owed)
		}
	}()

	var err error
	if c.body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, e.maxBytes())); err != nil {
		seen.Status = http.StatusRequestEntityTooLarge
		http.Error(w, "the body is cut short or too large", seen.Status)
		return
	}

	var answer any
	var refusal *status
	fault := s.faults.match(e.path, c)
	if fault.Perform {
		answer, refusal = s.perform(c, e)
	}
	s.pause(r.Context(), fault.Delay)
	if !fault.Perform && !fault.fails() {
		answer, refusal = s.perform(c, e)
	}
	if e.path == PathTemplateSend || e.path == PathCustomSend {
		s.pause(r.Context(), s.opts.Latency)
	}
	if fault.Drop {
		panic(http.ErrAbortHandler)
	}
	if fault.ErrCode != 0 {
		refusal = s.injectedRefusal(fault, e.path, c)
	}

	seen.Status = cmp.Or(fault.HTTPStatus, http.StatusOK)
	if fault.HTTPStatus != 0 && fault.ErrCode == 0 {
		http.Error(w, http.StatusText(seen.Status), seen.Status)
		return
	}
	if refusal != nil {
		answer, seen.ErrCode = refusal, refusal.Code
		if e.path == PathFeishu {
			answer = feishuStatus(*refusal)
			seen.Status = cmp.Or(fault.HTTPStatus, feishuHTTPStatus(refusal.Code))
		}
	}
	writeAnswer(w, seen.Status, answer)
}

func writeAnswer(w http.ResponseWriter, code int, answer any) {
	if file, ok := answer.(*mediaFile); ok {
		file.write(w)
		return
	}
	writeJSON(w, code, answer)
}

func (s *Server) perform(c *call, e endpoint) (any, *status) {
	switch {
	case c.Method != e.method && e.method == http.MethodGet:
		return nil, refuse(43001, "require GET method")
	case c.Method != e.method:
		return nil, refuse(43002, "require POST method")
	case e.open:
		return e.handle(c)
	}
	if refusal := s.tokens.check(c.URL.Query().Get("access_token"), s.opts.Clock.Now()); refusal != nil {
		return nil, refusal
	}
	if c.throttled {
		return nil, refuse(45011, "api minute-quota reach limit, must slower")
	}
	if e.path != PathTemplateSend { // which decides for itself what spends quota
		if refusal := s.spendQuota(e.path); refusal != nil {
			return nil, refusal
		}
	}
	return e.handle(c)
}

// pause waits, and abandons the request if its caller leaves or the simulator closes.
func (s *Server) pause(ctx context.Context, d time.Duration) {
	if d <= 0 {
		return
	}
	select {
	case <-time.After(d):
		return
	case <-ctx.Done():
	case <-s.lifetime.Done():
	}
	panic(http.ErrAbortHandler)
}

// writeJSON sends the whole answer before it returns, so nothing done next can overtake it.
func writeJSON(w http.ResponseWriter, code int, answer any) {
	body, err := json.Marshal(answer)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(code)
	// A failure here means that the caller has gone.
	_, _ = w.Write(body)
	_ = http.NewResponseController(w).Flush()
}
