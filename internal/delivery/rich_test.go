package delivery_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/sim/simulator"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
	"wxadvisor/templates"
	"wxadvisor/wechat"
)

// account is a gate and an outbox before the simulator, whose callbacks get the answer that is set.
type account struct {
	*delivery.Outbox
	gate   *compliance.Gate
	sim    *simulator.Server
	answer atomic.Pointer[wechat.Reply]
	event  atomic.Pointer[wechat.Event]
}

func newAccount(t *testing.T) *account {
	a, db, key := &account{}, modeltest.Open(t), strings.Repeat("k", 43)
	receiver, err := wechat.NewReceiver(wechat.ReceiverOptions{AppID: "wx", Token: "t", AESKey: key, Mode: wechat.Safe})
	require.NoError(t, err)
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		event, err := receiver.Open(r.URL.Query(), body)
		assert.NoError(t, err)
		a.event.Store(&event)
		if reply := a.answer.Swap(nil); reply != nil {
			sealed, err := receiver.Seal(event, *reply)
			assert.NoError(t, err)
			_, _ = w.Write(sealed)
		}
	}))
	t.Cleanup(service.Close)
	a.sim, err = simulator.New(simulator.Options{AppID: "wx", AppSecret: "s", Token: "t", AESKey: key, CallbackURL: service.URL})
	require.NoError(t, err)
	api := httptest.NewServer(a.sim)
	t.Cleanup(api.Close)
	t.Cleanup(a.sim.Close)

	client, err := wechat.NewClient(wechat.ClientOptions{AppID: "wx", AppSecret: "s", BaseURL: api.URL, Timeout: time.Minute})
	require.NoError(t, err)
	files, err := templates.Open("")
	require.NoError(t, err)
	wording, err := compliance.NewWording(files, compliance.Template{}, compliance.Firm{}, "")
	require.NoError(t, err)
	a.gate = &compliance.Gate{DB: db, Wall: clock.Wall{}, Wording: wording}
	a.Outbox = delivery.New(delivery.Options{DB: db, Wall: clock.Wall{}, WeChat: client})
	return a
}

// send sends a message to oA through the ledger, and returns it as a resend would load it.
func (a *account) send(t *testing.T, message *compliance.Message) *compliance.Message {
	var admitted []delivery.Admitted
	row := &model.Delivery{Origin: model.NewID(), OpenID: "oA", Channel: model.ChannelText, State: model.Queued}
	require.NoError(t, a.gate.DB.Write(t.Context(), func(tx *model.Tx) (err error) {
		require.NoError(t, follower.Record(tx, follower.Contact{OpenID: "oA", At: time.Now(), ReplyUntil: time.Now().Add(time.Hour)}))
		require.NoError(t, tx.Create(row).Error)
		admitted, err = a.Admitter.Admit(tx, []delivery.Outgoing{{Row: row, Message: message}}, delivery.Terms{})
		return err
	}))
	require.Len(t, admitted, 1)
	_, err := a.Sender.Send(t.Context(), admitted[0], nil)
	require.NoError(t, err)
	loaded, err := compliance.Load(a.gate.DB.Read(t.Context()), model.ChannelText, message.Record().ID)
	require.NoError(t, err)
	return loaded
}

// answerWith has oA write and get the message as a passive reply, and reports whether it was admitted.
func (a *account) answerWith(t *testing.T, message *compliance.Message) bool {
	var admitted map[string]delivery.Admitted
	reply := delivery.PassiveReply{Reply: delivery.Reply{Origin: model.NewID(), OpenID: "oA"}, Message: message}
	require.NoError(t, a.gate.DB.Write(t.Context(), func(tx *model.Tx) (err error) {
		admitted, err = a.Passive.Admit(tx, []delivery.PassiveReply{reply})
		return err
	}))
	for _, going := range admitted {
		a.answer.Store(new(a.Passive.Reply(going)))
	}
	require.NoError(t, a.sim.Type(t.Context(), "oA", "你好"))
	return len(admitted) == 1
}

func (a *account) made(t *testing.T, reply wechat.Reply) *compliance.Message {
	message, err := a.gate.Reply(t.Context(), compliance.Draft{Rich: &reply})
	require.NoError(t, err)
	return message
}

func (a *account) latest() simulator.Message {
	messages := a.sim.Messages("oA")
	latest := messages[len(messages)-1]
	latest.At, latest.Text = time.Time{}, ""
	return latest
}

func TestEveryKindReachesThePhoneAndTheRecord(t *testing.T) {
	a := newAccount(t)
	media := func(contentType string) string { return a.sim.AddTemporaryMedia(contentType, []byte{0}) }
	image, voice, video := media("image/png"), media("audio/amr"), media("video/mp4")
	const page = "https://a.example/?a=1&b=2"
	card := func(cover string) wechat.Reply {
		return wechat.Reply{Card: &wechat.Card{Title: "早报 ]]> <1>", URL: page, PicURL: cover}}
	}
	for _, c := range []struct {
		reply  wechat.Reply
		shown  simulator.Message
		record string
	}{
		{wechat.Reply{Text: "您好"}, simulator.Message{Kind: "text"}, "您好"},
		{wechat.Reply{Image: image}, simulator.Message{Kind: "image", MediaID: image}, "[图片] " + image},
		{wechat.Reply{Voice: voice}, simulator.Message{Kind: "voice", MediaID: voice}, "[语音] " + voice},
		{wechat.Reply{Video: video}, simulator.Message{Kind: "video", MediaID: video}, "[视频] " + video},
		{card(""), simulator.Message{Kind: "card", Title: "早报 ]]> <1>", URL: page}, "[图文] 早报 ]]> <1>\n" + page},
		{ // it reads like the last, and is another message
			card(page), simulator.Message{Kind: "card", Title: "早报 ]]> <1>", URL: page, PicURL: page},
			"[图文] 早报 ]]> <1>\n" + page,
		},
	} {
		message := a.made(t, c.reply)
		require.True(t, a.answerWith(t, message))
		assert.Equal(t, c.shown, a.latest())
		before := len(a.sim.Messages("oA"))
		loaded := a.send(t, message)
		assert.Len(t, a.sim.Messages("oA"), before+1)
		assert.Equal(t, c.shown, a.latest())
		assert.Equal(t, c.reply, loaded.Reply(""))
		assert.Equal(t, c.record, loaded.Record().Content)
	}

	require.True(t, a.answerWith(t, a.made(t, wechat.Reply{Transfer: true})))
	assert.True(t, a.sim.Desk("oA").Open)
}

func TestChoicesAreFittedSentAndTapped(t *testing.T) {
	a := newAccount(t)
	choices := wechat.Choices{Head: strings.Repeat("<a>长", 500), Items: []string{"平安银行", "中国平安"}, Tail: "点选一个"}
	message := a.made(t, wechat.Reply{Choices: &choices})
	assert.False(t, a.answerWith(t, message), "they cannot be a passive reply")

	loaded := a.send(t, message)
	assert.Equal(t, choices.Items, a.latest().Choices)
	assert.NotContains(t, a.latest().Head, "<")
	assert.Equal(t, message.Reply(""), loaded.Reply(""))
	assert.True(t, strings.HasSuffix(loaded.Record().Content, "…\n[选项] 平安银行\n[选项] 中国平安\n点选一个"))

	require.NoError(t, a.sim.Choose(t.Context(), "oA", "中国平安"))
	tap := a.event.Load()
	assert.Equal(t, "中国平安", tap.Content)
	assert.Equal(t, time.Minute, tap.ReplyWindow())
}
