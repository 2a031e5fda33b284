package client

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"wxadvisor/internal/platform/fault"
)

var (
	roundedNumber = regexp.MustCompile(`(?i)^\d([.,]\d+)?E\+?\d+$`)
	// A spreadsheet may have put an apostrophe or ="…" around a number, separators in it, and decimals after it.
	phoneWrapping  = regexp.MustCompile(`^[='"]+|"$|[.,]0{1,2}$`)
	phoneExtension = regexp.MustCompile(`(?i)(?:转|分机|ext\.?|x|#)\s*(\d{1,6})$`)
	mobilePhone    = regexp.MustCompile(`^(?:(?:\+|00)?86)?(1[3-9]\d{9})$`)
	landline       = regexp.MustCompile(`^(?:(?:\+|00)860?|0)(10|2\d|[3-9]\d\d)([1-9]\d{6,7})$`)
	localPhone     = regexp.MustCompile(`^[2-9]\d{6,7}$`)
	foreignPhone   = regexp.MustCompile(`^(?:\+|00)([1-9]\d{6,14})$`)
)

// parsePhone returns a number as it is stored: 13800000000, 010-12345678转801 or +85212345678.
// The hyphen keeps a spreadsheet from dropping the zero. An error never repeats the number.
func parsePhone(text string) (string, error) {
	text = strings.TrimSpace(norm.NFKC.String(text))
	switch {
	case roundedNumber.MatchString(text):
		return "", fault.Say("phone_rounded",
			"a spreadsheet has rounded the number: export it again with the column formatted as text")
	case strings.Contains(text, "*"):
		return "", fault.Say("phone_masked", "the number is masked: give all of it, or leave the column out")
	}
	var extension string
	if found := phoneExtension.FindStringSubmatch(text); found != nil {
		text, extension = strings.TrimSuffix(text, found[0]), "转"+found[1]
	}
	number := phoneDigits(phoneWrapping.ReplaceAllString(text, ""))
	if found := mobilePhone.FindStringSubmatch(number); found != nil {
		return found[1] + extension, nil
	}
	if found := landline.FindStringSubmatch(number); found != nil {
		return "0" + found[1] + "-" + found[2] + extension, nil
	}
	if found := foreignPhone.FindStringSubmatch(number); found != nil && !strings.HasPrefix(found[1], "86") {
		return "+" + found[1] + extension, nil
	}
	if localPhone.MatchString(number) {
		return number + extension, nil
	}
	return "", fault.Say("phone_malformed",
		"give one number: a mobile of 11 digits, a landline with its area code, or + and a country code")
}

// phoneDigits removes what people write between the digits of a number.
func phoneDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.White_Space, unicode.Pd, unicode.Cf) || strings.ContainsRune("().,", r) {
			return -1
		}
		return r
	}, text)
}

// maskPhone leaves enough of a stored number to tell it from another, and too little to call it.
func maskPhone(phone string) string {
	const head, tail, hidden = 3, 4, "****"
	switch phone, _, _ = strings.Cut(phone, "转"); {
	case phone == "":
		return ""
	case len(phone) < head+len(hidden)+tail:
		return hidden + phone[len(phone)-tail:]
	}
	return phone[:head] + hidden + phone[len(phone)-tail:]
}
