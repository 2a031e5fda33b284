package eastmoney

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"wxadvisor/internal/market"
	"wxadvisor/internal/market/feed"
)

// listPath sorts by code, so that no row moves between pages. The feed gives at most 100 rows.
const listPath = "/api/qt/clist/get?np=1&fltt=2&fid=f12&po=0&pz=100&fields=f12,f13,f14&pn=%d&fs=%s"

var listFilters = map[market.List]string{
	market.ListStocks:  "m:0+t:6,m:0+t:80,m:1+t:2,m:1+t:23,m:0+t:81+s:2048",
	market.ListETFs:    "b:MK0021,b:MK0022,b:MK0023,b:MK0024,b:MK0827",
	market.ListLOFs:    "b:MK0404,b:MK0405,b:MK0406,b:MK0407",
	market.ListIndices: "b:MK0010",
}

// ListPage implements market.Lister.
func (s *Source) ListPage(ctx context.Context, list market.List, page int) (listed []market.Instrument, err error) {
	rows, err := feed.Fetch(ctx, s.quotes, fmt.Sprintf(listPath, page, listFilters[list]), parseQuoteRows)
	for _, secid := range slices.Sorted(maps.Keys(rows)) {
		if symbol, err := market.ParseSymbol(secid); err == nil {
			listed = append(listed, market.Instrument{Symbol: symbol, Name: rows[secid].Name})
		}
	}
	return listed, err
}
