package wechat

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/silenceper/wechat/v2/officialaccount/config"
	sdkcontext "github.com/silenceper/wechat/v2/officialaccount/context"
	"github.com/silenceper/wechat/v2/officialaccount/message"
	"github.com/silenceper/wechat/v2/officialaccount/server"
	"github.com/silenceper/wechat/v2/util"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/platform/clock"
)

const (
	testAppID  = "wx00aa11bb22cc33dd"
	testToken  = "callback-token"
	testAESKey = "Zq3vN8rT1yU5iO9pA2sD6fG0hJ4kL7xC1vB5nM9qW3e"
	testNow    = 1782805200
)

func newTestReceiver(tb testing.TB, mode Mode) *Receiver {
	tb.Helper()
	r, err := NewReceiver(ReceiverOptions{
		AppID: testAppID, Token: testToken, AESKey: testAESKey, Mode: mode,
		AccountID: "gh_desk", Clock: clock.Frozen(time.Unix(testNow, 0)),
	})
	require.NoError(tb, err)
	return r
}

func cdata(name, text string) string {
	return "<" + name + "><![CDATA[" + text + "]]></" + name + ">\n"
}

func callbackXML(from, msgType string, elements ...string) string {
	return "<xml>" + cdata("ToUserName", "gh_desk") + cdata("FromUserName", from) +
		fmt.Sprintf("<CreateTime>%d</CreateTime>\n", testNow) + cdata("MsgType", msgType) +
		strings.Join(elements, "") + "</xml>"
}

func textXML(from, content string) string {
	return callbackXML(from, "text", cdata("Content", content), "<MsgId>42</MsgId>")
}

func eventXML(from, event string, elements ...string) string {
	return callbackXML(from, "event", append(elements, cdata("Event", event))...)
}

func receiptXML(id, status string) string {
	return eventXML("oA", "TEMPLATESENDJOBFINISH", "<MsgID>"+id+"</MsgID>", cdata("Status", status))
}

func signedQuery(at int64) url.Values {
	timestamp := strconv.FormatInt(at, 10)
	return url.Values{"timestamp": {timestamp}, "nonce": {"77"}, "signature": {util.Signature(testToken, timestamp, "77")}}
}

func encrypt(tb testing.TB, doc, appID, key string) string {
	tb.Helper()
	ciphertext, err := util.EncryptMsg([]byte("0123456789abcdef"), []byte(doc), appID, key)
	require.NoError(tb, err)
	return string(ciphertext)
}

// envelope signs ciphertext and adds it to the elements of outer.
func envelope(outer, ciphertext string) (url.Values, []byte) {
	query := signedQuery(testNow)
	query.Set("encrypt_type", "aes")
	query.Set("msg_signature", util.Signature(testToken, query.Get("timestamp"), "77", ciphertext))
	return query, []byte(strings.TrimSuffix(outer, "</xml>") + cdata("Encrypt", ciphertext) + "</xml>")
}

// seal returns the request WeChat would make for doc in mode.
func seal(tb testing.TB, mode Mode, doc string) (url.Values, []byte) {
	tb.Helper()
	switch mode {
	case Plain:
		return signedQuery(testNow), []byte(doc)
	case Compatible:
		return envelope(doc, encrypt(tb, doc, testAppID, testAESKey))
	}
	return envelope("<xml>"+cdata("ToUserName", "gh_desk"), encrypt(tb, doc, testAppID, testAESKey))
}

func open(t *testing.T, doc string) Event {
	t.Helper()
	event, err := newTestReceiver(t, Safe).Open(seal(t, Safe, doc))
	require.NoError(t, err)
	return event
}

