package entry

import (
	"regexp"
	"strings"

	"github.com/shopspring/decimal"

	"wxadvisor/internal/market"
)

// digits allows no leading zero, so that a code is not taken for a number.
const digits = `((?:0|[1-9]\d{0,12}|[1-9]\d{0,2}(?:,\d{3}){1,4})(?:\.\d{1,12})?)`

var (
	quantityPattern = regexp.MustCompile(`^` + digits + ` ?(万?)([股份手张]?)$`)
	sumPattern      = regexp.MustCompile(`^¥?` + digits + ` ?([万亿]?)[元块]?$`)
	costPattern     = regexp.MustCompile(`^(-?)` + digits + ` ?[元块]?$`)
)

// quantity is a number of units or of lots, as written.
type quantity struct {
	number decimal.Decimal
	lots   bool
}

func foldNumber(text string) string { return strings.ReplaceAll(fold(text), "。", ".") }

func number(matched string) decimal.Decimal {
	return decimal.RequireFromString(strings.ReplaceAll(matched, ",", ""))
}

func parseQuantity(text string) (quantity, error) {
	parts := quantityPattern.FindStringSubmatch(foldNumber(text))
	if parts == nil {
		return quantity{}, mistakef("数量%s无法识别。请填写现在持有的总股数或份额（不是金额或增减量），例如 1000 或 10手。", quoted(text))
	}
	q := quantity{number: number(parts[1]), lots: parts[3] == "手"}
	if parts[2] != "" {
		q.number = q.number.Shift(4)
	}
	return q, nil
}

// of returns the quantity in shares, fund units or bonds.
func (q quantity) of(symbol market.Symbol) (decimal.Decimal, error) {
	units, kind := q.number, symbol.Kind()
	if q.lots {
		if kind.LotSize() == 0 {
			return units, mistakef("%s 不按“手”计数，请直接填写份额。", symbol)
		}
		units = units.Mul(decimal.NewFromInt(kind.LotSize()))
	}
	// An LOF can also be bought at its NAV, in fractions of a unit.
	if !units.IsInteger() && kind != market.KindFund && kind != market.KindLOF {
		return units, mistakef("%s 的数量应为整数，您填写的是 %s。数量在前，成本价在后。", symbol.Code(), units)
	}
	return units, nil
}

func parseCost(text string) (decimal.NullDecimal, error) {
	if text = foldNumber(text); text == "" {
		return decimal.NullDecimal{}, nil
	}
	parts := costPattern.FindStringSubmatch(text)
	if parts == nil {
		return decimal.NullDecimal{}, mistakef("成本价%s无法识别。请填写每股或每份的价格，例如 3.95。", quoted(text))
	}
	return decimal.NewNullDecimal(number(parts[1] + parts[2])), nil
}

// ParseSum reads a sum of money in yuan, such as 100,000, 10万 or 1亿, down to the fen. An empty one is zero.
// The error is a Mistake.
func ParseSum(text string) (decimal.Decimal, error) {
	if text = foldNumber(text); text == "" {
		return decimal.Zero, nil
	}
	parts := sumPattern.FindStringSubmatch(text)
	if parts == nil {
		return decimal.Zero, mistakef("金额%s无法识别。请填写人民币金额，例如 100000 或 10万。", quoted(text))
	}
	sum := number(parts[1]).Shift(map[string]int32{"万": 4, "亿": 8}[parts[2]])
	if sum.GreaterThan(decimal.New(1, 10)) {
		return decimal.Zero, mistakef("金额不能超过 100 亿元。")
	}
	return sum.Truncate(2), nil
}
