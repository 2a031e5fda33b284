package eastmoney

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"wxadvisor/internal/market"
	"wxadvisor/internal/market/feed"
	"wxadvisor/internal/platform/clock"
)

const (
	// totalsPath asks for an index of each of the three exchanges, whose row has that exchange's totals.
	totalsPath = "/api/qt/ulist.np/get?fltt=2&np=1&fields=f6,f14,f104,f105,f106,f124&secids=1.000001,0.399106,0.899050"
	exchanges  = 3

	sectorsPath = "/api/qt/clist/get?fs=m:90+t:2&fid=f3&pn=1&np=1&fltt=2&fields=f3,f14&pz=%d&po=%s"
	// sectorsPerPage leaves enough once the levels of one industry count as one.
	sectorsPerPage = 4 * market.SectorsPerEnd
	// levelMarks end the name of an industry that has its parent's name.
	levelMarks = "ⅠⅡⅢ"
)

type totalsRow struct {
	Yuan  figure `json:"f6"`
	Up    figure `json:"f104"`
	Down  figure `json:"f105"`
	Flat  figure `json:"f106"`
	Stamp figure `json:"f124"`
}

type sectorRow struct {
	Percent figure `json:"f3"`
	Name    string `json:"f14"`
}

// Totals implements market.TotalsSource. A total is left out unless all three exchanges have their share of it.
func (s *Source) Totals(ctx context.Context, at market.Session, _ market.Date) (totals market.Totals, err error) {
	rows, err := feed.Fetch(ctx, s.quotes, totalsPath, parseReviewRows[totalsRow])
	if err != nil || len(rows) != exchanges {
		return totals, err
	}
	when, err := oldestTrade(at, rows)
	if err != nil {
		return totals, err
	}
	turnover := &market.Turnover{WithBeijing: true, Time: when}
	breadth := &market.Breadth{WithBeijing: true, Time: when}
	totals = market.Totals{Turnover: turnover, Breadth: breadth}
	for _, row := range rows {
		yuan, up, down := row.Yuan.orZero(), int(row.Up.orZero()), int(row.Down.orZero())
		if turnover.Yuan += yuan; yuan <= 0 {
			totals.Turnover = nil
		}
		breadth.Up, breadth.Down, breadth.Flat = breadth.Up+up, breadth.Down+down, breadth.Flat+int(row.Flat.orZero())
		if up+down <= 0 {
			totals.Breadth = nil
		}
	}
	return totals, nil
}

// oldestTrade returns the zero time if no row has a stamp.
func oldestTrade(at market.Session, rows []totalsRow) (oldest time.Time, err error) {
	for _, row := range rows {
		stamp := row.Stamp.orZero()
		if stamp <= 0 || stamp > maxStamp {
			continue
		}
		traded, err := feed.TradeTime(at, time.Unix(int64(stamp), 0).In(clock.Shanghai))
		if err != nil {
			return time.Time{}, err
		}
		if oldest.IsZero() || traded.Before(oldest) {
			oldest = traded
		}
	}
	return oldest, nil
}

func (f figure) orZero() float64 {
	n, _ := feed.Number(string(f))
	return n
}

// Sectors implements market.SectorSource, with a request for each end of the ranking.
func (s *Source) Sectors(ctx context.Context, _ market.Session, _ market.Date) (market.Sectors, error) {
	return feed.BothEnds("1", "0", func(order string) (sectors []market.Sector, err error) {
		path := fmt.Sprintf(sectorsPath, sectorsPerPage, order)
		rows, err := feed.Fetch(ctx, s.quotes, path, parseReviewRows[sectorRow])
		for _, row := range rows {
			if row.Percent == "" { // none of its stocks has traded
				continue
			}
			sector, err := feed.Sector(strings.TrimRight(row.Name, levelMarks), string(row.Percent))
			if err != nil {
				return nil, err
			}
			sectors = append(sectors, sector)
		}
		return sectors, err
	})
}

// parseReviewRows reads the reply to a request with np=1, whose rows are an array.
func parseReviewRows[Row any](body []byte) ([]Row, error) {
	var reply struct {
		Code int `json:"rc"`
		Data struct {
			Rows []Row `json:"diff"`
		} `json:"data"`
	}
	if err := json.Unmarshal(body, &reply); err != nil {
		return nil, fmt.Errorf("reading the market's figures: %w", err)
	}
	if reply.Code != 0 && reply.Code != codeNoneKnown {
		return nil, fmt.Errorf("the feed gave no figures, with code %d", reply.Code)
	}
	return reply.Data.Rows, nil
}
