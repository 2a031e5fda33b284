package holdingsfile

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/tabular/table"
)

// valueTolerance allows for a rounded price, a bond's accrued interest, and a price quoted later than the value.
const valueTolerance = 0.05

var (
	figureHeading = regexp.MustCompile(
		`(?i)(?:价格?|值|盈亏|数量?|余额|可用|冻结|比例|金额|份额|成本|price|value|cost|quantity|available)(?:\(.*)?$`)
	countHeading   = regexp.MustCompile(`(?i)^(?:股票|股份|证券|可用|可卖|冻结|库存|当前)+(?:余额|数量|股份|可用|持仓|股数)$|^available$`)
	accountHeading = regexp.MustCompile(`(?i)股东|[账帐][户号]|account`)

	plainFigure = regexp.MustCompile(`^[-+]?\d[\d,]*(?:\.\d+)?%?$`)
	// amountShape fits a price or an amount, and not the number of a market or a currency.
	amountShape   = regexp.MustCompile(`^-\d|\.\d*[1-9]|%$|^[1-9][\d,]{3,}$`)
	mainlandVenue = regexp.MustCompile(`(?i)^(?:[沪深京上][AB市]股?|(?:上海|深圳|北京)(?:[AB]股?)?|[上深北]交所|sh|sz|bj)$`)
	yuanWord      = regexp.MustCompile(`(?i)^(?:人民币|cny|rmb)$`)
	shareholder   = regexp.MustCompile(`^(?:[A-Z]\d{9}|0\d{9})$`)
	fraction      = regexp.MustCompile(`^-?\d+\.\d*[1-9]0*$`)
	threeDigits   = regexp.MustCompile(`^\d{3}(?:\.\d+)?$`)
)

func errSlid(evidence error) error {
	return fault.Invalid.New("cells_slid", "",
		"the cells seem to have slid out of their columns, as %v: correct the row, or export the file again", evidence)
}

// alignment tells the rows whose cells have slid, because a separator or a cell was lost or added.
type alignment struct {
	table   *table.Table
	amounts amounts
	// The places of these columns are -1 if the file has none.
	quantity, cost, price, value int
	// figures, counts of units and accounts mark the columns whose headings say that they hold those.
	figures, counts, accounts []bool

	// What the rows show of the way that the file is written.
	rows         int
	widths       map[int]int // how many rows have each
	keepsBlanks  bool        // a row has the delimiters of its empty last cells
	wordedMarket bool        // a row names its market
	balances     bool        // a row's value is its quantity times its price
}

func newAlignment(t *table.Table, amounts amounts) (*alignment, error) {
	a := &alignment{table: t, amounts: amounts, widths: map[int]int{}}
	a.quantity, a.cost = quantityColumn.Index(t.Row), slices.Index(t.Cells, t.Heading(amounts.costColumn))
	a.price, a.value = priceColumn.Index(t.Row), valueColumn.Index(t.Row)
	if amounts.costColumn == "" {
		a.cost = -1
	}
	for _, heading := range t.Cells {
		heading = strings.Join(strings.Fields(width.Fold.String(heading)), "")
		a.figures = append(a.figures, figureHeading.MatchString(heading))
		a.counts = append(a.counts, countHeading.MatchString(heading))
		a.accounts = append(a.accounts, accountHeading.MatchString(heading))
	}
	return a, t.Each(func(row table.Row, kind table.Kind) error {
		if kind == table.Data && len(row.Cells) > 1 {
			a.rows++
			a.widths[row.Width()]++
			a.keepsBlanks = a.keepsBlanks || len(row.Cells) < len(t.Cells) && row.Width() >= len(t.Cells)
			a.wordedMarket = a.wordedMarket || mainlandVenue.MatchString(t.Cell(row, colMarket))
			a.balances = a.balances || a.balanced(row, 0, 0)
		}
		return nil
	})
}

// check returns an error if a row's cells are not under their headings.
func (a *alignment) check(row table.Row, held instrumentCells) error {
	if err := a.checkKinds(row, held); err != nil {
		return err
	}
	if a.balanced(row, 0, 0) {
		return nil
	}
	if err := a.checkCount(row, held); err != nil || !held.isInYuan() {
		return err
	}
	return a.checkValue(row)
}

// checkKinds looks for a cell that plainly belongs under another heading.
func (a *alignment) checkKinds(row table.Row, held instrumentCells) error {
	for i, cell := range row.Cells {
		isVenue := mainlandVenue.MatchString(cell)
		if a.figures[i] && (isVenue || yuanWord.MatchString(cell) || shareholder.MatchString(cell)) ||
			a.accounts[i] && (isVenue || fraction.MatchString(cell)) ||
			a.counts[i] && i != a.quantity && fraction.MatchString(cell) && !a.hasAllCells(row) && held.tradesWhole() {
			return errSlid(fault.Say("slid_column", "column %d holds something other than its heading says", i+1))
		}
	}
	name := a.table.Cell(row, colName)
	switch {
	case plainFigure.MatchString(name) && name != held.code && !a.hasAllCells(row):
		return errSlid(fault.Say("slid_name", "the name is a number"))
	case amountShape.MatchString(held.market), a.wordedMarket && plainFigure.MatchString(held.market):
		return errSlid(fault.Say("slid_market_number", "the market is a number"))
	case yuanWord.MatchString(held.market), shareholder.MatchString(held.market):
		return errSlid(fault.Say("slid_market", "the market is a currency or an account"))
	case amountShape.MatchString(held.currency), mainlandVenue.MatchString(held.currency),
		shareholder.MatchString(held.currency):
		return errSlid(fault.Say("slid_currency", "the currency is an amount, a market or an account"))
	}
	return nil
}

