package inbox

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"wxadvisor/internal/inbox/conversation"
	"wxadvisor/internal/inbox/intent"
	"wxadvisor/internal/market"
	"wxadvisor/internal/market/names"
)

// This file finds what a question is about: in its own words, or in those of the last few minutes.

const (
	// contextLasts is how long a follow-up can lean on an earlier question.
	contextLasts = 5 * time.Minute
	// shortFollowUp is the length, in characters, up to which a question is taken to leave something to the context.
	shortFollowUp = 8
)

var refersBack = regexp.MustCompile(`它|[这這那][只隻支个個家些]|[该該](?:股|基金|公司)|[刚剛]才|上面`)

func isShort(text string) bool { return utf8.RuneCountInString(text) <= shortFollowUp }

// readQuestion sets the reading, and what it is about.
func (i *Inbox) readQuestion(ctx context.Context, r received, read reader, m *meaning) error {
	recent, err := i.Conversations.Recent(ctx, r.Event.User(), r.At.Add(-contextLasts), r.At)
	if err != nil {
		return err
	}
	recent = slices.DeleteFunc(recent, func(u conversation.Understanding) bool {
		return verbsOfQuestions[intent.Kind(u.Intent)] == ""
	})
	var previous conversation.Understanding
	if len(recent) > 0 {
		previous = recent[0]
	}
	text, index, was := wordsOf(r.Event), i.Names.Index(ctx), intent.Kind(previous.Intent)
	m.reading = read(text, index.Scan(text), was).Resolve(index)

	switch kind := m.reading.Kind; {
	case kind == intent.Why && (was == intent.Market || was == intent.Portfolio):
		m.reading.Kind = was
	case (kind == intent.Other || m.reading.IsUnlisted) && intent.AsksOfFiling(text):
		isHeld, err := i.Briefs.NamesCompany(ctx, text)
		if isHeld {
			m.reading, m.ofFilings = intent.Reading{Kind: intent.Filing}, text
		}
		return err
	case verbsOfQuestions[kind] == askInstruments, kind == intent.Filing:
		m.instruments, m.ambiguous = resolve(m.reading.Mentions)
		isFollowUp := kind == intent.Why || isShort(text) || refersBack.MatchString(text)
		if len(m.reading.Mentions) == 0 && !m.reading.IsUnlisted && isFollowUp {
			for _, symbol := range previous.Symbols {
				m.instruments = append(m.instruments, instrumentOf(index, symbol))
			}
		}
		m.ofFilings = withEarlierQuestion(text, recent, index)
	}
	return nil
}

// withEarlierQuestion completes a follow-up such as 那五粮液呢 with what was last asked of the filings, less its companies.
func withEarlierQuestion(text string, recent []conversation.Understanding, index *names.Index) string {
	at := slices.IndexFunc(recent, func(u conversation.Understanding) bool { return intent.AsksOfFiling(u.Text) })
	if at < 0 || intent.AsksOfFiling(text) {
		return text
	}
	earlier := recent[at].Text
	for _, mention := range index.Scan(earlier) {
		earlier = strings.Replace(earlier, mention.Text, "", 1)
	}
	return text + " " + earlier
}

func instrumentOf(index *names.Index, symbol market.Symbol) market.Instrument {
	for _, mention := range index.Scan(string(symbol)) {
		for _, in := range mention.Candidates {
			if in.Symbol == symbol {
				return in
			}
		}
	}
	return market.Instrument{Symbol: symbol}
}

// resolve returns the distinct instruments that are meant, and the first mention that needs a choice.
// A name and a code that have one instrument in common mean that one, as in 平安银行 000001.
func resolve(mentions []names.Mention) (meant []market.Instrument, ambiguous *names.Mention) {
	has := func(list []market.Instrument, in market.Instrument) bool {
		return slices.ContainsFunc(list, func(other market.Instrument) bool { return other.Symbol == in.Symbol })
	}
	for _, mention := range mentions {
		candidates := mention.Candidates
		for _, other := range mentions {
			shared := slices.DeleteFunc(slices.Clone(candidates), func(in market.Instrument) bool {
				return !has(other.Candidates, in)
			})
			if len(shared) == 1 && other.IsCode != mention.IsCode {
				candidates = shared
			}
		}
		switch {
		case len(candidates) > 1:
			ambiguous = cmp.Or(ambiguous, &mention)
		case len(candidates) == 1 && !has(meant, candidates[0]):
			meant = append(meant, candidates[0])
		}
	}
	return meant, ambiguous
}
