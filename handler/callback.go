package handler

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"
	"golang.org/x/time/rate"

	"wxadvisor/handler/web"
	"wxadvisor/internal/inbox"
	"wxadvisor/wechat"
)

// storeWithin leaves time to fail before WeChat gives up at five seconds.
const storeWithin = 4 * time.Second

type callback struct {
	*web.Services
	receiver *wechat.Receiver
	relay    *relay
	// These keep the log short. They are apart so that a stranger's refusals cannot hide our failures.
	refusals, failures, relayFailures rate.Sometimes
}

func mountCallback(router *gin.Engine, services *web.Services, receiver *wechat.Receiver, backend *relay) {
	h := &callback{
		Services: services, receiver: receiver, relay: backend,
		relayFailures: rate.Sometimes{First: 10, Interval: time.Second},
		refusals:      rate.Sometimes{First: 10, Interval: time.Second},
		failures:      rate.Sometimes{First: 10, Interval: time.Second},
	}
	router.GET("/wechat", h.verify)
	router.POST("/wechat", h.receive)
}

func (h *callback) verify(c *gin.Context) {
	echo, err := h.receiver.Verify(c.Request.URL.Query())
	if err != nil {
		h.refuse(c, err)
		return
	}
	c.Header("X-Content-Type-Options", "nosniff")
	c.String(http.StatusOK, "%s", echo)
}

func (h *callback) receive(c *gin.Context) {
	body, err := web.ReadBody(c, wechat.MaxCallbackBytes)
	if err != nil {
		h.refuse(c, err)
		return
	}
	event, err := h.receiver.Open(c.Request.URL.Query(), body)
	if err != nil {
		h.refuse(c, err)
		return
	}
	ctx, cancel := context.WithTimeout(c.Request.Context(), storeWithin)
	defer cancel()
	forBackend, err := h.Inbox.Accept(ctx, event, func(reply wechat.Reply) error { return h.respond(c, event, reply) })
	switch {
	case c.Writer.Written():
	case err != nil:
		h.failures.Do(func() { h.Logger.Error("cannot store a callback", "error", err) })
		c.String(http.StatusServiceUnavailable, "not stored; send it again")
	case forBackend == inbox.NotForBackend:
		c.String(http.StatusOK, "success")
	default:
		h.passOn(ctx, c, body, forBackend)
	}
}

// passOn answers "success" if the backend fails: it may have acted, so WeChat must not send the callback again.
func (h *callback) passOn(ctx context.Context, c *gin.Context, body []byte, forBackend inbox.ForBackend) {
	answer, err := h.relay.pass(ctx, c.Request.URL.RawQuery, body)
	if err != nil {
		h.relayFailures.Do(func() { h.Logger.Error("the backend at wechat.relay_url did not answer", "error", err) })
	}
	if err != nil || len(answer) == 0 || forBackend == inbox.BackendGetsCopy {
		c.String(http.StatusOK, "success")
		return
	}
	c.Header("X-Content-Type-Options", "nosniff")
	c.Data(http.StatusOK, "text/plain; charset=utf-8", answer)
}

// respond returns nil once the reply has been written to a connection that was still open.
func (h *callback) respond(c *gin.Context, event wechat.Event, reply wechat.Reply) error {
	body, err := h.receiver.Seal(event, reply)
	if err = cmp.Or(err, c.Request.Context().Err()); err != nil {
		return err
	}
	c.Header("Content-Type", "application/xml; charset=utf-8")
	c.Header("Content-Length", strconv.Itoa(len(body)))
	_, err = c.Writer.Write(body)
	c.Writer.Flush()
	return err
}

func (h *callback) refuse(c *gin.Context, err error) {
	h.refusals.Do(func() { h.Logger.Warn("callback refused", "error", err) })
	if web.IsTooLarge(err) {
		c.String(http.StatusRequestEntityTooLarge, "a callback is at most %d bytes", wechat.MaxCallbackBytes)
		return
	}
	status := http.StatusBadRequest
	if errors.Is(err, wechat.ErrUnauthentic) {
		status = http.StatusForbidden
	}
	c.String(status, "%s", err)
}
