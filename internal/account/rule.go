package account

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
	"wxadvisor/wechat"
)

// Kind says what a rule answers.
type Kind string

// The kinds of rule. There is one welcome and one default, and each has its kind as its id.
const (
	Welcome Kind = "welcome"
	Default Kind = "default"
	Keyword Kind = "keyword"
	Button  Kind = "button"
)

// Limits on rules. Lengths are in characters. Each is at least the back office's own.
const (
	MaxRules         = 1000
	MaxKeywords      = 50
	MaxNameLength    = 100
	MaxKeywordLength = 100
	// MaxReplies is how many a rule may choose from.
	MaxReplies = 10
)

// Allowance is how many messages WeChat lets the account send in answer: five to a message, three to an event.
func (k Kind) Allowance() int {
	if k == Keyword || k == Default {
		return 5
	}
	return 3
}

// Rule is an automatic reply.
type Rule struct {
	ID   string `json:"-"`
	Kind Kind   `json:"-"`
	// Version is 0 for a rule that is not stored.
	Version   int       `json:"-"`
	EditedBy  string    `json:"-"`
	ChangedAt time.Time `json:"-"`

	// Name is a keyword rule's, or a button's place in the menu.
	Name string `json:"name,omitempty"`
	// Key is a button's.
	Key string `json:"key,omitempty"`
	// Equal are keywords that must be the whole message. Contain may be anywhere in it.
	Equal   []string `json:"equal,omitempty"`
	Contain []string `json:"contain,omitempty"`
	// IsRandom sends one of the replies rather than all.
	IsRandom bool           `json:"random,omitempty"`
	Replies  []wechat.Reply `json:"replies,omitempty"`
	IsOn     bool           `json:"on"`
}

func buttonID(key string) string { return model.HashID("button", key) }

// Keywords returns those of both sorts.
func (r Rule) Keywords() []string { return slices.Concat(r.Equal, r.Contain) }

// String names the rule in reports and in the audit log.
func (r Rule) String() string { return r.title().Message }

func (r Rule) title() *fault.Text {
	switch r.Kind {
	case Keyword:
		return fault.Say("takeover.keyword_rule", "keyword rule %q", r.Name)
	case Button:
		return fault.Say("takeover.button", "button %q", r.Name)
	case Welcome:
		return fault.Say("takeover.welcome_reply", "welcome reply")
	}
	return fault.Say("takeover.has_default_reply", "default reply")
}

// capacity is how many replies the rule may have.
func (r Rule) capacity() int {
	if r.IsRandom {
		return MaxReplies
	}
	return r.Kind.Allowance()
}

// Check returns the fault that keeps the rule from being used, or nil.
func (r Rule) Check() error {
	if r.Kind == Keyword {
		if err := r.checkKeywords(); err != nil {
			return err
		}
	}
	switch {
	case len(r.Replies) == 0 && (r.IsOn || r.Kind == Keyword):
		return fault.Invalid.New("reply_missing", "", "there is nothing to reply with")
	case len(r.Replies) > r.capacity():
		return fault.Invalid.New("too_many_replies", "", "at most %d replies are allowed here", r.capacity())
	}
	var passages []compliance.Passage
	for _, reply := range r.Replies {
		if err := checkReply(reply); err != nil {
			return err
		}
		passages = append(passages, compliance.AccountPassages(reply)...)
	}
	return compliance.Check("", passages...)
}

func (r Rule) checkKeywords() error {
	keywords := r.Keywords()
	isBad := func(keyword string) bool { return !hasLength(fold(keyword), MaxKeywordLength) }
	switch {
	case !hasLength(r.Name, MaxNameLength):
		return fault.Invalid.New("bad_rule_name", "", "a rule's name has 1 to %d characters", MaxNameLength)
	case len(keywords) == 0, len(keywords) > MaxKeywords, slices.ContainsFunc(keywords, isBad):
		return fault.Invalid.New("bad_keywords", "",
			"a rule has 1 to %d keywords, each of 1 to %d characters", MaxKeywords, MaxKeywordLength)
	}
	return nil
}

func checkReply(reply wechat.Reply) error {
	_, unfit := reply.Fit()
	switch {
	case len(reply.Text) > wechat.MaxTextBytes: // Fit would cut it, perhaps within a link
		return fault.Invalid.New("reply_too_long", "",
			"a text has %d bytes; the limit is %d (a Chinese character takes 3)", len(reply.Text), wechat.MaxTextBytes)
	case unfit != nil && reply.Card != nil:
		return fault.Invalid.New("bad_article", "", "an article needs a title and http or https addresses: %v", unfit)
	case unfit != nil, reply.Choices != nil, reply.Transfer:
		return fault.Invalid.New("mixed_reply", "", "each reply is one text, picture, voice, video or article")
	}
	return nil
}

func hasLength(text string, most int) bool { return text != "" && utf8.RuneCountInString(text) <= most }

// fold makes text comparable, whatever its case, its width and the space around it.
func fold(text string) string { return strings.ToLower(strings.TrimSpace(norm.NFKC.String(text))) }

// Shadowed returns the rule's keywords, or its key, that the service's own commands answer first.
func (s *Service) Shadowed(rule Rule) []string {
	return slices.DeleteFunc(append(rule.Keywords(), rule.Key), func(word string) bool {
		return word == "" || !s.IsCommand(word)
	})
}
