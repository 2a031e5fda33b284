package audit

import (
	"cmp"
	"context"
	"regexp"
	"strconv"
	"strings"

	"wxadvisor/internal/access"
	"wxadvisor/internal/platform/fault"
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
	// Backdated is a run of entries that were chained late, and are dated well before the entry that they follow.
	Backdated BreakKind = "backdated"
	// Emptied is a log that starts after records which are never made without an entry. It has no sequence.
	Emptied BreakKind = "emptied"
	// Rewritten is a link that was kept elsewhere, and that the chain no longer has.
	Rewritten BreakKind = "rewritten"
)

// Break is what is wrong with the entries from First to Last, by sequence.
type Break struct {
	Kind  BreakKind `json:"kind" enum:"changed,missing,misplaced,backdated,emptied,rewritten"`
	First int64     `json:"first"`
	Last  int64     `json:"last"`
}

// Text words the break.
func (b Break) Text() *fault.Text {
	switch {
	case b.Kind == Changed:
		return fault.Say("chain_changed", "entry %d was changed, or the one before it was changed and hashed again", b.First)
	case b.Kind == Misplaced:
		return fault.Say("chain_misplaced", "entry %d is out of order: it was moved, repeated or added", b.First)
	case b.Kind == Backdated:
		return fault.Say("chain_backdated",
			"%v: dated before earlier entries and chained long after, as when a row is added by hand", entries(b.First, b.Last))
	case b.Kind == Emptied:
		return fault.Say("chain_emptied",
			"the log was emptied or has lost its start: there are logins, clients or other records older than any entry")
	case b.Kind == Rewritten:
		return fault.Say("chain_rewritten",
			"the chain does not have the kept hash at entry %d: it was cut or rewritten, or an earlier backup was restored", b.First)
	case b.First == b.Last:
		return fault.Say("chain_missing.one", "entry %d is missing from its place", b.First)
	}
	return fault.Say("chain_missing.many", "entries %d to %d are missing from their place", b.First, b.Last)
}

func entries(first, last int64) *fault.Text {
	if first == last {
		return fault.Say("chain_entries.one", "entry %d", first)
	}
	return fault.Say("chain_entries.many", "entries %d to %d", first, last)
}

// maxBreaks is the most breaks, and the most delays, that a Verdict lists.
const maxBreaks = 100

// Verdict is the result of checking a chain.
type Verdict struct {
	Intact  bool    `json:"intact"`
	Entries int64   `json:"entries"`
	End     Link    `json:"end" doc:"Keep it elsewhere: a rewritten chain would have another hash at this sequence."`
	Breaks  []Break `json:"breaks,omitempty" doc:"The first 100."`
	Kept    Link    `json:"kept,omitzero" doc:"The link that was given to compare. If the chain is intact, nothing up to it has changed since."`
	Late    []Delay `json:"late,omitempty" doc:"The first 100 runs of entries that were chained over an hour after their time. They leave the chain intact."`
	Adopted Delay   `json:"adopted,omitzero" doc:"The first entries, if they are older than the chain, as after an upgrade from a release without one."`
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

// Check asks for the stored chain to be verified.
type Check struct {
	Kept string `json:"kept,omitempty" doc:"The end of an earlier check, as SEQUENCE:HASH. Only this shows a chain that was cut or rebuilt."`
}

var keptForm = regexp.MustCompile(`^([1-9]\d{0,17})[\s:：]+([0-9a-f]{64})$`)

func (c Check) link() (Link, error) {
	text := strings.ToLower(strings.TrimSpace(c.Kept))
	if text == "" {
		return Link{}, nil
	}
	found := keptForm.FindStringSubmatch(text)
	if found == nil {
		return Link{}, fault.Invalid.New("bad_kept_end", "kept",
			"give the sequence and the 64-digit hash at which an earlier check ended, as SEQUENCE:HASH")
	}
	sequence, err := strconv.ParseInt(found[1], 10, 64)
	return Link{sequence, found[2]}, err
}

// Verify checks the whole stored chain, having chained what was waiting.
// Whoever can write to the database can make one that passes, unless check has a link that was kept elsewhere.
func (l Log) Verify(ctx context.Context, actor access.Actor, check Check) (Verdict, error) {
	kept, badLink := check.link()
	if err := cmp.Or(actor.Authorise(access.VerifyAudit), badLink); err != nil {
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
	emptied, emptiedErr := startsAfterRecords(db)
	if err := cmp.Or(highestErr, endErr, straysErr, emptiedErr); err != nil {
		return Verdict{}, err
	}
	checker := NewChecker(Span{End: end})
	if emptied {
		checker.note(Break{Kind: Emptied})
	}
	for _, row := range strays {
		checker.Add(EntryOf(row))
	}
	var times timing
	hasKept := kept == Link{}
	err := l.Walk(ctx, Span{End: Link{Sequence: max(highest, end.Sequence)}}, func(e Entry) error {
		checker.Add(e)
		times.add(e)
		hasKept = hasKept || e.Link == kept
		return nil
	})
	if err != nil {
		return Verdict{}, err
	}
	if !hasKept {
		checker.note(Break{Rewritten, kept.Sequence, kept.Sequence})
	}
	for _, run := range times.backdated {
		checker.note(Break{Backdated, run.First, run.Last})
	}
	verdict := checker.Verdict()
	verdict.Kept, verdict.Late, verdict.Adopted = kept, times.late, times.adopted
	return verdict, nil
}