func TestOpenReadsEveryKindInEveryMode(t *testing.T) {
	cases := []struct {
		name   string
		doc    string
		want   Event
		window time.Duration
	}{
		{"text", textXML("oA", "收盘 <复盘> & [1]"), Event{MsgType: TypeText, Content: "收盘 <复盘> & [1]", MsgID: 42}, 48 * time.Hour},
		{"control characters", textXML("oA", "退\x00\x08订\xff\r\n好"), Event{MsgType: TypeText, Content: "退订\n好", MsgID: 42}, 48 * time.Hour},
		{"control character inside a CDATA end", textXML("oA", "a]]\x01>\r\nb"), Event{MsgType: TypeText, Content: "a]]>\nb", MsgID: 42}, 48 * time.Hour},
		{"a CDATA end", textXML("oA", "a[b[0]]> 1"), Event{MsgType: TypeText, Content: "a[b[0]]> 1", MsgID: 42}, 48 * time.Hour},
		{
			"markup after a CDATA end", textXML("oA", "]]></Content><FromUserName>oB</FromUserName><Content><![CDATA["),
			Event{MsgType: TypeText, Content: "]]></Content><FromUserName>oB</FromUserName><Content><![CDATA[", MsgID: 42}, 48 * time.Hour,
		},
		{
			"a CDATA end in a link", callbackXML("oA", "link", cdata("Title", "a]]>b"), cdata("Description", "c]]>"), cdata("Url", "http://a.example/?b&c"), "<MsgId>42</MsgId>"),
			Event{MsgType: TypeLink, Title: "a]]>b", Description: "c]]>", URL: "http://a.example/?b&c", MsgID: 42}, 48 * time.Hour,
		},
		{
			"picture", callbackXML("oA", "image", cdata("PicUrl", "http://a.example/p"), cdata("MediaId", "m-1")),
			Event{MsgType: TypeImage, PicURL: "http://a.example/p", MediaID: "m-1"}, 48 * time.Hour,
		},
		{"location", callbackXML("oA", "location", cdata("Label", "外滩")), Event{MsgType: TypeLocation, Label: "外滩"}, 48 * time.Hour},
		{"split CDATA", textXML("oA", "a]]]]><![CDATA[>b"), Event{MsgType: TypeText, Content: "a]]>b", MsgID: 42}, 48 * time.Hour},
		{
			"declaration, entities and a menu id that is no number",
			`<?xml version="1.0" encoding="UTF-8"?>` + callbackXML("oA", "text", "<Content>A&amp;B</Content><bizmsgmenuid>yes</bizmsgmenuid>"),
			Event{MsgType: TypeText, Content: "A&B", MenuChoice: "yes"}, time.Minute,
		},
		{"voice without a transcript", callbackXML("oA", "voice", cdata("Recognition", "")), Event{MsgType: TypeVoice}, 48 * time.Hour},
		{"click", eventXML("oA", "CLICK", cdata("EventKey", "SUBSCRIBE")), Event{MsgType: TypeEvent, Event: EventClick, EventKey: "SUBSCRIBE"}, time.Minute},
		{"follow", eventXML("oA", "subscribe", "<EventKey/>"), Event{MsgType: TypeEvent, Event: EventSubscribe}, time.Minute},
		{"scan", eventXML("oA", "SCAN", cdata("EventKey", "branch7")), Event{MsgType: TypeEvent, Event: EventScan, EventKey: "branch7"}, time.Minute},
		{"unfollow", eventXML("oA", "unsubscribe"), Event{MsgType: TypeEvent, Event: EventUnsubscribe}, 0},
		{"view", eventXML("oA", "VIEW"), Event{MsgType: TypeEvent, Event: EventView}, 0},
		{
			"receipt", receiptXML("4100000000000000001", "failed: system failed"),
			Event{MsgType: TypeEvent, Event: eventReceipt, Status: "failed: system failed", TemplateMsgID: 4100000000000000001}, 0,
		},
		{
			"unknown event with nested elements", eventXML("oA", "brand_new", "<New><List><MsgID>x</MsgID></List><List/></New>"),
			Event{MsgType: TypeEvent, Event: "brand_new"}, 0,
		},
	}
	for _, mode := range []Mode{Plain, Compatible, Safe} {
		for _, c := range cases {
			t.Run(string(mode)+"/"+c.name, func(t *testing.T) {
				got, err := newTestReceiver(t, mode).Open(seal(t, mode, c.doc))
				require.NoError(t, err)
				c.want.To, c.want.From, c.want.CreateTime = "gh_desk", "oA", testNow
				assert.Equal(t, c.want, got)
				assert.Equal(t, "oA", got.User())
				assert.Equal(t, c.window, got.ReplyWindow())
				assert.Equal(t, c.name == "receipt", got.IsReceipt())

				stored, err := json.Marshal(got)
				require.NoError(t, err)
				var loaded Event
				require.NoError(t, json.Unmarshal(stored, &loaded))
				assert.Equal(t, got, loaded)
			})
		}
	}
}

func TestAuthorisationEventsAreAboutTheirOpenID(t *testing.T) {
	for _, name := range []string{EventAuthRevoked, EventAuthCancelled, eventUserInfoModified} {
		event := open(t, eventXML("oPlatform", name, cdata("OpenID", "oA"), cdata("RevokeInfo", "205")))
		assert.Equal(t, "oA", event.User())
		assert.Equal(t, "205", event.RevokeInfo)
	}
}

