package e2e

import (
	"context"
	"encoding/base64"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/sim/simulator"
	"wxadvisor/model"
)

// browserOf returns a new browser inside a person's WeChat, which signs in wherever a page asks.
func (d *desk) browserOf(openid string) *http.Client {
	jar, err := cookiejar.New(nil)
	require.NoError(d, err)
	jar.SetCookies(&url.URL{Scheme: "http", Host: "127.0.0.1"}, []*http.Cookie{simulator.VisitorCookie(openid)})
	return &http.Client{Jar: jar}
}

// get opens an address. A private link is opened by the follower to whom it was sent.
func (d *desk) get(address string) (status int, body string) {
	d.Helper()
	return d.read(d.browserOf(d.recipientOf(address)).Get(address))
}

// postForm submits a form on a private page as the follower to whom its link was sent, and follows any redirect.
func (d *desk) postForm(page string, form url.Values) (status int, body string) {
	d.Helper()
	browser := d.browserOf(d.recipientOf(page))
	d.read(browser.Get(page))
	return d.read(browser.PostForm(page, form))
}

// openInChromium opens a private link as the follower to whom it was sent.
func (d *desk) openInChromium(browser context.Context, page string) {
	d.Helper()
	phone := d.process().Config.WeChat.APIBase + "/?openid=" + d.recipientOf(page)
	require.NoError(d, chromedp.Do(browser,
		chromedp.Navigate(phone), chromedp.WaitReady(chromedp.CSS("body[data-ready]")), chromedp.Navigate(page)))
}

func (d *desk) read(response *http.Response, err error) (status int, body string) {
	d.Helper()
	require.NoError(d, err)
	defer response.Body.Close()
	raw, err := io.ReadAll(response.Body)
	require.NoError(d, err)
	return response.StatusCode, string(raw)
}

var privateLink = regexp.MustCompile(`/([spbm])/[\w-]{32}([\w-]+)`) // the subject follows 24 bytes

// recipientOf returns the openid to which a private link was sent, and nothing for any other address.
func (d *desk) recipientOf(address string) string {
	parts := privateLink.FindStringSubmatch(address)
	if parts == nil || d.db == nil {
		return ""
	}
	subject, _ := base64.RawURLEncoding.DecodeString(parts[2]) // tests damage links on purpose
	if fields := strings.Fields(string(subject)); len(fields) > 0 && (parts[1] == "p" || parts[1] == "m") {
		return fields[0]
	}
	id, _ := strconv.ParseInt(string(subject), 10, 64)
	_, origin, _ := strings.Cut(string(subject), ":")
	sent, err := model.First[model.Delivery](d.db.Read(d.Context()).Where("id = ? OR origin = ?", id, origin).Limit(1))
	require.NoError(d, err)
	return sent.OpenID
}
