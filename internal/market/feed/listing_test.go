package feed_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/market"
	"wxadvisor/internal/market/names"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

// eastmoneyStocks serves a row to a page. It then fails, or else ends the list and has one row in each other.
func eastmoneyStocks(fails bool, rows ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, req *http.Request) {
		page, rows := int(req.FormValue("pn")[0]-'1'), rows
		if !strings.HasPrefix(req.FormValue("fs"), "m:") {
			rows = []string{"1 510300 沪深300ETF华泰柏瑞"}
		}
		switch {
		case page < len(rows):
			row := strings.Fields(rows[page])
			fmt.Fprintf(w, `{"rc":0,"data":{"diff":[{"f13":%s,"f12":%q,"f14":%q}]}}`, row[0], row[1], row[2])
		case fails:
			w.WriteHeader(http.StatusBadGateway)
		default:
			fmt.Fprint(w, `{"rc":102,"data":null}`)
		}
	}
}

func sinaList(rows string) http.HandlerFunc {
	return func(w http.ResponseWriter, req *http.Request) {
		if req.FormValue("page") == "1" {
			fmt.Fprint(w, "["+rows+"]")
		} else {
			fmt.Fprint(w, "[]")
		}
	}
}

func scan(t *testing.T, directory *names.Directory, text string) (found []market.Instrument) {
	t.Helper()
	for _, mention := range directory.Index(t.Context()).Scan(text) {
		found = append(found, mention.Candidates...)
	}
	return found
}

func TestTheListsAreFetchedOnceADayByOneProcess(t *testing.T) {
	db := modeltest.Open(t)
	hosts := routes{"eastmoney_quotes": eastmoneyStocks(false, "0 920002 万达轴承")}
	first := serve(t, friday.At(16, 0), db, hosts, "sina", "eastmoney")
	replica := names.NewDirectory(serve(t, friday.At(16, 0), db, nil, "sina").Service)
	assert.Empty(t, scan(t, replica, "万达轴承"))

	require.NoError(t, first.UpdateListing(t.Context()))
	assert.Zero(t, first.asked("sina"))
	require.NoError(t, replica.Refresh(t.Context()))
	assert.Equal(t, []market.Instrument{{Symbol: "bj920002", Name: "万达轴承"}}, scan(t, replica, "万达轴承"))

	other := serve(t, friday.AddDays(1).At(7, 59), db, hosts, "eastmoney")
	require.NoError(t, other.UpdateListing(t.Context()))
	assert.Zero(t, other.asked("clist"))
	assert.Error(t, serve(t, friday.AddDays(1).At(8, 0), db, nil, "eastmoney").UpdateListing(t.Context()), "it is due")
}

func TestAFailedListFallsBackAndLosesNoName(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		monday := friday.AddDays(3)
		r := serve(t, friday.At(16, 0), db, routes{
			"eastmoney_quotes": eastmoneyStocks(true, "1 600036 招商银行", "0 000056 皇庭国际"),
			"sina_quotes":      sinaList(`{"symbol":"sh600519","name":"\u8d35\u5dde\u8305\u53f0"},{"symbol":"?"}`),
		}, "sina", "eastmoney")
		require.NoError(t, r.UpdateListing(t.Context()))

		renames := routes{"eastmoney_quotes": eastmoneyStocks(true, "1 600519 XD贵州茅", "0 000056 *ST皇庭")}
		r = serve(t, monday.At(8, 0), db, renames, "sina", "eastmoney")
		require.ErrorContains(t, r.UpdateListing(t.Context()), "list the stocks of sina")
		require.NoError(t, serve(t, monday.At(8, 59), db, nil, "sina").UpdateListing(t.Context()), "too soon to retry")
		require.Error(t, serve(t, monday.At(9, 0), db, nil, "sina").UpdateListing(t.Context()))

		directory := names.NewDirectory(r.Service)
		assert.Equal(t, []market.Instrument{
			{Symbol: "sh600519", Name: "贵州茅台"}, {Symbol: "sh600036", Name: "招商银行"}, {Symbol: "sz000056", Name: "*ST皇庭"},
		}, scan(t, directory, "茅台、招行和皇庭国际"))

		r.UseNicknames(directory)
		assert.Equal(t, []market.Symbol{"sh600036"}, find(t, r.Service, "招行"))
		_, err := r.Resolve(t.Context(), "300ETF")
		assert.ErrorContains(t, err, "no one clear match", "a holding's fund is never guessed")
	})
}
