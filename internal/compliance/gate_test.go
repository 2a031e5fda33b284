package compliance_test

import (
	"cmp"
	"context"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/compliance/suitability"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
	"wxadvisor/wechat"
)

func newGate(t *testing.T, rules compliance.Rules) *compliance.Gate {
	wording, err := compliance.NewWording(fstest.MapFS{
		"messages/plain.txt":       {Data: []byte("{{.Data}}")},
		"messages/risk_notice.txt": {Data: []byte("有风险")},
	}, compliance.Template{}, compliance.Firm{}, "https://advisor.example")
	require.NoError(t, err)
	return &compliance.Gate{Rules: rules, DB: modeltest.Open(t), Wall: clock.Wall{}, Wording: wording}
}

// words is advice that every reader may be told.
type words struct{ draft compliance.Draft }

func (*words) Buys() []market.Symbol                                                { return nil }
func (w *words) For(context.Context, suitability.Reader) (compliance.Advice, error) { return w, nil }
func (w *words) Draft() compliance.Draft                                            { return w.draft }

func callersDraft(text string, approvals ...string) compliance.Draft {
	return compliance.Draft{
		Template: "plain", Data: text, Approvals: approvals,
		Passages: []compliance.Passage{{Kind: compliance.CallerSummary, Text: text}},
	}
}

func advise(t *testing.T, gate *compliance.Gate, draft compliance.Draft) ([]*compliance.Message, error) {
	shared, route := &words{draft}, compliance.Route{Channel: model.ChannelText}
	return gate.Advice(t.Context(), route, []string{"oA", "oB"}, []compliance.Advice{shared, shared})
}

func TestAdviceIsCheckedAndCannotPassAsAReply(t *testing.T) {
	gate := newGate(t, compliance.Rules{})
	messages, err := advise(t, gate, callersDraft("市场平稳。"))
	require.NoError(t, err)
	assert.Same(t, messages[0], messages[1])
	assert.True(t, messages[0].IsStoppable())

	_, err = advise(t, gate, callersDraft("保证稳赚。"))
	assert.Equal(t, "wording_refused", fault.Of(err).Code)
	_, err = gate.Reply(t.Context(), callersDraft("市场平稳。"))
	assert.ErrorContains(t, err, "must go through Gate.Advice")
}

func TestReviewModeNeedsEveryApproval(t *testing.T) {
	gate := newGate(t, compliance.Rules{Review: true})
	require.NoError(t, gate.DB.Write(t.Context(), func(tx *model.Tx) error {
		approved := model.Review{State: model.ReviewApproved}
		return cmp.Or(
			compliance.Submit(tx, time.Now(), model.Review{ID: "view"}, model.Review{ID: "pending"},
				model.Review{ID: "wording", Kind: model.ReviewOfPush, PushID: "push"}),
			compliance.Decide(tx, "view", approved), compliance.Decide(tx, "wording", approved))
	}))
	_, err := advise(t, gate, callersDraft("平稳。", "view", "push"))
	require.NoError(t, err)
	for _, id := range []string{"pending", "unknown", ""} {
		_, err = advise(t, gate, callersDraft("平稳。", "view", id))
		require.ErrorIs(t, err, compliance.ErrAwaitsReview, id)
	}
	_, err = advise(t, gate, callersDraft("平稳。"))
	assert.ErrorContains(t, err, "must name the review")
}

func TestALongReplyKeepsItsNoticeAndAnUnstoredLink(t *testing.T) {
	message, err := newGate(t, compliance.Rules{}).Reply(t.Context(), compliance.Draft{
		Template: "plain", Data: strings.Repeat("<a>长", 1000), RiskNotice: struct{}{},
		Link: compliance.Link{URL: "https://advisor.example/p/secret", Label: "打开"},
	})
	require.NoError(t, err)
	sent := message.Text("")
	assert.LessOrEqual(t, len(sent), wechat.MaxTextBytes)
	assert.True(t, strings.HasSuffix(sent, "有风险\n\n<a href=\"https://advisor.example/p/secret\">打开</a>"))
	assert.NotRegexp(t, "secret|<", message.Record().Content)
}

type anyPage struct{}

func (anyPage) Save(*model.Tx, time.Time) (string, error) { return "page", nil }

func TestALinkFitsBesideAPage(t *testing.T) {
	messages, err := advise(t, newGate(t, compliance.Rules{}), compliance.Draft{
		Template: "plain", Data: strings.Repeat("长", 1000), Page: anyPage{},
		Link: compliance.Link{URL: "https://advisor.example/b/" + strings.Repeat("x", 200), Label: "简报"},
	})
	require.NoError(t, err)
	sent := messages[0].Reply("https://advisor.example/s/" + strings.Repeat("y", 70)).Text
	assert.LessOrEqual(t, len(sent), wechat.MaxTextBytes)
	assert.Regexp(t, `y">查看完整策略</a>\s+<a href=".*x">简报</a>$`, sent)
}

func TestARichReplyIsFittedOrRefused(t *testing.T) {
	gate, long := newGate(t, compliance.Rules{}), strings.Repeat("长", 1000)
	card := &wechat.Reply{Card: &wechat.Card{Title: long, Description: long, URL: "https://advisor.example/"}}
	message, err := gate.Reply(t.Context(), compliance.Draft{Rich: card})
	require.NoError(t, err)
	assert.Equal(t, strings.Repeat("长", 63)+"…", message.Reply("").Card.Title)
	assert.Equal(t, long, card.Card.Title, "the draft is unchanged")

	choices := &wechat.Reply{Choices: &wechat.Choices{Items: []string{"是"}}}
	message, err = gate.Reply(t.Context(), compliance.Draft{Template: "plain", Data: "请选择", Rich: choices})
	require.NoError(t, err)
	assert.Equal(t, "请选择", message.Reply("").Choices.Head)

	for cause, draft := range map[string]compliance.Draft{
		"no room":      {Rich: card, RiskNotice: struct{}{}},
		"only choices": {Rich: card, Template: "plain"},
		"one line":     {Rich: &wechat.Reply{Choices: &wechat.Choices{Items: []string{long}}}},
	} {
		_, err = gate.Reply(t.Context(), draft)
		assert.ErrorContains(t, err, cause)
	}
}

func TestStoredMessagesLoadWithOrWithoutARichPart(t *testing.T) {
	reply := wechat.Reply{Choices: &wechat.Choices{Head: "📈", Items: []string{`"是"`}}}
	gate := newGate(t, compliance.Rules{})
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		message, err := gate.Reply(t.Context(), compliance.Draft{Rich: &reply})
		require.NoError(t, err)
		require.NoError(t, db.Write(t.Context(), func(tx *model.Tx) error {
			_, err := compliance.Store(tx, time.Now(), []*compliance.Message{message})
			return cmp.Or(err, tx.Omit("rich").Create(&model.Message{ID: "old", Content: "旧"}).Error)
		}))
		for id, want := range map[string]wechat.Reply{message.Record().ID: reply, "old": {Text: "旧"}} {
			loaded, err := compliance.Load(db.Read(t.Context()), model.ChannelText, id)
			require.NoError(t, err)
			assert.Equal(t, want, loaded.Reply(""))
		}
	})
}
