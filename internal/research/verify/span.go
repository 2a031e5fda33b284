package verify

import "wxadvisor/internal/research/filings/mark"

// Span is a run of text: a citation, a figure, a quotation, or the words between them.
type Span struct {
	Text string `json:"text"`
	// Doc and Page are set for a citation.
	Doc      string         `json:"doc,omitempty"`
	Page     int            `json:"page,omitempty"`
	Figure   bool           `json:"figure,omitempty"`
	Quote    bool           `json:"quote,omitempty"`
	Excerpts []mark.Excerpt `json:"excerpts,omitempty" doc:"What a citation's page is cited for."`
	// Doubt is set only in briefs stored by releases that marked what they could not verify.
	Doubt string `json:"doubt,omitempty"`
}

// Citation returns the page that the span cites, if it is a citation.
func (s Span) Citation() (Citation, bool) { return Citation{s.Doc, s.Page}, s.Doc != "" }

func (c Citation) span(excerpts ...mark.Excerpt) Span {
	return Span{Text: c.String(), Doc: c.Doc, Page: c.Page, Excerpts: excerpts}
}

func appendText(spans []Span, text string) []Span {
	if text == "" {
		return spans
	}
	return append(spans, Span{Text: text})
}

// Quotation returns a passage of a filing with its page, after a label that may be empty.
func Quotation(label, passage string, at Citation) []Span {
	if label == "" {
		label = "财报原文"
	}
	citation := at.span(mark.Excerpt{Text: passage})
	return []Span{{Text: label + "："}, {Text: "“" + passage + "”", Quote: true}, {Text: " "}, citation}
}

// Reason says why words of a draft are not in the brief.
type Reason string

// The reasons.
const (
	WrongFigure    Reason = "wrong_figure"
	OtherFiling    Reason = "other_filing"
	Unsupported    Reason = "unsupported"
	QuoteNotFound  Reason = "quote_not_found"
	QuoteUnrelated Reason = "quote_unrelated"
	// Replaced is no fault of the draft: the filing's own sentence stands in place of the words.
	Replaced Reason = "replaced"
)

// Explain returns the reason in Chinese, for staff and for the model.
func (r Reason) Explain() string { return explanations[r] }

var explanations = map[Reason]string{
	WrongFigure:    "科目、年度、正负、单位或数值与报表提取值不符",
	OtherFiling:    "所引文档不是本公司的财报",
	Unsupported:    "不是报表数字，没有原文支持，也不是单纯的观点",
	QuoteNotFound:  "本年度财报的所引页面上没有这句话，或该句不宜引用",
	QuoteUnrelated: "引文与所述内容无关",
	Replaced:       "已改用财报原文",
}

// Omission is words of a draft that were left out.
type Omission struct {
	Text   string `json:"text"`
	Reason Reason `json:"reason" enum:"wrong_figure,other_filing,unsupported,quote_not_found,quote_unrelated,replaced"`
}
