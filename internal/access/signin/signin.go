// Package signin learns who is looking at a private page, through WeChat's silent
// web sign-in. Visitors are kept in signed cookies, so any replica can serve any step.
package signin

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"wxadvisor/internal/access/link"
	"wxadvisor/model"
	"wxadvisor/wechat"
)

const (
	visitorCookie = "wxadvisor_visitor"
	// visitorLifetime counts from the owner's last page, so that a form does not expire soon after it is shown.
	visitorLifetime = 30 * time.Minute

	stateCookie = "wxadvisor_state"
	// stateLifetime is that of WeChat's code.
	stateLifetime = 5 * time.Minute

	// failedQuery marks the address after a sign-in that failed, which would otherwise begin again without end.
	failedQuery = "sign_in=failed"
)

// Errors of Require.
var (
	ErrRedirected  = errors.New("the visitor has been redirected, and the request is answered")
	ErrStranger    = errors.New("the visitor is not the link's owner")
	ErrFailed      = errors.New("WeChat did not identify the visitor")
	ErrSignedOut   = errors.New("the form does not come from a signed-in visitor's page")
	ErrUnavailable = errors.New("web sign-in needs wechat.app_secret")
)

// Service signs visitors in. It is safe for concurrent use.
type Service struct {
	// WeChat is nil without an account.
	WeChat *wechat.Client
	Links  link.Signer
	DB     *model.DB
	Logger *slog.Logger

	isProved atomic.Bool
}

// Require returns nil if the visitor is owner. Otherwise nothing personal may be shown or changed.
// The request's path must be that of a link which has been opened: it is the only place that a
// visitor is ever sent back to.
func (s *Service) Require(w http.ResponseWriter, r *http.Request, owner string) error {
	if s.WeChat == nil || !s.WeChat.CanSignIn() {
		return ErrUnavailable
	}
	page, err := url.Parse(strings.TrimSuffix(s.Links.PublicURL, "/") + r.URL.Path)
	if err != nil {
		return err
	}
	visitor := s.Visitor(r)
	switch query := r.URL.Query(); {
	case r.Method != http.MethodGet && (visitor == "" || isCrossOrigin(r)):
		return ErrSignedOut // a redirect would drop the form without a word
	case r.Method == http.MethodGet && (query.Has("code") || query.Has("state")):
		return s.finish(w, r, page)
	case visitor == "" && r.URL.RawQuery == failedQuery:
		return ErrFailed
	case visitor == "":
		state := rand.Text()
		s.setCookie(w, stateCookie, state, page.Path, stateLifetime)
		return redirect(w, s.WeChat.SignInURL(page.String(), state))
	case visitor != owner:
		return ErrStranger
	}
	s.remember(w, r, page, visitor)
	return nil
}

// Visitor returns the openid of someone who has signed in. It is empty if their cookie is missing, changed or expired.
func (s *Service) Visitor(r *http.Request) string {
	visitor, _ := s.Links.Open(link.Visitor, cookie(r, visitorCookie))
	return visitor
}

// finish takes WeChat's answer. It redirects whatever the outcome, so that no code stays in an address to be forwarded.
func (s *Service) finish(w http.ResponseWriter, r *http.Request, page *url.URL) error {
	query, state := r.URL.Query(), cookie(r, stateCookie)
	if state == "" || subtle.ConstantTimeCompare([]byte(state), []byte(query.Get("state"))) == 0 {
		return redirect(w, page.EscapedPath()+"?"+failedQuery)
	}
	s.setCookie(w, stateCookie, "", page.Path, -time.Second)
	visitor, err := s.WeChat.SignIn(r.Context(), query.Get("code"))
	if err != nil {
		s.Logger.WarnContext(r.Context(), "a web sign-in failed", "error", err)
		return redirect(w, page.EscapedPath()+"?"+failedQuery)
	}
	s.remember(w, r, page, visitor)
	s.recordProof(r.Context())
	return redirect(w, page.EscapedPath())
}

// remember keeps the visitor signed in on every page under the public URL.
func (s *Service) remember(w http.ResponseWriter, r *http.Request, page *url.URL, visitor string) {
	root := strings.TrimSuffix(page.Path, r.URL.Path) + "/"
	s.setCookie(w, visitorCookie, s.Links.Token(link.Visitor, visitor, visitorLifetime), root, visitorLifetime)
}

// ProofSetting names the setting that exists once someone has signed in at publicURL.
// Only that proves its domain to be registered with WeChat.
func ProofSetting(publicURL string) string { return "signed_in_" + model.HashID(publicURL) }

func (s *Service) recordProof(ctx context.Context) {
	if s.isProved.Swap(true) {
		return
	}
	if _, err := s.DB.Setting(ctx, ProofSetting(s.Links.PublicURL), "true"); err != nil {
		s.isProved.Store(false)
		s.Logger.WarnContext(ctx, "cannot record that web sign-in works", "error", err)
	}
}

// isCrossOrigin reports a form on another site, whose author may have been forwarded the link.
func isCrossOrigin(r *http.Request) bool {
	if r.Header.Get("Origin") == "null" { // as our own pages send, having no referrer
		r = r.Clone(r.Context())
		r.Header.Del("Origin")
	}
	return http.NewCrossOriginProtection().Check(r) != nil
}

func cookie(r *http.Request, name string) string {
	found, err := r.Cookie(name)
	if err != nil {
		return ""
	}
	return found.Value
}

// setCookie deletes the cookie if lifetime is negative.
func (s *Service) setCookie(w http.ResponseWriter, name, value, path string, lifetime time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: name, Value: value, Path: path, MaxAge: int(lifetime / time.Second),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(s.Links.PublicURL, "https:"),
	})
}

func redirect(w http.ResponseWriter, address string) error {
	w.Header().Set("Location", address)
	w.WriteHeader(http.StatusFound)
	return ErrRedirected
}
