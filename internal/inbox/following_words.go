package inbox

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"wxadvisor/internal/follower"
	"wxadvisor/internal/inbox/intent"
	"wxadvisor/internal/platform/hanzi"
	"wxadvisor/internal/portfolio/subscription"
)

// This file reads what followers say about model portfolios, whose names are not known in advance.

const portfolioWord = "组合"

// portfolioRequest splits a squeezed message into what to do, and what to do it to.
var portfolioRequest = regexp.MustCompile(`^(?:请?帮我|请|我想要|我要|我想)?(订阅|退订|取消订阅|取消关注|取关|查看|)[:+]?(.*)$`)

// asksHowToEnd asks how, or whether, a subscription can be ended.
var asksHowToEnd = regexp.MustCompile(`(?:怎么样?|怎样|如何|咋|哪[里儿]?)(?:才|能|可以|去|把[^,。;]*)*(?:退|取消|取关|关[闭掉]|停[止掉]|不再?[收看])|` +
	`(?:能|可以)(?:随时)?(?:退|取消)[^,。;]*[吗么?]`)

// aboutPortfolios returns the command in a message about model portfolios, or else general,
// which is what the message means without them.
func (v vocabulary) aboutPortfolios(said string, labels []subscription.Label, general command) command {
	if len(labels) == 0 {
		return general
	}
	parts := portfolioRequest.FindStringSubmatch(squeeze(said))
	action, object := parts[1], parts[2]
	isStop := action == "退订" || strings.HasPrefix(action, "取")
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
	if _, named := v.markTitles(hanzi.Fold(said), labels); len(named) > 0 && general.verb == unrecognised {
		general.mayMean = named[0]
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

// mark stands for a title.
const mark = "\x00"

// markTitles puts a mark in place of each title in folded text, and returns their portfolios. The longest title
// is taken first, since it may contain another.
func (v vocabulary) markTitles(text string, labels []subscription.Label) (marked string, named []subscription.Label) {
	longestFirst := func(a, b subscription.Label) int { return cmp.Compare(len(b.Title), len(a.Title)) }
	for _, label := range slices.SortedStableFunc(slices.Values(labels), longestFirst) {
		if title := hanzi.Fold(label.Title); !v.isReserved(title) && strings.Contains(text, title) {
			text, named = strings.ReplaceAll(text, title, mark), append(named, label)
		}
	}
	return text, named
}

// stopsPortfolios reads a request to stop in the follower's own words, by putting the Rebalance topic's name in
// place of each title. Whatever else the message stops is stopped too.
func (v vocabulary) stopsPortfolios(said string, labels []subscription.Label, general command) (command, bool) {
	text := strings.ReplaceAll(hanzi.Fold(said), mark, "")
	marked, named := v.markTitles(text, labels)
	if len(named) == 0 && general.verb == optOut { // 退订组合, or a title that is mistyped, stops every portfolio
		marked = strings.ReplaceAll(marked, portfolioWord, mark)
	}
	reading, _ := intent.Stop(strings.ReplaceAll(marked, mark, follower.Rebalance.Title()))
	onlyAsks := reading.Kind == intent.MaybeOptOut || len(reading.Topics) == 1 && asksHowToEnd.MatchString(text) &&
		reading.Topics[0] == follower.Rebalance
	switch {
	case len(named) > 0 && onlyAsks:
		return command{verb: askHowToEnd, portfolios: named}, true
	case marked == text || len(reading.Topics) == 0:
		return command{}, false
	case slices.Contains(reading.Topics, follower.Rebalance):
		return endNamed(text, marked, named, reading.Topics), true
	}
	// The titles are what is to be kept. If the request would cover rebalances without them, it covers the other portfolios.
	others := slices.DeleteFunc(slices.Clone(labels), func(l subscription.Label) bool { return slices.Contains(named, l) })
	if len(named) > 0 && len(others) > 0 && slices.Contains(stoppedBy(strings.ReplaceAll(marked, mark, "")), follower.Rebalance) {
		return command{verb: endPortfolio, portfolios: others, kept: named, topics: reading.Topics}, true
	}
	return command{verb: optOut, topics: reading.Topics}, true
}

// endNamed is the command of a text that stops topics, Rebalance among them.
func endNamed(text, marked string, named []subscription.Label, topics []follower.Topic) command {
	c := command{verb: optOut, portfolios: endedAmong(text, named)}
	if len(c.portfolios) > 0 {
		c.verb, topics = endPortfolio, slices.DeleteFunc(topics, func(t follower.Topic) bool { return t == follower.Rebalance })
	}
	clauses := strings.FieldsFunc(marked, func(r rune) bool { return strings.ContainsRune(",。;!?\n", r) })
	clauses = slices.DeleteFunc(clauses, func(clause string) bool { return strings.Contains(clause, mark) })
	topics = append(topics, stoppedBy(strings.Join(clauses, ","))...)
	c.topics = slices.DeleteFunc(follower.AllTopics(), func(t follower.Topic) bool { return !slices.Contains(topics, t) })
	return c
}

// endedAmong returns those of the portfolios in a text that it asks to stop by name. Longer titles come first.
func endedAmong(text string, named []subscription.Label) (ended []subscription.Label) {
	for _, label := range named {
		var alone []string
		for _, other := range named {
			alone = append(alone, hanzi.Fold(other.Title), "")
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

// squeeze is hanzi.Fold without spaces. Unlike normalise it keeps signs, which tell 固收+ from 固收.
func squeeze(text string) string {
	return strings.Join(strings.FieldsFunc(hanzi.Fold(text), unicode.IsSpace), "")
}
