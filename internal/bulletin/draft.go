package bulletin

import (
	"context"
	"slices"
	"unicode/utf8"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/compliance/suitability"
	"wxadvisor/internal/market"
	"wxadvisor/templates"
)

// excerpt is a bulletin as a text has room for it.
type excerpt struct {
	Bulletin
	// IsCut says that lines are left to the page.
	IsCut bool
}

// Draft describes the bulletin's message. Whoever did not write all of it in code adds its Passages and Approvals.
func (b Bulletin) Draft() compliance.Draft {
	card := compliance.Card{Title: b.cardTitle(), Summary: b.Summary, Time: templates.Minute(b.Time), Codes: "-"}
	return compliance.Draft{
		Template: "bulletin", Data: excerpt{Bulletin: b}, RiskNotice: b, Card: card, AIWritten: b.AIWritten,
		Page: b, PageKind: compliance.BulletinPage, Shorten: b.shorten,
	}
}

// cardTitle shortens the title, if need be, so that a template's field has room for the labels.
func (b Bulletin) cardTitle() string {
	const fieldLength = 20
	var labels string
	if b.AIWritten {
		labels += "（AI生成）"
	}
	if b.Simulated {
		labels += "（模拟行情）"
	}
	room := fieldLength - utf8.RuneCountInString(labels)
	if title := []rune(b.Title); labels != "" && len(title) > room {
		return string(title[:room-1]) + "…" + labels
	}
	return b.Title + labels
}

// shorten leaves out so many lines, each the last of the longest section, so that every section keeps its first.
func (b Bulletin) shorten(leftOut int) (any, bool) {
	b.Sections = slices.Clone(b.Sections)
	for range leftOut {
		longest := -1
		for i, section := range b.Sections {
			if len(section.Lines) > 1 && (longest < 0 || len(section.Lines) > len(b.Sections[longest].Lines)) {
				longest = i
			}
		}
		if longest < 0 {
			return nil, false
		}
		lines := b.Sections[longest].Lines
		b.Sections[longest].Lines = lines[:len(lines)-1]
	}
	return excerpt{Bulletin: b, IsCut: true}, true
}

// ForAnyone presents a draft to the gate as content that every reader gets unchanged.
func ForAnyone(draft compliance.Draft) compliance.Advice { return &forAnyone{draft} }

type forAnyone struct{ draft compliance.Draft }

func (a *forAnyone) Buys() []market.Symbol { return nil }

func (a *forAnyone) Draft() compliance.Draft { return a.draft }

func (a *forAnyone) For(context.Context, suitability.Reader) (compliance.Advice, error) {
	return a, nil
}
