package table

import (
	"strings"
	"unicode"

	"golang.org/x/text/encoding/simplifiedchinese"

	"wxadvisor/internal/platform/fault"
)

// cellEnds can follow the last character of a cell.
const cellEnds = "\t,;|\"< \r\n"

var errLostCharacter error = fault.Say("character_lost", "a character was lost in an earlier conversion: export the file again")

// cuts tells the halves of characters, which a system leaves when it cuts a name to a number of bytes, from other
// damage. A half ends a cell that has a letter, so 100万 never passes as 100, in a text that has Chinese in it.
type cuts struct {
	// longest is how many replacement characters one half may have become.
	longest int

	run                   int // of replacement characters, so far
	previous              rune
	hasLetter, hasChinese bool
	firstLine             int // with a half
}

// see takes the text's next character, and reports whether the text can still be read.
func (c *cuts) see(r rune, line int) bool {
	endsCell := strings.ContainsRune(cellEnds, r)
	switch {
	case r == unicode.ReplacementChar:
		if c.run++; c.firstLine == 0 {
			c.firstLine = line
		}
		return c.hasLetter && c.run <= c.longest
	case r == 0, c.run > 0 && !endsCell:
		return false
	case endsCell:
		c.hasLetter = c.hasLetter && r == ' ' && c.previous != ' '
	case unicode.IsLetter(r):
		c.hasLetter = true
		c.hasChinese = c.hasChinese || isEverydayChinese(r)
	}
	c.run, c.previous = 0, r
	return true
}

// isEverydayChinese reports whether r is in GB 2312. Western text that is misread as GBK gives rarer characters.
func isEverydayChinese(r rune) bool { return lastGBKByte(r) > 0xA0 }

// lastGBKByte returns the second byte of a Chinese character in GBK, or 0.
func lastGBKByte(r rune) byte {
	if !unicode.Is(unicode.Han, r) {
		return 0
	}
	encoded, err := simplifiedchinese.GBK.NewEncoder().String(string(r))
	if err != nil {
		return 0
	}
	return encoded[1]
}

// withoutCutEnd drops half a character from the end of a workbook's cell, and reports whether the rest is whole.
func withoutCutEnd(cell string) (_ string, whole bool) {
	if !strings.Contains(cell, "\uFFFD") {
		return cell, true
	}
	rest := strings.TrimRight(strings.TrimSpace(cell), "\uFFFD")
	return rest, !strings.Contains(rest, "\uFFFD") && strings.ContainsFunc(rest, unicode.IsLetter)
}

// withSwallowedPipes splits cells where half a GBK character and the pipe after it were read as
// one character, if that gives the row its width. No other delimiter can end a character.
func withSwallowedPipes(cells []string, width int) []string {
	var split []string
	for _, cell := range cells {
		start := 0
		for at, r := range cell {
			if lastGBKByte(r) == '|' {
				split, start = append(split, cell[start:at]), at+len(string(r))
			}
		}
		split = append(split, cell[start:])
	}
	if len(split) != width {
		return cells
	}
	return split
}
