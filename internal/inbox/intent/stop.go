package intent

import (
	"slices"
	"strings"

	"wxadvisor/internal/follower"
)

// The parts of a request to stop.
const (
	whatWeSend = `(?:推送|消息|讯息|信息|通知|提醒|短信|订阅|广告|[早晨日晚]报|复盘|策略|群发|推文|资讯|服务通知|调仓(?:提醒|通知|消息)|` +
		`休市安排|持仓公告|价格(?:提醒|预警))`
	forbidding = `(?:[别勿莫甭]|不[要用必许准]|无需|不需要|停止|禁止|暂停|能不能不|可不可以不|可以不|能否不)`
	howOften   = `(?:再|在|继续|老是?|总是?|一直|都|天天|每天|每日|整天|成天|随便|乱|[给向跟对]我们?|往我这里?|[这那]么?|来|主动)*`
	// sending ends where the verb could begin another word, as in 发愁 and 推荐.
	sending = `(?:[发推](?:[送给了啦吧啊呀哈我这那任来过]|$|东西|[行好可成].?[吗么不]|.{0,6}` + whatWeSend + `)|` +
		`[发推]送?` + ours + `(?:调仓|持仓变动|盘中)|[弹传].{0,2}` + whatWeSend + `|(?:通知|提醒)(?:[我了啦吧]|$)|打[扰搅]|骚扰|[烦吵找]我|轰炸|刷屏|联系我)`
	// ours is all that may stand between a verb and whatWeSend, so that 暂停供货的消息 is not taken for a request.
	ours = `(?:你们?|贵?公众号|微信|服务号|[给对]?我们?|[这那][些个种类样]?|所有|全部|一切|任何|每[天日]|天天|后续|以后|今后|自动|定时|` +
		`股票|行情|收?盘[中后]?|持仓变动|异动|营销|促销|垃圾|烦人|没用|乱七八糟|一?下|接?收到?|[发推来的掉了和])*`
	// adverbs may stand between whatWeSend and the verb that follows it.
	adverbs = `(?:功能|服务|什么的|可以|能不?能?|麻烦|请|[给帮]?我|全部?|统统|一律|怎么|如何|以后|暂时|[都也先就还是要给])*`
	ending  = `(?:取消|停止|停掉|停用|暂停|终止|关[闭掉了]|屏蔽|退掉|退了|退出|撤[销掉]|解除|拒收|拒绝)`
	// unfollowing is a request only beside a topic's name. By itself it may be about the account or a stock.
	unfollowing = `(?:(?:取消|停止|不再|不想再?|不)(?:关注|跟[随投踪]?)|取关)`
)

