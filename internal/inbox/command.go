package inbox

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"wxadvisor/internal/follower"
	"wxadvisor/internal/inbox/entry"
	"wxadvisor/internal/inbox/intent"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/portfolio/subscription"
	"wxadvisor/wechat"
)

// verb is what a follower asks for. Those with a menu button are its key.
type verb string

const (
	askClosing   verb = "STRATEGY_CLOSING"
	askIntraday  verb = "STRATEGY_INTRADAY"
	askPortfolio verb = "MY_PORTFOLIO"
	optIn        verb = "SUBSCRIBE"
	optOut       verb = "UNSUBSCRIBE"
	askHelp      verb = "HELP"

	// These have no button.
	askMorning   verb = "morning"
	askWatchlist verb = "watchlist"
	editBook     verb = "edit"
	askBrief     verb = "brief"
	bindCode     verb = "bind"
	bindHelp     verb = "bind_help"
	askIfStop    verb = "ask_if_stop"
	askErasure   verb = "erase"
	confirmErase verb = "confirm_erase"

	// These are about model portfolios.
	listPortfolios verb = "list_portfolios"
	showPortfolio  verb = "show_portfolio"
	joinPortfolio  verb = "join_portfolio"
	endPortfolio   verb = "end_portfolio"
	askHowToEnd    verb = "how_to_end"

	// These are worked out from a message that is no command.
	askInstruments verb = "instruments"
	askMarket      verb = "market"
	askFiling      verb = "filing"
	askStaff       verb = "staff"
	sayImported    verb = "imported_reply"
	sayDefault     verb = "default_reply"
	passOn         verb = "pass_on" // to the firm's own backend
	unrecognised   verb = "unrecognised"

	// The rest come from events, not from requests.
	welcome       verb = "welcome"
	unclearVoice  verb = "voice"
	closedAccount verb = "closed_account"
	noReply       verb = ""
)

// MenuKeys lists the keys that a menu's click buttons may have.
func MenuKeys() []string {
	keys := []verb{askClosing, askIntraday, askPortfolio, optIn, optOut, askHelp}
	return collect.Map(keys, func(key verb) string { return string(key) })
}

// IsCommand returns a test of whether a text is one of the service's own commands, which come before the account's keywords.
func IsCommand(menu []wechat.Button) func(text string) bool {
	words := newVocabulary(menu)
	return func(text string) bool {
		return words.interpret(wechat.Event{MsgType: wechat.TypeText, Content: text}).verb != unrecognised
	}
}

type command struct {
	verb verb
	// topics are those of an optIn, an optOut or a closedAccount.
	topics []follower.Topic
	// portfolios are the model portfolios that it names. An endPortfolio may have topics to opt out of too.
	portfolios []subscription.Label
	// kept are the exceptions of an endPortfolio that asks to end all the others.
	kept []subscription.Label
	// mayMean is the portfolio whose title is in an unrecognised message.
	mayMean subscription.Label
	// company is whose brief is asked for, as it was typed.
	company string
}

// vocabulary maps normalised text to its command.
type vocabulary map[string]command

