package feed

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"wxadvisor/internal/market"
)

// ExchangeIndices are the indices whose records carry the turnover of all Shanghai and of all Shenzhen.
var ExchangeIndices = []market.Symbol{ReferenceIndex, "sz399001"}

// TradeTime turns a feed's stamp into the time of the figures that it marks, as ApplySession does.
func TradeTime(at market.Session, stamp time.Time) (time.Time, error) {
	q := ApplySession(at, market.Quote{State: market.StateTrading, Time: stamp}, nil)
	return q.Time, q.Err
}

// TurnoverLayout says where an index's record has its turnover.
type TurnoverLayout struct {
	Separator   string
	Field       int // among those that Parse requires
	YuanPerUnit float64
	Parse       func(market.Symbol, string) (market.Quote, error)
}

// Sum adds up the records of ExchangeIndices, and gives the sum the older one's time.
// It returns nil unless both show trades: one exchange is not the market.
func (l TurnoverLayout) Sum(at market.Session, records map[market.Symbol]string) (*market.Turnover, error) {
	var sum market.Turnover
	for _, symbol := range ExchangeIndices {
		if records[symbol] == "" {
			return nil, nil
		}
		q, err := l.Parse(symbol, records[symbol])
		if q = ApplySession(at, q, err); !q.Traded() {
			return nil, q.Err
		}
		amount, err := Number(cmp.Or(strings.Split(records[symbol], l.Separator)[l.Field], "0"))
		if err != nil || amount <= 0 {
			return nil, err
		}
		if sum.Yuan += amount * l.YuanPerUnit; sum.Time.IsZero() || q.Time.Before(sum.Time) {
			sum.Time = q.Time
		}
	}
	return &sum, nil
}

// Sector reads a sector's name and its change in percent.
func Sector(name, percent string) (market.Sector, error) {
	change, err := Number(percent)
	if err != nil {
		return market.Sector{}, fmt.Errorf("sector %.20q: %w", name, err)
	}
	return market.Sector{Name: strings.Join(strings.Fields(name), ""), ChangePct: change}, nil
}

// BothEnds ranks sectors from a feed's first page in each order. A page's last row is not the worst sector, so
// it fails if the feed ignored the order.
func BothEnds(bestFirst, worstFirst string, page func(order string) ([]market.Sector, error)) (market.Sectors, error) {
	best, err := page(bestFirst)
	if err != nil {
		return market.Sectors{}, err
	}
	worst, err := page(worstFirst)
	if err != nil {
		return market.Sectors{}, err
	}
	if len(best) == 0 || len(worst) == 0 || best[0].ChangePct <= worst[0].ChangePct {
		return market.Sectors{}, errors.New("the feed did not rank its sectors both ways")
	}
	return market.RankSectors(slices.Concat(best, worst)), nil
}
