package table

import (
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
	"golang.org/x/net/html"

	"wxadvisor/internal/platform/fault"
)

// HTML's own limits.
const maxColspan, maxRowspan = 1000, 65534

// maxTokenBytes leaves room for a script or an embedded picture.
const maxTokenBytes = 8 << 20

var markupStart = regexp.MustCompile(`(?i)^\s*<(\?xml|!doctype|!--|html|head|meta|style|body|div|table)`)

// htmlTable collects the rows of all of a page's tables, which is how many web
// systems write an ".xls". It streams, and end tags are optional.
type htmlTable struct {
	out   *sink
	size  int // of the row's text, in bytes
	line  int
	inRow bool
	cells []string
	text  strings.Builder
	open  int         // index of the cell being read, or -1
	taken map[int]int // column to the last line that a cell above covers
}

func readHTML(text io.Reader, out *sink) error {
	t := htmlTable{out: out, open: -1, taken: map[int]int{}}
	tokens := html.NewTokenizer(text)
	tokens.SetMaxBuf(maxTokenBytes)
	for tokens.Next() != html.ErrorToken {
		token := tokens.Token()
		var err error
		switch {
		case token.Type == html.TextToken && t.open >= 0:
			t.text.WriteString(token.Data)
			if t.size += len(token.Data); t.size > maxRowBytes {
				err = Row{Line: t.line}.At(errLongRow)
			}
		case token.Type == html.TextToken || token.Type == html.CommentToken:
		case token.Data == "br" && t.text.Len() < maxRowBytes:
			t.text.WriteByte(' ')
		case token.Data == "td" || token.Data == "th":
			if t.endCell(); token.Type != html.EndTagToken {
				err = t.startCell(token)
			}
		case token.Data == "tr" || token.Data == "table":
			if err = t.endRow(); token.Data == "tr" && token.Type != html.EndTagToken {
				t.startRow()
			}
		case (token.Data == "script" || token.Data == "style") && token.Type == html.StartTagToken:
			tokens.Next() // its text
		}
		if err != nil {
			return err
		}
	}
	if err := tokens.Err(); errors.Is(err, html.ErrBufferExceeded) {
		return fault.Say("html_token_too_long",
			"the page has a tag or a text of more than %d bytes: save it as xlsx or CSV", maxTokenBytes)
	} else if !errors.Is(err, io.EOF) {
		return err
	}
	if err := t.endRow(); err != nil || out.hasRows {
		return err
	}
	return fault.Say("html_without_table", "this web page or XML file holds no HTML table: save it as xlsx or CSV")
}

func (t *htmlTable) startRow() { t.line, t.inRow = t.line+1, true }

// startCell leaves blanks where cells are merged, so that later ones keep their columns.
func (t *htmlTable) startCell(tag html.Token) error {
	if !t.inRow {
		t.startRow()
	}
	before := len(t.cells)
	for t.taken[len(t.cells)] >= t.line {
		t.cells = append(t.cells, "")
	}
	t.open = len(t.cells)
	t.text.Reset()
	lastLine := t.line + min(spanOf(tag, "rowspan"), maxRowspan) - 1
	for range min(spanOf(tag, "colspan"), maxColspan) {
		if lastLine > t.line {
			t.taken[len(t.cells)] = lastLine
		}
		t.cells = append(t.cells, "")
	}
	if len(t.cells) > excelize.MaxColumns { // a spreadsheet may write its empty cells too
		return Row{Line: t.line}.At(errWideRow)
	}
	return t.out.add(Row{}, len(t.cells)-before)
}

func (t *htmlTable) endCell() {
	if t.open >= 0 {
		t.cells[t.open], t.open = strings.Join(strings.Fields(t.text.String()), " "), -1
	}
}

func (t *htmlTable) endRow() error {
	t.endCell()
	row := newRow(t.line, t.cells)
	t.cells, t.inRow, t.size = nil, false, 0
	return t.out.add(row, 0)
}

func spanOf(tag html.Token, attribute string) int {
	for _, a := range tag.Attr {
		if a.Key == attribute {
			n, _ := strconv.Atoi(a.Val)
			return max(n, 1)
		}
	}
	return 1
}
