package holdingsfile

import "wxadvisor/internal/platform/fault"

// skipReason is why a row is left out without being a mistake.
type skipReason struct{ error }

func (s skipReason) Unwrap() error { return s.error }

var (
	skipSummary     = skipReason{fault.Say("row_summary", "a total, a summary or a note")}
	skipNotHeld     = skipReason{fault.Say("row_not_held", "no quantity is held")}
	skipBookkeeping = skipReason{fault.Say("row_bookkeeping",
		"cash, a repo or a bookkeeping entry, not an investment")}
	skipForeign = skipReason{fault.Say("row_foreign",
		"listed in Hong Kong or abroad, which is not supported")}
	skipShortCode = skipReason{fault.Say("row_short_code",
		"taken for a Hong Kong share, which is not supported: if it is not one, write all six digits, as in 000700 or 005827.OF")}
	skipUnlisted      = skipReason{fault.Say("row_unlisted", "not listed yet, or delisted, so it has no price")}
	skipOtherCurrency = skipReason{fault.Say("row_other_currency",
		"not priced in yuan, which is not supported")}
)
