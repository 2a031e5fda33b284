package strategy

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wxadvisor/internal/market"
	"wxadvisor/internal/sim/testenv/property"
)

func reviewOf(action Action, reason string) checked {
	return checkAnswer(Reply{Text: fmt.Sprintf(`{"suggestions":[{"code":"510300","action":%q,"reason":%q},
		{"code":"510500","action":"hold","reason":"继续观察。"}]}`, action, reason)}, []Evidence{
		{Code: "sh510300", Name: "沪深300ETF", Price: 5, ChangePct: 1.21},
		{Code: "sh510500", Name: "中证500ETF", ChangePct: 2.45},
	})
}

func TestOnlyAnOpposingTradeCostsAViewItsDirection(t *testing.T) {
	t.Parallel()
	opposed := reviewOf(Add, "建议立即减仓")
	assert.Equal(t, []string{"sh510300: reason against action"}, opposed.failed)
	assert.Len(t, opposed.views, 1)

	for _, reason := range []string{"", "暂不调整", "中央汇金公告增持", "目标价5.2元", strings.Repeat("长", 3000)} {
		r := reviewOf(Add, reason)
		assert.Empty(t, r.failed, reason)
		assert.Equal(t, "近20日持平，较20日均线持平。", r.views[0].reason, reason)
		assert.Equal(t, reason != "", len(r.views[0].leftOut) == 1, reason)
	}
}

func TestAContradictedClaimIsAskedAboutAndReplacedByTheTruth(t *testing.T) {
	t.Parallel()
	r := reviewOf(Hold, "当日大跌7.5%，不宜追高。")
	assert.Equal(t, []string{"sh510300：“当日大跌7.5%”与数据不符：沪深300ETF当日上涨1.21%"}, r.advice)
	assert.Equal(t, "当日上涨1.21%，近20日持平，较20日均线持平。不宜追高。", r.views[0].reason)
}

func TestCodeStatesTheFactsAndHeadlinesThatAnAnswerCites(t *testing.T) {
	t.Parallel()
	at := market.Date("2026-06-30").At(14, 5)
	e := Evidence{Code: "sh510300", Price: 5, Return20: 3.1, MA20Gap: -2, Volatility: 25.38, News: []Headline{
		{Title: "不被引用", URL: "https://example.com/1", Time: at},
		{Title: "宽基ETF获净申购", URL: "https://finance.eastmoney.com/a/2.html", Time: at},
		{Title: "机构给出目标价5.2元", URL: "https://example.com/3", Time: at},
	}}
	r := checkAnswer(Reply{Text: `{"suggestions":[{"code":"510300","action":"hold","reason":"暂不调整",
		"facts":["volatility","pe"],"news":[2,3,9]}]}`}, []Evidence{e})
	assert.Equal(t, "近20日上涨3.10%，较20日均线低2.00%，年化波动率25.38%。东方财富6月30日14:05报道：“宽基ETF获净申购”。暂不调整。",
		r.views[0].reason)
}

func TestAReasonNeverQuotesAHeadlineThatAdvisesOrPromises(t *testing.T) {
	t.Parallel()
	for _, title := range []string{
		"某券商：建议买入沪深300ETF", "中信证券维持贵州茅台“买入”评级", "机构：逢低加仓正当时", "沪深300下半年有望大涨",
		"高盛上调贵州茅台目标价", "机构给出目标价5.2元", "这只ETF稳赚不赔",
	} {
		evidence := []Evidence{{Code: "sh510300", Price: 5, News: []Headline{{Title: title, Source: "东方财富"}}}}
		byRules, err := NewRulesEngine().Answer(t.Context(), Question{Evidence: evidence})
		require.NoError(t, err)
		chosen := Reply{Text: `{"suggestions":[{"code":"510300","action":"hold","reason":"暂不调整","news":[1]}]}`}
		copied := Reply{Text: `{"suggestions":[{"code":"510300","action":"hold","reason":"` +
			evidence[0].News[0].quotation() + `暂不调整"}]}`}
		for how, reply := range map[string]Reply{"by rules": byRules, "chosen": chosen, "copied": copied} {
			for _, v := range checkAnswer(reply, evidence).views {
				assert.NotContains(t, v.reason, title, how)
			}
		}
		assert.Len(t, checkAnswer(chosen, evidence).views, 1, "the view stands without it")
	}
}

func TestADraftIsNeverTheAnswer(t *testing.T) {
	t.Parallel()
	const draft = `{"suggestions":[{"code":"510300","action":"add","reason":"可加仓"}]}`
	for _, reply := range []Reply{
		{Text: draft + "不对", Truncated: true}, {Text: "<thought>" + draft + "不对</thought>"},
		{Text: "<inner_voice>" + draft + "</inner_voice>"}, {Text: "<ponder>" + draft}, {Text: draft + "</ponder>"},
		{Text: "【思考】" + draft + "【/思考】"}, {Text: "思考过程：" + draft + "似乎还要看看"}, {Text: draft + " 不对，再想想。"},
		{Text: draft + "\n再看一遍数据，还是减仓更合适。"}, {Text: draft + "\n以上是草稿，正式答案如下："},
		{Text: "思考过程：先打个草稿 " + draft}, {Text: "> Thinking...\n> " + draft}, {Text: "## 思考\n" + draft + "\n## 结论\n"},
		{Text: `{"reasoning":` + draft + `}`},
	} {
		r := checkAnswer(reply, []Evidence{{Code: "sh510300"}})
		assert.Empty(t, r.views, reply.Text)
		assert.Len(t, r.advice, 1, reply.Text)
	}
}

func TestAReasonCitesAnotherInstrumentOnlyByName(t *testing.T) {
	t.Parallel()
	assert.Empty(t, reviewOf(Hold, "涨幅1.21%不及中证500ETF的2.45%").failed)
	assert.Equal(t, []string{"sh510300: figures"}, reviewOf(Hold, "当日上涨2.45%").failed)
}

func TestTheRulesEngineAlwaysPassesReview(t *testing.T) {
	t.Parallel()
	property.Check(t, func(t *rapid.T) {
		e := measure(rapid.SliceOfN(rapid.Float64Range(-0.1, 0.1), month, quarter+week).Draw(t, "returns"))
		e.Code, e.Name = "sh510300", "沪深300ETF"
		reply, err := NewRulesEngine().Answer(t.Context(), Question{Evidence: []Evidence{e}})
		require.NoError(t, err)
		require.Empty(t, checkAnswer(reply, []Evidence{e}).advice)
	})
}
