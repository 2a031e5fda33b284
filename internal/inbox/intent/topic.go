package intent

import (
	"slices"
	"strings"

	"wxadvisor/internal/follower"
)

// topicWords name each topic. A bare 通知 or 提醒 names none, so a request to stop those stops everything.
var topicWords = map[follower.Topic]cue{
	follower.Closing:        anyOf(`收盘|复盘|盘后`),
	follower.Intraday:       anyOf(`盘中|异动|(?:价格|股价|到价|涨跌幅?)(?:提醒|预警)`),
	follower.PositionChange: anyOf(`持仓变`),
	follower.Rebalance:      anyOf(`调仓`),
	follower.Notice:         anyOf(`服务通知|(?:休市|到期)(?:通知|安排|提醒)|[和与及]通知|通知[和与及]`),
	follower.Morning:        anyOf(`[早晨]报|(?:持仓|个股|公司)的?公告`),
}

func topicsIn(clauses []string) []follower.Topic {
	return slices.DeleteFunc(follower.AllTopics(), func(topic follower.Topic) bool {
		return !slices.ContainsFunc(clauses, topicWords[topic].in)
	})
}

// The parts of a request to start.
const (
	starting  = `(?:(?:重新|再)?(?:订阅|开启|打开|开通|接收)|恢复(?:订阅|接收)?|(?:以后)?每[天日](?:早上)?都?(?:给我)?(?:发送?|推送?)(?:给我)?)`
	topicName = `(?:(?:收盘)?复盘|盘中(?:策略)?|持仓变动|调仓(?:提醒)?|服务通知|(?:每[日天]的?)?[早晨]报)(?:的?(?:推送|提醒))?`
	topicList = topicName + `(?:[和与及跟\n]?` + topicName + `)*`
)

// asksToStart matches only a whole message, since a consent must not be read into a question or a remark.
var asksToStart = whole(`(?:请|麻烦|[给帮]我|我想?要?)*(?:` + starting + `(?:一下)?` + topicList +
	`|把` + topicList + `(?:重新)?(?:打开|开启|恢复|订上))(?:一下|吧)*(?:\n?谢谢)?`)

// Start returns the topics that a message plainly asks to be sent from now on, if any.
func Start(text string) []follower.Topic {
	m := newMessage(text, nil)
	if !asksToStart.in(m.text) || strings.ContainsAny(text, "?？") {
		return nil
	}
	return topicsIn([]string{m.text})
}
