package doctor

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"wxadvisor/internal/platform/fault"
	"wxadvisor/wechat"
)

const (
	// callbackTimeout is how long WeChat waits for a callback's answer.
	callbackTimeout = 5 * time.Second
	maxAnswerBytes  = 1024
)

// Callback is the address at which WeChat reaches the service.
type Callback struct {
	URL      string
	Listen   string
	Receiver *wechat.Receiver
	// IsIdle reports that `serve` is known not to be running.
	IsIdle func(context.Context) bool
}

// reply is what came back from the address.
type reply struct {
	status int
	body   string
	err    error
}

// isOurRefusal recognises the words in which this service refuses a callback.
func (r reply) isOurRefusal() bool {
	return r.status == http.StatusForbidden && strings.HasPrefix(r.body, wechat.ErrUnauthentic.Error()) ||
		r.status == http.StatusBadRequest && strings.HasPrefix(r.body, wechat.ErrMalformed.Error())
}

// Check calls as WeChat would: with a handshake, then with an event that has no effect.
func (c Callback) Check(ctx context.Context) Finding {
	echo := rand.Text()
	got := c.call(ctx, http.MethodGet, c.Receiver.Handshake(echo), nil)
	if got.status != http.StatusOK || got.body != echo {
		return c.diagnose(ctx, got)
	}
	// The firm's previous system may know the token too, but it words a refusal differently.
	if got := c.call(ctx, http.MethodGet, url.Values{"echostr": {echo}}, nil); !got.isOurRefusal() {
		return Fail.Found(fault.Say("doctor.unsigned_not_refused",
			"%s passes the handshake, but does not refuse an unsigned one as wxadvisor does", c.URL)).
			MendBy(fault.Say("doctor.route_serve_let",
				"Route it to `wxadvisor serve` at %s, and let the proxy pass error answers on unchanged.", c.Listen))
	}
	query, body, err := c.Receiver.Probe()
	if err != nil {
		return Fail.Because(err).
			MendBy(fault.Say("doctor.copy_account_encodingaeskey",
				"Copy the account's EncodingAESKey into wechat.aes_key."))
	}
	switch got := c.call(ctx, http.MethodPost, query, body); {
	case got.err != nil || got.isOurRefusal():
		return c.diagnose(ctx, got)
	case got.status != http.StatusOK || got.body != "success":
		return Fail.Found(fault.Say("doctor.event_not_answered",
			"%s passes the handshake, but answers an event with HTTP %d", c.URL, got.status)).
			MendBy(fault.Say("doctor.mend_post",
				"Let the proxy and any web firewall pass POST requests with an XML body."))
	}
	return OK.Found(fault.Say("doctor.answers_signed_handshake", "%s answers a signed handshake and an event", c.URL))
}

func (c Callback) diagnose(ctx context.Context, got reply) Finding {
	_, isBadName := errors.AsType[*net.DNSError](got.err)
	_, isBadCertificate := errors.AsType[*tls.CertificateVerificationError](got.err)
	isDown := got.err != nil || got.status >= http.StatusBadGateway && got.status <= http.StatusGatewayTimeout
	cause := cmp.Or(got.err, fmt.Errorf("HTTP %d", got.status))
	switch {
	case isBadName:
		return Fail.Found(fault.Say("doctor.unreachable", "%s is unreachable: %s", c.URL, cause)).
			MendBy(fault.Say("doctor.correct_host_public", "Correct the host in public_url, or create its DNS record."))
	case isBadCertificate:
		return Fail.Found(fault.Say("doctor.bad_certificate", "%s: %s", c.URL, cause)).
			MendBy(fault.Say("doctor.give_proxy_current",
				"Give the proxy a current certificate for this name from a public authority, with its whole chain."))
	case isDown && c.IsIdle(ctx):
		return Warn.Found(fault.Say("doctor.not_proved_serve",
			"not proved: `serve` is not running, and %s gives %s", c.URL, cause)).
			MendBy(fault.Say("doctor.start_serve_run", "Start `wxadvisor serve`, and run doctor again."))
	case isDown:
		return Fail.Found(fault.Say("doctor.unreachable", "%s is unreachable: %s", c.URL, cause)).
			MendBy(fault.Say("doctor.public_url_right",
				"See that public_url is right, its port is open, and the proxy forwards to %s. Some networks cannot reach their own public address: try from outside.", c.Listen))
	case got.isOurRefusal() && strings.Contains(got.body, "clock"):
		return Fail.Found(fault.Say("doctor.service_refuses_call", "the service refuses the call: %.200q", got.body)).
			MendBy(fault.Say("doctor.set_clocks_machine", "Set the clocks of this machine and the server by NTP."))
	case got.isOurRefusal():
		return Fail.Found(fault.Say("doctor.service_refuses_call", "the service refuses the call: %.200q", got.body)).
			MendBy(fault.Say("doctor.runs_with_another",
				"It runs with another wechat.token, aes_key, mode or account: restart it with this configuration. A proxy must pass the query on unchanged."))
	case got.status/100 == 3:
		return Fail.Found(fault.Say("doctor.redirects_callback_must",
			"%s redirects (%s), and a callback must be answered where it is sent", c.URL, cause)).
			MendBy(fault.Say("doctor.set_public_url", "Set public_url to the address that it redirects to."))
	}
	return Fail.Found(fault.Say("doctor.some_other_server", "some other server answers at %s (%s)", c.URL, cause)).
		MendBy(fault.Say("doctor.route_serve_correct",
			"Route it to `wxadvisor serve` at %s, or correct public_url.", c.Listen))
}

// call uses a bare Transport, which follows no redirect and keeps the signed query out of its errors.
func (c Callback) call(ctx context.Context, method string, query url.Values, body []byte) reply {
	late := fault.Say("doctor.callback_timed_out", "no answer within WeChat's %s", callbackTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, callbackTimeout, late)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, c.URL, bytes.NewReader(body))
	if err != nil {
		return reply{err: err}
	}
	request.URL.RawQuery = query.Encode()
	request.Header.Set("Content-Type", "text/xml")
	response, err := (&http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return reply{err: err}
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes))
	return reply{status: response.StatusCode, body: string(answer), err: err}
}
