package schedule

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"wxadvisor/internal/follower"
	"wxadvisor/internal/follower/audience"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/push"
	"wxadvisor/internal/strategy"
	"wxadvisor/model"
)

const maxNameBytes = 64

// Definition says what a schedule sends, to whom and when.
type Definition struct {
	At              string   `json:"at" doc:"The time on each trading day, in Shanghai, such as 15:40."`
	RequestType     string   `json:"request_type" enum:"closing,intraday,position_change,morning" doc:"A strategy after the close, during trading or on a change of holdings, or the morning note."`
	Audience        string   `json:"audience,omitempty" doc:"subscribers, for everyone who has opted in to the request type, or the name of an audience, for those of them who match it. Required unless msg_type is robot."`
	MsgType         string   `json:"msg_type,omitempty" enum:"template,robot" doc:"template (the default) goes to each follower; robot goes to one group chat."`
	Robot           string   `json:"robot,omitempty" doc:"The name of a configured robot, with msg_type robot. The default is the first."`
	IncludePosition bool     `json:"include_position,omitempty" doc:"Whether each recipient's strategy also covers their own holdings."`
	TargetCodes     []string `json:"target_codes,omitempty" doc:"The instruments to cover, such as 510300. The default is the firm's watchlist."`
}

// Topics lists what can be scheduled.
func Topics() []follower.Topic { return append(follower.StrategyTopics(), follower.Morning) }

// TimeOfDay reads a time such as 15:40 as the time since midnight.
func TimeOfDay(text string) (time.Duration, error) {
	t, err := time.Parse("15:04", strings.TrimSpace(text))
	if err != nil {
		return 0, fault.Invalid.New("bad_time_of_day", "", "%.20q is not a time of day such as 15:40", text)
	}
	return time.Duration(t.Hour())*time.Hour + time.Duration(t.Minute())*time.Minute, nil
}

// Mistakes returns a fault for everything that is wrong with a schedule of that name, whether it is
// configured or stored. It does not ask whether its audience, its robot or the template exists.
func (d Definition) Mistakes(name string) []error {
	_, badTime := TimeOfDay(d.At)
	mistakes := []error{checkName(name), fault.Rename(badTime, "", "at"), d.checkContent(), d.checkRecipients()}
	return slices.DeleteFunc(mistakes, func(err error) bool { return err == nil })
}

func checkName(name string) error {
	switch {
	case name == "":
		return fault.Invalid.New("required", "name", "is required")
	case len(name) > maxNameBytes:
		return fault.Invalid.New("too_many_bytes", "name", "at most %d bytes", maxNameBytes)
	}
	return nil
}

func (d Definition) checkContent() error {
	switch {
	case !slices.Contains(Topics(), d.Topic()):
		return fault.Invalid.New("not_one_of", "request_type", "must be one of %v",
			"closing, intraday, position_change, morning")
	case d.Topic() == follower.Morning && len(d.TargetCodes) > 0:
		return fault.Invalid.New("not_for_topic", "target_codes", "does not go with this request_type")
	case len(d.TargetCodes) > strategy.MaxCodes:
		return fault.Invalid.New("too_many", "target_codes", "at most %d instruments", strategy.MaxCodes)
	}
	_, err := d.symbols()
	return err
}

func (d Definition) checkRecipients() error {
	switch {
	case d.IsForRobot() && d.NamedAudience() != "":
		return fault.Invalid.New("audience_and_robot", "audience", "a robot posts to its whole group, and not to an audience")
	case d.IsForRobot():
		return nil
	case d.MsgType != "" && d.MsgType != string(model.ChannelTemplate):
		return fault.Invalid.New("not_one_of", "msg_type", "must be one of %v", "template, robot")
	case d.Robot != "":
		return fault.Invalid.New("robot_without_type", "robot", "goes only with msg_type robot")
	case d.Audience == "":
		return fault.Invalid.New("schedule_needs_audience", "audience",
			"must be %s or the name of an audience", audience.Everyone)
	}
	return fault.Rename(audience.CheckName(d.Audience), "", "audience")
}

func (d Definition) symbols() (symbols []market.Symbol, _ error) {
	for _, code := range d.TargetCodes {
		symbol, err := market.ParseSymbol(code)
		if err != nil {
			return nil, fault.Invalid.New("bad_code", "target_codes", "%v", err)
		}
		symbols = append(symbols, symbol)
	}
	return symbols, nil
}

// Topic is what it sends.
func (d Definition) Topic() follower.Topic { return follower.Topic(d.RequestType) }

// IsForRobot reports whether it goes to a group chat, and not to followers.
func (d Definition) IsForRobot() bool { return d.MsgType == string(model.ChannelRobot) }

// NamedAudience returns the saved audience that it sends to, if it has one.
func (d Definition) NamedAudience() string {
	if name := audience.Canonical(d.Audience); name != audience.Everyone {
		return name
	}
	return ""
}

// DueOn returns its time on a day. Like what follows, it is for a definition without Mistakes.
func (d Definition) DueOn(day market.Date) time.Time {
	at, _ := TimeOfDay(d.At)
	return day.At(0, 0).Add(at)
}

// isIllTimed reports whether its time makes no sense for its topic. As in a market.Session, lunch counts as trading.
func (d Definition) isIllTimed(day market.Date) bool {
	due := d.DueOn(day)
	opened, closed := !due.Before(day.OpenTime()), !due.Before(day.CloseTime())
	switch d.Topic() {
	case follower.Closing:
		return !closed
	case follower.Morning:
		return closed
	case follower.Intraday:
		return !opened || closed
	default:
		return false
	}
}

// Spec is the push that it starts.
func (d Definition) Spec() push.Spec {
	symbols, _ := d.symbols()
	return push.Spec{
		Audience: d.Audience, RequestType: d.Topic(), IncludePosition: d.IncludePosition, TargetCodes: symbols,
		MsgType: model.Channel(d.MsgType), Robot: d.Robot,
	}
}

// tidy makes definitions that mean the same the same.
func (d Definition) tidy() Definition {
	at, _ := TimeOfDay(d.At)
	d.At = fmt.Sprintf("%02d:%02d", at/time.Hour, at%time.Hour/time.Minute)
	d.Audience, d.MsgType = audience.Canonical(d.Audience), cmp.Or(d.MsgType, string(model.ChannelTemplate))
	if d.IsForRobot() {
		d.Audience, d.IncludePosition = "", false
	}
	symbols, _ := d.symbols()
	d.TargetCodes = nil
	for _, symbol := range symbols {
		d.TargetCodes = append(d.TargetCodes, string(symbol))
	}
	return d
}
