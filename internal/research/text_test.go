package research

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/research/facts"
	"wxadvisor/internal/research/filings"
	"wxadvisor/internal/research/filings/mark"
	"wxadvisor/internal/research/verify"
)

func testSource() *verify.Source {
	pages := []string{
		"一、经营情况\n公司生产并销售工业阀门，客户主要为国内的炼油厂和化工企业，产品通过直销\n方式交付。报告期内不存在首席财务官被解聘的情形。" +
			"若钢材价格继续上涨，公司可能\n停产部分型号。详情见www.example.com的公告。经核查，公司本年度没有发生过任何一起",
		"重大安全生产事故。新工厂已于六月投产。",
		"合并利润表\n单位：万元  币种：人民币\n项目    2024年度    2023年度\n一、营业总收入    50,000.00    40,000.00\n" +
			"二、营业利润    1,200.00    1,500.00\n三、净利润    -300.00    900.00\n",
		"Risk Factors\nThe Company relies on single-source suppliers in the U.S. and Asia for many\ncomponents. " +
			"The Company is not a party to any material litigation.",
	}
	return verify.NewSource(verify.Filings{
		Names: []string{"样例阀门"}, Documents: []string{"A", "A_2023"}, Year: 2024,
		Statements: facts.Extract("A", pages), Pages: map[string][]string{"A": pages},
		MayQuote: func(sentence string) bool { return mayQuote("样例阀门", sentence) },
	})
}

func published(draft string) (string, []verify.Omission) {
	text := readDraft(draft, testSource())
	return strings.TrimPrefix(strings.TrimSpace(text.markdown()), "- "), text.LeftOut
}

const (
	revenue  = "2024财年营业收入：5.00亿元，上年4.00亿元，增长25.00% [A p.3]"
	netLoss  = "2024财年净利润：-300.00万元（亏损），上年900.00万元 [A p.3]"
	notFired = "“报告期内不存在首席财务官被解聘的情形。” [A p.1]"
)

func TestACitationKnowsWhatItsPageIsCitedFor(t *testing.T) {
	source := testSource()
	for draft, want := range map[string][]string{
		"{{净利润}}":       {"-300.00", "900.00"},
		"{{营业收入 2023}}": {"40,000.00"},
		"{{营业利润率}}":     {"50,000.00", "40,000.00", "1,200.00", "1,500.00"},
		"| 项目 | 2024年 |\n| 营业收入 | 5亿元 |": {"50,000.00", "40,000.00"},
		"“若钢材价格继续上涨” [A p.1]":            {"若钢材价格继续上涨，公司可能\n停产部分型号"},
	} {
		text := readDraft(draft, source)
		require.Len(t, text.citations(), 1, draft)
		at := text.citations()[0]
		assert.Equal(t, want, markedOn(source.Page(at), text.Excerpts(1, at)), draft)
		assert.Empty(t, text.Excerpts(1, verify.Citation{Doc: at.Doc, Page: at.Page + 1}))
	}
}

func markedOn(page string, excerpts []mark.Excerpt) (marked []string) {
	for _, run := range mark.Runs(page, mark.Excerpts(page, excerpts)) {
		if run.IsMarked {
			marked = append(marked, run.Text)
		}
	}
	return marked
}

func TestTrueDraftsAreKept(t *testing.T) {
	for draft, want := range map[string]string{
		"{{营业收入}}":                revenue,
		"{{ revenue }}。":          revenue,
		"{{营业收入 2023}}":           "2023财年营业收入：4.00亿元 [A p.3]",
		"2023年营收4亿元 [A_2023 p.9]": "2023财年营业收入：4.00亿元 [A p.3]",
		"样例阀门2024年实现营业收入50,000万元，同比增长25% [A p.3]。": revenue,
		"营收较2023年的4亿元增长25%至5亿元（A 第3页）":             revenue,
		"**营业收入**：５亿元，上年同期4亿元，增加1亿元。收入增长25.0%。":    revenue,
		"净亏损300万元 [A p.3]":            netLoss,
		"净利润为-300万元，上年盈利900万元":        netLoss,
		"营业利润下降20% [A p.3]":           "2024财年营业利润：1,200.00万元，上年1,500.00万元，下降20.00% [A p.3]",
		"营业利润率2.4%，下降1.35个百分点":        "2024财年营业利润率：2.40%，上年3.75% [A p.3]",
		"“新工厂已于六月投产” [A p.2]":         "财报原文：“新工厂已于六月投产。” [A p.2]",
		"总体来看，建议保持谨慎，后续需关注成本与现金流的变化。": "观点：总体来看，建议保持谨慎，后续需关注成本与现金流的变化",
		"单位：万元\n|项目|2024年|2023年|同比（%）|出处|\n|-|-|-|-|-|\n|营收|50,000|40,000|25|[A p.3]|": "| 项目 | 本年 | 上年 | 变动 |\n" +
			"|---|---|---|---|\n| 2024财年营业收入 [A p.3] | 5.00亿元 | 4.00亿元 | 增长25.00% |",
	} {
		got, leftOut := published(draft)
		assert.Equal(t, want, got, draft)
		assert.Empty(t, leftOut, draft)
	}
}

