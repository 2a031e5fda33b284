package compliance

import (
	"unicode/utf8"

	"wxadvisor/internal/compliance/facts"
	"wxadvisor/internal/platform/fault"
)

// factCheck is how far an author may speak of the market, from the most freely.
type factCheck int

const (
	// pricesTrue refuses a price or a change that the evidence contradicts. The rest is the author's own.
	pricesTrue factCheck = iota + 1
	// figuresTrue refuses whatever the evidence contradicts, a figure that it lacks, and words against the direction.
	figuresTrue
	// opinionOnly refuses every statement of fact. Sift makes such a passage.
	opinionOnly
)

// Sift returns what may be kept of a model's passage: its opinions, as far as they pass the kind's checks.
func (p Passage) Sift() facts.Sifted {
	return p.Evidence.Sift(p.Text, func(opinion string) bool {
		return utf8.RuneCountInString(opinion) <= p.Kind.MaxLength() && len(wordingFlaws(opinion)) == 0
	})
}

// IsQuotable reports whether code may quote someone else's words, such as a headline.
func IsQuotable(text string) bool { return len(wordingFlaws(text)) == 0 && !givesContact(text) }

func (p Passage) factFlaws(check factCheck) (flaws []Flaw) {
	if check == opinionOnly {
		if p.Sift().Opinion != p.Text {
			flaws = []Flaw{{"not an opinion", fault.Say("flaw.not_opinion",
				"it may give only opinions, as code states the facts")}}
		}
		return flaws
	}
	found := p.Evidence.Check(p.Text)
	for _, wrong := range found.Contradictions {
		if check == figuresTrue || wrong.Truth.Kind == facts.Price || wrong.Truth.Kind == facts.Return {
			flaws = append(flaws, Flaw{"figures", fault.Say("flaw.contradicted",
				"“%.40s” contradicts the data, which say “%s%s”", wrong.Clause, wrong.Name, wrong.Truth)})
		}
	}
	for _, clause := range found.Unchecked {
		flaws = append(flaws, Flaw{"unchecked", fault.Say("flaw.no_prices",
			"“%.40s” cannot be checked without its prices; leave out the figure, or try later", clause)})
	}
	if check == pricesTrue {
		return flaws
	}
	for _, clause := range found.OwnFigures {
		flaws = append(flaws, Flaw{"figures", fault.Say("flaw.own_figure",
			"“%.40s” has a figure that is not in the evidence, and cannot be checked", clause)})
	}
	if found.Differs {
		flaws = append(flaws, Flaw{"reason against action", fault.Say("flaw.against_action",
			"the reason advises something other than its direction")})
	}
	return flaws
}

func (p Passage) weightFlaws() (flaws []Flaw) {
	if len(p.Holdings) == 0 {
		return nil
	}
	for _, clause := range (facts.Evidence{All: p.Holdings}).Misreported(p.Text) {
		flaws = append(flaws, Flaw{"reason against weights", fault.Say("flaw.against_weights",
			"“%.40s” does not fit this rebalance's weights", clause)})
	}
	return flaws
}
