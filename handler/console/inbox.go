package console

import (
	"net/url"
	"strconv"

	"wxadvisor/handler/web"
	"wxadvisor/internal/compliance"
	"wxadvisor/internal/inbox/conversation"
	"wxadvisor/model"
)

func (c *console) inboxPage(r *request) error {
	listing, err := c.Conversations.List(r.ctx, conversation.ListQuery{After: r.value("after")})
	return r.show("inbox", listing, err)
}

type conversationData struct {
	personData
	Thread conversation.Thread
	// Key stays with the form, so that however often it is submitted, it is sent once.
	Key                  string
	Signature            string
	Allowance, MaxLength int
}

func (c *console) conversationPage(r *request) (err error) {
	data := conversationData{
		Key: model.NewID(), Allowance: conversation.Allowance, MaxLength: compliance.StaffText.MaxLength(),
	}
	query := conversation.ThreadQuery{UserID: r.param("id"), After: r.value("after")}
	if data.Thread, err = c.Conversations.Thread(r.ctx, query); err != nil {
		return err
	}
	if data.Signature, err = c.Reviews.Gate.Signature(c.DB.Read(r.ctx), r.actor().Name()); err != nil {
		return err
	}
	data.personData, err = c.person(r)
	return r.show("conversation", data, err)
}

func (c *console) replyToFollower(r *request) error {
	reply := conversation.Reply{UserID: r.param("id"), Text: r.value("text"), Key: r.value("key")}
	_, err := c.Conversations.Reply(r.ctx, r.actor(), reply)
	return r.finish(err, "/inbox/"+url.PathEscape(reply.UserID), r.t("回复已提交。", "The reply has been accepted."))
}

func (c *console) markDone(r *request) error {
	written, _ := strconv.Atoi(r.value("written")) // zero is refused
	err := c.Conversations.MarkDone(r.ctx, r.actor(), conversation.Done{UserID: r.param("id"), Written: written})
	return r.finish(err, "/inbox", r.t("已标记完成。", "Marked done."))
}

func (c *console) attachment(r *request) error {
	file, err := c.Conversations.Attachment(r.ctx, r.param("id"))
	if err != nil {
		return err
	}
	return web.ServeAttachment(r.gin, file)
}
