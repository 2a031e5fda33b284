package handler

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestReadersAreToldFromCrawlers(t *testing.T) {
	const wechat = "Mozilla/5.0 (Linux; Android 13; CUBOT KingKong) AppleWebKit/537.36 Mobile Safari/537.36 MicroMessenger/8.0.49"
	for agent, want := range map[string]bool{
		wechat: true, "": true,
		wechat + " mpcrawler":                       false,
		"Mozilla/5.0 (compatible; Baiduspider/2.0)": false,
		"Mozilla/5.0 (compatible; bingbot/2.0)":     false,
		"Slackbot-LinkExpanding 1.0":                false,
		"fetcher/1.1 (+https://example.com/about)":  false,
	} {
		assert.Equal(t, want, isReader(&http.Request{Header: http.Header{"User-Agent": {agent}}}), agent)
	}
	assert.False(t, isReader(&http.Request{Header: http.Header{"User-Agent": {wechat}, "Sec-Purpose": {"prefetch;prerender"}}}))
}
