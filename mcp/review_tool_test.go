package mcp

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/market"
	"wxadvisor/internal/market/simulated"
)

func TestASimulatedMarketReviewIsWholeAndSaysSo(t *testing.T) {
	calendar, err := market.NewCalendar(nil, "")
	require.NoError(t, err)
	client := connect(t, simulated.New(calendar))
	for asked, day := range map[string]market.Date{"": "2026-06-30", "2026-06-26": "2026-06-26"} {
		var review market.Review
		require.NoError(t, client.Call(t.Context(), "get_market_review", marketReviewArgs{asked}, &review))
		assert.Equal(t, []any{day, true, true}, []any{review.Date, review.Closed, review.Simulated})
		assert.Equal(t, []string{"simulated"}, review.Sources())
		assert.True(t, review.Time().Equal(day.CloseTime()))
		assert.Len(t, review.Indices, 5)
		assert.Len(t, review.Sectors.Worst, market.SectorsPerEnd)
		assert.Positive(t, review.Turnover.Yuan)
		assert.Equal(t, review.Indices[0].ChangePct > 0, review.Breadth.Up > review.Breadth.Down)
	}
}
