package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/cmd/internal/app"
	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance/record"
	"wxadvisor/internal/inbox/conversation"
	"wxadvisor/internal/market"
	"wxadvisor/internal/sim/simulator"
	"wxadvisor/internal/tabular/table"
	"wxadvisor/model"
	"wxadvisor/wechat"
)

var complains = conversation.Understanding{Intent: conversation.IntentHuman, IsComplaint: true}

// keepMessages stores what a follower wrote with no automatic answer, and returns the messages' ids.
func (d *desk) keepMessages(openid string, u conversation.Understanding, events ...wechat.Event) (ids []string) {
	d.wx.AddUsers(simulator.User{OpenID: openid, Following: true, WroteAt: d.wall.Now()})
	require.NoError(d, d.process().WithApp(d.Context(), func(a *app.App) error {
		var messages []conversation.Incoming
		for _, event := range events {
			event.From, event.CreateTime = openid, d.wall.Now().Unix()
			ids = append(ids, event.Key())
			messages = append(messages, conversation.Incoming{Key: event.Key(), Event: event, At: d.wall.Now(), Understanding: u})
		}
		return a.DB.Write(d.Context(), func(tx *model.Tx) error { return a.Conversations.Keep(tx, messages...) })
	}))
	return ids
}

func typedEvent(text string) wechat.Event {
	return wechat.Event{MsgType: wechat.TypeText, Content: text}
}

func (d *desk) mediaEvent(kind, contentType string, data []byte) wechat.Event {
	return wechat.Event{MsgType: kind, MediaID: d.wx.AddTemporaryMedia(contentType, data)}
}

func greyPicture(tb testing.TB) []byte {
	picture, encoded := image.NewGray(image.Rect(0, 0, 160, 90)), &bytes.Buffer{}
	for i := range picture.Pix {
		picture.Pix[i] = uint8(80 + i%160)
	}
	require.NoError(tb, png.Encode(encoded, picture))
	return encoded.Bytes()
}

func (d *desk) staffReply(openid, text string) (status int, answer string) {
	return d.api(http.MethodPost, "/api/v1/conversations/"+openid+"/replies", fmt.Sprintf(`{"text": %q}`, text))
}

func (d *desk) awaitDownloads() {
	d.eventually("the downloads have ended", func() bool {
		return d.count(&model.FollowerMessage{}, "attachment = ?", model.AttachmentPending) == 0
	})
}

func TestInboxComplaintIsAnsweredOnceAndRecorded(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		const said, replied = "=服务费扣了两次", "很抱歉，多扣的费用将退回。"
		d := newDesk(t, setup{dialect: dialect, settings: []string{"FIRM__SIGNATURES={operator: 客服一部}"}}).serve()
		d.store(&model.Follower{OpenID: "oA", CustomerID: new("u_1"), Status: model.Following})
		d.keepMessages("oA", complains, typedEvent(said), typedEvent("请处理"))
		alert := d.robotSays(1)[0]
		assert.Contains(t, alert, d.url+"/console/inbox/oA")
		d.waitMetric(`conversations_waiting{status="urgent"} 1`)

		operator := d.logIn(access.Operator)
		assert.Contains(t, operator.get("/inbox").body, "请处理")
		assert.NotContains(t, d.logIn(access.Auditor).get("/inbox/oA").body, "send-reply")
		refused := operator.post("/inbox/oA/reply", "key", "k", "text", "保证收益翻倍，请放心")
		assert.Equal(t, http.StatusUnprocessableEntity, refused.status)
		assert.Contains(t, refused.body, ">保证收益翻倍，请放心</textarea>")
		var posts sync.WaitGroup
		for range 4 {
			tab := *operator
			posts.Go(func() {
				assert.Equal(t, http.StatusOK, tab.post("/inbox/oA/reply", "key", refused.hidden("key"), "text", replied).status)
			})
		}
		posts.Wait()
		messages := d.settled("oA")
		require.Len(t, messages, 1)
		assert.Equal(t, replied+"\n\n—— 客服一部", messages[0].Text)
		assert.Equal(t, http.StatusConflict, operator.post("/inbox/oA/reply", "key", refused.hidden("key"), "text", "另一句").status)

		drawn := operator.get("/inbox/u_1")
		assert.Contains(t, drawn.body, `data-state="delivered"`)
		assert.Contains(t, drawn.body, "还可回复 4 条")
		d.keepMessages("oA", conversation.Understanding{}, typedEvent("多久到账"))
		assert.Equal(t, http.StatusConflict, operator.post("/inbox/oA/done", "written", drawn.hidden("written")).status)
		d.clientCall(http.MethodPost, "conversations/u_1/done", `{"written": 3}`)
		d.waitMetric(`conversations_waiting{status="urgent"} 0`)

		var page conversation.MessagePage
		require.NoError(t, json.Unmarshal([]byte(d.clientCall(http.MethodGet, "messages?user_id=u_1", "")), &page))
		require.Len(t, page.Messages, 3)
		assert.Equal(t, said, page.Messages[2].Text)
		assert.True(t, page.Messages[2].NeedsStaff)
		assert.EqualValues(t, 1, d.count(&model.AuditEntry{}, "action = 'client.read' AND subject = 'u_1'"))
		status, _ := d.api(http.MethodGet, "/api/v1/messages", "")
		assert.Equal(t, http.StatusBadRequest, status)
		assert.Regexp(t, "(?s)多久到账.*"+replied+".*"+said, operator.get("/followers/u_1").body)

		d.clientCall(http.MethodPost, "clients/u_1/erase", "")
		for _, path := range []string{"/inbox", "/inbox/oA", "/followers/u_1", "/followers/oA"} {
			assert.NotContains(t, operator.get(path).body, "多久到账", path)
		}
		assert.JSONEq(t, `{"messages": []}`, d.clientCall(http.MethodGet, "messages?user_id=u_1", ""))
		var exported struct {
			Messages []record.Entry
			Received []record.Received
		}
		require.NoError(t, json.Unmarshal([]byte(d.clientCall(http.MethodGet, "clients/u_1/record", "")), &exported))
		require.Len(t, exported.Messages, 1)
		require.Len(t, exported.Received, 3)
		assert.Equal(t, []string{"staff:operator", said}, []string{exported.Messages[0].Author, exported.Received[0].Text})
		for _, format := range []string{"csv", "xlsx"} {
			rows, err := table.Read(strings.NewReader(d.clientCall(http.MethodGet, "clients/u_1/record?format="+format, "")), table.Limits{})
			require.NoError(t, err)
			assert.Regexp(t, "(?s)"+said+".*"+replied+".* operator.*多久到账", fmt.Sprint(rows), format)
		}

		assert.Len(t, d.wx.RobotMessages("ops"), 1)
		for _, words := range []string{"扣了两次", "多扣的费用", "保证收益"} {
			assert.NotContains(t, d.logs.String()+alert, words)
			assert.Zero(t, d.count(&model.AuditEntry{}, "detail LIKE ?", "%"+words+"%"))
		}
	})
}

