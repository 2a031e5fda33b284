package inbox

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"wxadvisor/internal/follower"
	"wxadvisor/internal/inbox/intent"
	"wxadvisor/internal/platform/hanzi"
	"wxadvisor/internal/portfolio/subscription"
)

// This file reads what followers say about model portfolios, whose names are not known in advance.

const portfolioWord = "组合"

// portfolioRequest splits a squeezed message into what to do, and what to do it to.
var portfolioRequest = regexp.MustCompile(`^(?:请?帮我|请|我想要|我要|我想)?(订阅|退订|取消订阅|查看|)[:+]?(.*)$`)

// aboutPortfolios returns the command in a message about model portfolios, or else general,
// which is what the message means without them.
func (v vocabulary) aboutPortfolios(said string, labels []subscription.Label, general command) command {
	if len(labels) == 0 {
		return general
	}
	parts := portfolioRequest.FindStringSubmatch(squeeze(said))
	action, object := parts[1], parts[2]
	isStop := action == "退订" || action == "取消订阅"
	switch label, isNamed := v.portfolioNamed(object, labels); {
	case isNamed && isStop:
		return command{verb: endPortfolio, portfolios: []subscription.Label{label}}
	case isNamed && action == "订阅":
		return command{verb: joinPortfolio, portfolios: []subscription.Label{label}}
	case isNamed && strings.Contains(object, portfolioWord): // a bare title may be an instrument's name too
		return command{verb: showPortfolio, portfolios: []subscription.Label{label}}
	}
	if c, ok := v.stopsPortfolios(said, labels, general); ok {
		return c
	}
	asksForAll := slices.Contains([]string{"组合", "投顾组合", "模拟组合", "组合列表", "全部组合"}, normalise(object))
	isUnknown := action == "订阅" && strings.Contains(object, portfolioWord)
	if (general.verb == unrecognised || general.verb == optIn) && (asksForAll || isUnknown) {
		return command{verb: listPortfolios}
	}
	return general
}

// portfolioNamed finds the portfolio that is the whole of object, by its title or its name.
func (v vocabulary) portfolioNamed(object string, labels []subscription.Label) (subscription.Label, bool) {
	object = strings.TrimSuffix(strings.TrimRight(object, "。.!,~"), "谢谢")
	object = strings.TrimSuffix(strings.TrimSuffix(object, follower.Rebalance.Title()), "的")
	bare := func(text string) string { return strings.Trim(text, `,:"“”「」《》`) }
	after, isMarked := strings.CutPrefix(object, portfolioWord)
	for _, meant := range []string{object, bare(after), bare(strings.TrimSuffix(object, portfolioWord)), object + portfolioWord} {
		for _, label := range labels {
			isIt := meant == squeeze(label.Title) || meant == squeeze(label.Name)
			if isIt && object != "" && (isMarked || !v.isReserved(object)) {
				return label, true
			}
		}
	}
	return subscription.Label{}, false
}

// isReserved reports whether words name our pushes, as 全部 and 收盘复盘 do. No portfolio's title takes those over.
func (v vocabulary) isReserved(words string) bool {
	_, reserved := v["订阅"+normalise(words)]
	return reserved
}

// stopsPortfolios reads a request to stop in the follower's own words, by putting the Rebalance topic's name in
// place of each title. Whatever else the message stops is stopped too.
func (v vocabulary) stopsPortfolios(said string, labels []subscription.Label, general command) (command, bool) {
	const mark = "\x00"
	text, topic := strings.ReplaceAll(fold(said), mark, ""), follower.Rebalance.Title()
	// The longest title is taken first, since it may contain another.
	labels = slices.SortedStableFunc(slices.Values(labels), func(a, b subscription.Label) int {
		return cmp.Compare(len(b.Title), len(a.Title))
	})
	marked := text
	labels = slices.DeleteFunc(labels, func(label subscription.Label) bool {
		title := fold(label.Title)
		if v.isReserved(title) || !strings.Contains(marked, title) {
			return true
		}
		marked = strings.ReplaceAll(marked, title, mark)
		return false
	})
	if len(labels) == 0 && general.verb == optOut { // 退订组合, or a title that is mistyped, stops every portfolio
		marked = strings.ReplaceAll(marked, portfolioWord, mark)
	}
	topics := stoppedBy(strings.ReplaceAll(marked, mark, topic))
	if marked == text || len(topics) == 0 {
		return command{}, false
	}
	if !slices.Contains(topics, follower.Rebalance) {
		return command{verb: optOut, topics: topics}, true
	}

	c := command{verb: optOut, portfolios: endedAmong(text, labels)}
	if len(c.portfolios) > 0 {
		c.verb, topics = endPortfolio, slices.DeleteFunc(topics, func(t follower.Topic) bool { return t == follower.Rebalance })
	}
	clauses := strings.FieldsFunc(marked, func(r rune) bool { return strings.ContainsRune(",。;!?\n", r) })
	clauses = slices.DeleteFunc(clauses, func(clause string) bool { return strings.Contains(clause, mark) })
	topics = append(topics, stoppedBy(strings.Join(clauses, ","))...)
	c.topics = slices.DeleteFunc(follower.AllTopics(), func(t follower.Topic) bool { return !slices.Contains(topics, t) })
	return c, true
}

// endedAmong returns those of the portfolios in a text that it asks to stop by name. Longer titles come first.
func endedAmong(text string, named []subscription.Label) (ended []subscription.Label) {
	for _, label := range named {
		var alone []string
		for _, other := range named {
			alone = append(alone, fold(other.Title), "")
			if other == label {
				alone[len(alone)-1] = follower.Rebalance.Title()
			}
		}
		topics := stoppedBy(strings.NewReplacer(alone...).Replace(text))
		if slices.Contains(topics, follower.Rebalance) && len(topics) < len(follower.AllTopics()) {
			ended = append(ended, label)
		}
	}
	return ended
}

func stoppedBy(text string) []follower.Topic {
	reading, _ := intent.Stop(text)
	return reading.Topics
}

// fold writes text in simplified characters and lower case, at its usual width.
func fold(text string) string {
	return strings.ToLower(strings.Map(hanzi.Simplify, norm.NFKC.String(text)))
}

// squeeze is fold without spaces. Unlike normalise it keeps signs, which tell 固收+ from 固收.
func squeeze(text string) string {
	return strings.Join(strings.FieldsFunc(fold(text), unicode.IsSpace), "")
}
