package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"wxadvisor/internal/market"
)

const maxListItems = 100_000

// userIDs is a list of customer ids or openids.
type userIDs []string

func (u *userIDs) UnmarshalJSON(raw []byte) error {
	return eachItem(raw, func(item string, number bool) error {
		if number {
			return fmt.Errorf("%.70s came as a number, which may have lost leading zeros; put it in quotes", item)
		}
		*u = append(*u, item)
		return nil
	})
}

// userID is documented as one id, and read like a list.
type userID struct{ userIDs }

func (userID) Schema(huma.Registry) *huma.Schema { return &huma.Schema{Type: huma.TypeString} }

// codes is a list of instruments. A number is a code only if it has all six digits.
type codes []market.Symbol

func (c *codes) UnmarshalJSON(raw []byte) error {
	return eachItem(raw, func(item string, number bool) error {
		if number && !digits.MatchString(item) {
			return fmt.Errorf("the number %.70s is not an instrument code; put codes in quotes", item)
		}
		symbol, err := market.ParseSymbol(item)
		*c = append(*c, symbol)
		return err
	})
}

// eachItem reads an array, an array as JSON or Python text, separated text, or a single value.
func eachItem(raw []byte, take func(item string, number bool) error) error {
	l := listReader{take: take}
	s, isText := unquote(raw)
	switch {
	case raw[0] == '[':
		return l.array(raw)
	case !isText || !strings.HasPrefix(s, "["):
		return l.scalar(raw)
	case json.Valid([]byte(s)):
		return l.array([]byte(s))
	}
	return l.python(s)
}

type listReader struct {
	take  func(item string, number bool) error
	count int
}

func (l *listReader) array(raw []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	_, err := decoder.Token()
	for err == nil && decoder.More() {
		var element json.RawMessage
		if err = decoder.Decode(&element); err == nil {
			err = l.scalar(element)
		}
	}
	return err
}

func (l *listReader) scalar(raw []byte) error {
	s, isText := unquote(raw)
	if !isText {
		if raw[0] != '-' && (raw[0] < '0' || raw[0] > '9') {
			return errors.New("must be text or a list of texts")
		}
		return l.item(string(raw), true)
	}
	for item := range strings.FieldsFuncSeq(s, isSeparator) {
		if err := l.item(item, false); err != nil {
			return err
		}
	}
	return nil
}

func (l *listReader) python(s string) error {
	inner, closed := strings.CutSuffix(s[1:], "]")
	if !closed {
		return errors.New("the list is cut short: it has no closing bracket")
	}
	for item := range strings.FieldsFuncSeq(inner, isSeparator) {
		item = strings.TrimSpace(item)
		number := digits.MatchString(item)
		if n := len(item); n >= 2 && item[0] == item[n-1] && (item[0] == '\'' || item[0] == '"') {
			item = item[1 : n-1]
		}
		if err := l.item(item, number); err != nil {
			return err
		}
	}
	return nil
}

func (l *listReader) item(item string, number bool) error {
	if item = strings.TrimSpace(item); item == "" {
		return nil
	}
	if l.count++; l.count > maxListItems {
		return fmt.Errorf("has more than %d items", maxListItems)
	}
	if err := checkResolved(item); err != nil {
		return err
	}
	if strings.ContainsAny(item, `[]{}"'\`) {
		return fmt.Errorf("%.70q looks like a piece of a broken list", item)
	}
	return l.take(item, number)
}

func isSeparator(r rune) bool { return strings.ContainsRune(",，、;；\n", r) }
