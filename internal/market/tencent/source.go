// Package tencent is the market source "tencent": the unofficial quote and
// daily-bar feeds behind Tencent's finance pages.
package tencent

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"wxadvisor/internal/market"
)

// The public hosts.
const (
	DefaultQuotesHost = "https://qt.gtimg.cn"
	DefaultBarsHost   = "https://web.ifzq.gtimg.cn"
)

const maxBodyBytes = 2 << 20

// Options configures a Source. A host is a base URL and may include a path.
type Options struct {
	QuotesHost string // default: DefaultQuotesHost
	BarsHost   string // default: DefaultBarsHost
}

// Source reads Tencent's feeds. Its callers set the timeouts.
type Source struct {
	quotesHost, barsHost string
	client               *http.Client
}

// New returns a Source without contacting the hosts.
func New(opts Options) (*Source, error) {
	s := &Source{
		quotesHost: strings.TrimRight(cmp.Or(opts.QuotesHost, DefaultQuotesHost), "/"),
		barsHost:   strings.TrimRight(cmp.Or(opts.BarsHost, DefaultBarsHost), "/"),
		// A redirect leads to a block page or a notice, never to data.
		client: &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
	}
	for feed, host := range map[string]string{"quotes": s.quotesHost, "bars": s.barsHost} {
		if u, err := url.Parse(host); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			return nil, fmt.Errorf("the host of Tencent's %s must be an http:// or https:// URL", feed)
		}
	}
	return s, nil
}

// Name implements market.Source.
func (*Source) Name() string { return "tencent" }

func (s *Source) get(ctx context.Context, address string) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	resp, err := s.client.Do(req)
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		return nil, urlErr.Err // the URL lists holdings, and a proxy's may hold a key
	}
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("HTTP status %d", resp.StatusCode)
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxBodyBytes+1))
	if err != nil {
		return nil, fmt.Errorf("reading the reply: %w", err)
	}
	if len(body) > maxBodyBytes {
		return nil, fmt.Errorf("the reply is larger than %d bytes", maxBodyBytes)
	}
	switch body = bytes.TrimSpace(body); {
	case len(body) == 0:
		return nil, errors.New("the reply is empty")
	case body[0] == '<':
		return nil, errors.New("the reply is a web page, not data")
	}
	return body, nil
}

// parseNumbers reads the fields at the given positions, which must exist.
func parseNumbers(fields []string, into map[int]*float64) error {
	for position, target := range into {
		n, err := strconv.ParseFloat(fields[position], 64)
		if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
			return fmt.Errorf("field %d is %.20q, not a number", position, fields[position])
		}
		*target = n
	}
	return nil
}

// shares converts the feed's volume, which is in lots except on the STAR Market.
func shares(symbol market.Symbol, volume float64) int64 {
	perLot := 100.0
	switch {
	case strings.HasPrefix(string(symbol), "sh68"):
		perLot = 1
	case symbol.Kind() == market.KindConvertible:
		perLot = 10
	}
	return int64(math.Round(volume * perLot))
}
