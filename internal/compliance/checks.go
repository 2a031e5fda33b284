package compliance

import (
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
	// Advice tells the author what to change. It may quote the passage.
	Advice *fault.Text
}

// Flaws returns what is wrong with the passage. An empty one has nothing wrong.
func (p Passage) Flaws() []Flaw {
	r, known := rules[p.Kind]
	switch {
	case !known, r.facts > pricesTrue && len(p.Evidence.All) == 0:
		return []Flaw{{"unchecked", fault.Say("flaw.no_evidence", "there is nothing to check it against")}}
	case p.Text == "":
		return nil
	case utf8.RuneCountInString(p.Text) > r.maxLength:
		return []Flaw{{"length", fault.Say("flaw.length", "it is too long; shorten it to %d characters", r.maxLength)}}
	case r.isFirmsOwn:
		return guardFlaws(withoutLinks(p.Text))
	}
	flaws := wordingFlaws(p.Text)
	if r.isMarketing {
		flaws = append(flaws, advertisingFlaws(p.Text)...)
	}
	if !r.quotesFilings && givesContact(p.Text) {
		flaws = append(flaws, Flaw{"contact", fault.Say("flaw.contact",
			"it may give no phone number, WeChat id or group but the firm's own")})
	}
	if !r.quotesFilings && !strings.ContainsFunc(p.Text, unicode.IsLetter) {
		flaws = append(flaws, Flaw{"placeholder", fault.Say("flaw.placeholder", "it says nothing")})
	}
	switch {
	case len(flaws) > 0:
	case r.noDirection:
		flaws = append(p.factFlaws(r.facts), p.directionFlaws()...)
	case r.facts != 0:
		flaws = append(p.factFlaws(r.facts), p.weightFlaws()...)
	case r.noAdvice && p.givesAdvice():
		flaws = []Flaw{{"advice", fault.Say("flaw.correction",
			"it may only say why the view is withdrawn, with no direction or other code; send new advice as a push")}}
	}
	return flaws
}

// Check returns a fault.Refused about the input's field that lists the passages' flaws, or nil.
func Check(field string, passages ...Passage) error {
	const maxListed = 20
	var problems []error
	for _, p := range passages {
		for _, flaw := range p.Flaws() {
			problems = append(problems, flaw.at(p.Where))
		}
	}
	if len(problems) == 0 {
		return nil
	}
	listed := fault.List(problems[:min(len(problems), maxListed)]...)
	return fault.Refused.New("wording_refused", field, "refused: %v", listed)
}

// at names the check only in English, where programs look for it.
func (f Flaw) at(where string) error {
	if where == "" {
		return fault.Say("flaw", "(%s): %v", f.Check, f.Advice)
	}
	return fault.Say("flaw.at", "%s (%s): %v", where, f.Check, f.Advice)
}
