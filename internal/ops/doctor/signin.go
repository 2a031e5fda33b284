package doctor

import (
	"context"
	"net/url"
	"strings"

	"wxadvisor/internal/platform/fault"
	"wxadvisor/wechat"
)

// codeUnlistedDomain is on WeChat's sign-in page when the address to return to is not registered.
const codeUnlistedDomain = 10003

// SignIn is WeChat's web sign-in, without which no personal page opens.
type SignIn struct {
	Account   *Account
	PublicURL string
	// IsProved reports that the domain is known to be registered, which no call to WeChat can show.
	IsProved func(context.Context) bool
}

// Check tries both halves of a sign-in as far as they go without a visitor.
func (s SignIn) Check(ctx context.Context) Finding {
	closed := fault.Say("doctor.personal_pages_stay", "personal pages stay closed")
	client := s.Account.Client
	address, err := url.Parse(s.PublicURL)
	switch {
	case client == nil || err != nil || s.PublicURL == "":
		return Skipped.Found(fault.Say("doctor.needs_account_settings_public",
			"needs the account's settings and public_url"))
	case !client.CanSignIn():
		return Warn.Found(fault.Say("doctor.web_sign_needs",
			"%s: web sign-in needs the AppSecret, and a token service cannot stand in for it", closed)).
			MendBy(fault.Say("doctor.set_wechat_app",
				"Set wechat.app_secret too. Access tokens will still come from wechat.token_service."))
	case s.Account.accessError(ctx) != nil:
		return Skipped.Found(fault.Say("doctor.needs_access_wechat", "needs access to WeChat"))
	}

	// WeChat judges the secret and the permission before the code.
	switch _, err := client.SignIn(ctx, "probe"); {
	case wechat.CodeOf(err) == codeNoPermission:
		return callFailed(err)
	case wechat.ClassOf(err) == wechat.Account:
		return Fail.Found(fault.Say("doctor.with_cause", "%s: %v", closed, err)).
			MendBy(fault.Say("doctor.copy_appsecret_from",
				"Copy the AppSecret from the account's development settings into wechat.app_secret."))
	case err != nil && wechat.CodeOf(err) == 0:
		return Warn.Found(fault.Say("doctor.not_proved",
			"not proved: %v", err)).MendBy(fault.Say("doctor.any_proxy_wechat", "See that any proxy at wechat.api_base passes /sns/ on."))
	}

	register := fault.Say("doctor.enter_under_account",
		"Enter %s as 网页授权域名, under 功能设置 in the account's settings.", address.Host)
	switch err := client.ProbeSignIn(ctx, strings.TrimSuffix(s.PublicURL, "/")+"/"); {
	case wechat.CodeOf(err) == codeUnlistedDomain:
		return Fail.Found(fault.Say("doctor.with_cause", "%s: %v", closed, err)).MendBy(register)
	case wechat.CodeOf(err) != 0:
		return Fail.Found(fault.Say("doctor.with_cause", "%s: %v", closed, err)).
			MendBy(fault.Say("doctor.web_sign_needs_verified",
				"Web sign-in needs a verified service account (已认证的服务号) in good standing. See 接口权限 in its settings."))
	case !s.IsProved(ctx):
		return Warn.Found(fault.Say("doctor.not_proved_nobody",
			"not proved: nobody has signed in at %s yet, and %s unless that domain is registered",
			address.Host, closed)).
			MendBy(fault.Say("doctor.then_send_account",
				"%s Then send 我的持仓 to the account, and open the link in its reply.", register))
	}
	return OK.Found(fault.Say("doctor.wechat_identifies_visitors",
		"WeChat identifies the visitors of personal pages at %s", address.Host))
}
