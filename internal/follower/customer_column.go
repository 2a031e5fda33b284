package follower

import (
	"regexp"
	"strings"

	"wxadvisor/internal/platform/fault"
)

// spreadsheetDigits is how many digits of a number a spreadsheet keeps; the rest become zeros.
const spreadsheetDigits = 15

var (
	reformattedNumber = regexp.MustCompile(
		`(?i)^(\d+[.,]\d+E[-+]?\d+|\d+E[-+]\d+|\d+[.,]0+|\d{1,3}(,\d{3})+(\.\d+)?)$`)
	missingValue = regexp.MustCompile(`(?i)^(#+|#N/A|#[A-Z/0]+[!?]|N/?A|NULL|NaN|None|\\N|[-—/]+|无)$`)
)

// IsMissingValue reports whether a cell only says that there is no value, as 无, - and #N/A do.
func IsMissingValue(cell string) bool { return missingValue.MatchString(cell) }

// CustomerColumn checks the customer ids of one file, which a spreadsheet may have damaged.
// It must See every cell of the column first, as rounding shows only across them all.
type CustomerColumn struct {
	// zeros counts the digits past spreadsheetDigits in the long numbers, while they are all zeros.
	zeros   int
	precise bool
}

// See takes a cell as evidence.
func (c *CustomerColumn) See(id string) {
	if isLongNumber(id) {
		c.zeros += len(id) - spreadsheetDigits
		c.precise = c.precise || strings.Trim(id[spreadsheetDigits:], "0") != ""
	}
}

// rounded reports whether the long numbers all end in zeros, and in too many for chance.
func (c CustomerColumn) rounded() bool { return !c.precise && c.zeros >= 3 }

// Check reports a cell that cannot be the id that the firm gave.
func (c CustomerColumn) Check(id string) error {
	switch {
	case reformattedNumber.MatchString(id), c.rounded() && isLongNumber(id):
		return fault.Invalid.New("customer_id_reformatted", colCustomer,
			"customer id %.70q was changed by a spreadsheet: export it again with the column formatted as text", id)
	case missingValue.MatchString(id):
		return fault.Invalid.New("customer_id_placeholder", colCustomer,
			"%.70q is not a customer id: leave the cell empty if there is none", id)
	case !ValidUserID(id):
		return fault.Invalid.New("customer_id_malformed", colCustomer,
			"customer id %.70q must have at most %d bytes and no spaces", id, maxUserIDBytes)
	}
	return nil
}

func isNumber(s string) bool { return strings.Trim(s, "0123456789") == "" }

func isLongNumber(s string) bool { return len(s) > spreadsheetDigits && isNumber(s) }
