package doctor

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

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
			checks[i] = Known(check.Name, Skipped.Found("needs the account's settings"))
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
			return Skipped.Found("needs access to WeChat")
		}
		return check(ctx)
	}
}

func (a *Account) checkCredentials(ctx context.Context) Finding {
	err := a.accessError(ctx)
	switch code := wechat.CodeOf(err); {
	case err == nil:
		return OK.Found("WeChat accepts the access token")
	case code == codeUnlistedIP, code == codeNeedsApproval:
		return Skipped.Found("needs the allow-list")
	case a.TokenService && (code == codeStaleToken || code == codeInvalidToken || code == codeExpiredToken):
		return Fail.Found("WeChat refuses the token that wechat.token_service hands out (errcode %d)", code).
			MendBy("Make that service refresh its token, and see that no other program fetches one for this account and so displaces it.")
	case a.TokenService && wechat.ClassOf(err) == wechat.Account:
		return failed(err, "Check the url and api_key of wechat.token_service, and that it serves this account.")
	case wechat.ClassOf(err) == wechat.Account:
		return failed(err, "Copy AppID and AppSecret from the account's development settings into wechat.app_id and wechat.app_secret.")
	case code == 0:
		return failed(err, "See that DNS, the firewall and any HTTPS_PROXY let this machine reach wechat.api_base, and wechat.token_service if it is set.")
	}
	return callFailed(err)
}

func (a *Account) checkAllowList(ctx context.Context) Finding {
	err := a.accessError(ctx)
	switch code := wechat.CodeOf(err); {
	case err == nil:
		return OK.Found("WeChat accepts calls from this machine")
	case code == codeUnlistedIP:
		address := "this machine's public address"
		if match := refusedIP.FindStringSubmatch(err.Error()); match != nil {
			address = match[1]
		}
		return failed(err, "Add %s to IP白名单 in the account's development settings, and the address of every other replica.", address)
	case code == codeNeedsApproval:
		return failed(err, "Ask the account's administrator to approve the request that WeChat has sent to their phone.")
	}
	return Skipped.Found("needs the credentials")
}

func callFailed(err error) Finding {
	found := Fail.Found("%v", err)
	switch code := wechat.CodeOf(err); {
	case code == codeNoPermission:
		return found.MendBy("This needs a verified service account (已认证的服务号). See 接口权限 in the account's settings.")
	case code == 0:
		return found.MendBy("Check wechat.api_base, and that DNS, the firewall and any HTTPS_PROXY let this machine reach it.")
	case wechat.ClassOf(err) == wechat.Quota:
		return found.MendBy("Find the system that spends this call's quota. It starts again at midnight, Shanghai time.")
	}
	return found.MendBy("Try again in a minute. If it stays, give WeChat's support the code and the rid.")
}

func (a *Account) checkMenu(ctx context.Context) Finding {
	const mend = "Run `wxadvisor menu push`, which adds wechat.menu to the account's own buttons."
	buttons, err := a.Client.Menu(ctx)
	if err != nil {
		return callFailed(err)
	}
	if len(buttons) == 0 {
		return Warn.Found("the account has no menu made through the API").MendBy(mend)
	}
	actual, wanted := menuEntries(buttons), menuEntries(a.Menu)
	lacking, others := without(wanted, actual), without(actual, wanted)
	if len(lacking) == 0 {
		return OK.Found("the account has the configured buttons, and %d of its own", len(others))
	}
	var differences []string
	for _, entry := range lacking {
		differences = append(differences, "lacks "+entry)
	}
	for _, entry := range others {
		differences = append(differences, "also has "+entry)
	}
	return Warn.Found("the account's menu %s", joinFew(differences)).MendBy(mend)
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
	isImported func(context.Context) bool, importable func(context.Context) ([]string, error),
) Check {
	const name = "import"
	if a.Client == nil {
		return Known(name, Skipped.Found("needs the account's settings"))
	}
	return Check{Name: name, Run: a.ifAccessible(func(ctx context.Context) Finding {
		const mend = "Run `wxadvisor account import` before switching the server URL on, which stops the back office's menu and replies."
		if isImported(ctx) {
			return OK.Found("the account's menu, replies and tags have been imported")
		}
		switch found, err := importable(ctx); {
		case err != nil:
			return Warn.Found("no import has been made, and WeChat does not say what the account has: %v", err).MendBy(mend)
		case len(found) > 0:
			return Warn.Found("no import has been made, and the account has %s", strings.Join(found, ", ")).MendBy(mend)
		}
		return OK.Found("the account has nothing to import")
	})}
}

func without(items, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return slices.Contains(unwanted, item) })
}

func (a *Account) checkQuota(ctx context.Context) Finding {
	const mendSpent = "It starts again at midnight, Shanghai time. The account's other systems draw on it too."
	quota, err := a.Client.TemplateQuota(ctx)
	left := quota.Limit - quota.Used
	switch {
	case err != nil:
		return Warn.Found("WeChat does not tell it: %v", err).
			MendBy("See that wechat.daily_quota is no more than the limit under 接口权限 in the account's settings.")
	case a.DailyQuota > quota.Limit:
		return Fail.Found("wechat.daily_quota is %d, and WeChat allows %d: a push could spend the reserve for taps and corrections", a.DailyQuota, quota.Limit).
			MendBy("Set wechat.daily_quota to %d or less.", quota.Limit)
	case left <= 0:
		return Fail.Found("today's %d template messages are spent", quota.Limit).MendBy(mendSpent)
	case left < a.DailyQuota/10:
		return Warn.Found("only %d of today's %d template messages are left", left, quota.Limit).MendBy(mendSpent)
	}
	return OK.Found("%d of today's %d template messages are left; wechat.daily_quota is %d", left, quota.Limit, a.DailyQuota)
}
