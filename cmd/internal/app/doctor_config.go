package app

import (
	"cmp"
	"errors"
	"net/netip"
	"net/url"
	"regexp"
	"strings"

	"wxadvisor/configs"
	"wxadvisor/internal/ops/doctor"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/templates"
)

// UnconfiguredChecks runs nothing on the defaults, which are not this installation's.
func UnconfiguredChecks(configErr error) []doctor.Check {
	checks := []doctor.Check{doctor.Known("config", misconfigured(configErr))}
	for _, name := range []string{
		"firm", "robots", "database", "workers", "sending", "redis", "credentials", "allow-list", "template",
		"menu", "quota", "import", "sign-in", "reach", "public url", "callback", "calendar", "watchlist", "news",
		"engine", "tool calls", "embeddings",
	} {
		checks = append(checks, doctor.Known(name, doctor.Skipped.Found(fault.Say("doctor.needs_configuration",
			"needs the configuration"))))
	}
	return checks
}

var callbackToken = regexp.MustCompile(`^[A-Za-z0-9]{3,32}$`)

// checkConfig tries what `serve` does with the configuration before it starts, and sets a.Files.
func (a *App) checkConfig() doctor.Finding {
	c := a.Config
	files, err := templates.Open(c.TemplatesDir)
	if err == nil {
		a.Files = files
		_, err = a.wording()
	}
	switch err = errors.Join(c.RequireAccount(), err); {
	case err != nil:
		return misconfigured(err)
	case !callbackToken.MatchString(c.WeChat.Token):
		status := doctor.Warn
		if c.IsLive() {
			status = doctor.Fail
		}
		return status.Found(fault.Say("doctor.wechat_takes_only",
			"WeChat takes only a wechat.token of 3 to 32 letters and digits")).
			MendBy(fault.Say("doctor.choose_such_token",
				"Choose such a token, here and in the account's server settings."))
	case c.Market.IsSimulated() || c.ReplayAt != "":
		return doctor.Warn.Found(fault.Say("doctor.valid_but_prices", "valid, but its prices are simulated or replayed")).
			MendBy(fault.Say("doctor.go_live_remove", "To go live, remove replay_at and name real market.sources."))
	case c.WeChat.Mode == "plain":
		return doctor.Warn.Found(fault.Say("doctor.valid_but_plain",
			"valid, but in plain mode anyone who sees one callback's URL can speak as any follower for five minutes")).
			MendBy(fault.Say("doctor.choose_account_server",
				"Choose 安全模式 in the account's server settings, and set wechat.mode to safe."))
	}
	return doctor.OK.Found(fault.Say("doctor.valid", "valid"))
}

func checkFirm(firm configs.Firm) doctor.Finding {
	var missing []string
	for _, detail := range []struct{ key, value string }{
		{"name", firm.Name}, {"licence", firm.Licence}, {"adviser", firm.Adviser},
		{"adviser_id", firm.AdviserID}, {"phone", firm.Phone},
	} {
		if detail.value == "" {
			missing = append(missing, "firm."+detail.key)
		}
	}
	if missing != nil {
		return doctor.Warn.Found(fault.Say("doctor.clients_not_told", "clients are not told all about who advises them")).
			MendBy(fault.Say("doctor.mend_firm", "Set %s.", strings.Join(missing, ", ")))
	}
	return doctor.OK.Found(fault.Say("doctor.with_licence_adviser", "%s, with its licence, adviser and phone", firm.Name))
}

func (a *App) checkRobots() doctor.Finding {
	switch robots, err := a.robots(); {
	case err != nil:
		return doctor.Fail.Because(err).
			MendBy(fault.Say("doctor.copy_robot_webhook",
				"Copy the robot's webhook address, and its secret if it has one, into `robots`."))
	case len(robots) == 0:
		return doctor.Warn.Found(fault.Say("doctor.no_robot",
			"there is none, so no group is told when a push halts")).
			MendBy(fault.Say("doctor.add_operations_group", "Add the operations group's robot to `robots`."))
	default:
		return doctor.OK.Found(fault.Say("doctor.alerts_go_not",
			"alerts go to %s; not tried, since that would post a message", robots[0].Name))
	}
}

// checkPublicURL finds what the callback check cannot, since that calls from inside.
func checkPublicURL(c configs.Config) doctor.Finding {
	address, err := url.Parse(c.PublicURL)
	switch {
	case err != nil || c.PublicURL == "":
		return doctor.Skipped.Found(fault.Say("doctor.needs_public_url", "needs public_url"))
	case configs.IsLoopback(c.WeChat.APIBase):
		return doctor.Skipped.Found(fault.Say("doctor.wechat_api_base",
			"wechat.api_base is on this machine, and a simulator can call any address"))
	}
	mend := fault.Say("doctor.put_proxy_with",
		"Put a proxy with a public name and a certificate on port 443 in front of the service, and set public_url to it.")
	ip, _ := netip.ParseAddr(address.Hostname())
	switch port := cmp.Or(address.Port(), "443"); {
	case configs.IsLoopback(c.PublicURL) || ip.IsPrivate() || ip.IsUnspecified():
		return doctor.Fail.Found(fault.Say("doctor.wechat_followers_phones",
			"WeChat and followers' phones cannot reach %s", address.Hostname())).MendBy(mend)
	case port != "80" && port != "443":
		return doctor.Fail.Found(fault.Say("doctor.wechat_calls_only",
			"WeChat calls only ports 80 and 443, not %s", port)).MendBy(mend)
	case address.Scheme != "https":
		return doctor.Warn.Found(fault.Say("doctor.followers_private_pages",
			"followers' private pages and the console's logins travel unencrypted")).MendBy(mend)
	}
	return doctor.OK.Found(fault.Say("doctor.https_on_port", "https, on a port that WeChat calls"))
}
