package doctor

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/market"
	"wxadvisor/internal/market/sina"
	"wxadvisor/internal/platform/fault"
)

func TestAFeedsReviewAndNamesAreProbed(t *testing.T) {
	const day market.Date = "2026-06-30"
	index := `="Index,3000,2990,3010,3020,2980,0,0,100,500000000000,` + strings.Repeat("0,", 20) + "2026-06-30,15:00:00,00\";\n"
	replies := map[string]string{
		"/list=":          "var hq_str_sh000001" + index + "var hq_str_sz399001" + index,
		"/q/view":         `var S = {"a":"a,Banks,1,1,1,1.5","b":"b,Steel,1,1,1,-2.5"}`,
		"/quotes_service": `[{"symbol":"sh510300","name":"ETF"}]`,
	}
	after := func(now time.Time, old, changed string) map[string]Finding {
		host := serve(t, func(w http.ResponseWriter, req *http.Request) {
			for prefix, body := range replies {
				if strings.HasPrefix(req.URL.Path, prefix) {
					_, _ = fmt.Fprint(w, strings.Replace(body, old, changed, 1))
				}
			}
		})
		source, err := sina.New(sina.Options{QuotesHost: host, NAVHost: host, ListsHost: host})
		require.NoError(t, err)
		return byName(t, marketAt(t, now, day, day).listChecks(source, func() {}))
	}
	evening := day.At(16, 0)
	found := after(evening, "", "")
	expect(t, found["market sina review"], OK, "")
	expect(t, found["market sina names"], OK, "")

	expect(t, after(evening, "-2.5", "-250")["market sina review"], Warn, "the sectors")
	expect(t, after(evening, "500000000000", "0")["market sina review"], Warn, "turnover and breadth: the answer is empty")
	names := after(evening, replies["/quotes_service"], "[]")["market sina names"]
	expect(t, names, Warn, "the list of stocks")
	assert.Equal(t, "股票名单：应答中没有数据", names.Detail.In(fault.Chinese))
	expect(t, after(day.AddDays(1).At(9, 20), "", "")["market sina review"], Skipped, "before the open")
}
