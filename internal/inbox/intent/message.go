package intent

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"wxadvisor/internal/market"
	"wxadvisor/internal/market/names"
	"wxadvisor/internal/platform/hanzi"
)

// maxLength is how many characters of a folded message the rules read. WeChat's own limit is lower.
const maxLength = 1000

// In masked text these stand for a mention. Folding removes them from what the follower wrote.
const (
	instrumentMark = "@"
	indexMark      = "#"
)

// cue is a set of wordings that point the same way. It is matched against folded text, which has a clause to a line:
// a dot stays within its clause, ^ and $ are the ends of a clause, and \A and \z those of the message.
type cue struct{ *regexp.Regexp }

func anyOf(wordings ...string) cue {
	return cue{regexp.MustCompile(`(?m)` + strings.Join(wordings, "|"))}
}

// whole is a cue that must be all of the text.
func whole(wordings ...string) cue { return anyOf(`\A(?:` + strings.Join(wordings, "|") + `)\z`) }

func (c cue) in(text string) bool { return c.MatchString(text) }

func (c cue) removeFrom(text string) string { return c.ReplaceAllString(text, "") }

var (
	// emoticon is how WeChat sends its own faces: [微笑], or /::) in the older form.
	emoticon = regexp.MustCompile(`\[(?:微笑|撇嘴|发呆|得意|流泪|害羞|大哭|尴尬|发怒|调皮|呲牙|惊讶|难过|抓狂|偷笑|愉快|憨笑|疑问|` +
		`晕|衰|擦汗|鼓掌|委屈|可怜|捂脸|苦涩|裂开|叹气|旺柴|玫瑰|爱心|心碎|强|握手|抱拳|合十)\]|/:[!-~]{1,8}`)
	// courtesy adds nothing to what is asked.
	courtesy = anyOf(
		`(?:老师|大师|大神|博主|楼主|小编|各位|大家|您|你)们?好(?:啊|呀)?$|^(?:老师|大师|大神|博主|楼主|小编)`,
		`请问|请教|麻烦[你您]?|劳驾|^请|谢谢[你您了啦]?|多谢|感谢|辛苦了?|^我想?(?:知道|了解|问问?|咨询)|^想(?:知道|了解|问问?)`,
		`(?:能不能|能否|可以)?[帮给替](?:我|忙)|一下|^(?:那么?|还有|另外|再|嗯|哦)`,
		`查询|查看|查查?|搜索|看看|看下|问下|说说|讲讲|分析|点评|诊断|打开|告诉我|我[想要]看?`,
	)
)

// message is a follower's text, prepared for matching cues.
type message struct {
	// text is folded.
	text string
	// masked is text with a mark for each mention, so that the words of a name are not taken for cues.
	masked string
	// core is masked without its courtesies or its breaks between clauses.
	core string
	// mentions has one for each instrumentMark, in order.
	mentions []names.Mention
}

func newMessage(text string, mentions []names.Mention) message {
	m := message{text: fold(text)}
	rest := m.text
	for _, mention := range mentions {
		name := fold(mention.Text)
		before, after, found := strings.Cut(rest, name)
		if !found || name == "" || len(mention.Candidates) == 0 {
			continue
		}
		mark := instrumentMark
		switch {
		case isIndex(mention), indexName.in(name):
			mark = indexMark
		case mention.Doubtful && namesSector(name, after):
			mark = name
		default:
			m.mentions = append(m.mentions, mention)
		}
		m.masked, rest = m.masked+before+mark, after
	}
	m.masked += rest
	m.core = strings.ReplaceAll(courtesy.removeFrom(m.masked), "\n", "")
	return m
}

// isIndex leaves out a code that is also a stock's, since the follower must choose between them.
func isIndex(mention names.Mention) bool {
	isOther := func(i market.Instrument) bool { return i.Symbol.Kind() != market.KindIndex }
	if mention.IsCode {
		return !slices.ContainsFunc(mention.Candidates, isOther)
	}
	return !isOther(mention.Candidates[0])
}

func isDoubtfulSecurity(mention names.Mention) bool {
	return mention.Doubtful && len(mention.Candidates) > 0 && !isIndex(mention)
}

// isLong reports more than one short sentence.
func (m message) isLong() bool {
	const shortSentence = 18
	return length(m.core) > shortSentence
}

func (m message) has(c cue) bool { return c.in(m.masked) }

// fold keeps letters, digits and percent signs, simplified, in lower case and at their usual width, with a clause to
// a line.
func fold(text string) string {
	var folded []rune
	var last rune
	inBreak := false
	for _, r := range emoticon.ReplaceAllString(norm.NFKC.String(text), ",") {
		switch {
		case len(folded) >= maxLength:
			return string(folded)
		case unicode.IsLetter(r), unicode.IsDigit(r), r == '%' && unicode.IsDigit(last):
			if inBreak && len(folded) > 0 {
				folded = append(folded, '\n')
			}
			folded, inBreak = append(folded, unicode.ToLower(hanzi.Simplify(r))), false
		case strings.ContainsRune(",;!?。~\n", r), r == '.' && !unicode.IsDigit(last):
			inBreak = true
		}
		last = r
	}
	return string(folded)
}

func length(text string) int { return utf8.RuneCountInString(text) }

func lastClause(text string) string { return text[strings.LastIndexByte(text, '\n')+1:] }
