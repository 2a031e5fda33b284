package facts

import (
	"math"
	"regexp"
	"slices"
	"strings"
)

var (
	// notOursNow, before a trade, makes it someone else's, or one of another time.
	notOursNow = regexp.MustCompile(`资金|股东|机构|外资|高管|央行|主力|投资者|上次|上一次|上期|曾|后续|未来|下一步|下次|计划`)
	// newWeight is the rest of a clause that gives a weight after the change.
	newWeight = regexp.MustCompile(
		`^的?(?:总?仓位|权重|比例|比重)?(?:[由从][\d.]+%)?(?:降低?|升|提[高升]|[上下]调|调整?|[加减增][仓持配]?)[至到]([\d.]+)%$`)
)

// Holding returns the subject whose weight a rebalance moves between two fractions.
func Holding(names []string, before, after float64) Subject {
	const same = 1e-9
	s := Subject{Names: names, Direction: "hold", Facts: []Fact{{Kind: Weight, Value: 100 * after}}}
	if after > before+same {
		s.Direction = "add"
	} else if after < before-same {
		s.Direction = "reduce"
	}
	return s
}

// Misreported returns the clauses of a rebalance's reason that give one of the evidence's Holdings a trade
// or a new weight that it does not have. A trade of anything else, such as 股票, is the author's own.
func (e Evidence) Misreported(reason string) (wrong []string) {
	names := e.nameForms()
	var last words // the clause before, in the same sentence
	supposed := false
	for _, c := range cut(reason) {
		clause := withWholeTrades(e.split(c.bare, names))
		supposed = supposed || clause.has("if")
		if !supposed && (misreportsTrade(clause, last) || e.misreportsWeight(clause, last)) {
			wrong = append(wrong, c.written)
		}
		if last = clause; c.endsSentence() {
			last, supposed = nil, false
		}
	}
	return wrong
}

// withWholeTrades rejoins a word such as 减持, which split cuts in two before a name.
func withWholeTrades(clause words) (whole words) {
	for _, w := range clause {
		text := whole.at(len(whole)-1).text + w.text
		if joined := (word{class: vocabulary()[text], text: text}); len(whole) > 0 && joined.is("add", "reduce") {
			whole[len(whole)-1] = joined
		} else {
			whole = append(whole, w)
		}
	}
	return whole
}

func misreportsTrade(clause, last words) bool {
	for i, w := range clause {
		direction := tradeAt(clause, i)
		if direction == "" {
			continue
		}
		for _, s := range traded(clause[:i], clause[i+1:], last) {
			isPartial := w.text == "清仓" && clause.at(i+1).text != "部分" && !hasWeight(s, 0, 0)
			if isPartial || s.Direction != string(direction) && s.Direction != "mixed" {
				return true
			}
		}
	}
	return false
}

// tradeAt returns the direction of the trade that the word at i reports as made now, if any.
func tradeAt(clause words, i int) class {
	w, before, after := clause[i], clause[:i], clause[i+1:]
	switch {
	case before.has("negation", "forbid", "may", "expect", "watch", "otherWindow") && before.text() != "将",
		after.has("when"), notOursNow.MatchString(before.text()), isNoun(after.at(0)),
		slices.Contains([]string{"超配", "低配", "回避"}, w.text): // these give a level, not a change
		return ""
	case lowers(w, after):
		return "reduce"
	case w.text == "增加" && after.has("position"):
		return "add"
	case w.is("add", "reduce"):
		return w.class
	}
	return ""
}

// traded returns the subjects of the trade between before and after: those that it takes as its objects
// or, if it has no object, the one with which its clause or the last one opens.
func traded(before, after, last words) (subjects []Subject) {
	for i, w := range after {
		switch {
		case w.is(name):
			if next := after.at(i + 1); len(subjects) > 0 && (next.is("add", "reduce", "hold") || next.text == "不变") {
				return subjects // it opens a statement of its own
			}
			subjects = append(subjects, w.subjects...)
		case w.is(amount), slices.Contains(strings.Fields("了 的 部分 少量 全部 至 到 、 和 与 及 以及 ( ) :"), w.text):
		default:
			return subjects
		}
	}
	if len(subjects) > 0 {
		return subjects
	}
	opening := before.at(0)
	if opening.is(name) {
		before = before[1:]
	} else if opening = last.at(0); len(last.only(name)) > 1 {
		return nil
	}
	if len(before.only("plain", "advise", "urgent", "report")) < len(before) {
		return nil
	}
	return opening.subjects
}

// misreportsWeight reads 沪深300ETF的权重降至10%. A bare 仓位降至10% after a name may also be of the whole portfolio.
func (e Evidence) misreportsWeight(clause, last words) bool {
	subjects, rest := clause.at(0).subjects, clause
	if len(subjects) > 0 {
		rest = clause[1:]
	} else if last.has(name) && clause.at(0).is("position") {
		subjects = append(slices.Clone(e.All), e.invested())
	}
	m := newWeight.FindStringSubmatch(rest.text())
	if m == nil || len(subjects) == 0 {
		return false
	}
	value, step := valueOf(m[1])
	return !slices.ContainsFunc(subjects, func(s Subject) bool { return hasWeight(s, value, step) })
}

// invested is all the holdings as one.
func (e Evidence) invested() Subject {
	total := Fact{Kind: Weight}
	for _, s := range e.All {
		for _, f := range s.find(Weight, anyWindow) {
			total.Value += f.Value
		}
	}
	return Subject{Facts: []Fact{total}}
}

func hasWeight(s Subject, percent, slack float64) bool {
	return slices.ContainsFunc(s.find(Weight, anyWindow), func(f Fact) bool { return math.Abs(f.Value-percent) <= slack })
}

func (ws words) text() string {
	var b strings.Builder
	for _, w := range ws {
		b.WriteString(w.text)
	}
	return b.String()
}