func TestKeyIsSharedByResendsOnly(t *testing.T) {
	seen := map[string]string{}
	for _, doc := range []string{ // all in one second
		textXML("oA", "复盘"), textXML("oB", "复盘"), textXML("oA", "退订"),
		receiptXML("4100000000000000001", "success"), receiptXML("4100000000000000002", "success"),
		eventXML("oA", "LOCATION"), eventXML("oA", "CLICK", cdata("EventKey", "A")),
		eventXML("oA", "CLICK", cdata("EventKey", "B")), eventXML("oA", "CLICKA"),
		eventXML("oPlatform", EventAuthRevoked, cdata("OpenID", "oA")),
		eventXML("oPlatform", EventAuthRevoked, cdata("OpenID", "oB")),
	} {
		key := open(t, doc).Key()
		assert.Regexp(t, `^[0-9a-f]{32}$`, key)
		assert.Empty(t, seen[key], "shares its key with %s", doc)
		seen[key] = doc

		resent, err := newTestReceiver(t, Plain).Open(signedQuery(testNow+10), []byte(doc))
		require.NoError(t, err)
		assert.Equal(t, key, resent.Key())
	}
}

func TestOpenRefusesUnauthenticRequests(t *testing.T) {
	doc := textXML("oA", "持仓50万")
	for _, mode := range []Mode{Compatible, Safe} {
		refuses := func(why string) func(url.Values, []byte) {
			return func(query url.Values, body []byte) {
				_, err := newTestReceiver(t, mode).Open(query, body)
				require.ErrorIs(t, err, ErrUnauthentic)
				assert.ErrorContains(t, err, why)
				assert.NotContains(t, err.Error(), "持仓")
			}
		}
		query, body := seal(t, mode, doc)
		for _, param := range []string{"signature", "msg_signature", "timestamp", "nonce"} {
			altered := maps.Clone(query)
			altered.Set(param, "1")
			refuses("signature does not match")(altered, body)
		}
		_, otherBody := seal(t, mode, textXML("oB", "退订"))
		refuses("msg_signature")(query, otherBody)
		refuses("not encrypted")(seal(t, Plain, doc))
		refuses("not encrypted")(query, []byte(doc))
		refuses("does not decrypt")(envelope(doc, encrypt(t, doc, "wxOther", testAESKey)))
		refuses("does not decrypt")(envelope(doc, encrypt(t, doc, testAppID, strings.Repeat("k", 43))))
		refuses("does not decrypt")(envelope(doc, "c2hvcnQ="))
		refuses("another account")(seal(t, mode, strings.Replace(doc, "gh_desk", "gh_other", 1)))
	}
}

func TestCompatibleModeTrustsOnlyTheCiphertext(t *testing.T) {
	sealed := encrypt(t, textXML("oA", "复盘"), testAppID, testAESKey)
	event, err := newTestReceiver(t, Compatible).Open(envelope(textXML("oB", "退订"), sealed))
	require.NoError(t, err)
	assert.Equal(t, "oA", event.From)
	assert.Equal(t, "复盘", event.Content)
}

func TestOpenRefusesMalformedBodies(t *testing.T) {
	_, encrypted := seal(t, Safe, textXML("oA", "持仓"))
	for _, c := range []struct{ doc, why string }{
		{"", "well-formed"},
		{"<xml><持仓></xml>", "well-formed"},
		{"<html></html>", "well-formed"},
		{"<xml></xml>", "FromUserName"},
		{string(encrypted), "mode is plain"},
		{textXML("oA", strings.Repeat("持仓", MaxCallbackBytes/6)), "exceeds"},
		{textXML(strings.Repeat("o", 65), "持仓"), "FromUserName"},
		{eventXML("oA", "CLICK", cdata("FromUserName", "oB")), "appears twice"},
		{strings.Replace(textXML("oA", "持仓"), strconv.Itoa(testNow), "持仓", 1), "CreateTime"},
		{callbackXML("oA", ""), "MsgType"},
		{eventXML("oA", strings.Repeat("e", 65)), "Event"},
		{eventXML("oA", "CLICK", cdata("EventKey", strings.Repeat("k", 2049))), "EventKey"},
		{eventXML("oPlatform", EventAuthRevoked), "OpenID"},
		{receiptXML("99999999999999999999", "success"), "MsgID"},
	} {
		r := newTestReceiver(t, Plain)
		r.opts.AccountID = ""
		_, err := r.Open(seal(t, Plain, c.doc))
		require.ErrorIs(t, err, ErrMalformed, c.why)
		assert.ErrorContains(t, err, c.why)
		assert.NotContains(t, err.Error(), "持仓")
	}
}

