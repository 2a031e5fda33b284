package tencent

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"wxadvisor/internal/market"
	"wxadvisor/internal/market/feed"
)

const sectorsPath = "/cgi/cgi-bin/rank/pt/getRank?board_type=hy&sort_type=priceChange&offset=0&count=%d&direct=%s"

var turnoverLayout = feed.TurnoverLayout{Separator: "~", Field: 37, YuanPerUnit: 1e4, Parse: parseQuote}

// breadthKeys name the counts of Shanghai's and Shenzhen's A shares.
var breadthKeys = []string{"bkqtRank_A_sh", "bkqtRank_A_sz"}

// Positions in a record of counts.
const (
	fieldUp   = 2
	fieldFlat = 3
	fieldDown = 4
)

// Totals implements market.TotalsSource. The counts have no time, and take that of the indices in the same reply.
func (s *Source) Totals(ctx context.Context, at market.Session, _ market.Date) (market.Totals, error) {
	keys := feed.Keys(feed.ExchangeIndices, "")
	path := "/q=" + strings.Join(slices.Concat(keys, breadthKeys), ",")
	variables, err := feed.Fetch(ctx, s.quotes, path, feed.Variables)
	if err != nil {
		return market.Totals{}, err
	}
	totals := market.Totals{Breadth: sumBreadth(variables)}
	totals.Turnover, err = turnoverLayout.Sum(at, feed.Records(variables, "v_", feed.ExchangeIndices, keys))
	if totals.Turnover != nil && totals.Breadth != nil {
		totals.Breadth.Time = totals.Turnover.Time
	}
	return totals, err
}

// sumBreadth returns nil unless both exchanges have their counts.
func sumBreadth(variables map[string]string) *market.Breadth {
	var sum market.Breadth
	for _, key := range breadthKeys {
		fields, before := strings.Split(variables["v_"+key], "~"), sum
		if len(fields) <= fieldDown {
			return nil
		}
		for position, total := range map[int]*int{fieldUp: &sum.Up, fieldFlat: &sum.Flat, fieldDown: &sum.Down} {
			n, err := strconv.ParseUint(fields[position], 10, 16)
			if err != nil {
				return nil
			}
			*total += int(n)
		}
		if sum == before {
			return nil
		}
	}
	return &sum
}

// Sectors implements market.SectorSource, with a request for each end of the ranking.
func (s *Source) Sectors(ctx context.Context, _ market.Session, _ market.Date) (market.Sectors, error) {
	return feed.BothEnds("down", "up", func(order string) ([]market.Sector, error) {
		return feed.Fetch(ctx, s.lists, fmt.Sprintf(sectorsPath, market.SectorsPerEnd, order), parseSectors)
	})
}

func parseSectors(body []byte) ([]market.Sector, error) {
	var reply struct {
		Code int `json:"code"`
		Data struct {
			List []struct {
				Name    string `json:"name"`
				Percent string `json:"zdf"`
			} `json:"rank_list"`
		} `json:"data"`
	}
	err := json.Unmarshal(body, &reply)
	if err != nil {
		return nil, fmt.Errorf("reading the sectors: %w", err)
	}
	if reply.Code != 0 || len(reply.Data.List) == 0 {
		return nil, fmt.Errorf("the feed gave no sectors, with code %d", reply.Code)
	}
	sectors := make([]market.Sector, len(reply.Data.List))
	for i, row := range reply.Data.List {
		if sectors[i], err = feed.Sector(row.Name, row.Percent); err != nil {
			return nil, err
		}
	}
	return sectors, nil
}
