package console

import (
	"cmp"
	"strings"

	"wxadvisor/internal/delivery"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/follower/audience"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/input"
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
	// Test is the push that has just gone to staff.
	Test string
}

// Fields names what the form holds. The send button submits them as they were previewed.
func (composeData) Fields() []string {
	return []string{
		"to", "user_ids", "request_type", "target_codes", "include_position", "title", "message",
		"human_written", "ai_written",
	}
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
	data := c.composeData(r)
	preview, err := c.Pushes.Preview(r.ctx, r.actor(), draftedPush(r))
	if err == nil {
		data.Preview = &preview
	}
	return data, err
}

func (c *console) composePage(r *request) error { return r.render("compose", c.composeData(r)) }

func (c *console) previewPush(r *request) error {
	data, err := c.previewed(r)
	return r.showForm("compose", data, err)
}

// testPush sends the draft to the staff's own WeChat, and stays on the draft.
func (c *console) testPush(r *request) error {
	data, err := c.previewed(r)
	if err != nil {
		return r.showForm("compose", data, err)
	}
	draft := draftedPush(r)
	draft.Audience, draft.MsgType, draft.Robot, draft.Test = "", "", "", true
	if draft.UserIDs, err = c.Staff.TestRecipients(r.ctx); err != nil {
		return r.showForm("compose", data, err)
	}
	test, err := c.Pushes.Start(r.ctx, r.actor(), draft)
	if err == nil {
		data.Test = test.ID
	}
	return r.showForm("compose", data, err)
}

func (c *console) startPush(r *request) error {
	draft := draftedPush(r)
	if draft.IdempotencyKey = r.value("key"); draft.IdempotencyKey == "" {
		return r.showForm("compose", c.composeData(r), fault.Invalid.New("required", "key", "is missing"))
	}
	started, err := c.Pushes.Start(r.ctx, r.actor(), draft)
	if err != nil {
		return r.showForm("compose", c.composeData(r), err)
	}
	return r.redirect("/pushes/"+started.ID, r.t("推送已提交。", "The push has been accepted."))
}
