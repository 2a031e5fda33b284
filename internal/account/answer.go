package account

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"

	"wxadvisor/internal/compliance"
)

// ForKeyword returns the replies to a message, in sending order, or none if no rule applies. A keyword
// that equals it wins, then the longest that it contains, then the earlier rule. A rule that replies at
// random picks by eventKey, so that a rerun picks the same.
func (s *Service) ForKeyword(ctx context.Context, text, eventKey string) ([]*compliance.Message, error) {
	b, err := s.current(ctx)
	if err != nil {
		return nil, err
	}
	return s.messages(ctx, b.match(fold(text)), eventKey)
}

// ForButton returns the replies to a tap on one of the firm's buttons, or none.
func (s *Service) ForButton(ctx context.Context, key string) ([]*compliance.Message, error) {
	return s.forID(ctx, buttonID(key))
}

// Welcome returns the firm's greeting of a new follower, or none.
func (s *Service) Welcome(ctx context.Context) ([]*compliance.Message, error) {
	return s.forID(ctx, string(Welcome))
}

// Default returns the firm's reply to a message that nothing else answers, or none.
func (s *Service) Default(ctx context.Context) ([]*compliance.Message, error) {
	return s.forID(ctx, string(Default))
}

func (s *Service) forID(ctx context.Context, id string) ([]*compliance.Message, error) {
	b, err := s.current(ctx)
	if err != nil {
		return nil, err
	}
	return s.messages(ctx, b.byID[id], "")
}

// messages takes a rule's replies through the gate. The rule may be nil.
func (s *Service) messages(ctx context.Context, rule *Rule, seed string) (messages []*compliance.Message, err error) {
	if rule == nil {
		return nil, nil
	}
	replies := rule.Replies
	if rule.IsRandom {
		sum := sha256.Sum256([]byte(seed))
		replies = replies[binary.BigEndian.Uint64(sum[:])%uint64(len(replies)):][:1]
	}
	for _, reply := range replies {
		message, err := s.Gate.AccountReply(ctx, reply)
		if err != nil {
			return nil, err
		}
		messages = append(messages, message)
	}
	return messages, nil
}

// book is one edition of the rules that are in use. It is never changed.
type book struct {
	edition edition
	byID    map[string]*Rule
	equal   map[string]*Rule
	// contain has the longest keywords first.
	contain []trigger
}

type trigger struct {
	keyword string
	rule    *Rule
}

// current returns the rules as they are committed, for the price of one small query unless they have changed.
func (s *Service) current(ctx context.Context) (*book, error) {
	// The edition is read first, so a book is never older than it claims.
	latest, err := editionState.Read(s.DB.Read(ctx))
	if err != nil {
		return nil, err
	}
	if kept := s.book.Load(); kept != nil && kept.edition == latest {
		return kept, nil
	}
	rules, err := readRules(s.DB.Read(ctx))
	if err != nil {
		return nil, err
	}
	fresh := newBook(latest, rules)
	s.book.Store(fresh)
	return fresh, nil
}

func newBook(e edition, rules []Rule) *book {
	b := &book{edition: e, byID: map[string]*Rule{}, equal: map[string]*Rule{}}
	for _, rule := range rules {
		if !rule.IsOn || rule.Check() != nil { // a later release's guard may refuse what an earlier one stored
			continue
		}
		b.byID[rule.ID] = &rule
		for _, keyword := range rule.Equal {
			b.equal[fold(keyword)] = cmp.Or(b.equal[fold(keyword)], &rule)
		}
		for _, keyword := range rule.Contain {
			b.contain = append(b.contain, trigger{fold(keyword), &rule})
		}
	}
	slices.SortStableFunc(b.contain, func(x, y trigger) int { return len(y.keyword) - len(x.keyword) })
	return b
}

func (b *book) match(folded string) *Rule {
	if rule := b.equal[folded]; rule != nil {
		return rule
	}
	for _, t := range b.contain {
		if strings.Contains(folded, t.keyword) {
			return t.rule
		}
	}
	return nil
}
