package wechat

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/silenceper/wechat/v2/util"

	"wxadvisor/internal/platform/clock"
)

const defaultTimeout = 5 * time.Second

// ClientOptions are the account's API credentials and where to use them.
type ClientOptions struct {
	AppID     string
	AppSecret string
	BaseURL   string        // such as https://api.weixin.qq.com; it has no default
	Timeout   time.Duration // for each HTTP request; 0 means 5 s
	Clock     clock.Clock   // wall time; nil means the system clock
	// TokenService, if it has a URL, supplies every access token, and AppSecret serves only web sign-in.
	TokenService TokenService
	// SignInBase is where browsers are sent to sign in. Empty means DefaultSignInBase.
	SignInBase string
}

// Client calls WeChat's API. It is safe for concurrent use, and every error
// from its methods is an *Error. It repeats a request only once, after WeChat
// has rejected its token; all other retries are the caller's decision.
type Client struct {
	endpoint *endpoint
	tokens   *tokenSource
	signIn   webSignIn
	// lastFields caches the latest check, since a push sends the same fields to every recipient.
	lastFields atomic.Pointer[checkedFields]
}

// Pacer admits one HTTP request. It is called with the token in hand, right
// before the request, and done (if not nil) right after the answer or failure.
// An error stops the send, and is returned wrapped in a Transient *Error.
type Pacer func(ctx context.Context) (done func(), err error)

// NewClient returns a Client, or an error naming the unusable setting. It makes no request.
func NewClient(opts ClientOptions) (*Client, error) {
	switch {
	case opts.AppID == "":
		return nil, errors.New("wechat: app_id is required")
	case opts.AppSecret == "" && opts.TokenService.URL == "":
		return nil, errors.New("wechat: app_secret is required, unless there is a token_service")
	case opts.Timeout < 0:
		return nil, errors.New("wechat: timeout must not be negative")
	}
	e, err := newEndpoint(opts.BaseURL, cmp.Or(opts.Timeout, defaultTimeout))
	if err != nil {
		return nil, err
	}
	tokens := &tokenSource{clock: cmp.Or[clock.Clock](opts.Clock, clock.Wall{})}
	if opts.TokenService.URL == "" {
		tokens.issuer = stableIssuer{appID: opts.AppID, secret: opts.AppSecret, endpoint: e}
	} else if tokens.issuer, err = newServiceIssuer(opts.TokenService, e, tokens.clock); err != nil {
		return nil, err
	}
	signIn := webSignIn{appID: opts.AppID, secret: opts.AppSecret}
	if signIn.page, err = newEndpoint(cmp.Or(opts.SignInBase, DefaultSignInBase), e.timeout); err != nil {
		return nil, err
	}
	return &Client{endpoint: e, tokens: tokens, signIn: signIn}, nil
}

// result is the answer to any call this package makes with a token.
type result struct {
	util.CommonError
	MsgID   int64  `json:"msgid"`
	MediaID string `json:"media_id"`
	userResult
	qrResult
	accountResult
	backOfficeResult
	tagResult
}

// call posts request to path.
func (c *Client) call(ctx context.Context, path string, request any, pacer Pacer) (result, error) {
	body, err := encode(request)
	if err != nil {
		return result{}, err
	}
	return c.authorised(ctx, http.MethodPost, path, url.Values{}, body, pacer)
}

func encode(request any) ([]byte, error) {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false) // WeChat does not decode \u0026 in links
	if err := encoder.Encode(request); err != nil {
		return nil, invalid("encoding the request: %v", err)
	}
	return body.Bytes(), nil
}

// authorised makes a JSON request with a token.
func (c *Client) authorised(
	ctx context.Context, method, path string, query url.Values, body []byte, pacer Pacer,
) (result, error) {
	return withToken(ctx, c, path, query, func(target string) (result, error) {
		return c.attempt(ctx, method, target, body, pacer)
	})
}

// withToken calls attempt with a target that has a token, and once more with a new one if WeChat rejects the first.
func withToken[T any](
	ctx context.Context, c *Client, path string, query url.Values, attempt func(target string) (T, error),
) (none T, _ error) {
	for retried := false; ; retried = true {
		tok, err := c.tokens.get(ctx)
		if err != nil {
			return none, err
		}
		query.Set("access_token", tok.value)
		res, err := attempt(path + "?" + query.Encode())
		if retried || !isTokenRejection(CodeOf(err)) {
			return res, err
		}
		c.tokens.evict(tok)
	}
}

func (c *Client) attempt(ctx context.Context, method, target string, body []byte, pacer Pacer) (result, error) {
	if pacer != nil {
		done, err := pacer(ctx)
		if err != nil {
			return result{}, &Error{Class: Transient, Message: "held back before sending: " + err.Error(), cause: err}
		}
		if done != nil {
			defer done()
		}
	}
	return resultOf(c.endpoint.exchange(ctx, method, target, body))
}

// resultOf decodes the outcome of an exchange.
func resultOf(status int, body []byte, err error) (result, error) {
	answer, err := jsonAnswer(status, body, err)
	if err != nil {
		return result{}, err
	}
	var res result
	err = util.DecodeWithError(answer, &res, "")
	if refused, ok := errors.AsType[*util.CommonError](err); ok {
		return result{}, refusal(int(refused.ErrCode), refused.ErrMsg)
	}
	if err != nil {
		return result{}, unreadable()
	}
	return res, nil
}

func invalid(format string, args ...any) *Error {
	return &Error{Class: Invalid, Message: fmt.Sprintf(format, args...)}
}
