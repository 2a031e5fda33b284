package compliance_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"wxadvisor/internal/compliance"
)

// The notices are model-written and model-labelled.
func TestNoticesMaySpeakOfDealingButNotAdviseIt(t *testing.T) {
	check := func(text string) error {
		return compliance.Check("message", compliance.Passage{Kind: compliance.NoticeText, Text: text})
	}
	for text := range strings.FieldsSeq(`休市安排 休市期间暂停申购赎回。 您的投顾协议将于2026年7月31日到期，请及时续签。
		10月1日至10月8日休市，10月9日起照常开市。休市期间暂停申购、赎回及定投业务，建议您提前做好资金安排。
		本周六22:00至24:00系统维护，期间无法买入或卖出，请您谅解。 系统配置升级期间，推荐使用网页版。
		510300将于7月3日分红，权益登记日持有该基金的客户可获得现金红利。 基金份额持有人大会将于7月10日召开。
		如需赎回，请于9月29日15:00前提交赎回申请，赎回款将顺延到账。 自7月1日起恢复本基金的大额申购。
		您的风险测评即将到期，请在到期前重新测评。 调仓提醒现已上线。 港股通交易暂停，A股交易不受影响。
		自即日起，申购费率调整，详见基金公告。 请警惕冒充本公司的诈骗电话。`) {
		assert.NoError(t, check(text), text)
	}
	for text := range strings.FieldsSeq(`建议节前减仓。 休市期间暂停申购，节后可逢低买入510300。 建议暂停申购。 我们建议，暂停定投。
		请在休市前办理赎回。 系统维护后买入510300。 分红后请继续持有。 看好节后行情。 节后大盘有望反弹。 建議加倉。
		如需调仓，可加仓510300。 如需申购，建议尽快办理申购。 持有510300的客户应卖出。 宜持币过节。 加·仓510300`) {
		assert.ErrorContains(t, check(text), "advice", text)
	}
}
