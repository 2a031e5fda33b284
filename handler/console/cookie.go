package console

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

const (
	sessionCookie  = "wxadvisor_session"
	languageCookie = "wxadvisor_language"
	flashCookie    = "wxadvisor_flash"

	yearSeconds = 365 * 24 * 60 * 60
)

func (r *request) cookie(name string) string {
	value, _ := r.gin.Cookie(name) // unescaped, and empty when missing
	return value
}

// setCookie takes maxAge as http.Cookie does: zero lasts until the browser closes, and below zero deletes.
func (r *request) setCookie(name, value string, maxAge int) {
	http.SetCookie(r.gin.Writer, &http.Cookie{
		Name: name, Value: url.QueryEscape(value), Path: root, MaxAge: maxAge,
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(r.console.PublicURL, "https:"),
	})
}

func (r *request) setSession(token string) {
	r.token = token
	r.setCookie(sessionCookie, token, 0)
}

// chooseLanguage follows ?lang= on any page, and remembers it.
func (r *request) chooseLanguage() {
	language := r.gin.Query("lang")
	if language == "en" || language == "zh" {
		r.setCookie(languageCookie, language, yearSeconds)
	} else {
		language = r.cookie(languageCookie)
	}
	r.english = language == "en"
}

// flash is a message at the top of a page. A Bad one is the reason for a refusal.
type flash struct {
	Text string
	Bad  bool
}

// setFlash has the next page show a message, once.
func (r *request) setFlash(message string) {
	r.setCookie(flashCookie, fmt.Sprintf("%.300s", message), 60) // a cookie holds 4 KB
}

func (r *request) takeFlash() flash {
	if r.gin.GetHeader(scriptedUpload) != "" { // the script is about to open this page, which then shows it
		return flash{}
	}
	message := r.cookie(flashCookie)
	if message != "" {
		r.setCookie(flashCookie, "", -1)
	}
	return flash{Text: message}
}
