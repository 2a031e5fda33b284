package wechat

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"
)

const (
	videoTimeout      = 2 * time.Minute
	maxVideoRedirects = 5
)

// VideoAt downloads a back office's video from the address that WeChat gave for it. It sends no
// token. Every failure is Invalid, as the address is not part of the API and may never work.
func (c *Client) VideoAt(ctx context.Context, address string) (Media, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil || !c.mayFetch(request.URL) {
		return Media{}, invalid("the video's address is not one of WeChat's")
	}
	browser := http.Client{Transport: c.endpoint.transport, Timeout: videoTimeout}
	browser.CheckRedirect = func(next *http.Request, earlier []*http.Request) error {
		if len(earlier) > maxVideoRedirects || !c.mayFetch(next.URL) {
			return errors.New("redirected away")
		}
		return nil
	}
	response, err := browser.Do(request)
	if err != nil { // its text would quote the address, which is signed
		return Media{}, invalid("the video's address gave no usable answer")
	}
	defer response.Body.Close()
	data, err := io.ReadAll(io.LimitReader(response.Body, MaxMediaBytes+1))
	switch {
	case response.StatusCode != http.StatusOK:
		return Media{}, invalid("the video's address answered with HTTP status %d", response.StatusCode)
	case err != nil || len(data) == 0:
		return Media{}, invalid("the video's download was cut short")
	case len(data) > MaxMediaBytes:
		return Media{}, invalid("the video is over %d MiB, the most that the API takes", MaxMediaBytes>>20)
	case strings.HasPrefix(http.DetectContentType(data), "text/html"):
		return Media{}, invalid("the video's address is a page, not a file")
	}
	return Media{ContentType: "video/mp4", Data: data}, nil
}

// mayFetch allows the API's own host, Tencent's, and the bare public addresses of its download
// servers, so that no answer can aim a request at the firm's network.
func (c *Client) mayFetch(address *url.URL) bool {
	api, _ := parseWebURL(c.endpoint.base)
	host := address.Hostname()
	if ip, err := netip.ParseAddr(host); err == nil && host != api.Hostname() {
		ip = ip.Unmap()
		return ip.IsGlobalUnicast() && !ip.IsPrivate() && !netip.MustParsePrefix("100.64.0.0/10").Contains(ip)
	}
	return host == api.Hostname() || strings.HasSuffix(host, ".qq.com") || strings.HasSuffix(host, ".qpic.cn")
}
