package input

import (
	"encoding/json"
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"wxadvisor/internal/platform/fault"
)

// Document is text that may also be given as the JSON object it would hold.
type Document string

// Note is a remark for colleagues. It may quote anything, a broken workflow's output included.
type Note string

// maxText bounds, in characters, a text that has no max of its own and is not a Document.
const maxText = 64 << 10

var digits = regexp.MustCompile(`^\d+$`)

// bind sets the field from a value that is not absent.
func (f *field) bind(raw json.RawMessage) (err error) {
	if f.target.Kind() == reflect.Slice {
		raw = unwrapped(raw)
	}
	text, isScalar := scalar(raw)
	if kind := f.target.Kind(); isScalar && kind != reflect.String && kind != reflect.Slice {
		if err := checkFilled(text); err != nil {
			return err
		}
	}
	switch target := f.target.Addr().Interface().(type) {
	case json.Unmarshaler:
		if isScalar {
			raw = []byte(asJSON(text))
		}
		return target.UnmarshalJSON(raw)
	case *Document:
		if !isScalar && raw[0] != '{' {
			return fault.Invalid.New("wrong_type.object_or_text", "", "must be an object or text")
		}
		*target = Document(text)
		return checkDocument(text)
	case *bool:
		if *target, err = strconv.ParseBool(strings.ToLower(text)); err != nil {
			return fault.Invalid.New("wrong_type.boolean", "", "must be true or false")
		}
	case *int:
		n, err := f.number(raw)
		if err == nil && (n != math.Trunc(n) || math.Abs(n) > math.MaxInt32) {
			return fault.Invalid.New("wrong_type.integer", "", "must be a whole number")
		}
		*target = int(n)
		return err
	case *float64:
		*target, err = f.number(raw)
	case **float64:
		*target = new(float64)
		**target, err = f.number(raw)
	case *map[string]float64:
		*target, err = f.numbers(asJSON(text))
	case *[]string:
		*target, err = f.list(raw, true)
	case *IDs:
		*target, err = f.list(raw, false)
	case *ID:
		*target, err = f.list(raw, false)
	default:
		return f.bindText(raw)
	}
	return err
}

// bindText sets a string, or a pointer to one, from text or a whole number.
func (f *field) bindText(raw json.RawMessage) error {
	text, _ := scalar(raw)
	if raw[0] != '"' && !digits.MatchString(text) {
		return fault.Invalid.New("wrong_type.string", "", "must be a single string")
	}
	if limit := f.limit("max", maxText); utf8.RuneCountInString(text) > limit {
		return fault.Invalid.New("too_long", "", "is longer than %d characters", limit)
	}
	if f.target.Kind() == reflect.Pointer {
		f.target.Set(reflect.ValueOf(&text))
	} else {
		f.target.SetString(text)
	}
	if f.target.Type() == reflect.TypeFor[Note]() {
		return nil
	}
	return checkFilled(text)
}

func (f *field) number(raw json.RawMessage) (float64, error) {
	n, ok := finite(raw)
	switch least, most := f.limit("min", math.MinInt), f.limit("max", math.MaxInt); {
	case !ok:
		return 0, fault.Invalid.New("wrong_type.number", "", "must be a number")
	case n < float64(least):
		return 0, fault.Invalid.New("too_small", "", "must be at least %d", least)
	case n > float64(most):
		return 0, fault.Invalid.New("too_large", "", "must be at most %d", most)
	}
	return n, nil
}

func (f *field) numbers(object string) (map[string]float64, error) {
	if object[0] == '[' {
		object = listAsObject(object)
	}
	if object[0] != '{' || !json.Valid([]byte(object)) {
		return nil, fault.Invalid.New("wrong_type.numbers", "", "must be a JSON object of numbers")
	}
	numbers := map[string]float64{}
	return numbers, eachMember([]byte(object), func(key string, value json.RawMessage) error {
		n, ok := finite(value)
		_, isRepeat := numbers[key]
		switch limit := f.limit("max", maxItems); {
		case !ok:
			return fault.Invalid.New("bad_weight.not_number", "", "the value of %.40q must be a number", key)
		case isRepeat:
			return fault.Invalid.New("repeated_code", "", "%.40q is given twice", key)
		case len(numbers) == limit:
			return tooMany(limit)
		}
		numbers[key] = n
		return nil
	})
}

// listAsObject rewrites [{"code": …, "weight": …}] as an object, with any repeats. It leaves other text as it is.
func listAsObject(list string) string {
	var items []struct{ Code, Weight json.RawMessage }
	if json.Unmarshal([]byte(list), &items) != nil {
		return list
	}
	members := make([]string, len(items))
	for i, item := range items {
		members[i] = string(item.Code) + ":" + string(item.Weight)
	}
	return "{" + strings.Join(members, ",") + "}"
}

func (f *field) limit(tag string, otherwise int) int {
	if limit, err := strconv.Atoi(f.tag.Get(tag)); err == nil {
		return limit
	}
	return otherwise
}

// scalar returns a JSON value as trimmed text: a string's content, nothing for
// null, and any other as it is written. It reports false for a list or an object.
func scalar(raw json.RawMessage) (text string, ok bool) {
	if raw[0] != '"' && raw[0] != 'n' || json.Unmarshal(raw, &text) != nil {
		text = string(raw)
	}
	return strings.TrimSpace(text), raw[0] != '[' && raw[0] != '{'
}

func finite(raw json.RawMessage) (float64, bool) {
	text, _ := scalar(raw)
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil && !math.IsNaN(n) && !math.IsInf(n, 0)
}

func tooMany(limit int) error {
	return fault.Invalid.New("too_many", "", "has more than %d items", limit)
}
