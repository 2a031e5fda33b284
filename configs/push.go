package configs

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"wxadvisor/internal/follower/audience"
	"wxadvisor/internal/market"
	"wxadvisor/internal/strategy"
)

// Push is the firm's rules for pushes.
type Push struct {
	QuietHours     string        `yaml:"quiet_hours"`
	Lifetime       time.Duration `yaml:"lifetime"`
	FollowCache    time.Duration `yaml:"follow_cache"`
	CatchUp        time.Duration `yaml:"catch_up"`
	Contradictions string        `yaml:"contradictions"`
}

// Schedule is a push on every trading day.
type Schedule struct {
	Name            string   `yaml:"name"`
	At              string   `yaml:"at"`
	RequestType     string   `yaml:"request_type"`
	Audience        string   `yaml:"audience"`
	MsgType         string   `yaml:"msg_type"`
	Robot           string   `yaml:"robot"`
	IncludePosition bool     `yaml:"include_position"`
	TargetCodes     []string `yaml:"target_codes"`
}

// UnreachedSummary is the weekly count of people not reached.
type UnreachedSummary struct {
	Weekday string `yaml:"weekday"`
	At      string `yaml:"at"`
	Robot   string `yaml:"robot"`
}

// TimeOfDay reads a time such as 15:40 as the time since midnight.
func TimeOfDay(text string) (time.Duration, error) {
	t, err := time.Parse("15:04", strings.TrimSpace(text))
	if err != nil {
		return 0, fmt.Errorf("%.20q is not a time of day such as 15:40", text)
	}
	return time.Duration(t.Hour())*time.Hour + time.Duration(t.Minute())*time.Minute, nil
}

// Quiet returns the quiet hours as times since midnight, equal if there are none.
func (p Push) Quiet() (from, until time.Duration, err error) {
	if p.QuietHours == "" {
		return 0, 0, nil
	}
	start, end, _ := strings.Cut(p.QuietHours, "-")
	from, fromErr := TimeOfDay(start)
	until, untilErr := TimeOfDay(end)
	if fromErr != nil || untilErr != nil {
		return 0, 0, errors.New("must be like 22:00-08:00, or empty")
	}
	return from, until, nil
}

// Symbols returns the schedule's instruments.
func (s Schedule) Symbols() ([]market.Symbol, error) { return parseSymbols(s.TargetCodes) }

// Day returns the weekday of the summary.
func (u UnreachedSummary) Day() (time.Weekday, error) {
	for day := range time.Weekday(7) {
		if strings.EqualFold(u.Weekday, day.String()) {
			return day, nil
		}
	}
	return 0, errors.New("must be a day such as monday")
}

func (c *Config) validatePush(p *problems) {
	_, _, err := c.Push.Quiet()
	p.add("push.quiet_hours", err)
	p.check(c.Push.Lifetime >= time.Second, "push.lifetime", "must be at least 1s")
	p.check(c.Push.FollowCache >= 0, "push.follow_cache", "must not be negative")
	p.check(c.Push.CatchUp >= time.Minute && c.Push.CatchUp <= 12*time.Hour, "push.catch_up", "must be from 1m to 12h")
	p.oneOf("push.contradictions", c.Push.Contradictions, "flag", "refuse")
	for i := range c.Schedules {
		c.validateSchedule(p, i)
	}
	if summary := c.UnreachedSummary; summary.Weekday != "" {
		_, err := summary.Day()
		p.add("unreached_summary.weekday", err)
		_, err = TimeOfDay(summary.At)
		p.add("unreached_summary.at", err)
		p.check(c.hasRobot(summary.Robot), "unreached_summary.robot", "must be one of robots")
	}
}

// NamedAudience returns the saved audience that the schedule sends to, if it has one.
func (s Schedule) NamedAudience() string {
	if name := audience.Canonical(s.Audience); name != audience.Everyone {
		return name
	}
	return ""
}

func (c *Config) validateSchedule(p *problems, i int) {
	s, at := c.Schedules[i], fmt.Sprintf("schedules[%d]", i)
	p.check(s.Name != "" && len(s.Name) <= 64, at+".name", "must be 1 to 64 bytes")
	repeated := slices.ContainsFunc(c.Schedules[:i], func(other Schedule) bool { return other.Name == s.Name })
	p.check(!repeated, at+".name", "is used twice")
	_, err := TimeOfDay(s.At)
	p.add(at+".at", err)
	p.oneOf(at+".request_type", s.RequestType, "closing", "intraday", "position_change", "morning")
	p.check(s.RequestType != "morning" || len(s.TargetCodes) == 0, at+".target_codes", "does not go with morning")
	_, err = s.Symbols()
	p.add(at+".target_codes", err)
	p.check(len(s.TargetCodes) <= strategy.MaxCodes,
		at+".target_codes", "must have at most %d codes", strategy.MaxCodes)
	if s.MsgType == "robot" {
		p.check(c.hasRobot(s.Robot), at+".robot", "must be one of robots")
		p.check(s.NamedAudience() == "", at+".audience", "cannot narrow what a robot posts to its group")
		return
	}
	p.check(s.MsgType == "" || s.MsgType == "template", at+".msg_type", "must be template or robot")
	p.check(audience.CheckName(s.Audience) == nil, at+".audience", "must be subscribers or the name of an audience")
	p.check(s.Robot == "", at+".robot", "goes only with msg_type robot")
	p.check(c.WeChat.Templates.Strategy.ID != "", at, "needs wechat.templates.strategy")
}

func (c *Config) hasRobot(name string) bool {
	return slices.ContainsFunc(c.Robots, func(robot Robot) bool { return name == "" || robot.Name == name })
}
