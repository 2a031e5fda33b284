package wechat

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxTextBytes is the longest text message sent. WeChat's own limit is
// variously reported as 2047 and 2048.
const MaxTextBytes = 2000

const ellipsis = "…"

// CutBytes returns s if it fits in n bytes. Otherwise it cuts s on a character
// boundary and ends it with an ellipsis, which counts towards n.
func CutBytes(s string, n int) string {
	if len(s) <= n {
		return s
	}
	end := n - len(ellipsis)
	if end < 0 {
		return ""
	}
	for end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end] + ellipsis
}

// cleanText drops invalid UTF-8 and control characters other than newline and
// tab. Unicode's line separators become newlines: JSON encoders escape them, and
// WeChat shows such escapes to the reader.
func cleanText(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case isUnprintable(r):
			return -1
		case r == '\u2028' || r == '\u2029':
			return '\n'
		}
		return r
	}, s)
}

func isUnprintable(r rune) bool {
	return unicode.IsControl(r) && r != '\n' && r != '\t' || utf8.RuneError <= r && r <= 0xFFFF
}