func TestInboxKeepsAndServesAttachments(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect}).serve()
		d.wx.Inject(simulator.Fault{Path: "media/get", HTTPStatus: http.StatusBadGateway, Times: 2})
		picture := greyPicture(t)
		largest := append(bytes.Clone(picture), make([]byte, conversation.MaxAttachmentBytes-len(picture))...)
		ids := d.keepMessages("oA", conversation.Understanding{},
			d.mediaEvent("image", "image/png", largest), d.mediaEvent("voice", "audio/amr", []byte("#!AMR\n\x00\x01")),
			d.mediaEvent("image", "image/png", []byte("%PDF-1.4 not a picture")),
			d.mediaEvent("image", "image/png", append(bytes.Clone(largest), 0)), wechat.Event{MsgType: "image", MediaID: "expired"})
		d.awaitDownloads()
		assert.Regexp(t, `"lost".*"too_large".*"kept".*"kept".*"kept"`, d.clientCall(http.MethodGet, "messages?user_id=oA", ""))

		auditor := d.logIn(access.Auditor)
		for i, want := range []string{"image/png", "audio/amr", "application/octet-stream"} {
			header := auditor.get("/attachments/" + ids[i]).header
			assert.Equal(t, want, header.Get("Content-Type"))
			assert.Equal(t, i > 0, strings.HasPrefix(header.Get("Content-Disposition"), "attachment"), want)
			assert.Contains(t, header.Get("Content-Security-Policy"), "sandbox")
		}
		assert.True(t, d.clientCall(http.MethodGet, "messages/"+ids[0]+"/attachment", "") == string(largest))

		d.clientCall(http.MethodPost, "clients/oA/erase", "")
		assert.Equal(t, http.StatusNotFound, auditor.get("/attachments/"+ids[0]).status)
		var exported struct{ Received []record.Received }
		require.NoError(t, json.Unmarshal([]byte(d.clientCall(http.MethodGet, "clients/oA/record", "")), &exported))
		assert.True(t, bytes.Equal(largest, exported.Received[0].File.Data))
	})
}