func TestFalseDraftsAreLeftOut(t *testing.T) {
	for reason, drafts := range map[verify.Reason][]string{
		verify.WrongFigure: {
			"净利润5亿元 [A p.3]", "2024年营业收入4亿元 [A p.3]", "2023年营业收入5亿元 [A p.3]", "2022年营业收入4亿元",
			"营业利润亏损1,200万元 [A p.3]", "净利润300万元 [A p.3]", "公司实现盈利", "营业收入5亿美元", "营业收入5万元",
			"营业收入下降25%", "营业利润增长20%", "营业利润同比增长", "上年营业收入增长25%", "营收较2020年增长25%",
			"营业利润率25%", "营业收入增长5亿元", "{{总资产}}", "{{营业收入 2019}}", "净利润下降133.33%",
			"|项目|2024年|2023年|\n|-|-|-|\n|营收|4亿元|5亿元|", "|项目|2024年（亿元）|\n|-|-|\n|营收|50,000|",
		},
		verify.OtherFiling: {
			"营业收入5亿元 [B p.3]", "“新工厂已于六月投产” [B p.2]", "|项目|本年|出处|\n|-|-|-|\n|营收|5亿元|[B p.3]|",
		},
		verify.Unsupported: {
			"首席财务官已被解聘。", "首席财务官已被解聘 [A p.3]", "海外营业收入5亿元 [A p.3]", "某某科技营业收入5亿元 [A p.3]",
			"预计明年营业收入5亿元", "营业收入五十亿元", "营收创历史新高", "## 首席财务官被解聘", "需关注证监会立案调查的风险。",
			"经营稳健。", "|事项|状态|\n|-|-|\n|财务造假|属实|", "若订单取消，建议保持谨慎。",
		},
		verify.QuoteNotFound: {
			"高管变动：“首席财务官已被解聘” [A p.1]", "“新工厂已于六月投产” [A p.1]", "“新工厂已于六月投产” [A_2023 p.2]",
			"“新工厂已于六月投产”", "发生事故：“重大安全生产事故” [A p.2]", "“净利润 -300.00 900.00” [A p.3]", "“的公告” [A p.1]",
			"“详情见” [A p.1]", "“新工厂已于六月投产” [A p.99]",
		},
		verify.QuoteUnrelated: {
			"首席财务官已被解聘：“新工厂已于六月投产” [A p.2]", `首席财务官已被解聘："relies on single-source suppliers" [A p.4]`,
		},
	} {
		for _, draft := range drafts {
			got, leftOut := published(draft)
			assert.Empty(t, got, draft)
			if assert.NotEmpty(t, leftOut, draft) {
				assert.Equal(t, reason, leftOut[0].Reason, draft)
			}
		}
	}
}

func TestWordsAroundEvidenceCannotChangeIt(t *testing.T) {
	for draft, want := range map[string]string{
		"净利润高达{{营业收入}}":                        revenue,
		"同行的{{营业收入}}是伪造的":                      revenue,
		"{{净利润}}，成功扭亏为盈":                       netLoss,
		"营业收入5亿元，主要来自军工订单 [A p.3]":             revenue,
		"## 海外业务\n{{营业收入}}":                    "## 要点\n\n- " + revenue,
		"高管出事：“首席财务官被解聘” [A p.1]":              "人员：" + notFired,
		"首席财务官被解聘 [A p.1]。":                    "人员：" + notFired,
		"公司已停产部分型号：“停产部分型号” [A p.1]":           "财报原文：“若钢材价格继续上涨，公司可能停产部分型号。” [A p.1]",
		"公司卷入诉讼：“material litigation” [A p.4]": "法律事务：“The Company is not a party to any material litigation.” [A p.4]",
		"依赖单一供应商：“Asia for many components” [A p.4]": "供应链：“The Company relies on single-source suppliers in " +
			"the U.S. and Asia for many components.” [A p.4]",
	} {
		got, leftOut := published(draft)
		assert.Equal(t, want, got, draft)
		assert.NotEmpty(t, leftOut, draft)
	}
}

