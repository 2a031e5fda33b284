// Package notice is the source of pushes that carry the firm's own title and words, and no advice.
package notice

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"wxadvisor/internal/bulletin"
	"wxadvisor/internal/compliance"
	"wxadvisor/internal/compliance/facts"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/push"
	"wxadvisor/model"
)

const (
	// MaxTitle is the most characters that a title may have.
	MaxTitle = 40
	// lifetime lets a notice that is written on a Friday be approved on the Monday.
	lifetime = 4 * 24 * time.Hour
)

// Examiner returns the evidence on the instruments that a text names.
type Examiner interface {
	Examine(ctx context.Context, text string, about []market.Symbol) (facts.Evidence, []compliance.Contradiction, error)
}

// Source is the push.OwnSource of notices. It is safe for concurrent use.
type Source struct {
	Gate           *compliance.Gate
	Examiner       Examiner
	Wall, Business clock.Clock
}

var _ push.OwnSource = Source{}

// Prepare checks a notice's title and words.
func (s Source) Prepare(ctx context.Context, spec push.Spec, _ string) (push.Content, error) {
	notice, err := s.bulletinOf(spec)
	if err != nil {
		return push.Content{}, err
	}
	title, body := passagesOf(notice)
	if err := s.check(title, body); err != nil { // what is plainly refused costs no call to a feed
		return push.Content{}, err
	}
	if title.Evidence, _, err = s.Examiner.Examine(ctx, title.Text+"\n"+body.Text, nil); err != nil {
		return push.Content{}, err
	}
	body.Evidence = title.Evidence
	own, err := json.Marshal(notice)
	return push.Content{StaleIn: lifetime, Own: string(own)}, cmp.Or(s.check(title, body), err)
}

func (s Source) check(title, body compliance.Passage) error {
	return cmp.Or(s.Gate.Check("title", title), s.Gate.Check("message", body))
}

func (s Source) bulletinOf(spec push.Spec) (none bulletin.Bulletin, _ error) {
	var lines []string
	for line := range strings.Lines(spec.Message) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	switch {
	case spec.Title == "":
		return none, fault.Invalid.New("required", "title", "is required for a notice")
	case utf8.RuneCountInString(spec.Title) > MaxTitle:
		return none, fault.Invalid.New("too_long", "title", "is longer than %d characters", MaxTitle)
	case len(lines) == 0:
		return none, fault.Invalid.New("required", "message", "is required for a notice")
	case len(spec.TargetCodes) > 0:
		return none, fault.Invalid.New("not_for_topic", "target_codes", "does not go with this request_type")
	case spec.IncludePosition:
		return none, fault.Invalid.New("not_for_topic", "include_position", "does not go with this request_type")
	}
	return bulletin.Bulletin{
		Topic: follower.Notice, Title: spec.Title, Summary: gist(lines), Time: s.Business.Now().Truncate(time.Minute),
		Sections: []bulletin.Section{{Lines: lines}}, AIWritten: !spec.HumanWritten, Personal: spec.Named == 1,
	}, nil
}

// gist is the first line that is more than a greeting such as 尊敬的客户：.
func gist(lines []string) string {
	return lines[max(0, slices.IndexFunc(lines, func(line string) bool { return !strings.HasSuffix(line, "：") }))]
}

func passagesOf(notice bulletin.Bulletin) (title, body compliance.Passage) {
	return compliance.Passage{Kind: compliance.NoticeText, Text: notice.Title},
		compliance.Passage{Kind: compliance.NoticeText, Text: strings.Join(notice.Lines()[1:], "\n")}
}

// Advice returns the same notice for everyone, client or not.
func (Source) Advice(_ context.Context, row model.Push, _ push.Spec, openids []string) ([]push.Item, error) {
	notice, err := decode(row.Strategy)
	if err != nil {
		return nil, err
	}
	title, body := passagesOf(notice)
	draft := notice.Draft()
	draft.Passages, draft.Approvals = []compliance.Passage{title, body}, []string{row.ID}
	return slices.Repeat([]push.Item{{Advice: bulletin.ForAnyone(draft)}}, len(openids)), nil
}

// SavePage stores the notice's bulletin.
func (s Source) SavePage(tx *model.Tx, own string) (string, error) {
	notice, err := decode(own)
	if err != nil {
		return "", err
	}
	return notice.Save(tx, s.Wall.Now())
}

// Release has nothing to do: a notice leaves no view, and so is never scored.
func (Source) Release(*model.Tx, string, push.Spec, string) error { return nil }

// Message returns the notice's body. The firm signs a notice, so it has no author.
func (Source) Message(own string) (message, author string, err error) {
	notice, err := decode(own)
	_, body := passagesOf(notice)
	return body.Text, "", err
}

func decode(own string) (notice bulletin.Bulletin, err error) {
	err = json.Unmarshal([]byte(own), &notice)
	return notice, err
}
