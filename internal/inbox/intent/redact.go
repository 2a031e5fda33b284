package intent

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"wxadvisor/internal/market/names"
	"wxadvisor/internal/platform/hanzi"
)

const (
	// maxShown is how many characters of a message a model sees.
	maxShown = 200
	// hidden stands for whatever was removed.
	hidden = "□"

	numerals = `[零〇一二两三四五六七八九十百千万亿幺壹贰叁肆伍陆柒捌玖拾佰仟]`
)

var (
	// introduced is what follows words that announce a name or an address, to the end of its clause.
	introduced = regexp.MustCompile(`(我叫|我姓|本人|姓名|名字|叫我|户名|联系人|昵称|微信[号名]|地址|住址|[我家]住)[\s:是叫为]*[^,。;!?\n]+|` +
		`(我是|这里是)\s*[^不否想要在该说问买卖,。;!?\n][^,。;!?\n]*`)
	titled = regexp.MustCompile(`\p{Han}{1,3}(先生|女士|小姐)`)
	// labelled is an identifier by its label, even if it is also an instrument's code.
	labelled = regexp.MustCompile(`(号|账户|帐户|绑定码?|[密证]码|电话|手机|微信|qq|id)[\s:是为]*[a-z\p{Nd}][a-z\p{Nd}_-]*`)
	amount   = regexp.MustCompile(`\p{Nd}[\p{Nd},.]*\s*([万千亿元块股手份])|` + numerals + `+多?([万千百亿元块股手份成])|` +
		numerals + `(?:[ -]?` + numerals + `){2,}`)
	// token is any run of Latin letters and digits, with what joins the parts of an address or a number.
	token = regexp.MustCompile(`[\p{Latin}\p{Nd}]+(?:[-_.@+:/ ]+[\p{Latin}\p{Nd}]+)*`)
	// term is too short or too common to identify anyone.
	term = regexp.MustCompile(`^(?:[a-z]{1,3}|macd|qdii|reits?|stop)$`)
)

// redact returns text without what could identify its writer or their wealth, and at most maxShown characters of it.
// Identifiers have too many forms to list, so every number and Latin word goes, except terms and the codes in mentions.
func redact(text string, mentions []names.Mention) string {
	text = introduced.ReplaceAllString(plain(text), "$1$2"+hidden)
	text = titled.ReplaceAllString(text, hidden+"$1")
	text = labelled.ReplaceAllString(text, "$1"+hidden)
	text = amount.ReplaceAllString(text, hidden+"$1$2")
	isNoCode := func(word string) bool {
		return !slices.ContainsFunc(mentions, func(m names.Mention) bool { return m.IsCode && plain(m.Text) == word })
	}
	text = token.ReplaceAllStringFunc(text, func(found string) string {
		if !term.MatchString(found) && slices.ContainsFunc(strings.Fields(found), isNoCode) {
			return hidden
		}
		return found
	})
	shown := []rune(text)
	return string(shown[:min(len(shown), maxShown)])
}

// plain returns text simplified, in lower case, at its usual width and without invisible characters.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(hanzi.Simplify(r))
	}, norm.NFKC.String(text))
}
