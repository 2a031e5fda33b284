package market

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
)

// Symbol identifies an instrument by exchange and code, as in "sh510300". Six
// digits alone are not an identity: 000001 is an index, a bank and a fund.
type Symbol string

// Exchange is the prefix of a Symbol.
type Exchange string

// The mainland exchanges.
const (
	Shanghai Exchange = "sh"
	Shenzhen Exchange = "sz"
	Beijing  Exchange = "bj"
)

// OffExchange is the prefix of open-end funds, which are dealt at their NAV.
const OffExchange Exchange = "of"

// Kind is the class of an instrument, as its code range tells it.
type Kind string

// The kinds of instrument. KindOther is a code in no range that we know.
const (
	KindStock       Kind = "stock"
	KindETF         Kind = "etf"
	KindLOF         Kind = "lof"
	KindREIT        Kind = "reit"
	KindIndex       Kind = "index"
	KindConvertible Kind = "convertible"
	KindFund        Kind = "fund" // open-end
	KindOther       Kind = "other"
)

const (
	codeDigits    = 6
	maxTypedBytes = 64
)

// codeRanges is in order of preference for a bare code, so 000xxx is a
// Shenzhen stock before it is a Shanghai index.
var codeRanges = []struct {
	exchange Exchange
	kind     Kind
	prefixes []string
}{
	{Shenzhen, KindStock, []string{"00", "20", "30"}},
	{Shenzhen, KindETF, []string{"15"}},
	{Shenzhen, KindLOF, []string{"16", "184"}},
	{Shenzhen, KindREIT, reitsInShenzhen},
	{Shenzhen, KindIndex, []string{"399"}},
	{Shenzhen, KindConvertible, []string{"12"}},
	{Shanghai, KindStock, []string{"60", "688", "689", "900"}},
	{Shanghai, KindREIT, []string{"508"}},
	{Shanghai, KindLOF, []string{"50"}},
	{Shanghai, KindETF, []string{"5"}},
	{Shanghai, KindIndex, []string{"000"}},
	{Shanghai, KindConvertible, []string{"11"}},
	{Beijing, KindStock, []string{"920", "43", "83", "87", "88"}},
	{Beijing, KindConvertible, []string{"810"}},
	{Beijing, KindIndex, []string{"899"}},
}

// reitsInShenzhen leaves out 1800, where the codes are open-end funds'.
var reitsInShenzhen = []string{"1801", "1802", "1803", "1804", "1805", "1806", "1807", "1808", "1809", "181"}

// onlyListedETFs are the ranges of ETFs that no open-end fund shares.
var onlyListedETFs = []string{
	"158", "159", "510", "511", "512", "513", "514", "515", "516", "517", "518",
	"520", "526", "551", "561", "562", "563", "588", "589",
}

// ambiguousCodes are widely followed Shanghai indices whose digits also name a
// Shenzhen stock. A wrong guess would return valid prices of something else.
var ambiguousCodes = []string{
	"000001", "000009", "000010", "000016", "000510", "000688", "000698",
	"000852", "000903", "000905", "000906", "000922", "000985",
}

// csi300 is in Shenzhen's stock range, but no stock has it.
const csi300 = "000300"

var spelling = regexp.MustCompile(`^(?:([a-z]+)[.:_ ]?|([01])\.)?(\d+)(?:[. ]?([a-z]+))?$`)

