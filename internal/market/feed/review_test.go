package feed_test

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/market"
	"wxadvisor/internal/sim/testenv"
)

const (
	monday market.Date = "2026-09-21"

	tencentCounts = `v_bkqtRank_A_sh="a~a~1000~50~1200~2250";v_bkqtRank_A_sz="a~a~1500~70~1300~2870";`
	tencentBest   = `{"code":0,"data":{"rank_list":[{"name":"银行","zdf":"1.33"},{"name":"煤炭","zdf":"0.65"}]}}`
	tencentWorst  = `{"code":0,"data":{"rank_list":[{"name":"电子","zdf":"-3.10"},{"name":"传媒","zdf":"-2.00"}]}}`
	sinaSectors   = `var S_Finance_bankuai_sinaindustry = {"a":"a,玻璃行业,19,9,0,-0.3294,1,1","b":"b,船舶制造,8,9,0,2.5,1,1",
		"c":"c,酿酒行业,8,9,0,0.1,1,1"};`
)

// byPart answers with the body whose key is in the request. No two keys may be.
func byPart(bodies map[string]string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		for part, body := range bodies {
			if strings.Contains(r.RequestURI, part) {
				fmt.Fprint(w, body)
				return
			}
		}
		w.WriteHeader(http.StatusBadGateway)
	}
}

// tencentIndex has risen by 1% on a turnover of 500,000 million yuan.
func tencentIndex(symbol market.Symbol, stamp time.Time) string {
	fields := strings.Split(strings.Repeat("0~", 50), "~")
	fields[3], fields[4], fields[6], fields[30], fields[37] = "4040", "4000", "9", stamp.Format("20060102150405"), "50000000"
	return fmt.Sprintf(`v_%s="%s";`, symbol, strings.Join(fields, "~"))
}

func tencentIndices(stamp time.Time) string {
	return tencentIndex("sh000001", stamp) + tencentIndex("sz399001", stamp)
}

func sinaIndices(day market.Date) (records string) {
	for _, symbol := range []string{"sh000001", "sz399001"} {
		records += fmt.Sprintf(`var hq_str_%s="x,4,4,5,5,4,0,0,9,3e11,%s%s,15:00:03,00";`, symbol, strings.Repeat("0,", 20), day)
	}
	return records
}

func (r *rig) review(t *testing.T) market.Review {
	t.Helper()
	review, err := r.Review(t.Context())
	require.NoError(t, err)
	return review
}

func TestReviewFromTencent(t *testing.T) {
	r := serve(t, friday.At(16, 20), nil, routes{"tencent_quotes": byPart(map[string]string{
		"/q=": tencentIndices(friday.At(16, 15)) + tencentCounts, "direct=down": tencentBest, "direct=up": tencentWorst,
	})}, "tencent", "sina", "eastmoney")
	closed := friday.CloseTime()
	assert.Equal(t, market.Review{
		Date: friday, Closed: true,
		Indices: []market.IndexLevel{
			{Code: "sh000001", Name: "上证指数", Points: 4040, ChangePct: 1, Source: "tencent", Time: closed},
			{Code: "sz399001", Name: "深证成指", Points: 4040, ChangePct: 1, Source: "tencent", Time: closed},
		},
		Turnover: &market.Turnover{Yuan: 1e12, Source: "tencent", Time: closed},
		Breadth:  &market.Breadth{Up: 2500, Flat: 120, Down: 2500, Source: "tencent", Time: closed},
		Sectors: &market.Sectors{
			Best:   []market.Sector{{Name: "银行", ChangePct: 1.33}, {Name: "煤炭", ChangePct: 0.65}},
			Worst:  []market.Sector{{Name: "电子", ChangePct: -3.1}, {Name: "传媒", ChangePct: -2}},
			Source: "tencent", Time: closed,
		},
	}, r.review(t))
	again, err := r.ReviewOn(t.Context(), friday)
	require.NoError(t, err)
	assert.Equal(t, r.review(t), again)
	assert.Equal(t, []int{1, 2}, []int{r.asked("bkqtRank"), r.asked("getRank")}, "the parts are cached")
}

func TestEachPartOfAReviewFallsBackAlone(t *testing.T) {
	row := fmt.Sprintf(`{"f6":1e11,"f104":10,"f105":20,"f106":3,"f124":%d}`, friday.At(15, 30).Unix())
	for name, worst := range map[string]string{
		"order ignored": tencentBest,
		"markup":        strings.Replace(tencentWorst, "电子", "<a>", 1),
		"refused":       `{"code":-1}`,
	} {
		review := serve(t, friday.At(16, 0), nil, routes{
			"tencent_quotes": byPart(map[string]string{
				"/q=":         tencentIndices(friday.At(15, 1)) + strings.Split(tencentCounts, ";")[0],
				"direct=down": tencentBest, "direct=up": worst,
			}),
			"sina_quotes":      byPart(map[string]string{"/list=": sinaIndices(friday), "newSinaHy": sinaSectors}),
			"eastmoney_quotes": byPart(map[string]string{"f104": `{"rc":0,"data":{"diff":[` + row + "," + row + "," + row + `]}}`}),
		}, "tencent", "sina", "eastmoney").review(t)
		closed := friday.CloseTime()
		assert.Equal(t, &market.Turnover{Yuan: 1e12, Source: "tencent", Time: closed}, review.Turnover, name)
		assert.Equal(t, &market.Breadth{Up: 30, Down: 60, Flat: 9, WithBeijing: true, Source: "eastmoney", Time: closed}, review.Breadth, name)
		assert.Equal(t, &market.Sectors{
			Best:  []market.Sector{{Name: "船舶制造", ChangePct: 2.5}},
			Worst: []market.Sector{{Name: "玻璃行业", ChangePct: -0.33}}, Source: "sina", Time: closed,
		}, review.Sectors, name)
	}
}

