// Package input reads what callers send into a use case's input struct. Workflow
// tools and models are loose with types, so it takes every spelling that has one
// meaning, and refuses what a broken template leaves behind.
//
// These tags describe a field:
//
//	json     its name; "-" keeps it from being bound
//	min      the least number
//	max      the greatest number, length of a text, or count of items or entries
//	default  the value of a number that is left out
package input

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"wxadvisor/internal/platform/fault"
)

// Binder sets the fields of a struct by name, each at most once. Unlike
// encoding/json it minds case and repeats, which are how a mangled body shows.
// Its errors are faults.
type Binder struct {
	fields map[string]*field
	all    []*field
}

type field struct {
	tag    reflect.StructTag
	target reflect.Value
	// seen is set once it is named, and given once it has a value.
	seen, given bool
}

// NewBinder returns the Binder of the struct that in points to.
func NewBinder(in any) Binder {
	b := Binder{fields: map[string]*field{}}
	for described, target := range fieldsOf(reflect.ValueOf(in).Elem()) {
		f := &field{tag: described.Tag, target: target}
		b.all = append(b.all, f)
		if name, _, _ := strings.Cut(f.tag.Get("json"), ","); name != "-" && described.IsExported() {
			b.fields[name] = f
		}
		if value, err := strconv.ParseFloat(f.tag.Get("default"), 64); err == nil {
			target.Set(reflect.ValueOf(value).Convert(target.Type()))
		}
	}
	return b
}

// fieldsOf yields a struct's fields, and those of any struct that it embeds as JSON would.
func fieldsOf(v reflect.Value) iter.Seq2[reflect.StructField, reflect.Value] {
	return func(yield func(reflect.StructField, reflect.Value) bool) {
		for _, described := range reflect.VisibleFields(v.Type()) {
			if !described.Anonymous && !yield(described, v.FieldByIndex(described.Index)) {
				return
			}
		}
	}
}

// Object binds the members of a JSON object.
func (b Binder) Object(object []byte) error {
	if !utf8.Valid(object) {
		return fault.Invalid.New("not_utf8", "", "the body is not UTF-8")
	}
	if err := json.Unmarshal(object, new(json.RawMessage)); err != nil {
		if object = []byte(asJSON(string(object))); !json.Valid(object) {
			return fault.Invalid.New("bad_json", "", "the body is not valid JSON: %v", err)
		}
	}
	if !bytes.HasPrefix(bytes.TrimSpace(object), []byte("{")) {
		return fault.Invalid.New("not_an_object", "", "the input must be a JSON object")
	}
	return eachMember(object, b.set)
}

// Text binds a field that came as text, as in a form.
func (b Binder) Text(name, value string) error {
	if b.fields[name] != nil && !utf8.ValidString(value) {
		return fault.Invalid.New("not_utf8", name, "is not UTF-8")
	}
	return b.set(name, quote(value))
}

// Tagged binds each text field that has the tag, such as "path" or "header", to what
// lookUp returns for the tag's value. A field that is already bound must agree.
func (b Binder) Tagged(tag string, lookUp func(name string) []string) error {
	for _, f := range b.all {
		name := f.tag.Get(tag)
		if name == "" {
			continue
		}
		values := lookUp(name)
		value := strings.TrimSpace(strings.Join(values, ""))
		switch own, _, _ := strings.Cut(f.tag.Get("json"), ","); {
		case len(values) > 1:
			return repeated(name)
		case value == "":
			continue
		case f.given && f.target.String() != value:
			return fault.Invalid.New("values_differ", own, "differs from the %s %s", name, tag)
		}
		if err := f.bindText(quote(value)); err != nil {
			return fault.Rename(err, "", name)
		}
	}
	return nil
}

// Require refuses a field that has been given no value.
func (b Binder) Require(name string) error {
	if !b.fields[name].given {
		return fault.Invalid.New("required", name, "is required")
	}
	return nil
}

func (b Binder) set(name string, value json.RawMessage) error {
	f := b.fields[name]
	switch {
	case len(b.fields) == 0:
		return fault.Invalid.New("unknown_field", fmt.Sprintf("%.64s", name), "this takes no fields")
	case f == nil: // ignoring a misspelt field would silently apply its default
		return fault.Invalid.New("unknown_field.listed", fmt.Sprintf("%.64s", name),
			"unknown field; the fields are %s", strings.Join(slices.Sorted(maps.Keys(b.fields)), ", "))
	case f.seen:
		return repeated(name)
	}
	f.seen = true
	if text, isScalar := scalar(value); isScalar && text == "" {
		return nil // Dify sends null or "" for any value that is absent
	}
	f.given = true
	return fault.Rename(f.bind(value), "", name)
}

func quote(text string) json.RawMessage {
	quoted, _ := json.Marshal(text) // strings always encode
	return quoted
}

func repeated(name string) error {
	return fault.Invalid.New("repeated_field", name, "is given more than once")
}

// eachMember goes through a valid JSON object member by member, since decoding into
// a map would silently drop a repeated name.
func eachMember(object []byte, take func(name string, value json.RawMessage) error) error {
	decoder := json.NewDecoder(bytes.NewReader(object))
	_, _ = decoder.Token() // the opening brace
	for decoder.More() {
		name, err := decoder.Token()
		var value json.RawMessage
		if err := cmp.Or(err, decoder.Decode(&value)); err != nil {
			return err
		}
		if err := take(fmt.Sprint(name), value); err != nil {
			return err
		}
	}
	return nil
}
