package doctor

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"wxadvisor/internal/platform/fault"
	"wxadvisor/wechat"
)

// WeChat's error codes for which the doctor has specific advice.
const (
	codeUnlistedIP    = 40164
	codeNeedsApproval = 89503
	codeNoPermission  = 48001
	codeStaleToken    = 40001
	codeInvalidToken  = 40014
	codeExpiredToken  = 42001
)

var refusedIP = regexp.MustCompile(`\bip ([\d.]+)`)

// Account is an Official Account, and what the configuration says of it.
type Account struct {
	Client       *wechat.Client // nil skips every check
	TokenService bool           // the token comes from the firm's service, not from app_secret
	TemplateID   string
	TemplateKeys []string
	Menu         []wechat.Button
	DailyQuota   int

	accessOnce sync.Once
	accessErr  error
}

// Checks asks WeChat about the account. They only read.
func (a *Account) Checks() []Check {
	checks := []Check{
		{Name: "credentials", Run: a.checkCredentials},
		{Name: "allow-list", Run: a.checkAllowList},
		{Name: "template", Run: a.ifAccessible(a.checkTemplate)},
		{Name: "menu", Run: a.ifAccessible(a.checkMenu)},
		{Name: "quota", Run: a.ifAccessible(a.checkQuota)},
	}
	if a.Client == nil {
		for i, check := range checks {
			checks[i] = Known(check.Name, Skipped.Found(fault.Say("doctor.needs_account_settings",
				"needs the account's settings")))
		}
	}
	return checks
}

// accessError returns why WeChat refuses this machine's calls, or nil. It also makes one call
// with the token, since one from the firm's token service may be stale. It asks only once.
func (a *Account) accessError(ctx context.Context) error {
	a.accessOnce.Do(func() {
		if a.accessErr = a.Client.Authenticate(ctx); a.accessErr != nil {
			return
		}
		_, err := a.Client.Menu(ctx)
		if code := wechat.CodeOf(err); code == 0 || code != codeNoPermission && wechat.ClassOf(err) == wechat.Account {
			a.accessErr = err
		}
	})
	return a.accessErr
}

func (a *Account) ifAccessible(check func(context.Context) Finding) func(context.Context) Finding {
	return func(ctx context.Context) Finding {
		if a.accessError(ctx) != nil {
			return Skipped.Found(fault.Say("doctor.needs_access_wechat", "needs access to WeChat"))
		}
		return check(ctx)
	}
}

func (a *Account) checkCredentials(ctx context.Context) Finding {
	err := a.accessError(ctx)
	switch code := wechat.CodeOf(err); {
	case err == nil:
		return OK.Found(fault.Say("doctor.wechat_accepts_access", "WeChat accepts the access token"))
	case code == codeUnlistedIP, code == codeNeedsApproval:
		return Skipped.Found(fault.Say("doctor.needs_allow_list", "needs the allow-list"))
	case a.TokenService && (code == codeStaleToken || code == codeInvalidToken || code == codeExpiredToken):
		return Fail.Found(fault.Say("doctor.wechat_refuses_token",
			"WeChat refuses the token that wechat.token_service hands out (errcode %d)", code)).
			MendBy(fault.Say("doctor.make_service_refresh",
				"Make that service refresh its token, and see that no other program fetches one for this account and so displaces it."))
	case a.TokenService && wechat.ClassOf(err) == wechat.Account:
		return Fail.Because(err).
			MendBy(fault.Say("doctor.check_url_api",
				"Check the url and api_key of wechat.token_service, and that it serves this account."))
	case wechat.ClassOf(err) == wechat.Account:
		return Fail.Because(err).
			MendBy(fault.Say("doctor.copy_appid_appsecret",
				"Copy AppID and AppSecret from the account's development settings into wechat.app_id and wechat.app_secret."))
	case code == 0:
		return Fail.Because(err).
			MendBy(fault.Say("doctor.dns_firewall_any",
				"See that DNS, the firewall and any HTTPS_PROXY let this machine reach wechat.api_base, and wechat.token_service if it is set."))
	}
	return callFailed(err)
}

func (a *Account) checkAllowList(ctx context.Context) Finding {
	err := a.accessError(ctx)
	switch code := wechat.CodeOf(err); {
	case err == nil:
		return OK.Found(fault.Say("doctor.wechat_accepts_calls", "WeChat accepts calls from this machine"))
	case code == codeUnlistedIP, code == codeNeedsApproval:
		return callFailed(err)
	}
	return Skipped.Found(fault.Say("doctor.needs_credentials", "needs the credentials"))
}

func callFailed(err error) Finding {
	found := Fail.Because(err)
	switch code := wechat.CodeOf(err); {
	case code == codeUnlistedIP:
		address := fault.Say("doctor.machine_public_address", "this machine's public address")
		if match := refusedIP.FindStringSubmatch(err.Error()); match != nil {
			address = &fault.Text{Message: match[1]}
		}
		return found.MendBy(fault.Say("doctor.add_ip_account",
			"Add %s to IP白名单 in the account's development settings, and the address of every other replica.", address))
	case code == codeNeedsApproval:
		return found.MendBy(fault.Say("doctor.ask_account_administrator",
			"Ask the account's administrator to approve the request that WeChat has sent to their phone."))
	case code == codeNoPermission:
		return found.MendBy(fault.Say("doctor.needs_verified_service",
			"This needs a verified service account (已认证的服务号). See 接口权限 in the account's settings."))
	case code == 0:
		return found.MendBy(fault.Say("doctor.check_wechat_api",
			"Check wechat.api_base, and that DNS, the firewall and any HTTPS_PROXY let this machine reach it."))
	case wechat.ClassOf(err) == wechat.Quota:
		return found.MendBy(fault.Say("doctor.find_system_spends",
			"Find the system that spends this call's quota. It starts again at midnight, Shanghai time."))
	}
	return found.MendBy(fault.Say("doctor.try_again_minute",
		"Try again in a minute. If it stays, give WeChat's support the code and the rid."))
}

