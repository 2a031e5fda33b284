package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// The types here and in lists.go are for the fields of inputs. Each takes every
// spelling that has one meaning, and refuses what a broken template leaves behind.

var (
	// unresolved matches a Dify variable as it is written, and the name that Dify
	// pastes in its place when it has no value. Node ids are times in milliseconds.
	unresolved = regexp.MustCompile(`\{\{#[^#]{1,200}#\}\}|(?:^|[^A-Za-z0-9./@])((?:start|sys|env|conversation|\d{13})\.[a-z_]\w*)`)
	// dottedName is a variable of a node with any id.
	dottedName = regexp.MustCompile(`^[\w-]+(\.\w+)+$`)
	digits     = regexp.MustCompile(`^\d+$`)
)

// checkResolved refuses text that stands for a value instead of being one.
func checkResolved(s string) error {
	if s == "None" || s == "null" || s == "undefined" {
		return fmt.Errorf(`%q stands for a missing value; leave it out or send ""`, s)
	}
	if !strings.ContainsAny(s, ".#") {
		return nil
	}
	match := unresolved.FindStringSubmatch(s)
	switch {
	case match == nil:
		return nil
	case match[1] != "":
		return errUnresolved(match[1])
	}
	return errUnresolved(match[0])
}

func errUnresolved(name string) error {
	return fmt.Errorf("%.80q is an unresolved workflow variable; check its name and that its node has run", name)
}

// unquote returns the trimmed content of a JSON string.
func unquote(raw []byte) (s string, ok bool) {
	ok = raw[0] == '"' && json.Unmarshal(raw, &s) == nil
	return strings.TrimSpace(s), ok
}

// text is a string, or a whole number as its digits.
type text string

func (t *text) UnmarshalJSON(raw []byte) error {
	s, ok := unquote(raw)
	if !ok {
		if s = string(raw); !digits.MatchString(s) {
			return errors.New("must be text")
		}
	}
	*t = text(s)
	return checkResolved(s)
}

// flag is true, false, 1 or 0, quoted or not and in any case.
type flag bool

func (f *flag) UnmarshalJSON(raw []byte) error {
	s, ok := unquote(raw)
	if !ok {
		s = string(raw)
	}
	if err := checkResolved(s); err != nil {
		return err
	}
	switch strings.ToLower(s) {
	case "true", "1":
		*f = true
	case "false", "0", "":
		*f = false
	default:
		return errors.New("must be true or false")
	}
	return nil
}

// document is text, or an object kept as its JSON text, for the domain to parse.
type document string

func (d *document) UnmarshalJSON(raw []byte) error {
	s, ok := unquote(raw)
	if !ok {
		if s = string(raw); raw[0] != '{' {
			return errors.New("must be an object or text")
		}
	}
	*d = document(s)
	if _, answer, reasoned := strings.Cut(s, "</think>"); reasoned { // reasoning is never sent
		s = strings.TrimSpace(answer)
	}
	switch {
	case dottedName.MatchString(s):
		return errUnresolved(s)
	case strings.Contains(s, `"None"`):
		return errors.New(`holds "None", which stands for a missing value; fill it in or leave it out`)
	}
	return checkResolved(s)
}
