// Package audience selects followers by what the firm knows of them, and keeps such selections by name.
package audience

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/input"
)

// Limits of a filter.
const (
	maxValues      = 100
	maxValueLength = 128 // characters
	maxDays        = 3660
)

// Filter matches the followers who meet every field that is set, each by any of its values.
// Pushes store and hash its JSON, so a new field must be left out when it is empty.
type Filter struct {
	Tiers               []string `json:"tiers,omitempty" max:"100" doc:"Service tiers, such as 金卡."`
	Grades              []string `json:"grades,omitempty" max:"100" doc:"Risk grades, C1 to C5, whether or not they have expired."`
	Advisers            []string `json:"advisers,omitempty" max:"100" doc:"Advisers, as the file of clients names them."`
	Tags                []string `json:"tags,omitempty" max:"100" doc:"WeChat tags, as of the last account import."`
	Holders             []string `json:"holders,omitempty" max:"100" doc:"Those who hold one of these instruments, such as 510300."`
	Portfolios          []string `json:"portfolios,omitempty" max:"100" doc:"Those who subscribe to one of these model portfolios."`
	AgreementEndsWithin int      `json:"agreement_ends_within,omitempty" min:"1" max:"3660" doc:"Those whose agreement ends from today to this many days on."`
}

// Tidy checks a filter, and returns it in the one spelling that equal filters share.
// It refuses an empty one, which would match everyone.
func (f Filter) Tidy() (_ Filter, err error) {
	isEmpty := f.AgreementEndsWithin == 0
	for _, field := range []struct {
		name   string
		values *[]string
		read   func(string) (string, error)
	}{
		{"tiers", &f.Tiers, readText}, {"grades", &f.Grades, readGrade}, {"advisers", &f.Advisers, readText},
		{"tags", &f.Tags, readText}, {"holders", &f.Holders, readSymbol}, {"portfolios", &f.Portfolios, readText},
	} {
		if *field.values, err = tidyValues(*field.values, field.read); err != nil {
			return Filter{}, fault.Rename(err, "", field.name)
		}
		isEmpty = isEmpty && len(*field.values) == 0
	}
	switch {
	case f.AgreementEndsWithin < 0:
		return Filter{}, fault.Invalid.New("too_small", "agreement_ends_within", "must be at least %d", 1)
	case f.AgreementEndsWithin > maxDays:
		return Filter{}, fault.Invalid.New("too_large", "agreement_ends_within", "must be at most %d", maxDays)
	case isEmpty:
		return Filter{}, errEmpty
	}
	return f, input.CheckFilled(f)
}

var errEmpty = fault.Invalid.New("empty_filter", "",
	"give at least one of tiers, grades, advisers, tags, holders, portfolios and agreement_ends_within")

func tidyValues(values []string, read func(string) (string, error)) (tidy []string, _ error) {
	if len(values) > maxValues {
		return nil, fault.Invalid.New("too_many", "", "has more than %d items", maxValues)
	}
	for _, value := range values {
		value, err := read(strings.TrimSpace(value))
		if err != nil {
			return nil, err
		}
		tidy = append(tidy, value)
	}
	slices.Sort(tidy)
	return slices.Compact(tidy), nil
}

func readText(text string) (string, error) {
	n := utf8.RuneCountInString(text)
	if n == 0 || n > maxValueLength || !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
		return "", fault.Invalid.New("bad_filter_value", "", "each must be one line of 1 to %d characters", maxValueLength)
	}
	return text, nil
}

func readGrade(text string) (string, error) {
	level := client.Grade(text).Level()
	if level == 0 {
		return "", fault.Invalid.New("bad_grade", "", "%.20q is not one of C1 to C5", text)
	}
	return fmt.Sprint("C", level), nil
}

func readSymbol(text string) (string, error) {
	symbol, err := market.ParseSymbol(text)
	if err != nil {
		return "", fault.Invalid.New("bad_code", "", "%v", err)
	}
	return string(symbol), nil
}
