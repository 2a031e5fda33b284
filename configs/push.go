package configs

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"wxadvisor/internal/schedule"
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

// Quiet returns the quiet hours as times since midnight, equal if there are none.
func (p Push) Quiet() (from, until time.Duration, err error) {
	if p.QuietHours == "" {
		return 0, 0, nil
	}
	start, end, _ := strings.Cut(p.QuietHours, "-")
	from, fromErr := schedule.TimeOfDay(start)
	until, untilErr := schedule.TimeOfDay(end)
	if fromErr != nil || untilErr != nil {
		return 0, 0, errors.New("must be like 22:00-08:00, or empty")
	}
	return from, until, nil
}

// Definition returns all but its name.
func (s Schedule) Definition() schedule.Definition {
	return schedule.Definition{
		At: s.At, RequestType: s.RequestType, Audience: s.Audience, MsgType: s.MsgType, Robot: s.Robot,
		IncludePosition: s.IncludePosition, TargetCodes: s.TargetCodes,
	}
}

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
		_, err = schedule.TimeOfDay(summary.At)
		p.add("unreached_summary.at", err)
		p.check(c.hasRobot(summary.Robot), "unreached_summary.robot", "must be one of robots")
	}
}

func (c *Config) validateSchedule(p *problems, i int) {
	s, at := c.Schedules[i], fmt.Sprintf("schedules[%d]", i)
	for _, mistake := range s.Definition().Mistakes(s.Name) {
		*p = append(*p, fmt.Errorf("%s.%w", at, mistake)) // it begins with its field
	}
	repeated := slices.ContainsFunc(c.Schedules[:i], func(other Schedule) bool { return other.Name == s.Name })
	p.check(!repeated, at+".name", "is used twice")
	if s.Definition().IsForRobot() {
		p.check(c.hasRobot(s.Robot), at+".robot", "must be one of robots")
	} else {
		p.check(c.WeChat.Templates.Strategy.ID != "", at, "needs wechat.templates.strategy")
	}
}

func (c *Config) hasRobot(name string) bool {
	return slices.ContainsFunc(c.Robots, func(robot Robot) bool { return name == "" || robot.Name == name })
}