func (a *alignment) hasAllCells(row table.Row) bool { return len(row.Cells) == len(a.table.Cells) }

// checkCount judges a row with fewer or more cells than the others. People who
// type a table leave out its last cells, so the count alone is no proof.
func (a *alignment) checkCount(row table.Row, held instrumentCells) error {
	t := a.table
	last := len(t.Cells) - 1
	// Nobody types these columns.
	exported := (a.figures[last] || a.accounts[last]) && last != a.cost && last != a.quantity
	usual := t.Width()
	if a.widths[usual] == 0 && a.rows > 1 {
		usual = len(t.Cells) // only the header ends in a delimiter
	}
	quantity := a.figure(row, a.quantity)
	switch {
	case row.Width() > usual && a.widths[row.Width()] < max(a.rows, 2) && a.overflows(row):
		return errSlid(fault.Say("slid_cell_count",
			"the row has %d cells under a header of %d", row.Width(), usual))
	case a.hasAllCells(row):
	case 0 < row.Width() && row.Width() < usual && (exported || a.keepsBlanks && len(t.Cells) > table.HandTypedColumns):
		return errSlid(fault.Say("slid_cell_count",
			"the row has %d cells under a header of %d", row.Width(), usual))
	case quantity != math.Trunc(quantity) && a.amounts.quantityUnit == "" && held.tradesWhole():
		return errSlid(fault.Say("slid_fraction", "the quantity is a fraction and the last cell is empty"))
	}
	return nil
}

// overflows reports whether a row's extra delimiter is more than a stray one at its end.
func (a *alignment) overflows(row table.Row) bool {
	at, cost := a.quantity, a.cost
	if at+1 < len(row.Cells) && len(row.Cells[at]) <= 3 && threeDigits.MatchString(row.Cells[at+1]) &&
		row.Cells[at] != row.Cells[at+1] {
		return true // an unquoted 1,500
	}
	costMoved := cost >= 0 && cost+1 < len(row.Cells) && row.Cells[cost] == "" && a.figure(row, cost+1) != 0
	return costMoved || a.hasAllCells(row) && a.keepsBlanks
}

var errUnbalanced = errSlid(fault.Say("slid_value", "the value is not the quantity times the price"))

// checkValue judges a row whose value is not its quantity times its price.
func (a *alignment) checkValue(row table.Row) error {
	for _, from := range []int{a.quantity, a.price, a.value} {
		if a.balanced(row, from, -1) && !a.hasAllCells(row) || a.balanced(row, from, 1) {
			return errUnbalanced
		}
	}
	quantity, price, value := a.figure(row, a.quantity), a.figure(row, a.price), a.figure(row, a.value)
	if a.balances && price != 0 && a.value >= len(row.Cells) {
		return errSlid(fault.Say("slid_no_value", "the row ends before its value"))
	}
	if !a.balances || price*value == 0 || near(quantity, value) {
		return nil // new shares have no value yet, and a money fund shows its yield as its price
	}
	// After the day's trades, a broker may value another of the row's quantities, or their sum.
	for i := range row.Cells {
		other := a.figure(row, i)
		explains := near(other*price, value) || near((quantity+other)*price, value) || near((quantity-other)*price, value)
		if explains && i != a.price && i != a.value && i != a.cost {
			return nil
		}
	}
	return errUnbalanced
}

// balanced reports whether a row's value is its quantity times its price, when the
// cells from one column on are taken from that many columns to the right.
func (a *alignment) balanced(row table.Row, from, shift int) bool {
	figure := func(at int) float64 {
		if at >= from && at >= 0 {
			at += shift
		}
		return a.figure(row, at)
	}
	value := figure(a.value)
	if value == 0 {
		return false
	}
	product := figure(a.quantity) * figure(a.price)
	if shift != 0 {
		return near(product, value)
	}
	// Bonds and shares may be counted in lots, and either side in ten thousands.
	scales := []float64{1, 10, 100, 1e4, 1e-4}
	return slices.ContainsFunc(scales, func(scale float64) bool { return near(product*scale, value) })
}

// lotSize returns how many units the quantity counts as one, where only the row's value shows that it is in lots.
func (a *alignment) lotSize(row table.Row, symbol market.Symbol) int64 {
	lot, value := symbol.Kind().LotSize(), a.figure(row, a.value)
	product := a.figure(row, a.quantity) * a.figure(row, a.price)
	if a.amounts.quantityUnit == "" && lot > 1 && value != 0 && near(product*float64(lot), value) {
		return lot
	}
	return 1
}

func near(a, b float64) bool { return math.Abs(a-b) <= valueTolerance*math.Abs(b) }

// figure returns the number in a column, or 0.
func (a *alignment) figure(row table.Row, column int) float64 {
	if column < 0 || column >= len(row.Cells) {
		return 0
	}
	n, _ := a.amounts.style.Parse(row.Cells[column])
	return n.InexactFloat64()
}

// tradesWhole reports whether the row is of a listed instrument, of which nobody holds a fraction.
func (c instrumentCells) tradesWhole() bool {
	symbol, err := c.symbol()
	return err == nil && symbol.Kind() != market.KindFund && symbol.Kind() != market.KindLOF &&
		!c.couldBeFund(symbol)
}
