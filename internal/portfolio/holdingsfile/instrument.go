package holdingsfile

import (
	"regexp"
	"strings"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
)

// Venues beside the mainland exchanges.
const (
	offExchange = string(market.OffExchange)
	abroad      = "abroad"
)

// venues is in order, so that 沪港通 is not taken for Shanghai.
var venues = []struct {
	venue   string
	written *regexp.Regexp
}{
	{abroad, regexp.MustCompile(`(?i)港|美|H股|hk|hong|nasdaq|nyse|^us$`)},
	{offExchange, regexp.MustCompile(`(?i)场外|开放式|^(of|otc)$`)},
	{string(market.Shanghai), regexp.MustCompile(`(?i)沪|上海|上交|上证|^上a|shanghai|^(sh|ss|sse|xshg)$`)},
	{string(market.Shenzhen), regexp.MustCompile(`(?i)深|shenzhen|^(sz|szse|xshe)$`)},
	{string(market.Beijing), regexp.MustCompile(`(?i)北|京|beijing|^(bj|bse)$`)},
}

var (
	// bareCode allows for the .0 of a code that was kept as a number.
	bareCode      = regexp.MustCompile(`^(\d{1,6})(?:[.,]0{1,2})?$`)
	qualifiedCode = regexp.MustCompile(`(?i)^(?:[a-z]+[.:_ ]?\d{1,6}|[01]\.\d{6}|\d{1,6}[. ]?[a-z]+)$`)
	yuan          = regexp.MustCompile(`(?i)人民币|^(?:cn[yh]|rmb|元|¥|\d+)$`)
	fundHeading   = regexp.MustCompile(`(?i)基金|fund`)

	// Repos, standard bonds, and the codes for registration and voting.
	bookkeepingCode = regexp.MustCompile(`(?i)^(?:s[hz]\.?)?(?:(?:799|204)\d{3}|131[89]\d\d|88888\d|rq88)(?:\.s[hz])?$`)
	bookkeepingName = regexp.MustCompile(`(?i)标准券|指定登记|逆回购|配号$|额度$|^(?:GC|R-)\d{3}$`)
	// An allotment has a code of its own until it is listed, and a delisted share moves to the 400 or 420 range.
	allotmentName = regexp.MustCompile(`(?:发债|配债|申购|配股)$`)
	delistedCode  = regexp.MustCompile(`^4[02]0\d{3}$`)
	cashName      = regexp.MustCompile(`(?i)^(?:现金|人民币|(?:可用)?资金(?:余额)?|cash|cny)$`)

	indexName = regexp.MustCompile(`指数$|^(?:上证|中证|沪深|科创)A?\d+$`)
	bondName  = regexp.MustCompile(`(?i)转|债|EB|CB|bond`)
)

var errIndex = fault.Invalid.New("index_not_held", colCode,
	"this is an index, which cannot be held: give the code of the fund, as in 510300 or 110003.OF")

func errMaybeFund(symbol market.Symbol, doubt error) error {
	return fault.Invalid.New("maybe_open_end_fund", colCode,
		"%[1]s may be an open-end fund, as %[2]v: write %[1]s.OF or %[3]s", symbol.Code(), doubt, symbol)
}

var (
	errNotABond     = fault.Say("name_not_a_bond", "the name is not a convertible bond's")
	errPartOfAShare = fault.Say("shares_are_whole", "shares come in whole numbers")
)

// codeStyle is what a file as a whole says about its codes.
type codeStyle struct {
	// fundColumn is set when the code's heading speaks of funds.
	fundColumn bool
	// zerosKept is set when a six-digit code starts with a zero, so shorter codes have not lost theirs.
	zerosKept bool
}

// instrumentCells are the cells that identify a row's instrument, folded to half width.
type instrumentCells struct {
	code, name, market, currency string
	codeStyle
}

func (c instrumentCells) hasCode() bool {
	return bareCode.MatchString(c.code) || qualifiedCode.MatchString(c.code) || hongKongCode.MatchString(c.code)
}

func (c instrumentCells) isBookkeeping() bool {
	either := func(names *regexp.Regexp) bool { return names.MatchString(c.name) || names.MatchString(c.code) }
	return bookkeepingCode.MatchString(c.code) || either(bookkeepingName) || !c.hasCode() && either(cashName)
}

