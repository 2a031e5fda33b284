package intent_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/inbox/intent"
	"wxadvisor/internal/market"
	"wxadvisor/internal/market/names"
)

var index = names.NewIndex([]market.Instrument{
	{Symbol: "sh600519", Name: "贵州茅台"}, {Symbol: "sz000858", Name: "五粮液"}, {Symbol: "sz300750", Name: "宁德时代"},
	{Symbol: "sz002594", Name: "比亚迪"}, {Symbol: "sh601318", Name: "中国平安"}, {Symbol: "sz000001", Name: "平安银行"},
	{Symbol: "sh600036", Name: "招商银行"}, {Symbol: "sh601939", Name: "建设银行"}, {Symbol: "sh601398", Name: "工商银行"},
	{Symbol: "sz000002", Name: "万科A"}, {Symbol: "sz000651", Name: "格力电器"}, {Symbol: "sz000333", Name: "美的集团"},
	{Symbol: "sh600030", Name: "中信证券"}, {Symbol: "sh601099", Name: "太平洋"}, {Symbol: "sz300024", Name: "机器人"},
	{Symbol: "sz000061", Name: "农产品"}, {Symbol: "sh603883", Name: "老百姓"}, {Symbol: "sh510300", Name: "沪深300ETF"},
	{Symbol: "sh518880", Name: "黄金ETF"}, {Symbol: "sh562500", Name: "机器人ETF"}, {Symbol: "sz159819", Name: "人工智能ETF"},
	{Symbol: "sh000001", Name: "上证指数"}, {Symbol: "sz399001", Name: "深证成指"}, {Symbol: "sz399006", Name: "创业板指"},
	{Symbol: "sh000300", Name: "沪深300"},
})

func read(text string, previous intent.Kind) intent.Reading {
	return intent.Read(text, index.Scan(text), previous)
}

// named lists the likeliest instrument of each mention.
func named(r intent.Reading) string {
	var list []string
	for _, mention := range r.Mentions {
		list = append(list, mention.Candidates[0].Name)
	}
	return strings.Join(list, " ")
}

type example struct {
	kind intent.Kind
	text string
}

func examples(tb testing.TB) (all []example) {
	tb.Helper()
	file, err := os.ReadFile("testdata/messages.txt")
	require.NoError(tb, err)
	for _, section := range strings.Split(string(file), "\n# ")[1:] {
		lines := strings.Split(strings.TrimSpace(section), "\n")
		for _, text := range lines[1:] {
			all = append(all, example{intent.Kind(lines[0]), text})
		}
	}
	require.NotEmpty(tb, all)
	return all
}

func TestMessages(t *testing.T) {
	for _, e := range examples(t) {
		if got := read(e.text, "").Kind; got != e.kind {
			t.Errorf("%s read as %s: %s", e.kind, got, e.text)
		}
	}
}

func TestOnlyWhatIsMeantAsAnInstrumentIsKept(t *testing.T) {
	for text, want := range map[string]string{
		"想把平安银行换成招商银行":             "平安银行 招商银行",
		"上证指数涨了，茅台怎么不涨":            "贵州茅台",
		"中信证券分析师看好比亚迪，能买吗":         "比亚迪",
		"老百姓都说茅台的股价太高了，现在买进去会不会被套": "贵州茅台",
		"你们推荐的600519害我套住了":         "贵州茅台",
		"不要机器人回复":                  "",
		"茅台的味道":                    "",
		"它还能买吗":                    "",
	} {
		assert.Equal(t, want, named(read(text, "")), text)
	}
}

func TestFollowUps(t *testing.T) {
	for _, c := range []struct {
		previous intent.Kind
		text     string
		want     intent.Kind
	}{
		{intent.Instrument, "那五粮液呢", intent.Instrument},
		{intent.Filing, "那五粮液呢", intent.Filing},
		{intent.Filing, "五粮液能买吗", intent.Instrument},
		{intent.Filing, "净利润呢", intent.Filing},
		{intent.Filing, "前年呢", intent.Filing},
		{intent.Market, "那五粮液呢", intent.Instrument},
		{intent.Market, "明天呢", intent.Market},
		{intent.Market, "还会跌吗", intent.Market},
		{intent.Instrument, "明天会涨吗", intent.Instrument},
		{intent.Instrument, "要不要止损", intent.Instrument},
		{intent.Instrument, "它的营收多少", intent.Filing},
		{intent.Instrument, "大盘呢", intent.Market},
		{intent.Instrument, "谢谢", intent.Other},
		{intent.Portfolio, "要不要减仓", intent.Portfolio},
		{"", "明天呢", intent.Other},
	} {
		assert.Equal(t, c.want, read(c.text, c.previous).Kind, "%s after %s", c.text, c.previous)
	}
}

func TestAnUnlistedSubjectIsNotLeftToTheContext(t *testing.T) {
	for text, want := range map[string]bool{
		"特斯拉股价": true, "特斯拉还能买吗": true, "特斯拉目标价多少": true, "特斯拉的营收多少": true,
		"它的股价": false, "还能买吗": false, "目标价呢": false, "营收多少": false, "最新股价": false,
	} {
		got := read(text, intent.Instrument)
		assert.NotEqual(t, intent.Other, got.Kind, text)
		assert.Equal(t, want, got.IsUnlisted, text)
	}
}

func TestComplaintsAreToldFromRequests(t *testing.T) {
	for text, want := range map[string]bool{"转人工": false, "我要开发票": false, "我要退款": true, "你们推荐的茅台亏了，找客服": true} {
		got := read(text, "")
		assert.Equal(t, intent.Human, got.Kind, text)
		assert.Equal(t, want, got.IsComplaint, text)
	}
}

func TestOnlyUnsureReadingsAreWorthAModel(t *testing.T) {
	for text, want := range map[string]bool{
		"茅台还能拿吗": false, "今天大盘怎么样": false, "退订": false, "转人工": false, "你好": false, "什么是市盈率": false,
		"矛台咋样": true, "这事儿你看着办吧": true,
	} {
		assert.Equal(t, want, read(text, "").Unclear, text)
	}
}

// FuzzRead checks that any text gets a reading, and that Read and Stop agree on opting out.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{"", "@#@茅台\n\xff", "退订，600519", strings.Repeat("茅台，", 2000)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := read(text, "")
		require.NotEmpty(t, got.Kind)
		stop, _ := intent.Stop(text)
		require.Equal(t, stop.Topics, got.Topics)
		require.Equal(t, got.Kind == intent.OptOut, len(got.Topics) > 0)
	})
}

func BenchmarkRead(b *testing.B) {
	all := examples(b)
	for i := 0; b.Loop(); i++ {
		read(all[i%len(all)].text, "")
	}
}
