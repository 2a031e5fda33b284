package csvdir

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"wxadvisor/internal/market"
)

const (
	// averageSlack is how far a day's average price may lie outside its range, rounding apart.
	averageSlack = 0.002
	// daysPerStray allows a long history the odd day on which block trades move the average further.
	daysPerStray = 50
	// An index's members trade at an average price in this range, in yuan, which is as wide as a lot is large.
	lowestMemberPrice, highestMemberPrice = 2.0, 200.0
)

var yuanPerUnit = map[string]float64{
	"元": 1, "yuan": 1, "cny": 1, "rmb": 1, "千元": 1e3, "千": 1e3, "万元": 1e4, "万": 1e4, "百万元": 1e6, "百万": 1e6,
	"亿元": 1e8, "亿": 1e8,
}

// volumeUnit returns how many shares the volume column counts as one: from its heading, and from turnover over price.
func (s sheet) volumeUnit(symbol market.Symbol, days []day) (float64, error) {
	lot := float64(cmp.Or(symbol.Kind().LotSize(), 100))
	units := []float64{1, lot}
	if stated := s.Unit("volume"); stated != "" {
		shares, ok := map[string]float64{
			"股": 1, "份": 1, "张": 1, "shares": 1, "手": lot, "lots": lot, "万股": 1e4, "万份": 1e4, "万手": 1e4 * lot,
			"亿股": 1e8, "亿份": 1e8,
		}[stated]
		if !ok {
			return 0, s.Errorf("volume is in %q: give it in shares", stated)
		}
		units = []float64{shares}
	}
	days = slices.DeleteFunc(slices.Clone(days), func(d day) bool {
		return d.figures[colTurnover].value <= 0 || d.figures["volume"].value <= 0
	})
	heading := strings.ToLower(s.Heading("volume"))
	isTushares := s.isTushares()
	switch {
	case len(days) > 0 && symbol.Kind() != market.KindIndex:
		return s.unitByTurnover(days, units, isTushares)
	case len(units) == 1:
		return units[0], nil
	case isTushares, len(days) == 0 && s.isOfVendorThatCountsLots():
		return lot, nil
	case len(days) > 0:
		last := days[len(days)-1].figures
		perUnit := last[colTurnover].value * cmp.Or(yuanPerUnit[s.Unit(colTurnover)], 1) / last["volume"].value
		for _, shares := range units {
			if price := perUnit / shares; lowestMemberPrice <= price && price < highestMemberPrice {
				return shares, nil
			}
		}
	case slices.Contains([]string{"volume", "成交量", "成交股数"}, heading):
		return 1, nil
	}
	return 0, s.unclearUnit()
}

// isTushares knows the layout whose volume is in lots and whose turnover is in 1,000 yuan.
func (s sheet) isTushares() bool {
	return strings.EqualFold(s.Heading("volume"), "vol") &&
		(s.Heading(colCode) == "ts_code" || s.Heading(dateColumn.Name) == "trade_date")
}

// isOfVendorThatCountsLots knows akshare's columns and those of tushare's older interface.
func (s sheet) isOfVendorThatCountsLots() bool {
	has := func(heading string) bool { return slices.Contains(s.Cells, heading) }
	return has("振幅") && has("涨跌额") && has("换手率") || has("price_change") && has("p_change")
}

func (s sheet) unclearUnit() error {
	return s.Errorf("nothing shows whether %q is in shares or lots: head it 成交量(股) or 成交量(手)", s.Heading("volume"))
}

// unitByTurnover picks the unit that puts each day's average price between its low and its high.
// Adjusted prices fail this too, since vendors leave the turnover as it was.
func (s sheet) unitByTurnover(days []day, units []float64, isTushares bool) (float64, error) {
	scales := []float64{1, 1e3, 1e4, 1e8}
	if yuan, ok := yuanPerUnit[s.Unit(colTurnover)]; ok {
		scales = []float64{yuan}
	} else if isTushares {
		scales = []float64{1, 1e3}
	}
	var (
		fitting []float64
		closest []day // the strays of the reading that has fewest
	)
	for _, shares := range units {
		for _, yuan := range scales {
			strays, wild := findStrays(days, yuan/shares)
			if len(wild) == 0 && len(strays) <= len(days)/daysPerStray {
				fitting = append(fitting, shares)
			} else if len(wild) < len(days) && (closest == nil || len(strays) < len(closest)) {
				closest = slices.Concat(wild, strays)[:len(strays)]
			}
		}
	}
	switch fitting = slices.Compact(fitting); len(fitting) {
	case 0:
		return 0, slices.Concat(closest, days)[0].row.Errorf("turnover over volume is not between the low and the high, "+
			"so the prices are adjusted or a column's unit is wrong: %s, in the same units throughout", exportRaw)
	case 1:
		return fitting[0], nil
	}
	return 0, s.unclearUnit()
}

// findStrays returns the days whose average price is out of their range, and those of them where it is far out.
func findStrays(days []day, scale float64) (strays, wild []day) {
	const far = 1.5
	for _, d := range days {
		turnover, volume := d.figures[colTurnover], d.figures["volume"]
		least := scale * (turnover.value - turnover.step/2) / (volume.value + volume.step)
		most := scale * (turnover.value + turnover.step/2) / math.Max(volume.value-volume.step/2, 0)
		if least > d.High*(1+averageSlack) || most < d.Low*(1-averageSlack) {
			strays = append(strays, d)
		}
		if least > d.High*far || most < d.Low/far {
			wild = append(wild, d)
		}
	}
	return strays, wild
}
