package csvdir

import (
	"cmp"
	"context"
	"errors"
	"io/fs"

	"wxadvisor/internal/market"
)

const (
	shanghaiComposite market.Symbol = "sh000001"
	shenzhenComposite market.Symbol = "sz399106"
	// shenzhenComponent is published with all Shenzhen's turnover, which tushare replaces with its 500 members'.
	shenzhenComponent market.Symbol = "sz399001"
)

// Totals implements market.TotalsSource with a completed day's turnover, from an index of each exchange.
// It has no breadth: nothing shows that a folder holds every stock.
func (s *Source) Totals(_ context.Context, at market.Session, day market.Date) (market.Totals, error) {
	if day > at.LastClose {
		return market.Totals{}, nil
	}
	shanghai, shanghaiErr := s.turnover(shanghaiComposite, day)
	composite, compositeErr := s.turnover(shenzhenComposite, day)
	component, componentErr := s.turnover(shenzhenComponent, day)
	if shenzhen := cmp.Or(composite, component); shanghai > 0 && shenzhen > 0 {
		return market.Totals{Turnover: &market.Turnover{Yuan: shanghai + shenzhen, Time: day.CloseTime()}}, nil
	}
	return market.Totals{}, errors.Join(shanghaiErr, compositeErr, componentErr)
}

// turnover is in yuan, and 0 if the folder does not have it.
func (s *Source) turnover(index market.Symbol, day market.Date) (float64, error) {
	file, err := s.bars.read(fileName(index))
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	return file.turnovers[day], err
}

// exchangeTurnovers reads an index's turnover in yuan, on the days when it makes a likely average price of a share.
// Any other may be in a unit that the heading does not state.
func (s sheet) exchangeTurnovers(symbol market.Symbol, days []day, sharesPerUnit float64) map[market.Date]float64 {
	if symbol.Kind() != market.KindIndex || symbol == shenzhenComponent && s.isTushares() {
		return nil
	}
	unit := 1.0
	if s.isTushares() {
		unit = 1e3
	}
	unit = cmp.Or(yuanPerUnit[s.Unit(colTurnover)], unit)
	turnovers := map[market.Date]float64{}
	for _, d := range days {
		yuan := d.figures[colTurnover].value * unit
		price := yuan / (d.figures["volume"].value * sharesPerUnit)
		if lowestMemberPrice <= price && price < highestMemberPrice {
			turnovers[d.Date] = yuan
		}
	}
	return turnovers
}
