package mcp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	mcpgo "github.com/mark3labs/mcp-go/mcp"
)

const (
	maxArgumentBytes = 64 << 10
	// listPunctuation separates the items of a list written as text. Brackets
	// and quotes are among it so that JSON text reads; Python's quotes are trimmed.
	listPunctuation = ",，、;；\n\t[]\""
)

// legalForm finds the comma in a name such as "Tesla, Inc.", which separates nothing.
var legalForm = regexp.MustCompile(`(?i),\s*((?:inc|ltd|llc|corp|co|plc|l\.p|n\.v|s\.a)\b)`)

// document is text that may also be given as the JSON object it would hold.
type document string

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
	case *document:
		if raw[0] == '{' {
			*target = document(raw)
			return nil
		}
		return f.bindString(raw, (*string)(target))
	case *int:
		return f.bindInt(raw, target)
	case *float64:
		return f.bindFloat(raw, target)
	case *bool:
		return bindBool(raw, target)
	case *map[string]float64:
		return f.bindNumbers(raw, target)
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
	n, ok := numberOf(raw)
	if !ok || n != math.Trunc(n) {
		return errors.New("must be a whole number")
	}
	if err := f.checkRange(n); err != nil {
		return err
	}
	if math.Abs(n) > math.MaxInt32 {
		return errors.New("is out of range")
	}
	*target = int(n)
	return nil
}

func (f field) bindFloat(raw json.RawMessage, target *float64) error {
	n, ok := numberOf(raw)
	if !ok {
		return errors.New("must be a number")
	}
	*target = n
	return f.checkRange(n)
}

func (f field) checkRange(n float64) error {
	switch least, most := f.schema.Minimum, f.schema.Maximum; {
	case least != nil && n < float64(*least):
		return fmt.Errorf("must be at least %d", *least)
	case most != nil && n > float64(*most):
		return fmt.Errorf("must be at most %d", *most)
	}
	return nil
}

func bindBool(raw json.RawMessage, target *bool) (err error) {
	text, ok := scalarText(raw)
	if !ok {
		text = string(raw)
	}
	if *target, err = strconv.ParseBool(text); err != nil {
		return errors.New("must be true or false")
	}
	return nil
}

// bindNumbers reads an object, or its JSON as text. It goes entry by entry,
// because decoding into a map would silently drop a repeated key.
func (f field) bindNumbers(raw json.RawMessage, target *map[string]float64) error {
	if text, ok := scalarText(raw); ok {
		raw = json.RawMessage(text)
	}
	entries := json.NewDecoder(bytes.NewReader(raw))
	if open, _ := entries.Token(); open != json.Delim('{') || !json.Valid(raw) {
		return errors.New("must be a JSON object of numbers")
	}
	*target = map[string]float64{}
	for entries.More() {
		var value json.RawMessage
		token, err := entries.Token()
		if err = cmp.Or(err, entries.Decode(&value)); err != nil {
			return err
		}
		key, _ := token.(string)
		n, ok := numberOf(value)
		if !ok {
			return fmt.Errorf("the value of %.40q must be a number", key)
		}
		if _, repeated := (*target)[key]; repeated {
			return fmt.Errorf("%.40q is given twice", key)
		}
		(*target)[key] = n
	}
	if limit := f.schema.MaxEntries; limit != nil && len(*target) > *limit {
		return fmt.Errorf("has %d entries; the most is %d", len(*target), *limit)
	}
	return nil
}

// numberOf reads a finite number, written as one or as text.
func numberOf(raw json.RawMessage) (float64, bool) {
	text, _ := scalarText(raw)
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil && !math.IsNaN(n) && !math.IsInf(n, 0)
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
		if strings.Contains(text, ",") {
			text = legalForm.ReplaceAllString(text, " $1")
		}
		for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(listPunctuation, r) }) {
			if item = strings.Trim(item, " '\r"); item != "" {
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
	if len(raw) > 0 && (raw[0] == '[' || raw[0] == '{') {
		return "", false
	}
	var text string
	if len(raw) == 0 || json.Unmarshal(raw, &text) == nil {
		return strings.TrimSpace(text), true
	}
	var number json.Number
	err := json.Unmarshal(raw, &number)
	return number.String(), err == nil
}
