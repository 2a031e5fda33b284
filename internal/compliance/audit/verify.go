package audit

import (
	"cmp"
	"context"
	"fmt"

	"wxadvisor/internal/access"
	"wxadvisor/model"
)

// BreakKind is a way in which a chain can be wrong.
type BreakKind string

// The kinds of break.
const (
	// Changed is an entry whose hash does not follow from its fields and the hash before it.
	Changed BreakKind = "changed"
	// Missing is a run of entries that are not in their place.
	Missing BreakKind = "missing"
	// Misplaced is an entry that was moved, repeated or added.
	Misplaced BreakKind = "misplaced"
)

// Break is what is wrong with the entries from First to Last, by sequence.
type Break struct {
	Kind  BreakKind `json:"kind" enum:"changed,missing,misplaced"`
	First int64     `json:"first"`
	Last  int64     `json:"last"`
}

func (b Break) String() string {
	switch {
	case b.Kind == Changed:
		return fmt.Sprintf("entry %d was changed, or the one before it was changed and hashed again", b.First)
	case b.Kind == Misplaced:
		return fmt.Sprintf("entry %d is out of order: it was moved, repeated or added", b.First)
	case b.First == b.Last:
		return fmt.Sprintf("entry %d is missing from its place", b.First)
	}
	return fmt.Sprintf("entries %d to %d are missing from their place", b.First, b.Last)
}

// maxBreaks is the most breaks that a Verdict lists.
const maxBreaks = 100

// Verdict is the result of checking a chain.
type Verdict struct {
	Intact  bool    `json:"intact"`
	Entries int64   `json:"entries"`
	End     Link    `json:"end" doc:"Keep it elsewhere: a rewritten chain would have another hash at this sequence."`
	Breaks  []Break `json:"breaks,omitempty" doc:"The first 100."`
}

// Checker checks that entries, given in order, are exactly a span.
type Checker struct {
	end, last Link
	entries   int64
	breaks    []Break
}

// NewChecker returns a Checker of the span.
func NewChecker(span Span) *Checker { return &Checker{end: span.End, last: span.Before} }

// Add checks the next entry. After a break it goes on from the entry's own hash, so that each break is named once.
func (c *Checker) Add(e Entry) {
	c.entries++
	switch next := c.last.Sequence + 1; {
	case e.Sequence < next || e.Sequence > c.end.Sequence:
		c.note(Break{Misplaced, e.Sequence, e.Sequence})
		return
	case e.Sequence > next:
		c.note(Break{Missing, next, e.Sequence - 1})
	case e.Hash != e.HashAfter(c.last.Hash):
		c.note(Break{Changed, next, next})
	}
	c.last = e.Link
}

func (c *Checker) note(b Break) {
	if n := len(c.breaks); n == 0 || n < maxBreaks && c.breaks[n-1] != b {
		c.breaks = append(c.breaks, b)
	}
}

// Verdict ends the check.
func (c *Checker) Verdict() Verdict {
	if c.last.Sequence < c.end.Sequence {
		c.note(Break{Missing, c.last.Sequence + 1, c.end.Sequence})
	} else if c.last != c.end {
		c.note(Break{Changed, c.end.Sequence, c.end.Sequence})
	}
	return Verdict{Intact: len(c.breaks) == 0, Entries: c.entries, End: c.end, Breaks: c.breaks}
}

// Verify checks the whole stored chain, having chained what was waiting.
func (l Log) Verify(ctx context.Context, actor access.Actor) (Verdict, error) {
	if err := actor.Authorise(access.VerifyAudit); err != nil {
		return Verdict{}, err
	}
	if err := l.Chain(ctx); err != nil {
		return Verdict{}, err
	}
	// The highest sequence is read first: the chain only grows, so whatever is then beyond its end was forged.
	db := l.DB.Read(ctx)
	highest, highestErr := model.First[int64](db.Model(&model.AuditEntry{}).Select("COALESCE(MAX(sequence), 0)"))
	end, endErr := chainEnd.Read(db)
	strays, straysErr := model.Find[model.AuditEntry](
		db.Where("sequence < 0 OR (sequence = 0 AND id <= 0)").Limit(maxBreaks))
	if err := cmp.Or(highestErr, endErr, straysErr); err != nil {
		return Verdict{}, err
	}
	checker := NewChecker(Span{End: end})
	for _, row := range strays {
		checker.Add(EntryOf(row))
	}
	err := l.Walk(ctx, Span{End: Link{Sequence: max(highest, end.Sequence)}}, func(e Entry) error {
		checker.Add(e)
		return nil
	})
	if err != nil {
		return Verdict{}, err
	}
	return checker.Verdict(), nil
}
