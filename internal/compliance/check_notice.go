package compliance

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"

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
	}, "|"))
	// urging turns even those forms into advice.
	urging = regexp.MustCompile(`(?:建议|不妨|应[该当]|考虑|最好|赶紧|抓紧|趁|逢[低高])[,:]?` + inClause + `*` + dealing)
	// instructing does too, unless its sentence is optional.
	instructing = regexp.MustCompile(`(?:务必|尽快|立即|请(?:您|大家)?(?:暂停|恢复|办理|[于在]))` + inClause + `*` + dealing)
	// optional leaves the choice to the reader, so that what follows in its sentence only says how.
	optional = regexp.MustCompile(`[如若](?:需|有` + inClause + `{0,8}需[求要])`)
	sentence = regexp.MustCompile(`[^。;!?\n]*[。;!?\n]?`)
	// outlook is a view of prices to come.
	outlook = regexp.MustCompile(`(?:有望|预计|[将必会])` + inClause + `{0,4}(?:[上大]涨|[下大]跌|反弹|走[强弱高低])|后市|值得(?:关注|投资|拥有)`)
)

// directionFlaws finds what in a notice reads as advice.
func (p Passage) directionFlaws() []Flaw {
	text := strings.Map(hanzi.Simplify, strings.ToLower(norm.NFKC.String(p.Text)))
	p.Text = sentence.ReplaceAllStringFunc(text, withoutOperations)
	found := cmp.Or(p.direction(), outlook.FindString(text))
	if found == "" {
		return nil
	}
	return []Flaw{{"advice", fmt.Sprintf("“%.40s”像是投资建议；通知不能给出方向，建议请另发策略推送", found)}}
}

func withoutOperations(sentence string) string {
	if urging.MatchString(sentence) || instructing.MatchString(sentence) && !optional.MatchString(sentence) {
		return sentence
	}
	return operational.ReplaceAllString(sentence, ",")
}
