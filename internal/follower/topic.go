package follower

import "slices"

// Topic is a kind of push, which a follower can switch on and off by itself.
type Topic string

// The topics. The first three are the request types of strategies.
const (
	Closing        Topic = "closing"
	Intraday       Topic = "intraday"
	PositionChange Topic = "position_change"
	Rebalance      Topic = "rebalance"
	Notice         Topic = "notice"
	Morning        Topic = "morning"
)

// AllTopics lists the topics, in the order in which they are shown.
func AllTopics() []Topic { return append(StrategyTopics(), Rebalance, Notice, Morning) }

// StrategyTopics lists the topics whose messages are strategies. A consent that names no topic, and was
// not given by the follower in the chat, covers only these.
func StrategyTopics() []Topic { return []Topic{Closing, Intraday, PositionChange} }

// coversStrategies reports whether topics include all of StrategyTopics. To refuse those is to refuse every push.
func coversStrategies(topics []Topic) bool {
	return !slices.ContainsFunc(StrategyTopics(), func(t Topic) bool { return !slices.Contains(topics, t) })
}

// IsStrategy reports whether the topic's messages are strategies.
func (t Topic) IsStrategy() bool { return t == Closing || t == Intraday || t == PositionChange }

var topicTitles = map[Topic]string{
	Closing: "收盘复盘", Intraday: "盘中策略", PositionChange: "持仓变动",
	Rebalance: "调仓提醒", Notice: "服务通知", Morning: "每日早报",
}

// Title is the topic's one Chinese name. It is empty for an unknown topic.
func (t Topic) Title() string { return topicTitles[t] }