// ParseSymbol reads a code as people and vendors write it: sh510300, SH510300,
// sh.510300, 510300.SH, 510300.SS, 510300.XSHG, 1.510300 or bare 510300, in
// half or full width. An open-end fund must be marked as one: of110022,
// 110022.OF, jj110022 or f_110022. It never guesses: a bare code that names two
// listed instruments, or has lost its leading zeros, is an error that lists the
// choices. Its errors are safe to show to whoever typed the code.
func ParseSymbol(typed string) (Symbol, error) {
	if len(typed) > maxTypedBytes {
		return "", fault.Say("code_too_long", "an instrument code is at most %d bytes long", maxTypedBytes)
	}
	text := strings.ToLower(strings.TrimSpace(width.Fold.String(typed)))
	if text == "" {
		return "", fault.Say("code_empty", "the instrument code is empty")
	}
	malformed := func() (Symbol, error) {
		return "", fault.Say("not_a_code", "%q is not an instrument code: write it like 510300 or sh510300", typed)
	}
	parts := spelling.FindStringSubmatch(strings.ReplaceAll(text, "。", "."))
	if parts == nil {
		return malformed()
	}
	prefix, code, suffix := parts[1]+parts[2], parts[3], parts[4]
	if len(code) > codeDigits || prefix != "" && suffix != "" {
		return malformed()
	}

	var choices []Symbol
	padded := strings.Repeat("0", codeDigits-len(code)) + code
	switch prefix + suffix {
	case "":
		choices = bareChoices(padded)
	case "sh", "ss", "sse", "xshg", "1":
		choices = []Symbol{Shanghai.symbol(padded)}
	case "sz", "szse", "xshe":
		choices = []Symbol{Shenzhen.symbol(padded)}
	case "bj", "bse":
		choices = []Symbol{Beijing.symbol(padded)}
	case "0": // Eastmoney files Beijing under Shenzhen's number.
		choices = []Symbol{Shenzhen.symbol(padded)}
		if bj := Beijing.symbol(padded); bj.Kind() != KindOther {
			choices = []Symbol{bj}
		}
	case "of", "jj", "f":
		choices = []Symbol{OffExchange.symbol(padded)}
	}

	switch {
	case len(choices) == 0:
		return malformed()
	case padded != code:
		return "", fault.Say("code_too_short",
			"%q has fewer than six digits: if it lost its leading zeros, write %s", typed, describeChoices(choices))
	case len(choices) > 1:
		return "", fault.Say("code_ambiguous", "%q is ambiguous: write %s", typed, describeChoices(choices))
	}
	return choices[0], nil
}

func bareChoices(code string) []Symbol {
	if code == csi300 {
		return []Symbol{Shanghai.symbol(code)}
	}
	if slices.Contains(ambiguousCodes, code) {
		return []Symbol{Shanghai.symbol(code), Shenzhen.symbol(code)}
	}
	for _, r := range codeRanges {
		if hasAnyPrefix(code, r.prefixes) {
			return []Symbol{r.exchange.symbol(code)}
		}
	}
	return nil
}

// ListedSymbol returns the listed instrument with a six-digit code, or "". Indices are left
// out, so 000001 is Ping An Bank and not the Shanghai Composite.
func ListedSymbol(code string) Symbol {
	for _, r := range codeRanges {
		if r.kind != KindIndex && hasAnyPrefix(code, r.prefixes) {
			return r.exchange.symbol(code)
		}
	}
	return ""
}

// IsOnlyListedFund reports whether s is an ETF or a REIT whose digits no open-end fund has.
func (s Symbol) IsOnlyListedFund() bool {
	return s.Kind() == KindREIT || s.Kind() == KindETF && hasAnyPrefix(s.Code(), onlyListedETFs)
}

// JoinSymbols is strings.Join for symbols.
func JoinSymbols(symbols []Symbol, separator string) string {
	return strings.Join(collect.Map(symbols, func(s Symbol) string { return string(s) }), separator)
}

func describeChoices(choices []Symbol) error {
	describe := func(s Symbol) error { return fault.Say("code_of_kind", "%s (%s)", s, s.Kind()) }
	return fault.Choices(collect.Map(choices, describe)...)
}

func hasAnyPrefix(code string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(code, p) })
}

func (e Exchange) symbol(code string) Symbol { return Symbol(string(e) + code) }

var canonical = regexp.MustCompile(`^(sh|sz|bj|of)\d{6}$`)

// wellFormed keeps a Symbol made without ParseSymbol out of a feed's batch.
func (s Symbol) wellFormed() bool { return canonical.MatchString(string(s)) }

// Exchange returns where the instrument is listed.
func (s Symbol) Exchange() Exchange { return Exchange(s[:min(2, len(s))]) }

// Code returns the six digits.
func (s Symbol) Code() string { return string(s[min(2, len(s)):]) }

// Kind classifies the instrument by its code range.
func (s Symbol) Kind() Kind {
	if s.Exchange() == OffExchange {
		return KindFund
	}
	for _, r := range codeRanges {
		if r.exchange == s.Exchange() && hasAnyPrefix(s.Code(), r.prefixes) {
			return r.kind
		}
	}
	return KindOther
}

// IsListedFund reports whether the kind is a fund that trades on an exchange.
func (k Kind) IsListedFund() bool { return k == KindETF || k == KindLOF || k == KindREIT }

// LotSize is how many shares, units or bonds make a lot (手), or 0 for a kind that is not dealt in lots.
func (k Kind) LotSize() int64 {
	switch k {
	case KindStock, KindETF, KindLOF, KindREIT:
		return 100
	case KindConvertible:
		return 10
	default:
		return 0
	}
}
