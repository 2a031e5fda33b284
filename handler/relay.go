package handler

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// maxRelayedBytes is far more than a passive reply can hold.
const maxRelayedBytes = 256 << 10

// relay passes callbacks to the firm's own backend. Signatures cover neither host nor path, so they verify there too.
type relay struct {
	target *url.URL
	client *http.Client
}

// newRelay returns nil without an address.
func newRelay(address string) (*relay, error) {
	if address == "" {
		return nil, nil
	}
	target, err := url.Parse(address)
	if err != nil {
		return nil, errors.New("wechat.relay_url is not a valid URL")
	}
	return &relay{target: target, client: &http.Client{
		Transport:     &http.Transport{MaxIdleConnsPerHost: 64, IdleConnTimeout: time.Minute},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// pass posts a verified callback's query and body unchanged, and returns the backend's answer.
func (r *relay) pass(ctx context.Context, rawQuery string, body []byte) ([]byte, error) {
	target := *r.target
	target.RawQuery = strings.TrimPrefix(target.RawQuery+"&"+rawQuery, "&")
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, target.String(), bytes.NewReader(body))
	if err != nil {
		return nil, errors.New("the callback's query cannot be passed on")
	}
	request.Header.Set("Content-Type", "text/xml")
	response, err := r.client.Do(request)
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		return nil, withURL.Err // the address is signed, and names the follower
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("it answered HTTP %d", response.StatusCode)
	}
	return io.ReadAll(http.MaxBytesReader(nil, response.Body, maxRelayedBytes))
}
