package simulated

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"wxadvisor/internal/market"
)

func TestAFundTracksItsIndex(t *testing.T) {
	growth := func(symbol market.Symbol) float64 {
		return newWalk(symbol).closeOn("2026-12-31") / newWalk(symbol).closeOn("2026-05-08")
	}
	assert.InDelta(t, growth("sh000300"), growth("sh510300"), 0.001)
	assert.InDelta(t, growth("sz399006"), growth("sz159915"), 0.001)
}