func newVocabulary(menu []wechat.Button) vocabulary {
	v := vocabulary{}
	for _, key := range MenuKeys() {
		v.add(command{verb: verb(key)}, key)
	}
	v.add(command{verb: optIn, topics: follower.AllTopics()}, string(optIn))
	v.add(command{verb: optOut, topics: follower.AllTopics()}, string(optOut))
	v.addButtons(menu)
	v.add(command{verb: askHelp}, "帮助", "幫助")
	v.add(command{verb: bindHelp}, "绑定", "綁定", "绑定码", "bind")
	v.add(command{verb: askErasure}, "删除我的数据", "刪除我的數據")
	v.add(command{verb: confirmErase}, "确认删除", "確認刪除")
	v.add(command{verb: askClosing}, "收盘复盘", "复盘", "收盘")
	v.add(command{verb: askIntraday}, "盘中策略", "盘中", "策略")
	v.add(command{verb: askMorning}, follower.Morning.Title(), "早报", "早報", "晨报", "今日早报", "今天的早报", "看早报")
	v.add(command{verb: askPortfolio}, "我的持仓", "持仓", "查看持仓")
	v.add(command{verb: askWatchlist}, "我的自选", "自选", "自选股", "查看自选")
	for _, word := range []string{"订阅", "訂閱", "订阅推送", "开启推送", "恢复推送", "恢复订阅", "重新订阅"} {
		v.add(command{verb: optIn, topics: follower.AllTopics()}, word, word+"全部", "全部"+word, word+"所有")
		for _, topic := range follower.AllTopics() {
			v.add(command{verb: optIn, topics: []follower.Topic{topic}}, word+topic.Title())
		}
	}
	return v
}

func (v vocabulary) add(c command, words ...string) {
	for _, word := range words {
		if word = normalise(word); word != "" {
			v[word] = c
		}
	}
}

func (v vocabulary) addButtons(buttons []wechat.Button) {
	for _, button := range buttons {
		if c, ok := v[normalise(button.Key)]; ok {
			v.add(c, button.Name)
		}
		v.addButtons(button.Children)
	}
}

// asksSomething tells a question that begins like an edit, such as 清仓还是继续拿, from an edit.
var asksSomething = regexp.MustCompile(`[?？吗嗎呢]|怎[么麼样樣]|如何|多少|[还還]是|要不要|` +
	`[该該]不[该該]|[能好行是对]不[能好行是对]|可不?可以|合[适適]|是否|[为為]什[么麼]|什[么麼][时時]候`)

// interpret returns the command in an event, whose verb is unrecognised if it has none.
func (v vocabulary) interpret(event wechat.Event) command {
	if _, found := bindingCode(event); found {
		return command{verb: bindCode}
	}
	switch event.MsgType {
	case wechat.TypeText:
		c := v.lookUp(event.Content)
		isOpen := c.verb == unrecognised || c.verb == askIfStop
		if isOpen && entry.IsEdit(event.Content) && !asksSomething.MatchString(event.Content) {
			c.verb = editBook
		}
		return c
	case wechat.TypeVoice:
		if event.Recognition == "" {
			return command{verb: unclearVoice}
		}
		return v.lookUp(event.Recognition)
	case wechat.TypeEvent:
	default:
		return command{verb: unrecognised}
	}
	switch event.Event {
	case wechat.EventClick:
		if slices.Contains(MenuKeys(), event.EventKey) { // any other may be a button that the account had before
			return v[normalise(event.EventKey)]
		}
		return command{verb: unrecognised}
	case wechat.EventSubscribe:
		return command{verb: welcome}
	case wechat.EventScan:
		return command{verb: unrecognised}
	case wechat.EventAuthCancelled:
		return command{verb: closedAccount, topics: follower.AllTopics()}
	}
	return command{verb: noReply}
}

func (v vocabulary) lookUp(said string) command {
	text := normalise(said)
	for _, courtesy := range []string{"", "请帮我", "帮我", "请", "我想要", "我要", "我想"} {
		if rest, ok := strings.CutPrefix(text, courtesy); ok {
			if c, ok := v[strings.TrimSuffix(rest, "谢谢")]; ok {
				return c
			}
		}
	}
	if topics := intent.Start(said); len(topics) > 0 {
		return command{verb: optIn, topics: topics}
	}
	switch reading, _ := intent.Stop(said); reading.Kind {
	case intent.OptOut:
		return command{verb: optOut, topics: reading.Topics}
	case intent.MaybeOptOut:
		return command{verb: askIfStop}
	}
	if c, ok := briefCommand(said); ok {
		return c
	}
	return command{verb: unrecognised}
}

// normalise keeps only letters and digits, in lower case and at their usual width.
func normalise(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKC.String(text))
}
