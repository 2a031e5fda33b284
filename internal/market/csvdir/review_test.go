package csvdir_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/market"
)

func TestReviewHasWhatTheFilesHave(t *testing.T) {
	const day market.Date = "2026-06-30"
	file := func(headings, figures string) string {
		return fmt.Sprintf("%s\n20260629,4000,4000,4000,4000,%s\n20260630,4020,4050,3990,4040,%[2]s\n", headings, figures)
	}
	var (
		plain   = file("date,open,high,low,close,volume", "40000000000")
		inYuan  = file("date,open,high,low,close,volume,amount", "40000000000,500000000000")
		inYi    = file("date,open,high,low,close,成交量(手),成交额(亿元)", "400000000,6000")
		unclear = file("date,open,high,low,close,成交量(手),成交额", "400000000,6000")
		tushare = file("trade_date,open,high,low,close,vol,amount", "400000000,700000000")
	)
	for name, c := range map[string]struct {
		files map[string]string
		yuan  float64
	}{
		"both exchanges":      {map[string]string{"sh000001.csv": inYuan, "sz399001.csv": inYi}, 11e11},
		"one exchange":        {map[string]string{"sh000001.csv": inYuan, "sz399001.csv": plain}, 0},
		"an unstated unit":    {map[string]string{"sh000001.csv": inYuan, "sz399001.csv": unclear}, 0},
		"tushare's members":   {map[string]string{"sh000001.csv": tushare, "sz399001.csv": tushare}, 0},
		"tushare's composite": {map[string]string{"sh000001.csv": tushare, "sz399106.csv": tushare}, 14e11},
	} {
		dir := folder(t, c.files)
		review, err := serve(t, dir, day.AddDays(1).At(10, 0)).ReviewOn(t.Context(), day)
		require.NoError(t, err, name)
		assert.Equal(t, 1.0, review.Indices[0].ChangePct, name)
		assert.Nil(t, review.Breadth, name)
		if c.yuan == 0 {
			assert.Nil(t, review.Turnover, name)
		} else {
			assert.Equal(t, &market.Turnover{Yuan: c.yuan, Source: "csv", Time: day.CloseTime()}, review.Turnover, name)
		}

		review, err = serve(t, dir, day.At(14, 0)).Review(t.Context())
		require.NoError(t, err, name)
		assert.Equal(t, 4020.0, review.Indices[0].Points, "a replay shows only the open")
		assert.Nil(t, review.Turnover, name)
	}
}
