package extract

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"

	"wxadvisor/internal/platform/fault"
)

var (
	hidden      = regexp.MustCompile(`(?i)display\s*:\s*none`)
	breakBefore = regexp.MustCompile(`(?i)break-before\s*:\s*(always|page)`)
	breakAfter  = regexp.MustCompile(`(?i)break-after\s*:\s*(always|page)`)
	declared    = regexp.MustCompile(`(?i)charset\s*=\s*["']?([\w-]+)`)
	whiteSpace  = regexp.MustCompile(`[\s\x{a0}]+`)
)

// HTML reads the visible text of a web page, a table's row to a line. Its
// page-break styles, which EDGAR's filings have, end pages.
func HTML(data []byte) ([]string, error) {
	if label := declared.FindSubmatch(data[:min(1024, len(data))]); label != nil && !utf8.Valid(data) {
		if encoding, name := charset.Lookup(string(label[1])); encoding != nil && name != "utf-8" {
			if converted, err := encoding.NewDecoder().Bytes(data); err == nil {
				data = converted
			}
		}
	}
	source, err := decode(data)
	if err != nil {
		return nil, err
	}
	if source, err = flatten(source, maxMarkup); err != nil {
		return nil, err
	}
	root, err := html.Parse(strings.NewReader(source))
	if err != nil {
		return nil, fault.Invalid.New("unreadable_file.html", "", "its HTML cannot be read: %v", err)
	}
	var text renderer
	text.render(root, false, false)
	return paginate(text.String())
}

type renderer struct {
	bytes.Buffer
	// pageStart is the length of the text at the last page break.
	pageStart int
}

func (r *renderer) render(node *html.Node, inCell, verbatim bool) {
	if node.Type == html.TextNode {
		if verbatim {
			r.WriteString(node.Data)
		} else {
			r.WriteString(whiteSpace.ReplaceAllString(node.Data, " "))
		}
		return
	}
	var style string
	for _, attribute := range node.Attr {
		switch attribute.Key {
		case "style":
			style = attribute.Val
		case "hidden":
			return
		}
	}
	if hidden.MatchString(style) {
		return
	}
	var separator string
	switch node.DataAtom {
	case atom.Head, atom.Script, atom.Style, atom.Template, atom.Noscript:
		return
	case atom.Td, atom.Th:
		separator, inCell = "  ", true
	case atom.Tr:
		separator = "\n"
	case atom.P, atom.Div, atom.Br, atom.Hr, atom.Li, atom.Pre, atom.Table, atom.Section, atom.Blockquote,
		atom.Dt, atom.Dd, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		if separator = "\n"; inCell {
			separator = " "
		}
	}
	if breakBefore.MatchString(style) {
		r.endPage()
	}
	r.separate(separator)
	for child := range node.ChildNodes() {
		r.render(child, inCell, verbatim || node.DataAtom == atom.Pre)
	}
	r.separate(separator)
	if breakAfter.MatchString(style) {
		r.endPage()
	}
}

func (r *renderer) separate(separator string) {
	if !bytes.HasSuffix(r.Bytes(), []byte(separator)) {
		r.WriteString(separator)
	}
}

// endPage ends the page unless it is empty.
func (r *renderer) endPage() {
	if text := bytes.TrimRight(r.Bytes()[r.pageStart:], " \n"); len(text) > 0 && text[len(text)-1] != '\f' {
		r.WriteByte('\f')
	}
	r.pageStart = r.Len()
}
