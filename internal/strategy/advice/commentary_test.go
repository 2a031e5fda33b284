package advice

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/market"
	"wxadvisor/internal/strategy"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
	"wxadvisor/templates"
)

// fullReview has every part, from three sources, with sectors of the given name.
func fullReview(sector string) *market.Review {
	at := market.Date("2026-06-30").CloseTime()
	sectors := func(change float64) []market.Sector {
		return slices.Repeat([]market.Sector{{Name: sector, ChangePct: change}}, market.SectorsPerEnd)
	}
	return &market.Review{
		Date: "2026-06-30", Closed: true,
		Indices:  slices.Repeat([]market.IndexLevel{{Name: "深证成指", Points: 13409.69, ChangePct: 0.43, Source: "tencent", Time: at}}, 5),
		Turnover: &market.Turnover{Yuan: 1.2935e12, Source: "sina", Time: at},
		Breadth:  &market.Breadth{Up: 3321, Down: 2137, Flat: 134, WithBeijing: true, Source: "eastmoney", Time: at},
		Sectors:  &market.Sectors{Best: sectors(10.5), Worst: sectors(-10.5), Source: "sina", Time: at},
	}
}

func builtInWording(t *testing.T) *compliance.Wording {
	files, err := templates.Open("")
	require.NoError(t, err)
	wording, err := compliance.NewWording(files, compliance.Template{}, compliance.Firm{}, "https://advisor.example")
	require.NoError(t, err)
	return wording
}

func TestTheMarketReviewInWords(t *testing.T) {
	render := func(r *market.Review) string {
		text, err := builtInWording(t).Render("market_review", *r)
		require.NoError(t, err)
		return text
	}
	longest := fullReview(strings.Repeat("银", 12))
	longest.Simulated = true
	assert.LessOrEqual(t, len(render(longest)), 1200)
	assert.Contains(t, render(longest), "（模拟行情，并非真实价格）")

	r := fullReview("银行")
	r.Indices, r.Sectors.Best, r.Sectors.Worst = r.Indices[:1], r.Sectors.Best[:2], r.Sectors.Worst[:1]
	assert.Equal(t, `【大盘综述】2026-06-30 15:00 收盘
深证成指  13409.69  +0.43%

沪深两市成交 1.29万亿元
沪深京三市上涨 3321 家，下跌 2137 家，平盘 134 家

最强板块：银行 +10.50%、银行 +10.50%
最弱板块：银行 -10.50%

来源：腾讯财经、新浪财经、东方财富`, render(r))
	assert.Equal(t, `【大盘综述】2026-06-30 15:00 收盘
深证成指  13409.69  +0.43%

暂无成交额、涨跌家数、板块数据。
来源：腾讯财经`, render(&market.Review{Closed: true, Indices: r.Indices}))
}

func TestAClosingMessageOpensWithTheMarketReview(t *testing.T) {
	r := newRig(t, modeltest.Open(t))
	text := func(s *strategy.Strategy) string {
		words, err := builtInWording(t).Word(compliance.Route{Channel: model.ChannelText}, r.Of(*s).Draft())
		require.NoError(t, err)
		assert.True(t, strings.HasSuffix(words.Text, "由您自行承担。"))
		return words.Text
	}
	s := sample()
	s.Personal, s.MarketReview = false, fullReview("银行")
	assert.Contains(t, text(s), `【收盘复盘】
深证成指 13409.69 +0.43%，深证成指 +0.43%，深证成指 +0.43%
沪深两市成交1.29万亿元，3321家上涨，2137家下跌
最强板块：银行 +10.50%，最弱：银行 -10.50%
（2026-06-30 收盘，来源：腾讯财经、新浪财经、东方财富）

`+s.Summary)

	s.Suggestions, s.MarketReview = slices.Repeat(s.Suggestions[1:], 50), fullReview(strings.Repeat("银", 12))
	assert.Contains(t, text(s), "【收盘复盘】\n深证成指 13409.69 +0.43%\n"+s.Summary, "the views need the room")

	commentary := text(r.fit([]string{"stranger"}, []*strategy.Strategy{s})[0])
	assert.Contains(t, commentary, "3321家上涨")
	assert.Contains(t, commentary, "加您的绑定码。")
}
