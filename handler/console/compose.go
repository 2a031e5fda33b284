package console

import (
	"cmp"
	"strings"

	"wxadvisor/internal/delivery"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/follower/audience"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/input"
	"wxadvisor/internal/platform/version"
	"wxadvisor/internal/push"
	"wxadvisor/model"
)

// maxComposeBody has room for push.MaxNamedUsers ids.
const maxComposeBody = 8 << 20

type composeData struct {
	// Key stays with the draft, so that however often it is submitted, it is sent once.
	Key    string
	Robots []delivery.Robot
	// Audiences returns the names of the audiences.
	Audiences func() ([]string, error)
	Preview   *push.Preview
	// Previewed is the version of the draft that Preview shows.
	Previewed string
	// Test is the push that has just gone to staff.
	Test string
	// Sent is the push that this draft, or an earlier wording of it, has become. IsRepeat says that it is this very draft.
	Sent     string
	IsRepeat bool
}

func (c *console) composeData(r *request) composeData {
	return composeData{
		Key: cmp.Or(r.value("key"), model.NewID()), Robots: c.Outbox.Sender.Robots(),
		Audiences: func() ([]string, error) { return audience.Names(c.DB.Read(r.ctx)) },
	}
}

func draftedPush(r *request) push.Request {
	draft := push.Request{UserIDs: splitList(r.value("user_ids")), RequestType: r.value("request_type")}
	switch message := input.Document(r.value("message")); follower.Topic(draft.RequestType) {
	case follower.Morning: // the form hides, and still submits, the fields that a type does not take
	case follower.Notice:
		draft.Title, draft.Message, draft.AIWritten = r.value("title"), message, r.value("ai_written") != ""
	default:
		draft.TargetCodes, draft.IncludePosition = splitList(r.value("target_codes")), r.value("include_position") != ""
		draft.Message, draft.HumanWritten = message, message != "" && r.value("human_written") != ""
	}
	if robot, isRobot := strings.CutPrefix(r.value("to"), "robot:"); isRobot {
		draft.MsgType, draft.Robot = string(model.ChannelRobot), robot
	} else if name, isNamed := strings.CutPrefix(r.value("to"), "audience:"); isNamed {
		draft.Audience = name
	} else if r.value("to") == push.Subscribers {
		draft.Audience = push.Subscribers
	}
	return draft
}

// splitList also splits at spaces, which neither an id nor a code holds.
func splitList(text string) []string { return input.Split(strings.Join(strings.Fields(text), ",")) }

// previewed returns the form's data with the preview of its draft.
func (c *console) previewed(r *request) (composeData, error) {
	// A browser cannot go Back to the answer to a form unless it may store it.
	r.gin.Header("Cache-Control", "private, no-cache")
	data, draft := c.composeData(r), draftedPush(r)
	preview, err := c.Pushes.Preview(r.ctx, r.actor(), draft)
	if err != nil {
		return data, err
	}
	data.Preview, data.Previewed = &preview, version.Of(draft)
	// A draft that was sent and then edited needs another key. That follows from the old one,
	// so that every page in the browser's history agrees on what has been sent.
	for ; ; data.Key = model.HashID(data.Key) {
		draft.IdempotencyKey = data.Key
		id, isRepeat, err := c.Pushes.Earlier(r.ctx, r.actor(), draft)
		if data.Sent, data.IsRepeat = cmp.Or(id, data.Sent), isRepeat; err != nil || id == "" || isRepeat {
			return data, err
		}
	}
}

var draftInputs = inputs{"user_id": "user_ids", "audience": "to", "robot": "to", "msg_type": "to"}

func (r *request) showDraft(data composeData, cause error) error {
	return r.showForm("compose", data, draftInputs.blame(cause))
}

func (c *console) composePage(r *request) error { return r.render("compose", c.composeData(r)) }

func (c *console) previewPush(r *request) error { return c.showPreview(r, nil) }

// showPreview previews the draft as it now is, under the refusal of an action on it if there was one.
func (c *console) showPreview(r *request, refusal error) error {
	data, err := c.previewed(r)
	return r.showDraft(data, cmp.Or(err, refusal))
}

// checkPreviewed refuses a draft that has been edited since its preview.
func checkPreviewed(r *request) error {
	if !version.IsStale(r.value("previewed"), version.Of(draftedPush(r))) {
		return nil
	}
	return r.invalid("", "预览之后内容有改动，因此尚未发送。请核对新的预览，再发送。",
		"The draft was edited after its preview, so nothing was sent. Check the new preview, and send it then.")
}

// testPush sends the draft to the staff's own WeChat, as often as it is asked to, and stays on the draft.
func (c *console) testPush(r *request) error {
	data, err := c.previewed(r)
	if err = cmp.Or(err, checkPreviewed(r)); err != nil {
		return r.showDraft(data, err)
	}
	draft := draftedPush(r)
	draft.Audience, draft.MsgType, draft.Robot, draft.Test, draft.IdempotencyKey = "", "", "", true, model.NewID()
	if draft.UserIDs, err = c.Staff.TestRecipients(r.ctx); err != nil {
		return r.showDraft(data, err)
	}
	test, err := c.Pushes.Start(r.ctx, r.actor(), draft)
	if err == nil {
		data.Test = test.ID
	}
	return r.showDraft(data, err)
}

func (c *console) startPush(r *request) error {
	draft := draftedPush(r)
	if draft.IdempotencyKey = r.value("key"); draft.IdempotencyKey == "" {
		return r.showDraft(c.composeData(r), fault.Invalid.New("required", "key", "is missing"))
	}
	if err := checkPreviewed(r); err != nil {
		return c.showPreview(r, err)
	}
	earlier, isRepeat, err := c.Pushes.Earlier(r.ctx, r.actor(), draft)
	if err == nil && isRepeat {
		return r.redirect("/pushes/"+earlier, r.t("这条推送已提交过，没有重复发送。", "This push had been accepted already, and was not sent again."))
	}
	started, err := c.Pushes.Start(r.ctx, r.actor(), draft)
	switch {
	case err == nil:
		return r.redirect("/pushes/"+started.ID, r.t("推送已提交。", "The push has been accepted."))
	case earlier != "":
		return c.showPreview(r, err)
	}
	return r.showDraft(c.composeData(r), err)
}
