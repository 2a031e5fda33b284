package compliance

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"wxadvisor/internal/compliance/facts"
	"wxadvisor/internal/platform/fault"
)

// Kind is a sort of passage. It decides which checks apply.
type Kind int

// The kinds of passage. Lengths are in characters.
const (
	// EngineView and AdviserView are the reason for one instrument's direction.
	EngineView Kind = iota + 1
	AdviserView
	// EngineSummary and EngineTip speak of several instruments, or of a follower's holdings.
	EngineSummary
	EngineTip
	// CallerSummary and CallerItem, a suggestion or a risk tip, come with a push.
	CallerSummary
	CallerItem
	// Correction explains why a view is withdrawn.
	Correction
	// RebalanceReason explains a model portfolio's new weights, and PortfolioText is its title or description.
	RebalanceReason
	PortfolioText
	// NoticeText is the title or the body of a notice, which anyone may be sent.
	NoticeText
	// BriefLine is a line of a brief, whose figures are verified against the pages that it cites.
	BriefLine
	// AccountReply is a welcome, or an answer to a keyword or a button, that the firm's staff wrote.
	AccountReply
	// StaffText is a person's reply to one follower. Gate.StaffReply adds the rule on directions.
	StaffText
)

// rule is the checks for a Kind, besides those of wording, which all must pass.
type rule struct {
	maxLength int
	isAdvice  bool
	// facts says how the passage is held against its Evidence.
	facts factCheck
	// noAdvice is for words that pass the stop switch, review and suitability.
	noAdvice bool
	// noDirection is for words that pass suitability, and may still say when dealing is open.
	noDirection bool
	// quotesFilings allows long numbers, and a passage without a word, such as a row of a table.
	quotesFilings bool
	// isMarketing is for words that present a product, and so may not advertise its risk or its return.
	isMarketing bool
	// isFirmsOwn allows links and contact details, and needs no review. Only the guard applies.
	isFirmsOwn bool
}

var rules = map[Kind]rule{
	EngineView:    {maxLength: 200, isAdvice: true, facts: opinionOnly},
	AdviserView:   {maxLength: 500, isAdvice: true, facts: figuresTrue},
	EngineSummary: {maxLength: 300, isAdvice: true, facts: opinionOnly},
	EngineTip:     {maxLength: 120, isAdvice: true, facts: opinionOnly},
	CallerSummary: {maxLength: 2000, isAdvice: true, facts: pricesTrue},
	CallerItem:    {maxLength: 500, isAdvice: true, facts: pricesTrue},

	RebalanceReason: {maxLength: 500, isAdvice: true, facts: pricesTrue, isMarketing: true},
	PortfolioText:   {maxLength: 500, isMarketing: true},

	Correction:   {maxLength: 500, noAdvice: true},
	NoticeText:   {maxLength: 2000, facts: pricesTrue, noDirection: true},
	StaffText:    {maxLength: 500, facts: pricesTrue},
	BriefLine:    {maxLength: 20_000, quotesFilings: true},
	AccountReply: {maxLength: 2000, isFirmsOwn: true},
}

// MaxLength is the most characters that a passage of the kind may have.
func (k Kind) MaxLength() int { return rules[k].maxLength }

// Passage is words that a model, a caller or an adviser wrote for followers to read.
type Passage struct {
	Kind Kind
	// Where says which part of the whole it is, for errors. It may be empty.
	Where    string
	Text     string
	Evidence facts.Evidence
	// Holdings are what a RebalanceReason explains, each made by facts.Holding.
	Holdings []facts.Subject
}

// Flaw is one reason why a passage may not reach a follower.
type Flaw struct {
	// Check names the check that failed, such as "link", "figures" or a guard.Kind. It is safe to log.
	Check string
	// Advice tells the author in Chinese what to change. It may quote the passage.
	Advice string
}

// Flaws returns what is wrong with the passage. An empty one has nothing wrong.
func (p Passage) Flaws() []Flaw {
	r, known := rules[p.Kind]
	switch {
	case !known, r.facts > pricesTrue && len(p.Evidence.All) == 0:
		return []Flaw{{"unchecked", "缺少核对所需的信息"}}
	case p.Text == "":
		return nil
	case utf8.RuneCountInString(p.Text) > r.maxLength:
		return []Flaw{{"length", "文字过长，请缩短"}}
	case r.isFirmsOwn:
		return guardFlaws(withoutLinks(p.Text))
	}
	flaws := wordingFlaws(p.Text)
	if r.isMarketing {
		flaws = append(flaws, advertisingFlaws(p.Text)...)
	}
	if !r.quotesFilings && givesContact(p.Text) {
		flaws = append(flaws, Flaw{"contact", "不能含本机构联系方式以外的电话、微信号或加群邀请"})
	}
	if !r.quotesFilings && !strings.ContainsFunc(p.Text, unicode.IsLetter) {
		flaws = append(flaws, Flaw{"placeholder", "没有实际内容"})
	}
	switch {
	case len(flaws) > 0:
	case r.noDirection:
		flaws = append(p.factFlaws(r.facts), p.directionFlaws()...)
	case r.facts != 0:
		flaws = append(p.factFlaws(r.facts), p.weightFlaws()...)
	case r.noAdvice && p.givesAdvice():
		flaws = []Flaw{{"advice", "只能说明撤回原因，不能给出方向或其他代码；新的建议请另发推送"}}
	}
	return flaws
}

// Check returns a fault.Refused about the input's field that lists the passages' flaws, or nil.
func Check(field string, passages ...Passage) error {
	const maxListed = 20
	var problems []string
	for _, p := range passages {
		for _, flaw := range p.Flaws() {
			problems = append(problems, strings.TrimSpace(fmt.Sprintf("%s (%s): %s", p.Where, flaw.Check, flaw.Advice)))
		}
	}
	if len(problems) == 0 {
		return nil
	}
	listed := strings.Join(problems[:min(len(problems), maxListed)], "; ")
	return fault.Refused.New("wording_refused", field, "refused: %s", listed)
}
