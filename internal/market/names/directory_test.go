package names_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/market"
	"wxadvisor/internal/market/csvdir"
	"wxadvisor/internal/market/names"
)

func TestADirectoryFollowsNamesCSV(t *testing.T) {
	dir := t.TempDir()
	write := func(name, text string) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	write("sh600519.csv", "date,open,high,low,close,volume\n2026-09-18,1,1,1,1,1\n")
	write("names.csv", "symbol,name\nsh600519,贵州茅台\n")
	source, err := csvdir.New(dir)
	require.NoError(t, err)
	directory := names.NewDirectory(market.NewService(market.Options{Sources: []market.Source{source}}))
	scan := func() string { return describe(directory.Index(t.Context()).Scan("茅台、老百姓和沪指")) }
	assert.Equal(t, "茅台=sh600519 沪指=sh000001", scan())

	write("names.csv", "symbol,name\nsh600519,贵州茅台\nsh603883,老百姓\n")
	require.NoError(t, directory.Refresh(t.Context()))
	assert.Equal(t, "茅台=sh600519 老百姓=sh603883? 沪指=sh000001", scan())

	mentioned := func(likely ...market.Symbol) (symbols []market.Symbol) {
		for _, in := range directory.Mentioned(t.Context(), "老百姓看好茅台和科创50ETF", likely) {
			symbols = append(symbols, in.Symbol)
		}
		return symbols
	}
	assert.Equal(t, []market.Symbol{"sh603883", "sh600519", "sh588000"}, mentioned("sh510050"))
	assert.Equal(t, []market.Symbol{"sh603883", "sh600519", "sh588000"}, mentioned("sh603883"))

	write("names.csv", "\"")
	require.Error(t, directory.Refresh(t.Context()))
	assert.Equal(t, "茅台=sh600519 老百姓=sh603883? 沪指=sh000001", scan(), "a damaged file loses no name")
}
