package feed_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/market"
	"wxadvisor/internal/market/csvdir"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

func find(t *testing.T, s *market.Service, query string) (symbols []market.Symbol) {
	t.Helper()
	found, err := s.Find(t.Context(), query)
	require.NoError(t, err, query)
	for _, in := range found {
		symbols = append(symbols, in.Symbol)
	}
	return symbols
}

func TestFindByCode(t *testing.T) {
	r := serve(t, friday.At(16, 0), nil, routes{"sina_quotes": reply(`var hq_str_f_110022="甲,1,2,1,2026-09-18,1";`)}, "sina")
	for query, want := range map[string][]market.Symbol{
		"000001": {"sh000001", "sz000001", "of000001"}, "110022": {fund}, "５１０３００": {etf},
		"600000": {"sh600000"}, "000001.SZ": {"sz000001"}, "973": nil, "": nil,
	} {
		assert.Equal(t, want, find(t, r.Service, query), query)
	}
	_, err := r.Resolve(t.Context(), "000001")
	assert.ErrorContains(t, err, "ambiguous")
}

func TestNamesSeenInQuotesAreFoundAfterARestart(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		for _, name := range []string{"旧名", "甲  乙Ａ"} {
			body := sinaRecord("sz000002", name, "4", "9", "00") + sinaRecord("sz159919", "沪深300", "4", "9", "00")
			serve(t, friday.At(16, 0), db, routes{"sina_quotes": reply(body)}, "sina").quotes(t, "sz000002", "sz159919")
		}
		r := serve(t, friday.At(16, 0), db, nil, "sina")
		for typed, want := range map[string]market.Symbol{"甲乙a": "sz000002", "甲乙": "sz000002", "沪深300": "sh000300"} {
			got, err := r.Resolve(t.Context(), typed)
			require.NoError(t, err)
			assert.Equal(t, want, got)
		}
		assert.Empty(t, find(t, r.Service, "旧名"))
		_, err := r.Resolve(t.Context(), "沪深300ETF")
		assert.ErrorContains(t, err, "sh510300 (沪深300ETF) or sz159919 (沪深300ETF)")
	})
}

func TestFindThroughTheSearchFeed(t *testing.T) {
	hints := `v_hint="hk~00001~\u7532~j~GP^jj~512000~\u7532ETF~j~KJ^jj~000011~\u4e59\u7532~yj~KJ^sh~512000~\u7532ETF~j~ETF"`
	r := serve(t, friday.At(16, 0), nil, routes{"tencent_search": reply(hints)}, "tencent")
	assert.Equal(t, []market.Symbol{"sh512000", "of000011"}, find(t, r.Service, "甲"))

	down := serve(t, friday.At(16, 0), nil, nil, "tencent")
	_, err := down.Find(t.Context(), "甲")
	require.ErrorIs(t, err, market.ErrUnavailable)
	_, err = down.Resolve(t.Context(), "黄金")
	assert.ErrorContains(t, err, "no one clear match: write sh518880", "the search might have had others")
}

func TestFindInACSVFolder(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"sh600000.csv": "date,open,high,low,close,volume\n2026-09-18,1,1,1,1,1\n", "names.csv": "symbol,name\nsh600000,甲银行\n",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	source, err := csvdir.New(dir)
	require.NoError(t, err)
	service := market.NewService(market.Options{Sources: []market.Source{source}})
	assert.Equal(t, []market.Symbol{"sh600000"}, find(t, service, "银行"))
	assert.NotZero(t, service.Health()[0].LastSuccess)
}
