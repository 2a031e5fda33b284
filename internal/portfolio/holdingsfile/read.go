package holdingsfile

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/shopspring/decimal"
	"golang.org/x/text/width"

	"wxadvisor/internal/follower"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/portfolio"
	"wxadvisor/internal/tabular/table"
)

var (
	blankWords = []string{"n/a", "na", "null", "none", "nan", "无"}
	totalLabel = regexp.MustCompile(`(?i)^(?:(?:\p{Han}{0,4}(?:[合总小共] *计|汇总)|总记录数|(?:grand |sub)?totals?|sum)(?:$|[:( \d])|(?:人民币|港币|美元) ?:)`)
	// leadingCode tells a row that lost its separators from a note.
	leadingCode = regexp.MustCompile(`(?i)^(?:[a-z]{2}\.?)?\d{6}\b`)
	// longNumber is longer than any number in an instrument's name.
	longNumber = regexp.MustCompile(`[A-Za-z]?\d{7,}[Xx]?`)
)

// file is what has been read of a file.
type file struct {
	table     *table.Table
	amounts   amounts
	codes     codeStyle
	alignment *alignment

	rowErrors, skipped, warnings table.Remarks
	erasedRows                   int
	people                       int
	// hasChanges is set if the file has a position or, for a merge, removes one.
	hasChanges bool
}

// record is a row below the header. Only its exported fields outlast sorting.
type record struct {
	Line     int
	Person   follower.Identity
	Position portfolio.Position // without a symbol if the row was skipped
	// Stranger is set if the customer column names Person, under whose id nothing is kept.
	Stranger bool

	// userID is from the customer column. It is empty if that is, or if badUserID is set.
	userID    string
	badUserID bool
	// note is the row, if it is a note below the holdings.
	note table.Row
	// err is a skipReason or a mistake. It and warning are not reported if the customer was erased.
	err     error
	warning error
}

// newFile fails if the sheets as a whole are unusable.
func newFile(sheets []table.Sheet) (*file, error) {
	t, err := chooseSheet(sheets)
	switch {
	case err != nil:
		return nil, err
	case t.Size > MaxRows:
		return nil, fault.Invalid.New("too_many_rows", "", "the file has more than %d rows", MaxRows)
	case tradeColumn.Heads(t.Row):
		return nil, t.Errorf("%w", errTrades)
	}
	f := &file{table: t}
	if f.amounts, err = newAmounts(t); err != nil {
		return nil, t.Errorf("%w", err)
	}
	if f.alignment, err = newAlignment(t, f.amounts); err != nil {
		return nil, err
	}
	if f.codes, err = codeStyleOf(t); err != nil {
		return nil, err
	}
	if f.amounts.costColumn == "" && vagueCostColumn.Heads(t.Row) {
		f.warnings.Add(t.Line, fault.Invalid.New("cost_heading_vague", "",
			"costs were not read, as the heading could mean a total or one unit: rename it 成本价 (cost) or 总成本 (total_cost)"))
	}
	return f, nil
}

func codeStyleOf(t *table.Table) (codeStyle, error) {
	style := codeStyle{fundColumn: fundHeading.MatchString(t.Heading(colCode))}
	err := t.Each(func(row table.Row, _ table.Kind) error {
		code := t.Cell(row, colCode)
		style.zerosKept = style.zerosKept || len(code) == 6 && code[0] == '0' && bareCode.MatchString(code)
		return nil
	})
	return style, err
}

// chooseSheet finds the one sheet of holdings.
func chooseSheet(sheets []table.Sheet) (chosen *table.Table, _ error) {
	var noHeader error
	for _, sheet := range sheets {
		switch t, err := (table.Layout{Columns: columns, IsTotal: isTotal}).Find(sheet.Rows); {
		case errors.Is(err, table.ErrNoHeader):
			noHeader = cmp.Or(noHeader, err)
		case err != nil:
			return nil, err
		case chosen == nil || chosen.Size == 0:
			chosen = t
		case t.Size > 0:
			return nil, fault.Invalid.New("two_sheets_of_holdings", "",
				"more than one sheet has holdings: put them on one sheet")
		}
	}
	if chosen == nil {
		return nil, explainMissingHeader(sheets, cmp.Or(noHeader, table.ErrEmpty))
	}
	return chosen, nil
}

