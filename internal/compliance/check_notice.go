package compliance

import (
	"cmp"
	"regexp"
	"strings"

	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/hanzi"
)

// A notice must be able to say that dealing is closed, or who is paid a dividend. So the few
// forms that do are taken out first, and any word of trading that is left counts as a direction.

const (
	// dealing is the neutral names of transactions, which hold no opinion as 抄底 and 加仓 do.
	dealing     = `(?:申购|赎回|认购|定投|购买|买卖|买入|卖出|调仓|转换|交易)`
	dealingList = dealing + `(?:(?:以及|[、和与及或/])?` + dealing + `)*`
	// qualifiers may stand before a transaction, as may a code.
	qualifiers = `(?:办理|进行|正常|大额|日常|场[内外]|基金|产品|股票|的|\w)*`
	// inClause is any character that does not end a clause.
	inClause = `[^,。;!?\n]`
)

var (
	operational = regexp.MustCompile(strings.Join([]string{
		// Whether a transaction can be made.
		`(?:暂停|恢复|开放|办理|受理|开通|限制|无法|不支持|[如若]需)` + qualifiers + dealingList,
		`(?:暂停|恢复|开放)` + inClause + `{1,16}的` + qualifiers + dealingList,
		// A transaction as a service, a rule or a sum.
		dealingList + `(?:业务|功能|服务|提醒|申请|委托|手续费|费|款|资金|份额|确认|渠道|规则|限额|开放日|截止|时间|日期|日为)`,
		dealingList + `(?:均|将|也)?(?:暂停|照常|顺延|恢复正常|不受影响)`,
		// Who has something.
		`持有(?:人|期|份额|的)|(?:持有|已` + dealing + `)` + inClause + `{0,24}?的(?:客户|投资者|用户)`,
		// The same words, of other things than money.
		`系统配置|推荐使用|更换[成为]`,
		// A product's name.
		`(?:稳健|均衡|平衡|灵活|资产|全球|多元)配置(?:组合|混合|型)|[更改]名为` + inClause + `{1,16}?(?:组合|基金|etf)`,
		// What an impostor does.
		`(?:冒充|假冒|冒用|名义)` + inClause + `{0,12}(?:推荐|` + dealing + `)`,
	}, "|"))
	// urging turns even those forms into advice.
	urging = regexp.MustCompile(`(?:建议|不妨|应[该当]|考虑|最好|赶紧|抓紧|趁|逢[低高])[,:]?` + inClause + `*` + dealing)
	// instructing does too, unless its sentence is optional.
	instructing = regexp.MustCompile(`(?:务必|尽快|立即|请(?:您|大家)?(?:暂停|恢复|办理|[于在]))` + inClause + `*` + dealing)
	// optional leaves the choice to the reader, so that what follows in its sentence only says how.
	optional = regexp.MustCompile(`[如若](?:需|有` + inClause + `{0,8}需[求要])`)
	sentence = regexp.MustCompile(`[^。;!?\n]*[。;!?\n]?`)
	clause   = regexp.MustCompile(inClause + `+`)

	transaction = regexp.MustCompile(dealing)
	// settlement is what becomes of a transaction that the reader has chosen, and prompting asks for a new one.
	settlement = regexp.MustCompile(`到[账帐]|确认|扣款|所得|退[回款]|划[出付转]|失败|成功|顺延|计息|交收|清算|规则|费率|记录|明细|t\+\d`)
	prompting  = regexp.MustCompile(`(?:请|可以?|[应宜要]|现在|马上)` + inClause + `{0,4}` + dealing)
	// needsCash makes selling the reader's own errand.
	needsCash = regexp.MustCompile(`[如若](?:您|果)?(?:需要?|有)` + inClause + `{0,6}(?:用[款钱]|取[款现]|提现|使用资金|资金(?:使用)?需求)`)
	selling   = regexp.MustCompile(`卖出|赎回`)
)

// directionFlaws finds what in a notice reads as advice.
func (p Passage) directionFlaws() []Flaw {
	text := hanzi.Fold(p.Text)
	alludes := p.alludes(text)
	p.Text = sentence.ReplaceAllStringFunc(text, func(words string) string {
		return withoutOperations(words, !alludes && !p.namesParticular(words))
	})
	if found := cmp.Or(p.direction(), opinion.FindString(text)); found != "" {
		return []Flaw{{"advice", fault.Say("flaw.notice_advises",
			"“%.40s” reads as advice, which a notice may not give; send it as a strategy", found)}}
	}
	if found := p.marketTalk(text); found != "" {
		return []Flaw{{"advice", fault.Say("flaw.notice_on_market",
			"“%.40s” speaks of a security, a sector or the market; a notice may give only such matters as dividends, suspensions and fees", found)}}
	}
	return nil
}

// withoutOperations takes out the forms that give no direction. A sentence about no instrument in particular has more.
func withoutOperations(sentence string, isGeneral bool) string {
	if isGeneral && needsCash.MatchString(sentence) {
		sentence = selling.ReplaceAllString(sentence, "办理")
	}
	if urging.MatchString(sentence) || instructing.MatchString(sentence) && !optional.MatchString(sentence) {
		return sentence
	}
	return clause.ReplaceAllStringFunc(sentence, func(words string) string {
		isSettled := isGeneral && settlement.MatchString(words) && !prompting.MatchString(words)
		if words = operational.ReplaceAllString(words, ","); isSettled {
			return transaction.ReplaceAllString(words, ",")
		}
		return words
	})
}