func TestAReviewLeavesOutPartsOfAnotherDay(t *testing.T) {
	for day, isKept := range map[market.Date]bool{friday: true, friday.AddDays(-1): false} {
		review := serve(t, friday.At(16, 0), nil, routes{
			"tencent_quotes": byPart(map[string]string{"/q=": tencentIndex("sh000001", friday.At(15, 1))}),
			"sina_quotes":    byPart(map[string]string{"/list=": sinaIndices(day), "newSinaHy": sinaSectors}),
		}, "tencent", "sina").review(t)
		assert.Equal(t, friday, review.Date)
		assert.Nil(t, review.Breadth)
		assert.Equal(t, []bool{isKept, isKept, isKept}, []bool{len(review.Indices) == 2, review.Turnover != nil, review.Sectors != nil}, day)
		if isKept {
			assert.Equal(t, 6e11, review.Turnover.Yuan)
		}
	}
}

func TestTheLastCloseTakesNothingOfTheDayInProgress(t *testing.T) {
	r := serve(t, monday.At(10, 0), nil, routes{
		"tencent_quotes": byPart(map[string]string{
			"/q=": tencentIndices(monday.At(10, 0)) + tencentCounts, "direct=down": tencentBest, "direct=up": tencentWorst,
		}),
		"tencent_bars": reply(`{"code":0,"data":{"sh000001":{"day":[
			["2026-09-17","3200","3200","3200","3200","9"],["2026-09-18","3200","3136","3200","3100","9"]]}}}`),
	}, "tencent")
	now := r.review(t)
	assert.Equal(t, []any{monday, false, true}, []any{now.Date, now.Closed, now.Sectors != nil})

	last, err := r.ReviewOn(t.Context(), friday)
	require.NoError(t, err)
	assert.Equal(t, market.Review{Date: friday, Closed: true, Indices: []market.IndexLevel{
		{Code: "sh000001", Name: "上证指数", Points: 3136, ChangePct: -2, Source: "tencent", Time: friday.CloseTime()},
	}}, last)
	for _, day := range []market.Date{monday, monday.AddDays(-1), "2026-06-30"} {
		_, err = r.ReviewOn(t.Context(), day)
		assert.ErrorIs(t, err, market.ErrNoSuchClose, day)
	}
}

func TestACloseHasNoReviewWhileAnIndexIsStillClosing(t *testing.T) {
	records := tencentIndex("sh000001", friday.CloseTime()) + tencentIndex("sz399001", friday.At(14, 59))
	r := serve(t, friday.CloseTime(), nil, routes{"tencent_quotes": reply(records)}, "tencent")
	_, err := r.ReviewOn(t.Context(), friday)
	assert.ErrorIs(t, err, market.ErrUnavailable)
}

func TestEastmoneysSectors(t *testing.T) {
	index := fmt.Sprintf(`{"f2":4040.0,"f18":4000.0,"f5":9,"f12":"000001","f13":1,"f124":%d}`, friday.At(14, 0).Unix())
	rows := func(rows string) string { return `{"rc":0,"data":{"diff":[` + rows + `]}}` }
	review := serve(t, friday.At(14, 0), nil, routes{"eastmoney_quotes": byPart(map[string]string{
		"ulist": rows(index),
		"po=1":  rows(`{"f3":4.2,"f14":"白酒Ⅱ"},{"f3":4.2,"f14":"白酒Ⅲ"},{"f3":3,"f14":"保险"}`),
		"po=0":  rows(`{"f3":"-","f14":"林业"},{"f3":-5,"f14":"游戏Ⅱ"},{"f3":-4,"f14":"半导体"}`),
	})}, "eastmoney").review(t)
	assert.Nil(t, review.Turnover, "one exchange is not the market")
	assert.Equal(t, &market.Sectors{
		Best:   []market.Sector{{Name: "白酒", ChangePct: 4.2}, {Name: "保险", ChangePct: 3}},
		Worst:  []market.Sector{{Name: "游戏", ChangePct: -5}, {Name: "半导体", ChangePct: -4}},
		Source: "eastmoney", Time: friday.At(14, 0),
	}, review.Sectors)
}

func TestReviewOfRecordings(t *testing.T) {
	recorded := func(source, name string) string {
		body, err := os.ReadFile(testenv.Data(t, "market", "review", source, name))
		require.NoError(t, err)
		return string(body)
	}
	now := market.Date("2026-04-07").At(13, 54)
	index := fmt.Sprintf(`{"rc":0,"data":{"diff":[{"f2":1.0,"f18":1.0,"f5":9,"f12":"000001","f13":1,"f124":%d}]}}`, now.Unix())
	review := serve(t, now, nil, routes{
		"tencent_quotes": byPart(map[string]string{
			"/q=":         recorded("tencent", "quote_indices.gbk.txt"),
			"direct=down": recorded("tencent", "rank_industry.json"), "direct=up": tencentWorst,
		}),
		"eastmoney_quotes": byPart(map[string]string{"f104": recorded("eastmoney", "ulist_breadth.json"), "f18": index}),
	}, "tencent", "eastmoney").review(t)
	assert.Equal(t, []float64{3888.43, 0.21}, []float64{review.Indices[0].Points, review.Indices[0].ChangePct})
	assert.InDelta(t, 582363069699+711105711900, review.Turnover.Yuan, 2e4)
	assert.Equal(t, []int{3321, 2137, 134}, []int{review.Breadth.Up, review.Breadth.Down, review.Breadth.Flat})
	assert.Equal(t, market.Sector{Name: "银行", ChangePct: 1.33}, review.Sectors.Best[0])
}