func isTotal(row table.Row) bool {
	first := slices.IndexFunc(row.Cells, func(cell string) bool { return !isBlank(cell) })
	return first >= 0 && totalLabel.MatchString(width.Fold.String(row.Cells[first]))
}

// records reads every row below the header.
func (f *file) records(visit func(record) error) error {
	return f.table.Each(func(row table.Row, kind table.Kind) error {
		r := record{Line: row.Line, err: skipSummary}
		switch {
		case kind == table.Data:
			r.Position, r.err = f.position(row, &r.warning)
			if id := width.Fold.String(f.table.Cell(row, colUser)); follower.ValidUserID(id) {
				r.userID = id
			} else {
				r.badUserID = id != ""
			}
		case leadingCode.MatchString(row.Cells[0]):
			r.err = errNoQuantity
		}
		if errors.Is(r.err, skipSummary) {
			r.note = row
		}
		return visit(r)
	})
}

// report notes what there is to say of a record, and reports whether it names an
// instrument, or a customer and something skipped.
func (f *file) report(r record) bool {
	reason, skipped := errors.AsType[skipReason](r.err)
	switch {
	case skipped:
		f.skipped.Add(r.Line, r.err)
	case r.err != nil:
		f.rowErrors.Add(r.Line, r.err)
		return false
	case r.warning != nil:
		f.warnings.Add(r.Line, r.warning)
	}
	return r.Position.Symbol != "" || reason != skipSummary && (r.userID != "" || r.badUserID)
}

// position reads a row, or returns a skipReason if it holds nothing. With a quantity of
// zero it also returns the symbol, which a merge then removes. It sets warning if the reading needs a check.
func (f *file) position(row table.Row, warning *error) (none portfolio.Position, err error) {
	cell := func(column string) string { return width.Fold.String(f.table.Cell(row, column)) }
	quantity := cell(colQuantity)
	held := instrumentCells{
		code: cell(colCode), name: cleanName(cell(colName)), market: cell(colMarket),
		currency: cell(colCurrency), codeStyle: f.codes,
	}
	switch {
	case totalLabel.MatchString(held.code), isBlank(held.code) && totalLabel.MatchString(held.name):
		return none, skipSummary
	case held.isBookkeeping():
		return none, skipBookkeeping
	case isBlank(quantity) && !held.hasCode() && !slices.ContainsFunc(row.Cells, leadingCode.MatchString):
		return none, skipSummary
	}
	if err := f.alignment.check(row, held); err != nil && !hongKongCode.MatchString(held.code) {
		return none, err
	}
	if quantity != "" && isBlank(quantity) {
		return none, skipNotHeld
	}

	symbol, err := held.symbol()
	if f.amounts.isZero(quantity) {
		return portfolio.Position{Symbol: symbol}, skipNotHeld
	}
	if err != nil {
		return none, err
	}
	position := portfolio.Position{Symbol: symbol, Name: held.name}
	if position.Quantity, err = f.amounts.quantity(quantity, symbol); err != nil {
		return none, err
	}
	position.Quantity = position.Quantity.Mul(decimal.NewFromInt(f.alignment.lotSize(row, symbol)))
	if !position.Quantity.IsInteger() && held.couldBeFund(symbol) {
		return none, errMaybeFund(symbol, errPartOfAShare)
	}
	if position.Cost, err = f.amounts.cost(cell(f.amounts.costColumn), position.Quantity); err != nil {
		return none, err
	}
	if held.lostZeros() && held.venue() == "" {
		*warning = fault.Invalid.New("code_lost_zeros", colCode,
			"the code lost its leading zeros and was read as %s: check that this is not a Hong Kong share",
			strings.TrimSpace(string(symbol)+" "+held.name))
	}
	if err := position.Check(); err != nil {
		return none, err
	}
	return position, nil
}

// cleanName closes the gaps in names like 万 科A, and drops any account number.
func cleanName(name string) string {
	if isBlank(name) {
		return ""
	}
	gap := " "
	if strings.ContainsFunc(name, func(r rune) bool { return unicode.Is(unicode.Han, r) }) {
		gap = ""
	}
	words := strings.FieldsFunc(name, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	return longNumber.ReplaceAllString(strings.Join(words, gap), "")
}

// isBlank reports whether a cell is empty, a dash, or a word such as "null".
func isBlank(cell string) bool {
	return strings.Trim(cell, "-—–－/") == "" || slices.Contains(blankWords, strings.ToLower(cell))
}