func (a *Account) checkMenu(ctx context.Context) Finding {
	mend := fault.Say("doctor.run_menu_push",
		"Run `wxadvisor menu push`, which adds wechat.menu to the account's own buttons.")
	buttons, err := a.Client.Menu(ctx)
	if err != nil {
		return callFailed(err)
	}
	if len(buttons) == 0 {
		return Warn.Found(fault.Say("doctor.account_no_menu",
			"the account has no menu made through the API")).MendBy(mend)
	}
	actual, wanted := menuEntries(buttons), menuEntries(a.Menu)
	lacking, others := without(wanted, actual), without(actual, wanted)
	if len(lacking) == 0 {
		return OK.Found(fault.Say("doctor.account_configured_buttons",
			"the account has the configured buttons, and %d of its own", len(others)))
	}
	var differences []error
	for _, entry := range lacking {
		differences = append(differences, fault.Say("doctor.lacks", "lacks %s", entry))
	}
	for _, entry := range others {
		differences = append(differences, fault.Say("doctor.also", "also has %s", entry))
	}
	return Warn.Found(fault.Say("doctor.account_menu", "the account's menu %s", joinFew(differences))).MendBy(mend)
}

// menuEntries describes each button that does something, wherever it is, as in 我的持仓 (MY_PORTFOLIO).
func menuEntries(buttons []wechat.Button) (entries []string) {
	for _, b := range buttons {
		if len(b.Children) == 0 {
			entries = append(entries, fmt.Sprintf("%s (%s)", b.Name, cmp.Or(b.Key, b.URL, b.Type)))
		}
		entries = append(entries, menuEntries(b.Children)...)
	}
	return entries
}

// Takeover warns of what switching the server URL on would stop, until it has been imported.
func (a *Account) Takeover(
	isImported func(context.Context) bool, importable func(context.Context) ([]error, error),
) Check {
	const name = "import"
	if a.Client == nil {
		return Known(name, Skipped.Found(fault.Say("doctor.needs_account_settings", "needs the account's settings")))
	}
	return Check{Name: name, Run: a.ifAccessible(func(ctx context.Context) Finding {
		mend := fault.Say("doctor.run_account_import",
			"Run `wxadvisor account import` before switching the server URL on, which stops the back office's menu and replies.")
		if isImported(ctx) {
			return OK.Found(fault.Say("doctor.account_menu_replies",
				"the account's menu, replies and tags have been imported"))
		}
		switch found, err := importable(ctx); {
		case err != nil:
			return Warn.Found(fault.Say("doctor.no_import_made",
				"no import has been made, and WeChat does not say what the account has: %v", err)).MendBy(mend)
		case len(found) > 0:
			return Warn.Found(fault.Say("doctor.no_import_made_account",
				"no import has been made, and the account has %s", withCommas(found))).MendBy(mend)
		}
		return OK.Found(fault.Say("doctor.account_nothing_import", "the account has nothing to import"))
	})}
}

func withCommas(items []error) error {
	if len(items) == 1 {
		return items[0]
	}
	return fault.Say("doctor.comma", "%s, %s", items[0], withCommas(items[1:]))
}

func without(items, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return slices.Contains(unwanted, item) })
}

func (a *Account) checkQuota(ctx context.Context) Finding {
	mendSpent := fault.Say("doctor.starts_again_midnight",
		"It starts again at midnight, Shanghai time. The account's other systems draw on it too.")
	quota, err := a.Client.TemplateQuota(ctx)
	left := quota.Limit - quota.Used
	switch {
	case err != nil:
		return Warn.Found(fault.Say("doctor.quota_unknown", "WeChat does not tell it: %v", err)).
			MendBy(fault.Say("doctor.mend_unknown_quota",
				"See that wechat.daily_quota is no more than the limit under 接口权限 in the account's settings."))
	case a.DailyQuota > quota.Limit:
		return Fail.Found(fault.Say("doctor.quota_too_high",
			"wechat.daily_quota is %d, and WeChat allows %d: a push could spend the reserve for taps and corrections", a.DailyQuota, quota.Limit)).
			MendBy(fault.Say("doctor.set_wechat_daily", "Set wechat.daily_quota to %d or less.", quota.Limit))
	case left <= 0:
		return Fail.Found(fault.Say("doctor.today_template_messages",
			"today's %d template messages are spent", quota.Limit)).MendBy(mendSpent)
	case left < a.DailyQuota/10:
		return Warn.Found(fault.Say("doctor.only_today_template",
			"only %d of today's %d template messages are left", left, quota.Limit)).MendBy(mendSpent)
	}
	return OK.Found(fault.Say("doctor.today_template_messages_left",
		"%d of today's %d template messages are left; wechat.daily_quota is %d", left, quota.Limit, a.DailyQuota))
}