var (
	asksToStop = anyOf(
		`退[订定]|unsubscribe|optout|^(?:please)?(?:td|t|tuiding|stop(?:it|all|please|send.*|messag.*|push.*)?)$`,
		`(?:dont|donot)(?:send|message|text)|nomore(?:messages|push)|removeme`,
		forbidding+howOften+sending,
		ending+ours+whatWeSend,
		unfollowing+ours+topicName+`[了吧]*(?:$|[和与及]|谢谢)|`+topicName+adverbs+`我?`+unfollowing+`[了吧]*$`,
		`^(?:请|麻烦|[给帮]我|先)*(?:停[发推更]|[停关](?:一?下)?`+whatWeSend+`)`,
		whatWeSend+adverbs+`(?:`+ending+`|[停关退]|不(?:需?要|用|想?再?[看收要])|别要|免了|到此为止)`+
			`(?:一?下|[掉了吧啦啊呀吗么]|[好行]不?[好行]?|谢谢)*$`,
		`不(?:想|愿意?|希望|要|需要|用|再)再?(?:继续)?(?:接受|看到?|要)?`+ours+whatWeSend+`(?:.?$|了|谢谢)`,
		`(?:^我?|才能|可以)不再?接?收到?`+ours+whatWeSend,
		`不(?:想|愿意?|希望|要)再?(?:接?收到?|订)(?:这些|你们的?)?(?:东西)?了?$|不订阅?了|^拒绝?接?收$|不(?:想|希望)再?被.{0,6}[打骚]扰`,
		`^(?:请|麻烦|[给帮]我|全部?|都|赶紧|快|先)*[停关退](?:了|掉)了?吧?$|不(?:要|看|收)(?:收?盘中?|复盘|持仓变动).{0,2}了$`,
		`(?:撤回|撤销|收回|取消).{0,10}同意|不再?同意.{0,6}`+whatWeSend,
		`[把将]我.{0,8}(?:名单|列表).{0,3}(?:[删移去剔划踢]|拿掉)|(?:移出|移除|踢出).{0,6}名单|[设开].{0,3}免打扰`,
	)
	// keepsGoing is a wish for the opposite.
	keepsGoing = anyOf(
		`(?:[不别勿没]有?|不[要想是用会]|取消|撤销)(?:[给帮]我|把.{0,8})?(?:退[订定]|`+ending+`|停|取关)`,
		`没有?(?:说|要求?|让)|不想(?:错过|漏)|[别要][忘漏]`,
	)
	// onlyMentions asks about stopping, or tells of it, rather than asks for it.
	onlyMentions = anyOf(
		`为什么|为啥|为何|是不是|是否|有没有|要不要|该不该|如果|要是|万一|不小心|误|[点按]错|恢复|重新`,
		`怎么(?:就|又|突然|都)?(?:不|没|停止|停了|被)|了[吗么没]|[订消闭掉止了][以之]?后(?:还|会|能|可)|会(?:不会|怎)`,
		`被.{0,3}(?:退[订定]|取消)|谁|[给帮]我退[订定]的|(?:上次|之前|以前|原来|昨天|那天).{0,4}(?:退[订定]|取消|关)[^还又]*$`,
		`(?:退[订定]|取消).{0,6}(?:收费|[要花扣]钱|费用|免费|还[能可会]|能再|影响|什么意思)`,
		`朋友|同事|家人|[他她]们?[想要]|[那这]么[晚早长多]|半夜|晚上|周末|重复`,
	)
	// wantsPushes asks for pushes to go on or start again, without saying which.
	wantsPushes = anyOf(`(?:重新|恢复|再次?)(?:开[启通]|订阅?|接收)|恢复(?:推送|提醒)|(?:策略|推送|观点|建议|别的|其[他它余]的?)(?:还是)?(?:照常|照[旧发]|继续|正常)`)
	// politeRequest has only the form of a question.
	politeRequest = anyOf(`^(?:你们?|以后|请问)*(?:能|可以|可不可以)(?:不能)?[别不].*了[吗么]$`)
	// otherBusiness is something else that may be ended or stopped.
	otherBusiness = anyOf(
		`自选|止[损盈]|定投|委托|挂单|撤单|订单|合同|协议|绑定|[停复]牌|分红|减持|增持|回购|重组|上市|交易|申购|赎回`,
		`内幕|小道|利[好空]|消息面|假消息|信息披露|酒店|机票|(?:网格|打板|量化|对冲|这[个种套])策略`,
	)
	// namesPush is ours even beside other business, as in 取消止损提醒.
	namesPush = anyOf(`推送|提醒|[给向]我[发推]|[别要][再发推]+`)

	mayMeanStop = anyOf(
		`(?:`+forbidding+`|少)`+howOften+`给我[发推]|`+forbidding+`.{0,6}推送|(?:不想|不需要).{0,8}`+whatWeSend,
		ending+`.{0,8}(?:推送|提醒|订阅)|(?:推送|提醒|订阅).{0,5}`+ending+`|不想再?联系`,
		`\A(?:退|退出|取消|停|停止|停一?下|暂停|关闭|不要|不要了|不用了|不需要了?|不想?看了|够了|不感兴趣|没兴趣)吧?\z|取关|取消关注|拉黑`,
		`^(?:真|好|太|你们)*[烦吵](?:死|人|不烦|啊|了|$)|别再?推荐|少[发推]|别再?来了|[清安]静[点一]|消停|闭嘴`,
		`(?:`+whatWeSend+`|[发推][得的]).{0,3}(?:太|好|很|有点)(?:多|烦|频繁|勤|吵)`,
		`(?:天天|一直|老是?|总是|又)(?:给我)?[发推](?:$|这些|个不停|什么|啥|`+whatWeSend+`)`,
	)
	// allBut names the topics to keep, rather than those to stop.
	allBut = anyOf(`只(?:要|留|保留|想|看|收|发|推)|除了|保留|留着|以外|之外|继续|照常`)
	// andTheRest widens a request that names a topic to all of them.
	andTheRest = anyOf(`(?:[和及与跟]|还有)(?:别的|其[他它余]|所有|全部)`)
)

