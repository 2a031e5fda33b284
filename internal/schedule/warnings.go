package schedule

import (
	"strings"

	"wxadvisor/internal/follower"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/version"
)

// Warnings are what is allowed in a schedule, and is probably a mistake.
type Warnings struct {
	InQuietHours bool     `json:"in_quiet_hours,omitempty" doc:"Its push waits until the quiet hours end, and may expire before."`
	IllTimed     bool     `json:"ill_timed,omitempty" doc:"Its time does not suit its type: closing before 15:00, morning from 15:00, or intraday outside 09:30 to 15:00."`
	Overlaps     []string `json:"overlaps,omitempty" doc:"The other active schedules that send the same type to some of the same recipients, who would get both."`
}

func (s *Service) warningsOf(sc Schedule, all []Schedule, c comparison) Warnings {
	day := market.DateOf(s.Market.Now())
	return Warnings{
		InQuietHours: !sc.IsForRobot() && s.Pushes.Policy.IsQuiet(sc.DueOn(day)),
		IllTimed:     sc.isIllTimed(day),
		Overlaps:     s.overlaps(sc, all, c),
	}
}

// Explain words each warning of a schedule that sends a topic.
func (w Warnings) Explain(topic follower.Topic) (texts []*fault.Text) {
	if w.InQuietHours {
		texts = append(texts, fault.Say("schedule.in_quiet_hours", "it waits for the quiet hours to end, and may expire before"))
	}
	switch {
	case !w.IllTimed:
	case topic == follower.Closing:
		texts = append(texts, fault.Say("schedule.before_close", "it is before the close at 15:00, when the day has no closing prices to review"))
	case topic == follower.Morning:
		texts = append(texts, fault.Say("schedule.after_close", "the morning note would go out after the close at 15:00"))
	default:
		texts = append(texts, fault.Say("schedule.outside_trading", "an intraday strategy would go out outside trading hours, 09:30 to 15:00"))
	}
	if len(w.Overlaps) > 0 {
		texts = append(texts, fault.Say("schedule.overlaps",
			"some recipients may get this type twice, as it is also sent by %s", strings.Join(w.Overlaps, ", ")))
	}
	return texts
}

// Acceptance lets a schedule take effect in spite of its Warnings.
type Acceptance struct {
	AcceptWarnings bool `json:"accept_warnings,omitempty" doc:"Go ahead though it overlaps another schedule, is ill-timed or falls in the quiet hours. Otherwise the answer is 409, schedule_has_warnings, and says which."`
	// WarningsSeen accepts only the warnings of the WarningsError with that Version.
	WarningsSeen string `json:"-"`
}

// WarningsError refuses a change whose warnings were not accepted. It wraps a fault.Conflict that words them.
type WarningsError struct {
	error
	Version string
}

// Unwrap returns the fault.
func (e *WarningsError) Unwrap() error { return e.error }

// checkWarnings is for a schedule that is about to be active.
func (s *Service) checkWarnings(sc Schedule, all []Schedule, c comparison, a Acceptance) error {
	var warnings []error
	for _, text := range s.warningsOf(sc, all, c).Explain(sc.Topic()) {
		warnings = append(warnings, text)
	}
	listed := fault.List(warnings...)
	current := version.Of(listed.Message)
	if len(warnings) == 0 || a.AcceptWarnings || a.WarningsSeen == current {
		return nil
	}
	refusal := fault.Conflict.New("schedule_has_warnings", "", "nothing was changed, since this needs confirming: %v", listed)
	return &WarningsError{refusal, current}
}
