package facts

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	maxPassages = 3 // for each category
	// The longest passages, in characters.
	maxPassage        = 400
	maxPassageChinese = 160

	minSentenceWords = 8
	minBodyRunes     = 15
	maxBodyLines     = 12
	maxSectionPages  = 60
)

// risk is one statement of risk.
type risk struct {
	category Category
	weight   int
	page     int
	text     string
}

// Risks returns the risks a document names, the most discussed category first,
// each with up to three passages. It is empty if there is no risk section.
func Risks(doc string, pages []string) []RiskFlag {
	var lines []line
	for i, page := range pages {
		for text := range strings.Lines(page) {
			if text = strings.Trim(strings.Join(strings.Fields(text), " "), "#* "); text != "" {
				lines = append(lines, line{i + 1, text})
			}
		}
	}
	risks := slices.Concat(englishRisks(riskFactors(lines)), chineseRisks(lines))
	slices.SortStableFunc(risks, func(a, b risk) int { return b.weight - a.weight })
	flags, seen := []RiskFlag{}, map[string]bool{}
	for _, r := range risks {
		if seen[r.text] {
			continue
		}
		seen[r.text] = true
		i := slices.IndexFunc(flags, func(f RiskFlag) bool { return f.Category == r.category })
		if i < 0 {
			i, flags = len(flags), append(flags, RiskFlag{Category: r.category})
		}
		if flags[i].Mentions++; flags[i].Mentions <= maxPassages {
			flags[i].Passages = append(flags[i].Passages, Passage{Doc: doc, Page: r.page, Text: r.text})
		}
	}
	slices.SortStableFunc(flags, func(a, b RiskFlag) int { return cmp.Compare(b.Mentions, a.Mentions) })
	return flags
}

var (
	sectionStart = regexp.MustCompile(`(?i)^(item ?1a\W*|(?:item ?3\W*)?d\. )?risk factors\W*$`)
	// sectionEnd needs a title after the number, unlike a running head.
	sectionEnd  = regexp.MustCompile(`(?i)^item ?(?:1[bc]|[2-9]a?)[-.: —–]+[a-z]{3}[^.]*\.?$|^(?:unresolved staff comments|properties|management.s discussion and analysis[a-z ]*)\W*$`)
	sentenceEnd = regexp.MustCompile(`[a-z0-9)”"]{2}[.;]”?(?: |$)|•`)
	warning     = regexp.MustCompile(`\b(?:could|may|might|risks?|adverse(?:ly)?|harm|subject to|exposed?|depends?|dependent|face)\b`)
	// leansBack marks a sentence that makes no sense without the one before.
	leansBack = regexp.MustCompile(`^(?:[^A-Z]|(?:These|This|Such|Those|They|It|Any such|Any of|For example|As a result|In addition|Additionally|Further|Furthermore|Moreover|Also|However)\b)`)
)

// riskFactors returns the longest section so headed, which is not the entry in the table of contents.
func riskFactors(lines []line) (longest []line) {
	for i, l := range lines {
		if !sectionStart.MatchString(l.text) {
			continue
		}
		section := lines[i+1:]
		if end := slices.IndexFunc(section, func(next line) bool {
			return next.page > l.page+maxSectionPages || sectionEnd.MatchString(next.text)
		}); end >= 0 {
			section = section[:end]
		}
		if len(section) > len(longest) {
			longest = section
		}
	}
	return longest
}

// englishRisks favours sentences that stand on their own lines, as a risk's caption does.
func englishRisks(section []line) []risk {
	var (
		risks    []risk
		sentence string
		fresh    bool // the sentence began its line
	)
	for i, l := range section {
		// A passage stays on one page, and takes in no heading.
		if i > 0 && (l.page != section[i-1].page || fresh && sentence == section[i-1].text && len(sentence) < 70 && !leansBack.MatchString(l.text)) {
			sentence = ""
		}
		fresh = fresh || sentence == ""
		rest := l.text
		for end := sentenceEnd.FindStringIndex(rest); end != nil; end = sentenceEnd.FindStringIndex(rest) {
			text := strings.Trim(sentence+" "+rest[:end[1]], " •")
			sentence, rest = "", rest[end[1]:]
			if r, ok := englishRisk(text, l.page, fresh && rest == ""); ok {
				risks = append(risks, r)
			}
			fresh = false
		}
		sentence = strings.TrimSpace(sentence + " " + rest)
	}
	return risks
}

func englishRisk(text string, page int, isCaption bool) (risk, bool) {
	lower := strings.ToLower(text)
	if strings.Count(text, " ") < minSentenceWords-1 || !warning.MatchString(lower) {
		return risk{}, false
	}
	category, hits := classify(lower)
	weight := min(hits, 3)
	if isCaption {
		weight += 3
	}
	if leansBack.MatchString(text) || len(text) > maxPassage {
		weight -= 4
	}
	return risk{category, weight, page, shorten(text, maxPassage)}, hits > 0
}

const numbering = `^(?:[(（][\d一二三四五六七八九十]+[)）][、.．]?|[一二三四五六七八九十]+、|\d+(?:\.\d+)+|\d+[、.．)）]|[①-⑳]) ?`

var (
	numbered    = regexp.MustCompile(numbering + `\p{Han}`)
	riskHeading = regexp.MustCompile(numbering + `([^，。；：:|]{2,30}?风险)(?:$|[：:。])`)
	// riskSection heads a list of risks and is not one itself.
	riskSection = regexp.MustCompile(`面[对临]的(?:主要)?风险|相关的风险`)
	furniture   = regexp.MustCompile(`^[-\d /]+$|[√□]|年度报告(?:全文)?$|\|`)
)

// chineseRisks reads the numbered headings that name a risk, and the text under each.
func chineseRisks(lines []line) []risk {
	var risks []risk
	for i, l := range lines {
		if !strings.Contains(l.text, "风险") {
			continue
		}
		match := riskHeading.FindStringSubmatch(l.text)
		if match == nil || riskSection.MatchString(match[1]) {
			continue
		}
		body, page := l.text[len(match[0]):], l.page
		for _, next := range lines[i+1 : min(len(lines), i+1+maxBodyLines)] {
			if numbered.MatchString(next.text) || body != "" && next.page != page {
				break
			}
			if !furniture.MatchString(next.text) {
				body, page = body+next.text, next.page
			}
		}
		if utf8.RuneCountInString(body) < minBodyRunes {
			continue
		}
		category, _ := classify(match[1])
		risks = append(risks, risk{category: category, page: page, text: shorten(match[1]+"："+body, maxPassageChinese)})
	}
	return risks
}
