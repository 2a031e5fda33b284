package input

import (
	"encoding/json"
	"regexp"
	"strings"

	"wxadvisor/internal/platform/fault"
)

// IDs is a list of ids. A JSON number is refused, since it may have lost leading zeros.
type IDs []string

// ID is documented as one id, and read like IDs.
type ID []string

// maxItems bounds a list that has no max of its own.
const maxItems = 100_000

// legalForm finds the comma in a name such as "Tesla, Inc.", which separates nothing.
var legalForm = regexp.MustCompile(`(?i),\s*((?:inc|ltd|llc|corp|co|plc|l\.p|n\.v|s\.a)\b)`)

// Split returns the items of a list that is written with commas, semicolons, tabs or line ends.
func Split(text string) (items []string) {
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(",，、;；\t\r\n", r) }) {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// list reads an array, an array as JSON or Python text, separated text, or a single value.
func (f *field) list(raw json.RawMessage, takesNumbers bool) ([]string, error) {
	l := listReader{limit: f.limit("max", maxItems), takesNumbers: takesNumbers}
	var err error
	switch text, _ := scalar(raw); {
	case !strings.HasPrefix(text, "["):
		err = l.element(raw)
	case json.Valid([]byte(text)):
		err = l.array(text)
	default:
		err = l.python(text)
	}
	f.given = len(l.items) > 0
	return l.items, err
}

type listReader struct {
	limit        int
	takesNumbers bool
	items        []string
}

// array reads an element at a time, so that a list of millions is refused before it is in memory.
func (l *listReader) array(text string) error {
	decoder := json.NewDecoder(strings.NewReader(text))
	_, err := decoder.Token()
	for err == nil && decoder.More() {
		var element json.RawMessage
		if err = decoder.Decode(&element); err == nil {
			err = l.element(element)
		}
	}
	return err
}

// element splits text too, because Dify wraps "a,b" as ["a,b"].
func (l *listReader) element(raw json.RawMessage) error {
	text, _ := scalar(raw)
	if raw[0] != '"' {
		if _, isNumber := finite(raw); !isNumber {
			return fault.Invalid.New("wrong_type.texts", "", "must be text or a list of texts")
		}
		return l.add(text, true)
	}
	for _, item := range l.split(text) {
		if err := l.add(item, false); err != nil {
			return err
		}
	}
	return nil
}

func (l *listReader) python(text string) error {
	inner, closed := strings.CutSuffix(text[1:], "]")
	if !closed {
		return fault.Invalid.New("broken_list", "", "the list is cut short: it has no closing bracket")
	}
	for _, item := range l.split(inner) {
		isNumber := digits.MatchString(item)
		if n := len(item); n >= 2 && item[0] == item[n-1] && (item[0] == '\'' || item[0] == '"') {
			item = strings.TrimSpace(item[1 : n-1])
		}
		if err := l.add(item, isNumber); err != nil {
			return err
		}
	}
	return nil
}

func (l *listReader) split(text string) []string {
	if l.takesNumbers && strings.Contains(text, ",") { // ids are never companies' names
		text = legalForm.ReplaceAllString(text, " $1")
	}
	return Split(text)
}

func (l *listReader) add(item string, isNumber bool) error {
	switch err := checkFilled(item); {
	case item == "" || err != nil:
		return err
	case isNumber && (!l.takesNumbers || !digits.MatchString(item)):
		return fault.Invalid.New("unquoted_number", "",
			"%.70s came as a number, which may have lost leading zeros; put it in quotes", item)
	case strings.ContainsAny(item, `[]{}"\`), strings.Trim(item, "'") != item:
		return fault.Invalid.New("broken_list.piece", "", "%.70q looks like a piece of a broken list", item)
	case len(l.items) == l.limit:
		return tooMany(l.limit)
	}
	l.items = append(l.items, item)
	return nil
}