// Stop reads a request to stop the pushes, however it is worded, as an OptOut. One that is in doubt is a MaybeOptOut,
// unless the message also needs a person.
func Stop(text string) (Reading, bool) { return newMessage(text, nil).stop() }

func (m message) stop() (Reading, bool) {
	stopped, kept, inDoubt := sortClauses(m.text)
	// With no topic to tell the two wishes apart, the follower is asked.
	isMixed := wantsPushes.in(m.text) && len(topicsIn(slices.Concat(stopped, kept))) == 0 &&
		!slices.ContainsFunc(stopped, wantsPushes.in)
	if topics := topicsToStop(stopped, kept); len(topics) > 0 && !isMixed {
		return Reading{Kind: OptOut, Topics: topics, IsComplaint: m.complains()}, true
	}
	if (inDoubt || len(stopped) > 0) && !m.complains() && !m.wantsPerson() {
		return Reading{Kind: MaybeOptOut}, true
	}
	return Reading{}, false
}

// sortClauses returns the clauses that ask to stop something and those that ask to keep something.
func sortClauses(text string) (stopped, kept []string, inDoubt bool) {
	// Beside a question on a trade, 烦死了 and 停了吧 are about the trade.
	isElsewhere := (otherBusiness.in(text) || trading.in(text) || wholeMarket.in(text)) && !namesPush.in(text)
	for clause := range strings.SplitSeq(text, "\n") {
		switch {
		case keepsGoing.in(clause):
			kept = append(kept, clause)
		case !asksToStop.in(clause):
			inDoubt = inDoubt || !isElsewhere && mayMeanStop.in(clause) && (clause == text || !bareRefusal.in(clause))
			if allBut.in(clause) {
				kept = append(kept, clause)
			}
		case otherBusiness.in(clause):
			inDoubt = inDoubt || namesPush.in(clause)
		case isElsewhere && bareEnding.in(clause):
		case onlyMentions.in(clause) && !politeRequest.in(clause):
			inDoubt = true
		case strings.HasPrefix(clause, "除了"):
			stopped, kept = append(stopped, ""), append(kept, clause)
		default:
			stopped = append(stopped, clause)
		}
	}
	return stopped, kept, inDoubt
}

var (
	// bareRefusal and bareEnding have no object, so they take one from the rest of the message.
	bareRefusal = whole(`不[要用]了?|不需要了?|够了|取消|退出`)
	bareEnding  = whole(`.{0,4}[停关退][了掉]了?吧?`)
)

func topicsToStop(stopped, kept []string) []follower.Topic {
	topics := topicsIn(stopped)
	if len(stopped) == 0 || len(topics) > 0 && !slices.ContainsFunc(stopped, andTheRest.in) {
		return topics
	}
	keep := topicsIn(kept)
	return slices.DeleteFunc(follower.AllTopics(), func(t follower.Topic) bool { return slices.Contains(keep, t) })
}
