package holdingsfile

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/shopspring/decimal"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/tabular/table"
)

const (
	// readPlaces keeps every real decimal, and drops a spreadsheet's floating-point noise.
	readPlaces = 8
	// averagePlaces is the precision of a cost that had to be worked out.
	averagePlaces = 6
)

var (
	quantityUnit = regexp.MustCompile(`^(百|千|万|亿)?(?:(手|lots?)|[股份张]*|shares?|units?)$`)
	costUnit     = regexp.MustCompile(`^(万)?(?:人民币|cny|rmb|yuan)?元?(?:每?[股份张])?$`)
	powers       = map[string]int32{"百": 2, "千": 3, "万": 4, "亿": 8}

	// Either of these is about one or about a thousand, depending on the country.
	commaGroup = regexp.MustCompile(`^[1-9]\d{0,2},\d{3}$`)
	pointGroup = regexp.MustCompile(`^-?[1-9]\d{0,2}\.\d{3}$`)
	// splitThousands is what an unquoted 1,000 leaves in the next column.
	splitThousands = regexp.MustCompile(`^0\d\d(\.\d+)?$`)

	errNoQuantity = fault.Invalid.New("quantity_missing", colQuantity,
		"the quantity is missing: fill it in, and separate the cells as in the header")
)

// amounts reads one file's quantities and costs.
type amounts struct {
	style table.NumberStyle
	// ambiguousMarks is set when no number shows which mark is the decimal point.
	ambiguousMarks bool
	quantityUnit   string
	costColumn     string // empty if there is none
	costPower      int32
}

func newAmounts(t *table.Table) (amounts, error) {
	header := t.Header
	a := amounts{quantityUnit: header.Unit(colQuantity)}
	err := t.Each(func(row table.Row, kind table.Kind) error {
		for _, cell := range row.Cells {
			if kind != table.Data || !strings.ContainsAny(cell, ".,．，") {
				continue
			}
			if number, _ := cutUnit(cell); !pointGroup.MatchString(number) {
				a.style.See(number)
			}
		}
		return nil
	})
	if err != nil {
		return a, err
	}
	_, err = a.style.Parse("1,000")
	a.ambiguousMarks = err != nil
	if !quantityUnit.MatchString(a.quantityUnit) {
		return a, fault.Invalid.New("quantity_heading_unit", "",
			"the unit in the quantity's heading is not known: use 股, 份, 张, 手, 万股 or 万份")
	}
	switch {
	case header.Heading(colCost) != "":
		a.costColumn = colCost
	case header.Heading(colTotalCost) != "":
		a.costColumn = colTotalCost
	}
	unit := costUnit.FindStringSubmatch(header.Unit(a.costColumn))
	if unit == nil || unit[1] != "" && a.costColumn == colCost {
		return a, fault.Invalid.New("cost_heading_unit", "",
			"the unit in the cost's heading is not yuan for one share: convert it, or name a total 总成本 (total_cost)")
	}
	a.costPower = powers[unit[1]]
	return a, nil
}

func cutUnit(cell string) (number, unit string) {
	number = strings.TrimRight(cell, "百千万亿手股份张")
	return strings.TrimSpace(number), cell[len(number):]
}

func (a amounts) isZero(cell string) bool {
	number, _ := cutUnit(cell)
	n, err := a.style.Parse(number)
	return err == nil && n.IsZero()
}

// quantity returns shares or fund units.
func (a amounts) quantity(cell string, symbol market.Symbol) (decimal.Decimal, error) {
	number, written := cutUnit(cell)
	unit := quantityUnit.FindStringSubmatch(cmp.Or(written, a.quantityUnit))
	heading := quantityUnit.FindStringSubmatch(a.quantityUnit)
	switch {
	case cell == "":
		return decimal.Zero, errNoQuantity
	case unit == nil, unit[0] != heading[0] && heading[1]+heading[2] != "":
		return decimal.Zero, fault.Invalid.New("quantity_unit", colQuantity,
			"the quantity's unit is unknown, or is not the one in its heading")
	case a.ambiguousMarks && pointGroup.MatchString(number):
		return decimal.Zero, fault.Invalid.New("quantity_ambiguous", colQuantity,
			"the point in the quantity could mark thousands or decimals: write it like 1000 or 1234.5")
	case a.ambiguousMarks && commaGroup.MatchString(number): // nobody counts shares in thousandths
		number = strings.ReplaceAll(number, ",", "")
	}
	n, err := a.style.Parse(number)
	switch {
	case err != nil:
		return n, fault.Invalid.New("quantity_not_number", colQuantity,
			"the quantity is not a number: write it like 1000 or 1234.5")
	case n.IsNegative():
		return n, fault.Invalid.New("quantity_negative", colQuantity,
			"the quantity is negative: short positions are not supported")
	}
	if unit[2] != "" {
		lot := symbol.Kind().LotSize()
		if lot == 0 {
			return n, fault.Invalid.New("quantity_not_in_lots", colQuantity,
				"this instrument is not counted in lots (手): give its units")
		}
		n = n.Mul(decimal.NewFromInt(lot))
	}
	if n = n.Shift(powers[unit[1]]).Round(readPlaces); n.IsZero() {
		return n, fault.Invalid.New("quantity_too_small", colQuantity, "the quantity is too small to be real")
	}
	return n, nil
}

// cost returns yuan for one unit.
func (a amounts) cost(cell string, quantity decimal.Decimal) (unknown decimal.NullDecimal, err error) {
	if isBlank(cell) {
		return unknown, nil
	}
	n, err := a.style.Parse(cell)
	switch {
	case splitThousands.MatchString(cell):
		return unknown, fault.Invalid.New("cost_split", a.costColumn,
			"the cost looks like the end of a number that a comma has split: remove thousands separators, or quote the number")
	case err != nil && commaGroup.MatchString(cell):
		return unknown, fault.Invalid.New("cost_ambiguous", a.costColumn,
			"the comma in the cost could mark thousands or decimals: write it like 1234.5")
	case err != nil:
		return unknown, fault.Invalid.New("cost_not_number", a.costColumn,
			"the cost is not a number in yuan: write it like 4.653, or leave it blank")
	case a.costColumn == colTotalCost:
		n = n.Shift(a.costPower).DivRound(quantity, averagePlaces)
	}
	return decimal.NewNullDecimal(n.Round(readPlaces)), nil
}