// digits returns the code if it is written without an exchange.
func (c instrumentCells) digits() string {
	if match := bareCode.FindStringSubmatch(c.code); match != nil {
		return match[1]
	}
	return ""
}

func (c instrumentCells) lostZeros() bool { return c.digits() != "" && len(c.digits()) < 6 }

func (c instrumentCells) padded() string { return strings.Repeat("0", 6-len(c.digits())) + c.digits() }

// venue returns where the row says the instrument is held, or "". Markets given
// as numbers are ignored, as vendors number them differently.
func (c instrumentCells) venue() string {
	for _, v := range venues {
		if v.written.MatchString(c.market) {
			return v.venue
		}
	}
	if c.fundColumn {
		return offExchange
	}
	return ""
}

func (c instrumentCells) isInYuan() bool {
	return !c.isForeign() && !c.isLikelyHongKong() && (isBlank(c.currency) || yuan.MatchString(c.currency))
}

// symbol identifies the instrument. Its error is a skipReason if the row is only to be left out.
func (c instrumentCells) symbol() (symbol market.Symbol, err error) {
	switch {
	case c.isForeign():
		return "", c.named(skipForeign)
	case !isBlank(c.currency) && !yuan.MatchString(c.currency):
		return "", c.named(skipOtherCurrency)
	case c.isLikelyHongKong():
		return "", c.named(skipShortCode)
	case allotmentName.MatchString(c.name), delistedCode.MatchString(c.code) && c.venue() != offExchange &&
		!market.IsFundName(c.name):
		return "", c.named(skipUnlisted)
	case isBlank(c.code):
		return "", fault.Invalid.New("code_missing", colCode, "the code is missing")
	case c.digits() != "":
		symbol, err = c.complete(c.padded())
	default:
		if symbol, err = market.ParseSymbol(c.code); err != nil {
			err = fault.Invalid.New("code_not_mainland", colCode,
				"the code is not that of a mainland instrument: write it like 510300, sz000001 or 110022.OF")
		}
	}
	if err != nil {
		return "", err
	}
	if symbol.Kind() == market.KindIndex {
		return "", errIndex
	}
	// A share's or fund's code under the wrong exchange is a mistake. The exchanges' bond codes overlap.
	usual := market.ListedSymbol(symbol.Code())
	if symbol.Kind() == market.KindOther && usual != "" && usual.Kind() != market.KindConvertible {
		return "", fault.Invalid.New("market_unlike_code", colMarket,
			"the market does not fit the code, which is that of %s", usual)
	}
	return symbol, nil
}

// complete finds the venue of a six-digit code.
func (c instrumentCells) complete(code string) (market.Symbol, error) {
	listed, venue := market.ListedSymbol(code), c.venue()
	kind := listed.Kind()
	namedETF := strings.Contains(c.name, "ETF") && !strings.Contains(c.name, "联接")
	traded := listed.IsOnlyListedFund() || kind == market.KindETF && namedETF
	switch {
	case traded && (venue == "" || venue == offExchange):
		return listed, nil
	case venue != "":
		return market.ParseSymbol(code + "." + venue)
	case kind != market.KindLOF && market.IsFundName(c.name):
		return market.ParseSymbol(code + "." + offExchange)
	case indexName.MatchString(c.name) && kind == market.KindStock:
		return "", errIndex
	case listed == "":
		return "", fault.Invalid.New("code_unknown", colCode,
			"%[1]s is no known stock, listed fund or convertible bond: write %[1]s.OF, %[1]s.SH or %[1]s.SZ", code)
	case kind == market.KindConvertible && c.name != "" && !bondName.MatchString(c.name):
		return "", errMaybeFund(listed, errNotABond)
	}
	if only, err := market.ParseSymbol(code); err == nil && only.Kind() == market.KindIndex {
		return "", errIndex
	}
	return listed, nil
}

// couldBeFund reports whether symbol was chosen by its digits alone, in a range
// that open-end funds share with shares or bonds.
func (c instrumentCells) couldBeFund(symbol market.Symbol) bool {
	isShenzhenStock := symbol.Kind() == market.KindStock && symbol.Exchange() == market.Shenzhen
	return c.digits() != "" && c.venue() == "" && (isShenzhenStock || symbol.Kind() == market.KindConvertible)
}
