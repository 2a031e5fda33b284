package compliance

import (
	"fmt"
	"unicode/utf8"

	"wxadvisor/internal/compliance/facts"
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
			flaws = []Flaw{{"not an opinion", "只能写判断，事实由程序陈述"}}
		}
		return flaws
	}
	found := p.Evidence.Check(p.Text)
	for _, wrong := range found.Contradictions {
		if check == figuresTrue || wrong.Truth.Kind == facts.Price || wrong.Truth.Kind == facts.Return {
			flaws = append(flaws, Flaw{"figures", wrong.String()})
		}
	}
	for _, clause := range found.Unchecked {
		flaws = append(flaws, Flaw{"unchecked", fmt.Sprintf("“%.40s”：没有该标的的行情，无法核对；请删去数字或稍后再试", clause)})
	}
	if check == pricesTrue {
		return flaws
	}
	for _, clause := range found.OwnFigures {
		flaws = append(flaws, Flaw{"figures", fmt.Sprintf("“%.40s”的数字不在所给数据中，无法核对", clause)})
	}
	if found.Differs {
		flaws = append(flaws, Flaw{"reason against action", "理由中的操作建议与方向不符"})
	}
	return flaws
}

func (p Passage) weightFlaws() (flaws []Flaw) {
	if len(p.Holdings) == 0 {
		return nil
	}
	for _, clause := range (facts.Evidence{All: p.Holdings}).Misreported(p.Text) {
		flaws = append(flaws, Flaw{"reason against weights", fmt.Sprintf("“%.40s”与本次调仓的权重不符", clause)})
	}
	return flaws
}
