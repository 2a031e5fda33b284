// Package compliance is the one gate between what anyone writes and what a follower reads.
//
// A subject describes what it wants said in a Draft. The Gate checks the draft's
// passages by the rules for their kind (checks.go), requires their approvals in
// review mode, fits advice to each reader, and words the result in the firm's
// templates. Only the Gate makes a Message, and delivery sends nothing else.
// A check that cannot run refuses.
package compliance

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"wxadvisor/internal/compliance/facts"
	"wxadvisor/internal/compliance/suitability"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

// ErrAwaitsReview means that an adviser has yet to approve some of a draft's words.
var ErrAwaitsReview = errors.New("the words are under review")

// Rules are the firm's choices of what the gate requires.
type Rules struct {
	// Review keeps back what no adviser has approved.
	Review bool
	// RequireClient gives advice only to eligible clients, within their risk grade.
	RequireClient bool
	// RefuseContradictions refuses a caller's direction that differs from the firm's view.
	RefuseContradictions bool
}

// Gate makes messages. It is safe for concurrent use.
type Gate struct {
	Rules
	DB      *model.DB
	Wall    clock.Clock
	Wording *Wording
}

// Advice is content that tells people what to do with their money. Its
// implementations are pointers, so that readers of one Advice can share a Message.
type Advice interface {
	// Buys lists the instruments that it says to add.
	Buys() []market.Symbol
	// For returns what the reader may be told in its place, which may be itself.
	For(ctx context.Context, reader suitability.Reader) (Advice, error)
	Draft() Draft
}

// Route is how a message will travel.
type Route struct {
	Channel model.Channel
	// MaxBytes limits a text. Zero means WeChat's limit.
	MaxBytes int
}

// Reply makes a customer-service message that gives no advice.
func (g *Gate) Reply(ctx context.Context, draft Draft) (*Message, error) {
	isAdvice := func(p Passage) bool { return rules[p.Kind].isAdvice }
	if draft.Page != nil || slices.ContainsFunc(draft.Passages, isAdvice) {
		return nil, errors.New("advice must go through Gate.Advice, which fits it to its reader")
	}
	return g.clear(ctx, Route{Channel: model.ChannelText}, draft)
}

// Advice makes the message that each of openids may be sent of their advice, in order.
func (g *Gate) Advice(ctx context.Context, route Route, openids []string, advice []Advice) ([]*Message, error) {
	fitted, err := g.Fit(ctx, route, openids, advice)
	if err != nil {
		return nil, err
	}
	messages, made := make([]*Message, len(fitted)), map[Advice]*Message{}
	for i, content := range fitted {
		if made[content] == nil {
			draft := content.Draft()
			draft.Stoppable = true
			if made[content], err = g.clear(ctx, route, draft); err != nil {
				return nil, err
			}
		}
		messages[i] = made[content]
	}
	return messages, nil
}

// ForStaff makes a robot's message of text that the service wrote for the firm's staff.
func (g *Gate) ForStaff(text string) *Message {
	return &Message{channel: model.ChannelRobot, record: model.Message{Content: text}}
}

// Fit returns what each of openids may be told in place of their advice. A
// robot's group counts as a reader who is no client.
func (g *Gate) Fit(ctx context.Context, route Route, openids []string, advice []Advice) ([]Advice, error) {
	if !g.RequireClient {
		return advice, nil
	}
	if route.Channel == model.ChannelRobot {
		openids = make([]string, len(openids))
	}
	var buys []market.Symbol
	for _, content := range slices.Compact(slices.Clone(advice)) {
		buys = append(buys, content.Buys()...)
	}
	readers, err := suitability.Readers(g.DB.Read(ctx), market.DateOf(g.Wall.Now()), openids, buys)
	if err != nil {
		return nil, err
	}
	type pair struct {
		advice Advice
		reader suitability.Reader
	}
	fitted, done := make([]Advice, len(advice)), map[pair]Advice{}
	for i, reader := range readers {
		p := pair{advice[i], reader}
		if done[p] == nil {
			if done[p], err = p.advice.For(ctx, reader); err != nil {
				return nil, err
			}
		}
		fitted[i] = done[p]
	}
	return fitted, nil
}

func (g *Gate) clear(ctx context.Context, route Route, draft Draft) (*Message, error) {
	if err := g.Check("message", draft.Passages...); err != nil {
		return nil, err
	}
	if err := g.requireApprovals(ctx, draft); err != nil {
		return nil, err
	}
	memo := cmp.Or(draft.Memo, &Memo{})
	if made := memo.message.Load(); made != nil && made.channel == route.Channel {
		return made, nil
	}
	words, err := g.Wording.Word(route, draft)
	if err != nil {
		return nil, err
	}
	made, err := newMessage(route.Channel, draft, words)
	if err == nil {
		memo.message.Store(made)
	}
	return made, err
}

// Contradiction is a caller's direction that differs from the firm's view.
type Contradiction struct {
	Code      market.Symbol `json:"code"`
	Suggested string        `json:"suggested"`
	View      string        `json:"view"`
}

// CheckContradictions refuses the first of them, if the firm's rules say so.
func (g *Gate) CheckContradictions(field string, found []Contradiction) error {
	if len(found) == 0 || !g.RefuseContradictions {
		return nil
	}
	return fault.Refused.New("contradicts_view", field,
		"suggests %s for %s, and the firm's view is %s; that stands for the slot, unless an adviser withdraws it",
		found[0].Suggested, found[0].Code, found[0].View)
}

// CheckCorrection checks the explanation of why a view of the instrument is withdrawn. It may be empty.
func (g *Gate) CheckCorrection(field, explanation string, about market.Symbol) error {
	evidence := facts.Evidence{About: &facts.Subject{Names: []string{about.Code()}}}
	return g.Check(field, Passage{Kind: Correction, Text: explanation, Evidence: evidence})
}
