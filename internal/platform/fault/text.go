package fault

import (
	"errors"
	"fmt"
	"strings"
)

// Text is a sentence that can be worded in either language, at once or after being stored as JSON.
// A *Text is also an error, and one that is internal: only an Error is the caller's to mend.
type Text struct {
	// Key names the wording in chinese.yaml. Without one, Message serves for every language.
	Key string `json:"key,omitempty"`
	// Field names the input at fault, if one is.
	Field string `json:"field,omitempty"`
	// Message is the English wording.
	Message string `json:"message"`
	Args    []Text `json:"args,omitempty"`

	// wrapped is what the format's %w named, for errors.Is. It is not stored.
	wrapped error
}

// Say returns the Text whose English wording is format, and whose Chinese is the line key of chinese.yaml.
// As in fmt.Errorf, one %w wraps an error. Declare a sentinel with the type error, so that
// a variable that takes its type from it cannot hold a nil *Text.
func Say(key, format string, args ...any) *Text {
	english := fmt.Errorf(format, args...)
	text := &Text{Key: key, Message: english.Error(), Args: make([]Text, len(args)), wrapped: errors.Unwrap(english)}
	recorders := make([]any, len(args))
	for i, arg := range args {
		recorders[i] = recorder{arg, &text.Args[i]}
	}
	_ = fmt.Sprintf(strings.ReplaceAll(format, "%w", "%v"), recorders...)
	return text
}

// recorder keeps an argument as the English format prints it, so that every language cuts and rounds it alike.
type recorder struct {
	value any
	into  *Text
}

func (r recorder) Format(state fmt.State, verb rune) {
	if err, isError := r.value.(error); isError {
		if *r.into = TextOf(err); r.into.Key != rawKey {
			return
		}
	}
	if verb == 'q' {
		verb = 's'
	}
	r.into.Message = strings.ToValidUTF8(fmt.Sprintf(fmt.FormatString(state, verb), r.value), "\uFFFD")
}

// TextOf returns the outermost Text or Error in err's chain. Failing that, it is err's own words.
func TextOf(err error) Text {
	type worded interface {
		error
		text() Text
	}
	if found, ok := errors.AsType[worded](err); ok {
		return found.text()
	}
	return Text{Key: rawKey, Message: err.Error()}
}

func (t *Text) text() Text { return Text{Key: t.Key, Field: t.Field, Message: t.Message, Args: t.Args} }

// Unwrap returns the error that the format's %w named, if any.
func (t *Text) Unwrap() error { return t.wrapped }

// Error is the English wording, after the field.
func (t *Text) Error() string { return t.WithField(English) }

// Map returns a copy in which change has been applied to the words of t and of its arguments. t may be nil.
func (t *Text) Map(change func(string) string) *Text {
	if t == nil {
		return nil
	}
	changed := &Text{Key: t.Key, Field: t.Field, Message: change(t.Message)}
	for _, arg := range t.Args {
		changed.Args = append(changed.Args, *arg.Map(change))
	}
	return changed
}

// Keys that have no line in chinese.yaml.
const (
	// rawKey marks the words of an error that was not made here.
	rawKey = "raw"
	// These mark a Text that is only its arguments, one after another.
	listKey    = "list"
	linesKey   = "lines"
	choicesKey = "choices"
)

// List joins errors into one sentence.
func List(errs ...error) *Text { return join(listKey, "; ", errs) }

// Lines joins errors with one on each line.
func Lines(errs ...error) *Text { return join(linesKey, "\n  ", errs) }

// Choices joins alternatives with "or".
func Choices(errs ...error) *Text { return join(choicesKey, " or ", errs) }

func join(key, separator string, errs []error) *Text {
	joined, messages := &Text{Key: key}, make([]string, len(errs))
	for i, err := range errs {
		joined.Args, messages[i] = append(joined.Args, TextOf(err)), err.Error()
	}
	joined.Message = strings.Join(messages, separator)
	return joined
}
