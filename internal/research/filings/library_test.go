package filings

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

func open(tb testing.TB, options Options) *Library {
	library := Open(options)
	tb.Cleanup(func() { assert.NoError(tb, library.Close()) })
	return library
}

func search(t *testing.T, library *Library, query Query) []Hit {
	t.Helper()
	hits, err := library.Search(t.Context(), query)
	require.NoError(t, err)
	return hits
}

func count(t *testing.T, db *model.DB, table any) (n int64) {
	require.NoError(t, db.Read(t.Context()).Model(table).Count(&n).Error)
	return n
}

func TestEveryProcessFollowsIngestsAndRemovals(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		ctx, dir := t.Context(), t.TempDir()
		writer := open(t, Options{DB: db, DataDir: dir})
		readers := []*Library{writer, open(t, Options{DB: db, DataDir: dir}), open(t, Options{DB: db})}
		expect := func(text string, hits int) {
			t.Helper()
			for _, reader := range readers {
				assert.Len(t, search(t, reader, Query{Text: text}), hits)
			}
		}
		expect("anvils", 0)
		require.NoError(t, writer.IngestText(ctx, "ACME_2024_10K", strings.Repeat("filler\f", 70)+"We sell   anvils. 会员续费\f"))
		expect("anvil", 1)
		expect("续费", 1)
		pages, err := readers[2].Pages(ctx, "acme_2024_10k", 71, 0)
		require.NoError(t, err)
		assert.Equal(t, []string{"We sell   anvils. 会员续费"}, pages)

		require.NoError(t, writer.IngestText(ctx, "ACME_2024_10K", "We sell rockets."))
		expect("anvils", 0)
		expect("rockets", 1)
		assert.EqualValues(t, 1, count(t, db, &model.FilingPage{}))

		require.NoError(t, writer.Remove(ctx, access.System("test"), "ACME_2024_10K", ""))
		expect("rockets", 0)
		assert.Zero(t, count(t, db, &model.FilingPage{}))
		assert.Equal(t, fault.NotFound, fault.Of(writer.Remove(ctx, access.System("test"), "ACME_2024_10K", "")).Kind)
	})
}

func TestACompanyAnswersToItsTickerAsQuoted(t *testing.T) {
	library := sampleLibrary(t)
	for name, want := range map[string]string{
		"AAPL.O": "APPLE", "NASDAQ:AAPL": "APPLE", "Apple (AAPL)": "APPLE", "苹果（Nasdaq: AAPL）": "APPLE", "anvl.us": "ACME",
		"Apple (ANVL)": "", "NYSE:": "",
	} {
		company, _ := library.Company(t.Context(), name)
		assert.Equal(t, want, company.Name, name)
	}
}
