package fault

import (
	"regexp"
	"strings"

	"wxadvisor/internal/platform/collect"
)

// Sentence words the text as whole sentences, for a person who sees it without its field's name.
// Message is written to follow that name, and programs may rely on it.
func (t Text) Sentence(l Language) string {
	if l != English {
		return withStop(t.In(l), "。")
	}
	switch {
	case t.Key == listKey:
		return strings.Join(collect.Map(t.Args, Text.namedSentence), " ")
	case t.Key == linesKey:
		return strings.Join(collect.Map(t.Args, Text.namedSentence), "\n")
	case len(t.Args) == 1 && t.Args[0].Key != "" && t.Args[0].Message == t.Message:
		return t.Args[0].Sentence(l)
	case t.Key == "wording_refused" && len(t.Args) == 1:
		return "The wording did not pass the checks. " + t.Args[0].Sentence(l)
	case t.Key == "flaw" && len(t.Args) == 2: // the first argument names the check, for programs
		return t.Args[1].Sentence(l)
	case t.Key == "flaw.at" && len(t.Args) == 3:
		return withStop("In "+t.Args[0].Message+", "+t.Args[2].Message, ".")
	case t.opensWithArgument():
		return withStop(t.Message, ".")
	}
	return withStop(capitalised(withSubject(t.Message)), ".")
}

// namedSentence is for one of several texts, which no single input can stand beside.
func (t Text) namedSentence() string {
	if t.Field != "" {
		return withStop(t.WithField(English), ".")
	}
	return t.Sentence(English)
}

// opensWithArgument reports whether the first word may be a code or a login, whose case matters.
func (t Text) opensWithArgument() bool {
	for _, arg := range t.Args {
		if arg.Key == "" && arg.Message != "" && strings.HasPrefix(t.Message, arg.Message+" ") {
			return true
		}
	}
	return false
}

// subjects complete the openings that are written to follow a field's name.
var subjects = []struct {
	opening *regexp.Regexp
	subject string
}{
	{regexp.MustCompile(`^(is|was|has|must|may|cannot|does|goes|needs|takes|names|differs|suggests) `), "this "},
	{regexp.MustCompile(`^add up `), "these "},
	{regexp.MustCompile(`^at (most|least) \d`), "this takes "},
	{regexp.MustCompile(`^refused[:,] `), "this was "},
}

func withSubject(message string) string {
	for _, s := range subjects {
		if s.opening.MatchString(message) {
			return s.subject + message
		}
	}
	return message
}

// plainWord is unlike a setting's name or an address.
var plainWord = regexp.MustCompile(`^[a-z][a-z'-]*[,:;]?( |$)`)

func capitalised(message string) string {
	if !plainWord.MatchString(message) {
		return message
	}
	return strings.ToUpper(message[:1]) + message[1:]
}

func withStop(text, stop string) string {
	if text == "" || strings.HasSuffix(text, "?") || strings.HasSuffix(text, "？") {
		return text
	}
	return strings.TrimSuffix(text, stop) + stop
}