func TestInboxReplyIsNoWayRoundTheControls(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).serve()
	expect := func(text string, status int, says string) {
		t.Helper()
		got, answer := d.staffReply("oA", text)
		assert.Equal(t, status, got, "%s: %s", text, answer)
		assert.Contains(t, answer, says, text)
		d.settled("oA")
	}
	d.finished(d.startPush(`{"user_id": "` + d.follower("oB") + `", "message": {"summary": "市场震荡", "suggestions": [{"code": "510300", "action": "reduce", "reason": "控制风险"}]}}`))
	d.tap("oB", closing)
	agrees, differs := "510300建议减仓", "510300建议加仓"
	if action := d.standingView("sh510300").Action; action != "reduce" {
		agrees = map[string]string{"add": "510300建议加仓", "hold": "510300建议继续持有"}[action]
		differs = "510300建议减仓"
	}
	d.keepMessages("oA", conversation.Understanding{Symbols: []market.Symbol{"sh510300"}}, typedEvent("510300怎么样"))

	expect("510300今天上涨了9.87%", 422, "figures")
	expect("今天上涨了9.87%", 422, "figures")
	expect(differs, 422, "contradicts_view")
	expect(" ", 400, "required")
	expect("服务费是每月300元。", 202, "")
	expect("服务费是每月300元。", 202, `"delivered"`)
	d.must("sending", "stop", "--reason", "drill")
	expect(agrees, 422, "reply_while_stopped")
	expect("很抱歉，我们正在核查。", 202, "")
	d.must("sending", "resume")
	expect(agrees, 202, "")
	require.Len(t, d.settled("oA"), 3)
	assert.Contains(t, d.settled("oA")[2].Text, "市场有风险")

	for _, text := range []string{"第四条", "第五条"} {
		expect(text, 202, "")
	}
	expect("第六条", 409, "reply_allowance_spent")
	expect("第五条", 202, `"delivered"`)
	assert.Len(t, d.settled("oA"), conversation.Allowance)
	assert.Contains(t, d.logIn(access.Adviser).get("/inbox/oA").body, "还可回复 0 条")
	d.wall.Advance(48 * time.Hour)
	expect("还在吗", 409, "reply_window_closed")
}

func TestInboxReplyThatWaitsIsHeldBackByWhatHappensMeanwhile(t *testing.T) {
	t.Parallel()
	for name, meanwhile := range map[string]func(d *desk){
		"skipped sending_stopped": func(d *desk) { d.must("sending", "stop", "--reason", "drill") },
		"skipped refused_by_gate": func(d *desk) { d.set("COMPLIANCE__REVIEW=true") },
		"unknown restored": func(d *desk) {
			backup := d.takeBackup()
			require.NoError(d, d.db.Close())
			d.must("restore", backup, "--replace")
			d.reopen()
			d.must("sending", "resume")
		},
		"erased": func(d *desk) { d.must("clients", "erase", "--user", "oA") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDesk(t, setup{})
			d.keepMessages("oA", conversation.Understanding{}, d.mediaEvent("image", "image/png", greyPicture(t)))
			require.NoError(t, d.process().WithApp(t.Context(), func(a *app.App) error {
				_, err := a.Conversations.Reply(t.Context(), access.System("test"), conversation.Reply{UserID: "oA", Text: "可以适当减仓"})
				return err
			}))
			meanwhile(d)
			assert.Empty(t, d.serve().settled("oA"))
			d.awaitDownloads()
			if state, reason, isShown := strings.Cut(name, " "); isShown {
				assert.Contains(t, d.clientCall(http.MethodGet, "conversations/oA", ""), fmt.Sprintf(`"state":%q,"reason":%q`, state, reason))
			}
		})
	}
}

func TestInboxInABrowser(t *testing.T) {
	d := newDesk(t, setup{})
	require.NoError(t, d.process().WithApp(t.Context(), func(a *app.App) error { return a.StockDemoConsole(t.Context(), d.wx, staffPassword) }))
	browser := d.serve().browseAs(access.Operator)
	const openid = "oSimulated0002"
	d.keepMessages(openid, conversation.Understanding{NeedsStaff: true}, d.mediaEvent("image", "image/png", greyPicture(t)))
	d.keepMessages("oSimulated0041", conversation.Understanding{},
		wechat.Event{MsgType: "link", Title: "扣费通知", URL: "https://example.com/" + strings.Repeat("a", 90)})
	d.awaitDownloads()
	step := func(page string, actions ...chromedp.Action[chromedp.Void]) {
		t.Helper()
		require.NoError(t, chromedp.Do(browser, actions...), page)
		checkLayout(browser, t, page)
	}
	step("inbox", chromedp.Navigate(d.url+"/console/inbox?lang=zh"), chromedp.WaitVisible(chromedp.Search(`//nav//span[. = "5"]`)))
	step("conversation", chromedp.Click(chromedp.CSS(".threads a:first-child")), chromedp.WaitVisible(chromedp.CSS("#thread img")),
		chromedp.SendKeys(chromedp.CSS("textarea"), "很抱歉，我们马上核对这两笔扣费。"), chromedp.Click(chromedp.CSS("#send-reply")),
		chromedp.WaitVisible(chromedp.CSS("#thread:not([data-live]) .staff [data-state=delivered]")))
	width, err := chromedp.Run(browser, chromedp.Evaluate[int](`document.querySelector("#thread img").naturalWidth`))
	require.NoError(t, err)
	assert.Equal(t, 160, width)
	assert.Contains(t, d.messages(openid, 1)[0].Text, "马上核对")
	step("inbox-done", chromedp.Click(chromedp.CSS("#mark-done")), chromedp.WaitVisible(chromedp.Search(`//nav//span[. = "4"]`)))
	step("conversation-link", chromedp.Navigate(d.url+"/console/inbox/oSimulated0041"), chromedp.WaitVisible(chromedp.CSS(".bubble code")))
	step("conversation-closed", chromedp.Navigate(d.url+"/console/inbox/SIM-0006?lang=en"), chromedp.WaitVisible(chromedp.CSS("form:not(:has(textarea)) #window")))
}
