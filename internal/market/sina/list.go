package sina

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"wxadvisor/internal/market"
	"wxadvisor/internal/market/feed"
)

const listPath = "/quotes_service/api/json_v2.php/Market_Center.getHQNodeData?sort=symbol&asc=1&num=100&page=%d&node=%s"

// listNodes has no indices, since the feed does not tell the main ones from hundreds named after ordinary words.
var listNodes = map[market.List]string{
	market.ListStocks: "hs_a", market.ListETFs: "etf_hq_fund", market.ListLOFs: "lof_hq_fund",
}

// ListPage implements market.Lister.
func (s *Source) ListPage(ctx context.Context, list market.List, page int) ([]market.Instrument, error) {
	node, ok := listNodes[list]
	if !ok {
		return nil, errors.ErrUnsupported
	}
	return feed.Fetch(ctx, s.lists, fmt.Sprintf(listPath, page, node), parseList)
}

func parseList(body []byte) (listed []market.Instrument, err error) {
	var rows []struct {
		Symbol string `json:"symbol"`
		Name   string `json:"name"`
	}
	if err := json.Unmarshal(body, &rows); err != nil {
		return nil, fmt.Errorf("reading the list: %w", err)
	}
	for _, row := range rows {
		if symbol, err := market.ParseSymbol(row.Symbol); err == nil {
			listed = append(listed, market.Instrument{Symbol: symbol, Name: row.Name})
		}
	}
	return listed, nil
}
