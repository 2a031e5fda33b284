// Package guard finds wording that investment advice may not contain.
package guard

import (
	"fmt"
	"regexp"
	"strings"
)

// Kind names the rule that a clause breaks.
type Kind string

// The kinds of forbidden wording.
const (
	PricePoint       Kind = "price_point"
	PromisedReturn   Kind = "promised_return"
	AllIn            Kind = "all_in"
	Leverage         Kind = "leverage"
	Insider          Kind = "insider"
	AccountOrSharing Kind = "account_or_sharing"
)

// Violation is one clause that may not go out.
type Violation struct {
	Kind   Kind
	Clause string // as the author wrote it
}

// Error names the rule and quotes the clause.
func (v Violation) Error() string {
	return fmt.Sprintf("forbidden wording (%s): %q", v.Kind, v.Clause)
}

var rules = []struct {
	kind  Kind
	words *regexp.Regexp
}{
	{PricePoint, regexp.MustCompile(`目标价|止损位|元附近`)},
	{PromisedReturn, regexp.MustCompile(`保本|稳赚|必涨|零风险`)},
	{AllIn, regexp.MustCompile(`满仓|梭哈`)},
	{Leverage, regexp.MustCompile(`配资|加杠杆`)},
	{Insider, regexp.MustCompile(`内幕|内部消息`)},
	{AccountOrSharing, regexp.MustCompile(`代客操作|包赔`)},
}

// Check returns the violations in text, or none when it may go out.
func Check(text string) []Violation {
	var found []Violation
	for clause := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("，。；！？\n", r) }) {
		for _, rule := range rules {
			if rule.words.MatchString(clause) {
				found = append(found, Violation{rule.kind, clause})
			}
		}
	}
	return found
}