func TestDefaultYearHasAnAnnualReport(t *testing.T) {
	annual, quarterly := filings.Document{Year: 2023, Type: "10K"}, filings.Document{Year: 2024, Type: "10Q-Q1"}
	assert.Equal(t, 2023, defaultYear([]filings.Document{{Year: 2022, Type: "AR"}, annual, quarterly, {Year: 2025}}))
	assert.Equal(t, 2022, defaultYear([]filings.Document{{Year: 2022}, quarterly}))
	assert.Equal(t, 2024, defaultYear([]filings.Document{quarterly}))
}

// Whatever a model drafts, the Markdown has no HTML, link or control character, and none of its own numbers.
func FuzzDraft(f *testing.F) {
	f.Add("## 1. 概览\n单位：亿元\n|项目|2024|\n|-|-|\n|营收|5 [A p.3]|\n|\n- **见** [此](http://a.cn) <b>")
	f.Add("[A p.1](x) ![a](b) www.a.cn\u200b 【A<i> 第1页】:y {{净利润}}777 “新工厂已于六月投产777” [A p.0-2]")
	link := regexp.MustCompile(`(?i)(?:^|[^\\])(?:\\\\)*\]\(|[a-z]://[a-z]|www\.[a-z]|777`)
	f.Fuzz(func(t *testing.T, draft string) {
		text, _ := published(draft)
		require.True(t, utf8.ValidString(text) && !strings.ContainsAny(text, "<\x00\r\u202e"), "%q", text)
		require.Empty(t, link.FindString(text), text)
	})
}

func TestAnothersFigureOrAPieceOfATableIsNotQuoted(t *testing.T) {
	page := "乙公司是本公司的子公司。其主营兽药，全年营业收入 2,884 万元，净利润 469 万元。本年度公司实现营业收入5亿元，再创佳绩。\n" +
		"定性标准 | 审计委员会对内部控制的监督无效。"
	pages := []string{page, "合并利润表\n单位：万元  币种：人民币\n项目    2024年度    2023年度\n一、营业总收入    50,000.00    40,000.00\n" +
		"二、营业利润    1,200.00    1,500.00\n三、净利润    -300.00    900.00\n"}
	source := verify.NewSource(verify.Filings{
		Documents: []string{"A"}, Year: 2024, Statements: facts.Extract("A", pages), Pages: map[string][]string{"A": pages},
		MayQuote: func(string) bool { return true },
	})
	for quote, want := range map[string]int{"全年营业收入 2,884 万元": 0, "对内部控制的监督无效": 0, "实现营业收入5亿元": 1} {
		assert.Len(t, readDraft("“"+quote+"” [A p.1]", source).Blocks, want, quote)
	}
}

func TestAStatementStaysOnlyBesideAQuotationThatEntailsIt(t *testing.T) {
	const grew = "公司阀门出口量大幅增长，主要系中东订单增加，其中球阀最多。"
	for _, c := range []struct {
		statement, sentence string
		stays               bool
	}{
		{"公司阀门出口量大幅增长", grew, true},
		{"年报显示，公司阀门出口量大幅增长，主要系中东订单增加", grew, true},
		{"公司阀门出口量大幅下降", grew, false},
		{"公司订单大幅增长", grew, false},
		{"公司被立案调查", "公司被立案调查，系市场误传。", false},
		{"公司拟收购甲公司", "公司拟收购甲公司，同时该交易已终止。", false},
		{"公司将停产球阀", "若钢价上涨，公司将停产球阀，同时裁减人员。", false},
		{"产品销量下降", "子公司经营困难，产品销量下降，主要系竞争加剧。", false},
		{"由于钢材价格上涨", "由于钢材价格上涨，因此公司提高售价。", false},
		{"球阀销量增长15%", "球阀销量增长1.5%，主要系订单增加。", false},
	} {
		source := verify.NewSource(verify.Filings{
			Documents: []string{"A"}, Pages: map[string][]string{"A": {c.sentence}}, MayQuote: func(string) bool { return true },
		})
		text := readDraft(c.statement+"：“"+c.sentence+"” [A p.1]", source)
		before, _, _ := strings.Cut(text.markdown(), "“")
		assert.Contains(t, text.markdown(), c.sentence)
		assert.Equal(t, c.stays, strings.Contains(before, strings.TrimPrefix(c.statement, "年报显示，")), before)
	}
}
