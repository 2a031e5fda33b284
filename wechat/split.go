package wechat

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// SplitText returns text as one part if it fits in maxBytes. Otherwise it
// divides it, between lines where it can, into parts that each fit with a first
// line such as "(2/3)". Only line breaks at the cuts are lost. A maxBytes too
// small for that line and one character is exceeded.
func SplitText(text string, maxBytes int) []string {
	text = cleanText(text) // as Send will, which could change the length
	if len(text) <= maxBytes {
		return []string{text}
	}
	// The room for text depends on how many digits the count of parts has.
	for most := 9; ; most = most*10 + 9 {
		parts := cutLines(text, max(maxBytes-len(partLabel(most, most)), utf8.UTFMax))
		if len(parts) > most {
			continue
		}
		for i, part := range parts {
			parts[i] = partLabel(i+1, len(parts)) + part
		}
		return parts
	}
}

func partLabel(n, of int) string { return fmt.Sprintf("(%d/%d)\n", n, of) }

func cutLines(text string, room int) (parts []string) {
	for text = strings.Trim(text, "\n"); len(text) > room; {
		end := strings.LastIndexByte(text[:room+1], '\n')
		if end < 0 {
			for end = room; !utf8.RuneStart(text[end]); {
				end--
			}
		}
		parts = append(parts, strings.TrimRight(text[:end], "\n"))
		text = strings.TrimLeft(text[end:], "\n")
	}
	return append(parts, text)
}