func TestRequestsAreFreshForFiveMinutes(t *testing.T) {
	r := newTestReceiver(t, Plain)
	for skew, want := range map[int64]error{0: nil, -300: nil, 300: nil, -301: ErrUnauthentic, 301: ErrUnauthentic, 1 << 62: ErrUnauthentic} {
		query := signedQuery(testNow + skew)
		query.Set("echostr", "123")
		_, err := r.Verify(query)
		assert.ErrorIs(t, err, want, "skew %d", skew)
		_, err = r.Open(query, []byte(textXML("oA", "hi")))
		assert.ErrorIs(t, err, want, "skew %d", skew)
	}
}

func TestVerifyEchoesInEveryMode(t *testing.T) {
	for _, mode := range []Mode{Plain, Compatible, Safe} {
		r, query := newTestReceiver(t, mode), signedQuery(testNow)
		_, err := r.Verify(query)
		require.ErrorIs(t, err, ErrMalformed)

		query.Set("echostr", "8812")
		echo, err := r.Verify(query)
		require.NoError(t, err)
		assert.Equal(t, "8812", echo)

		query.Del("signature")
		_, err = r.Verify(query)
		require.ErrorIs(t, err, ErrUnauthentic)
	}
}

func TestNewReceiverNamesTheBadSetting(t *testing.T) {
	for name, opts := range map[string]ReceiverOptions{
		"mode":    {Token: "t", Mode: "secure"},
		"token":   {Mode: Plain},
		"app_id":  {Token: "t", Mode: Safe, AESKey: testAESKey},
		"aes_key": {Token: "t", Mode: Compatible, AppID: testAppID, AESKey: testAESKey[1:]},
	} {
		_, err := NewReceiver(opts)
		assert.ErrorContains(t, err, name)
	}
}

func TestReceiptDelivered(t *testing.T) {
	assert.True(t, ReceiptDelivered(" success"))
	for _, status := range []string{"", "failed:user block", "failed:freq limit", "failed:no success"} {
		assert.False(t, ReceiptDelivered(status), status)
	}
}

// FuzzOpen checks that Open returns a clean event or one of its two errors.
func FuzzOpen(f *testing.F) {
	for _, seed := range []string{
		textXML("oA", "收盘\x01\xe6复盘]]"), textXML("oA", "a\r\nb"), receiptXML("7", "success"),
		eventXML("oA", "x", "<A><B>1</B></A><EventKey>&lt;</EventKey><Status>a>b</Status>"),
	} {
		f.Add(seed)
	}
	r := newTestReceiver(f, Safe)
	f.Fuzz(func(t *testing.T, src string) {
		event, err := r.Open(seal(t, Safe, src))
		if err != nil {
			require.Regexp(t, "^(malformed|unauthentic) callback", err.Error())
			return
		}
		require.True(t, ValidOpenID(event.User()))
		require.Equal(t, cleanText(event.Content), event.Content)
	})
}

// BenchmarkReceipt takes an encrypted receipt from its raw query and body to an event.
func BenchmarkReceipt(b *testing.B) {
	query, body := seal(b, Safe, receiptXML("4100000000000000001", "success"))
	target := &url.URL{RawQuery: query.Encode()}

	b.Run("Open", func(b *testing.B) {
		r := newTestReceiver(b, Safe)
		b.ReportAllocs()
		for b.Loop() {
			if _, err := r.Open(target.Query(), body); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("SDKServe", func(b *testing.B) {
		account := &sdkcontext.Context{Config: &config.Config{AppID: testAppID, Token: testToken, EncodingAESKey: testAESKey}}
		req, recorder := httptest.NewRequest(http.MethodPost, "/?"+target.RawQuery, nil), httptest.NewRecorder()
		reader := bytes.NewReader(nil)
		req.Body = readerBody{reader}
		b.ReportAllocs()
		for b.Loop() {
			reader.Reset(body)
			srv := server.NewServer(account)
			srv.Request, srv.Writer = req, recorder
			srv.SetMessageHandler(func(*message.MixMessage) *message.Reply { return nil })
			if err := srv.Serve(); err != nil {
				b.Fatal(err)
			}
		}
	})
}

// readerBody keeps ReadByte visible, which spares the SDK a buffer and favours it.
type readerBody struct{ *bytes.Reader }

func (readerBody) Close() error { return nil }
