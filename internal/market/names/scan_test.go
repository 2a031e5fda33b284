package names_test

import (
	"encoding/csv"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/market"
	"wxadvisor/internal/market/names"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/sim/testenv"
)

func sample() *names.Index {
	const list = `sh600519 贵州茅台 sz000858 五粮液 sh601939 建设银行 sh600036 招商银行 sz300750 宁德时代 sz000002 万科Ａ
		sz000001 平安银行 sh601318 中国平安 sh000001 上证指数 sh000002 A股指数 sh000300 沪深300 sh600000 浦发银行
		sh510300 沪深300ETF华泰柏瑞 sz159919 沪深300ETF嘉实 sh510050 上证50ETF华夏 sh588000 科创50ETF华夏
		sz000056 *ST皇庭 sz000056 皇庭国际 sh688277 天智航-U sz300024 机器人 sz000591 太阳能 sz000061 农产品
		sh603883 老百姓 sz002582 好想你 sz000560 我爱我家 sz300532 今天国际 sh601519 大智慧 sz000333 美的集团
		sz300959 线上线下
		sh600518 康美药业 sh600999 招商证券 sh601633 长城汽车 sz000066 中国长城 sz000931 中关村 of110022 易方达消费行业股票`
	var instruments []market.Instrument
	for fields := strings.Fields(list); len(fields) > 0; fields = fields[2:] {
		instruments = append(instruments, market.Instrument{Symbol: market.Symbol(fields[0]), Name: fields[1]})
	}
	return names.NewIndex(instruments)
}

// describe writes each mention as TEXT=SYMBOL/SYMBOL, with a question mark if it is doubtful.
func describe(mentions []names.Mention) string {
	return strings.Join(collect.Map(mentions, func(m names.Mention) string {
		symbols := collect.Map(m.Candidates, func(in market.Instrument) string { return string(in.Symbol) })
		return m.Text + "=" + strings.Join(symbols, "/") + map[bool]string{true: "?"}[m.Doubtful]
	}), " ")
}

func check(t *testing.T, cases map[string]string) {
	t.Helper()
	index := sample()
	for text, want := range cases {
		assert.Equal(t, want, describe(index.Scan(text)), text)
	}
}

func TestNamesInEveryForm(t *testing.T) {
	check(t, map[string]string{
		"茅台还能拿吗":           "茅台=sh600519",
		"貴州茅臺和五糧液":         "貴州茅臺=sh600519 五糧液=sz000858",
		"中国建设银行的行情":        "中国建设银行=sh601939",
		"招行、宁王、万科":         "招行=sh600036 宁王=sz300750 万科=sz000002",
		"万 科a怎么样":          "万 科a=sz000002",
		"XD贵州茅是什么意思":       "XD贵州茅=sh600519",
		"*st皇庭就是皇庭国际":      "st皇庭=sz000056 皇庭国际=sz000056",
		"ST康美摘帽了":          "ST康美=sh600518",
		"天智航":              "天智航=sh688277",
		"招证呢":              "招证=sh600999?",
		"平安怎么样":            "平安=sh601318/sz000001?",
		"中国长城汽车":           "中国长城汽车=sh601633",
		"３００ｅｔｆ":           "３００ｅｔｆ=sh510300",
		"沪深300 ETF还是沪深300": "沪深300 ETF=sh510300/sz159919 沪深300=sh000300",
		"嘉实沪深300ETF":       "嘉实沪深300ETF=sz159919",
		"科创50ETF":          "科创50ETF=sh588000",
		"创业板50ETF和1300ETF": "",
	})
}

func TestCodesAndOtherNumbers(t *testing.T) {
	check(t, map[string]string{
		"510300怎么样":            "510300=sh510300",
		"600519 000858/600036": "600519=sh600519 000858=sz000858 600036=sh600036",
		"600519股价":             "600519=sh600519",
		"SZ000001和600519.SH":   "SZ000001=sz000001 600519.SH=sh600519",
		"000001":               "000001=sh000001/sz000001",
		"000002":               "000002=sz000002",
		"110022":               "110022=of110022",
		"平安（000001）":           "平安（000001=sz000001",
		"159919 沪深300ETF":      "159919 沪深300ETF=sz159919",
		"茅台000858":             "茅台=sh600519 000858=sz000858",
		"601888":               "601888=sh601888?",
		"我有600000想买点":          "600000=sh600000?",

		"亏了600519": "", "600519元": "", "买600036股": "", "¥510300": "", "600519.50": "", "验证码是600519": "",
		"13600519000": "", "0755-600519": "", "202412": "", "20241231": "", "300000": "", "a.cn/600519": "",
	})
}

func TestOrdinaryWords(t *testing.T) {
	index := sample()
	for _, name := range strings.Fields("机器人 太阳能 农产品 老百姓 好想你 我爱我家 今天国际 大智慧 线上线下") {
		mentions := index.Scan(name + "怎么样")
		require.Len(t, mentions, 1, name)
		assert.True(t, mentions[0].Doubtful, name)
	}
	for _, text := range []string{"完美的一天", "今天能买吗", "其中关村民的事", "健康美丽", "水平安全吗", "建设\n银行", ""} {
		assert.Empty(t, describe(index.Scan(text)), text)
	}
}

func realList(tb testing.TB) []market.Instrument {
	tb.Helper()
	file, err := os.Open(testenv.Data(tb, "questions", "names.csv"))
	require.NoError(tb, err)
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	require.NoError(tb, err)
	return collect.Map(rows[1:], func(row []string) market.Instrument {
		return market.Instrument{Symbol: market.Symbol(row[0]), Name: row[1]}
	})
}

func TestEveryRealNameAndCodeIsFoundInASentence(t *testing.T) {
	list := realList(t)
	index := names.NewIndex(list)
	for _, in := range list {
		for _, text := range []string{in.Name + "还能拿吗", "请问" + in.Name + "怎么样", "看下" + in.Symbol.Code() + "吧"} {
			if mentions := index.Scan(text); assert.Len(t, mentions, 1, text) {
				assert.Contains(t, mentions[0].Candidates, in, text)
			}
		}
	}
}

func TestMarketTermsAreNotShortForRealCompanies(t *testing.T) {
	index := names.NewIndex(realList(t))
	assert.Empty(t, describe(index.Scan("恒生科技和科创芯片，还有中证军工，哪个能定投")))
}

func FuzzScan(f *testing.F) {
	for _, seed := range []string{"平安(000001)", "600519/000858 etf", "\xff茅\u200b台*", "İsh600519"} {
		f.Add(seed)
	}
	index := sample()
	f.Fuzz(func(t *testing.T, text string) {
		for _, mention := range index.Scan(text) {
			assert.Contains(t, text, mention.Text)
			assert.NotEmpty(t, mention.Candidates)
		}
	})
}

func BenchmarkNewIndex(b *testing.B) {
	list := realList(b)
	for b.Loop() {
		names.NewIndex(list)
	}
}

func BenchmarkScan(b *testing.B) {
	index := names.NewIndex(realList(b))
	for b.Loop() {
		index.Scan("老师好，茅台和510300现在还能继续拿着吗")
	}
}
