// Package mark finds, in the text of a page, what a search matched or a brief cites.
package mark

import (
	"cmp"
	"slices"
	"strings"
)

// Range is a part of a text, in bytes. End is not in it.
type Range struct{ Start, End int }

// Run is a piece of a text that is either all marked or not at all.
type Run struct {
	Text     string
	IsMarked bool
}

// Runs cuts the whole of text into runs. The ranges may overlap, and be in any order.
func Runs(text string, marked []Range) (runs []Run) {
	marked = slices.SortedFunc(slices.Values(marked), func(a, b Range) int { return cmp.Compare(a.Start, b.Start) })
	done := 0
	add := func(end int, isMarked bool) {
		if end <= done {
			return
		}
		if len(runs) == 0 || runs[len(runs)-1].IsMarked != isMarked {
			runs = append(runs, Run{IsMarked: isMarked})
		}
		runs[len(runs)-1].Text += text[done:end]
		done = end
	}
	for _, r := range marked {
		add(r.Start, false)
		add(r.End, true)
	}
	add(len(text), false)
	return runs
}

// Lines returns where each line of text is, without its line break.
func Lines(text string) (lines []Range) {
	start := 0
	for line := range strings.SplitSeq(text, "\n") {
		lines = append(lines, Range{start, start + len(line)})
		start += len(line) + 1
	}
	return lines
}
