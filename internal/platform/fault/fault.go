// Package fault marks the errors that are the caller's to mend, and words them in English or Chinese.
// Their messages are safe to show; any other error is internal and is only logged.
package fault

import (
	"errors"
	"net/http"
	"strings"
)

// Kind says what sort of mistake was made.
type Kind int

// The kinds of fault.
const (
	// Invalid input cannot be understood.
	Invalid Kind = iota + 1
	// Refused input is understood and against the rules. Its message may quote
	// the caller's text, so it must not be logged.
	Refused
	// Unidentified is a request without a valid key.
	Unidentified
	// Forbidden is an action that the actor may not take.
	Forbidden
	NotFound
	// Conflict clashes with something done before.
	Conflict
)

// Error is a caller's mistake.
type Error struct {
	Kind Kind
	// Code is stable across releases and doors.
	Code string
	Text
}

// New returns an Error of the kind about field, which may be empty. format is its English wording, and key names
// its line in chinese.yaml. The key is the code or, where a code has several wordings, CODE.VARIANT.
func (k Kind) New(key, field, format string, args ...any) error {
	text := Say(key, format, args...)
	text.Field = field
	code, _, _ := strings.Cut(key, ".")
	return &Error{Kind: k, Code: code, Text: *text}
}

// Of returns the Error in err's chain, or nil.
func Of(err error) *Error {
	found, _ := errors.AsType[*Error](err)
	return found
}

// Rename returns err about the field to, if it is a fault about the field from.
func Rename(err error, from, to string) error {
	if found := Of(err); found != nil && found.Field == from {
		renamed := *found
		renamed.Field = to
		return &renamed
	}
	return err
}

// Is reports whether err is a mistake of the kind.
func (k Kind) Is(err error) bool {
	found := Of(err)
	return found != nil && found.Kind == k
}

// HTTPStatus is the status with which a mistake of the kind is answered.
func (k Kind) HTTPStatus() int {
	switch k {
	case Refused:
		return http.StatusUnprocessableEntity
	case Unidentified:
		return http.StatusUnauthorized
	case Forbidden:
		return http.StatusForbidden
	case NotFound:
		return http.StatusNotFound
	case Conflict:
		return http.StatusConflict
	default:
		return http.StatusBadRequest
	}
}
