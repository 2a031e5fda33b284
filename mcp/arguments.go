package mcp

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	mcpgo "github.com/mark3labs/mcp-go/mcp"
)

const (
	maxArgumentBytes = 64 << 10
	// listPunctuation separates the items of a list written as text. Brackets
	// and quotes are among it so that JSON and Python's str() both read.
	listPunctuation = ",，、;；\n\t[]\"'"
)

// bindArguments fills the struct args. Workflow tools and models are loose with
// types, so it takes any spelling whose meaning is clear, and treats null and
// blank text as absent.
func bindArguments(request mcpgo.CallToolRequest, params []field, args reflect.Value) error {
	var given map[string]json.RawMessage
	if request.BindArguments(&given) != nil {
		return refusal("the arguments must be a JSON object")
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		// Ignoring a misspelt optional argument would silently apply its default.
		if !slices.ContainsFunc(params, func(p field) bool { return p.name == name }) {
			return refusal(fmt.Sprintf("%.40q is not an argument of this tool, which takes %s", name, listNames(params)))
		}
	}
	for _, p := range params {
		if err := p.bind(given[p.name], args.Field(p.index)); err != nil {
			return badArgument(p.name, "%v", err)
		}
	}
	return nil
}

func listNames(params []field) string {
	names := make([]string, len(params))
	for i, p := range params {
		names[i] = p.name
	}
	return strings.Join(names, ", ")
}

func (f field) bind(raw json.RawMessage, target reflect.Value) error {
	if len(raw) > maxArgumentBytes {
		return fmt.Errorf("is larger than %d bytes", maxArgumentBytes)
	}
	if text, ok := scalarText(raw); ok && text == "" {
		if f.required {
			return errors.New("is required")
		}
		if f.schema.Default != nil {
			target.SetInt(int64(*f.schema.Default))
		}
		return nil
	}
	switch target := target.Addr().Interface().(type) {
	case *string:
		return f.bindString(raw, target)
	case *int:
		return f.bindInt(raw, target)
	case *[]string:
		return f.bindList(raw, target)
	default:
		panic(fmt.Sprintf("mcp: cannot bind an argument of type %T", target))
	}
}

func (f field) bindString(raw json.RawMessage, target *string) error {
	text, ok := scalarText(raw)
	if !ok {
		return errors.New("must be a single string")
	}
	if limit := f.schema.MaxLength; limit != nil && utf8.RuneCountInString(text) > *limit {
		return fmt.Errorf("is longer than %d characters", *limit)
	}
	*target = text
	return nil
}

func (f field) bindInt(raw json.RawMessage, target *int) error {
	text, _ := scalarText(raw)
	n, err := strconv.ParseFloat(text, 64)
	switch least, most := f.schema.Minimum, f.schema.Maximum; {
	case err != nil || n != math.Trunc(n):
		return errors.New("must be a whole number")
	case least != nil && n < float64(*least):
		return fmt.Errorf("must be at least %d", *least)
	case most != nil && n > float64(*most):
		return fmt.Errorf("must be at most %d", *most)
	case math.Abs(n) > math.MaxInt32:
		return errors.New("is out of range")
	}
	*target = int(n)
	return nil
}

func (f field) bindList(raw json.RawMessage, target *[]string) error {
	var elements []json.RawMessage
	if json.Unmarshal(raw, &elements) != nil {
		elements = []json.RawMessage{raw}
	}
	// Elements are split too, because Dify wraps "a,b" as ["a,b"].
	for _, element := range elements {
		text, ok := scalarText(element)
		if !ok {
			return errors.New("must be a list of strings")
		}
		for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(listPunctuation, r) }) {
			if item = strings.TrimSpace(item); item != "" {
				*target = append(*target, item)
			}
		}
	}
	switch limit := f.schema.MaxItems; {
	case f.required && len(*target) == 0:
		return errors.New("needs at least one item")
	case limit != nil && len(*target) > *limit:
		return fmt.Errorf("has %d items; the most is %d", len(*target), *limit)
	}
	return nil
}

// scalarText returns a JSON string or number as trimmed text, and null or
// nothing as "". It reports false for any other value.
func scalarText(raw json.RawMessage) (string, bool) {
	var text string
	if len(raw) == 0 || json.Unmarshal(raw, &text) == nil {
		return strings.TrimSpace(text), true
	}
	var number json.Number
	err := json.Unmarshal(raw, &number)
	return number.String(), err == nil
}
