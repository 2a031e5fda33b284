package backcheck

import (
	"slices"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
)

// Thresholds are the moves, in percent, beyond which a direction was wrong.
type Thresholds struct {
	AddPercent    float64 `json:"add_percent" doc:"add was wrong if the instrument fell by more."`
	ReducePercent float64 `json:"reduce_percent" doc:"reduce was wrong if it rose by more."`
	HoldPercent   float64 `json:"hold_percent" doc:"hold was wrong if it moved by more, either way."`
}

// Filter selects advice by the trading day it was given on, both ends included.
// The zero Filter is all advice, at a horizon of one day.
type Filter struct {
	From, To market.Date
	Horizon  int
}

// ParseFilter reads a Filter as people give it. Empty texts and a horizon of 0
// are the defaults. Its errors are fault.Invalid.
func ParseFilter(from, to string, horizon int) (filter Filter, err error) {
	if horizon != 0 && !slices.Contains(horizons, horizon) {
		return Filter{}, fault.Invalid.New("bad_horizon", "horizon", "must be 1, 5 or 20 trading days, not %d", horizon)
	}
	if filter.From, err = market.ParseBound("from", from); err != nil {
		return Filter{}, err
	}
	if filter.To, err = market.ParseBound("to", to); err != nil {
		return Filter{}, err
	}
	if filter.To != "" && filter.From > filter.To {
		return Filter{}, fault.Invalid.New("start_after_end", "from", "%s is after %s", from, to)
	}
	filter.Horizon = horizon
	return filter, nil
}

// Report is the accuracy of advice at one horizon. Each list is sorted by key.
type Report struct {
	From       market.Date `json:"from,omitempty"`
	To         market.Date `json:"to,omitempty"`
	Horizon    int         `json:"horizon" doc:"Trading days from the advice to the close it is judged at."`
	Thresholds Thresholds  `json:"thresholds"`
	Simulated  bool        `json:"simulated" doc:"True for made-up prices."`
	Pending    int         `json:"pending" doc:"Directions that wait for their close, or for its prices."`
	Suspended  int         `json:"suspended" doc:"Directions not scored because the instrument did not trade."`

	Overall         *Tally  `json:"overall,omitempty" doc:"Absent while nothing is scored."`
	ByInstrument    []Tally `json:"by_instrument"`
	ByAction        []Tally `json:"by_action"`
	ByEngine        []Tally `json:"by_engine"`
	ByAuthor        []Tally `json:"by_author" doc:"Advisers, as staff:LOGIN, and callers, by their key's name."`
	ByPromptVersion []Tally `json:"by_prompt_version" doc:"Callers' own suggestions are under none."`
	ByWeek          []Tally `json:"by_week" doc:"Under the Monday of the week in which the advice was given."`
	// Flagged follows the rule of tally.isWorseThanRandom.
	Flagged []market.Symbol `json:"flagged" doc:"Instruments on which the advice did significantly worse than a direction picked at random."`
}

// Tally is the accuracy of one group of directions. Shares are fractions, to four places.
type Tally struct {
	Key      string    `json:"key"`
	Name     string    `json:"name,omitempty" doc:"The instrument's name, if the key is one and it is known."`
	Samples  int       `json:"samples"`
	Wrong    int       `json:"wrong"`
	Accuracy float64   `json:"accuracy" doc:"The share that was not wrong: 0.8 means 80%."`
	Low      float64   `json:"low" doc:"The lower end of the 95% Wilson interval."`
	High     float64   `json:"high" doc:"The upper end."`
	Always   Baselines `json:"always" doc:"The accuracy of always saying the same, on the same occasions. Advice must beat these to show skill."`
}

// Baselines are the accuracies of the three constant answers.
type Baselines struct {
	Add    float64 `json:"add"`
	Reduce float64 `json:"reduce"`
	Hold   float64 `json:"hold"`
}
