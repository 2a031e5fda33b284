// Package allocation works out the weights of rule-based portfolios, and when they are due
// for a rebalance. It is pure arithmetic on past prices: no rule forecasts anything.
package allocation

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/input"
	"wxadvisor/internal/portfolio/nav"
)

// Kind is a way of choosing weights.
type Kind string

// The kinds of rule.
const (
	// FixedMix goes back to its weights when one has drifted out of its band.
	FixedMix Kind = "fixed_mix"
	// InverseVolatility weights its symbols by 1/σ, once a month.
	InverseVolatility Kind = "inverse_volatility"
	// VolatilityTarget scales its weights by min(1, target/σ), and holds the rest in cash.
	VolatilityTarget Kind = "volatility_target"
)

// Uses reports whether rules of the kind have a setting, named as in JSON.
func (k Kind) Uses(setting string) bool {
	return slices.Contains(map[Kind][]string{
		FixedMix:          {"weights", "band"},
		InverseVolatility: {"symbols", "window"},
		VolatilityTarget:  {"weights", "band", "target", "window"},
	}[k], setting)
}

// The limits of a rule. Windows are in trading days.
const (
	MaxSymbols    = 50
	DefaultWindow = 60
	MinWindow     = 20
	MaxWindow     = 250

	minBand, maxBand     = 0.005, 0.5
	minTarget, maxTarget = 0.01, 0.5
)

// Rule is a checked rule. The zero Rule is none. It is read from JSON as a Draft.
type Rule struct {
	Kind    Kind            `json:"kind" enum:"fixed_mix,inverse_volatility,volatility_target"`
	Weights nav.Weights     `json:"weights,omitempty" doc:"The mix of fixed_mix and volatility_target, as fractions by code."`
	Symbols []market.Symbol `json:"symbols,omitempty" doc:"The codes that inverse_volatility chooses weights for."`
	Band    float64         `json:"band,omitempty" doc:"How far a weight may drift, as in 0.05. By default 5 points, or a quarter of the weight if that is less."`
	Target  float64         `json:"target,omitempty" doc:"The annual volatility that volatility_target keeps under, as in 0.1."`
	Window  int             `json:"window,omitempty" doc:"The trading days over which volatility is measured: 20 to 250, and 60 by default."`
}

// Draft is a Rule as someone typed it.
type Draft struct {
	Kind    string             `json:"kind" max:"32"`
	Weights map[string]float64 `json:"weights"`
	Symbols []string           `json:"symbols"`
	Band    float64            `json:"band"`
	Target  float64            `json:"target"`
	Window  int                `json:"window"`
}

// UnmarshalJSON reads and checks a rule. An empty object is none. Its errors are faults.
func (r *Rule) UnmarshalJSON(object []byte) (err error) {
	var draft Draft
	if string(object) != "null" {
		err = input.NewBinder(&draft).Object(object)
		if mistake := fault.Of(err); mistake != nil && mistake.Code == "bad_json" {
			return fault.Invalid.New("bad_json", "", "the rule is not valid JSON: %v", json.Unmarshal(object, new(json.RawMessage)))
		} else if err != nil {
			return err
		}
	}
	*r, err = draft.Check()
	return err
}

// IsZero reports whether there is no rule.
func (r Rule) IsZero() bool { return r.Kind == "" }

// String returns the rule in JSON, alike for equal rules, or "" for none.
func (r Rule) String() string {
	if r.IsZero() {
		return ""
	}
	encoded, _ := json.Marshal(r) // its numbers are finite
	return string(encoded)
}

// Instruments returns all that the rule may hold, in order.
func (r Rule) Instruments() []market.Symbol {
	if r.Kind == InverseVolatility {
		return r.Symbols
	}
	return r.Weights.Symbols()
}

// Check returns the draft's rule, or a fault that names the field. A setting that the
// kind does not use is refused, since whoever wrote it expects it to have an effect.
func (d Draft) Check() (r Rule, err error) {
	r = Rule{Kind: Kind(d.Kind), Band: d.Band, Target: d.Target, Window: d.Window}
	switch r.Kind {
	case FixedMix:
		r.Weights, err = checkMix(d.Weights)
	case InverseVolatility:
		r.Window = cmp.Or(d.Window, DefaultWindow)
		r.Symbols, err = checkSymbols("symbols", d.Symbols, 2)
	case VolatilityTarget:
		r.Window = cmp.Or(d.Window, DefaultWindow)
		r.Weights, err = checkMix(d.Weights)
		err = cmp.Or(err, checkFraction("target", d.Target, minTarget, maxTarget))
	default:
		if d.Kind == "" && len(d.settings()) == 0 {
			return Rule{}, nil
		}
		return Rule{}, fault.Invalid.New("bad_rule_kind", "rule.kind",
			"must be fixed_mix, inverse_volatility or volatility_target")
	}
	for _, setting := range d.settings() {
		if !r.Kind.Uses(setting) {
			return Rule{}, fault.Invalid.New("rule_setting_unused", "rule."+setting, "%s has no use for %s", r.Kind, setting)
		}
	}
	if r.Band != 0 {
		err = cmp.Or(err, checkFraction("band", r.Band, minBand, maxBand))
	}
	if r.Window != 0 && (r.Window < MinWindow || r.Window > MaxWindow) {
		err = fault.Invalid.New("bad_rule_window", "rule.window", "must be from %d to %d trading days", MinWindow, MaxWindow)
	}
	if err != nil {
		return Rule{}, err
	}
	return r, nil
}

// settings names the fields that are filled in.
func (d Draft) settings() (names []string) {
	for name, isSet := range map[string]bool{
		"weights": len(d.Weights) > 0, "symbols": len(d.Symbols) > 0,
		"band": d.Band != 0, "target": d.Target != 0, "window": d.Window != 0,
	} {
		if isSet {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func checkFraction(field string, value, least, most float64) error {
	if value >= least && value <= most {
		return nil
	}
	return fault.Invalid.New("rule_out_of_range", "rule."+field,
		"must be from %s to %s, not %s; 0.1 means 10%%", percent(least), percent(most), percent(value))
}

func checkMix(typed map[string]float64) (nav.Weights, error) {
	codes := slices.Sorted(maps.Keys(typed))
	if _, err := checkSymbols("weights", codes, 1); err != nil {
		return nil, err
	}
	mix := nav.Weights{}
	for _, code := range codes {
		if err := checkFraction("weights", typed[code], 1.0/basisPoints, 1); err != nil {
			return nil, err
		}
		symbol, _ := market.ParseSymbol(code) // checked above
		mix[symbol] = typed[code]
	}
	if total := mix.Sum(); total > 1+slack {
		return nil, fault.Refused.New("rule_over_full", "rule.weights",
			"add up to %s, which is over 100%%", percent(total))
	}
	return mix, nil
}

func checkSymbols(field string, codes []string, fewest int) (symbols []market.Symbol, err error) {
	if field = "rule." + field; len(codes) < fewest || len(codes) > MaxSymbols {
		return nil, fault.Invalid.New("rule_symbol_count", field, "the rule needs %d to %d instruments", fewest, MaxSymbols)
	}
	for _, code := range codes {
		switch symbol, err := market.ParseSymbol(code); {
		case err != nil:
			return nil, fault.Invalid.New("bad_code", field, "%v", err)
		case slices.Contains(symbols, symbol):
			return nil, fault.Invalid.New("repeated_code", field, "%.40q is given twice", symbol)
		default:
			symbols = append(symbols, symbol)
		}
	}
	slices.Sort(symbols)
	return symbols, nil
}
