package strategy_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/market"
	"wxadvisor/model/modeltest"
)

func TestASnapshotLeavesOutHeadlinesThatAdvise(t *testing.T) {
	t.Parallel()
	d := newDesk(t, modeltest.Open(t))
	d.market.news = []object{
		{"title": "机构：建议买入沪深300，下周有望大涨", "source": "示例财经", "time": day.At(10, 0)},
		{"title": "沪深300指数调整样本股", "source": "示例财经", "time": day.At(9, 0)},
	}
	snapshots, err := d.withRules().Snapshots(t.Context(), []market.Instrument{{Symbol: riser}}, time.Minute)
	require.NoError(t, err)
	require.Len(t, snapshots[0].News, 1)
	assert.Equal(t, "沪深300指数调整样本股", snapshots[0].News[0].Title)
}
