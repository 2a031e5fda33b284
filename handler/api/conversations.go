package api

import (
	"context"
	"net/http"

	"github.com/gin-gonic/gin"

	"wxadvisor/handler/web"
	"wxadvisor/internal/access"
	"wxadvisor/internal/inbox/conversation"
)

type messageID struct {
	ID string `json:"-" path:"id" doc:"The message's id."`
}

func (s *server) addConversations() {
	add(s, route{
		id: "list_messages", pattern: "GET /api/v1/messages", action: access.ReadClients,
		summary:     "List what a follower wrote",
		description: "Returns a page of one follower's messages, newest first. Those from before an erasure are left out.",
	}, func(ctx context.Context, _ access.Actor, in conversation.MessageQuery) (conversation.MessagePage, error) {
		return s.Conversations.Messages(ctx, in)
	})
	add(s, route{
		id: "get_attachment", pattern: "GET /api/v1/messages/{id}/attachment", action: access.ReadClients,
		summary:     "Download a message's picture or voice",
		description: "Returns the file of a message whose attachment is kept.",
		responses:   []response{{"200", "", "The file, in its own content type."}},
	}, func(ctx context.Context, _ access.Actor, in messageID) (reply, error) {
		file, err := s.Conversations.Attachment(ctx, in.ID)
		return func(c *gin.Context) error { return web.ServeAttachment(c, file) }, err
	})
	add(s, route{
		id: "list_conversations", pattern: "GET /api/v1/conversations", action: access.ReadClients,
		summary:     "List conversations",
		description: "Returns a page of conversations, those that need a person first.",
	}, func(ctx context.Context, _ access.Actor, in conversation.ListQuery) (conversation.Listing, error) {
		return s.Conversations.List(ctx, in)
	})
	add(s, route{
		id: "get_conversation", pattern: "GET /api/v1/conversations/{user_id}", action: access.ReadClients,
		summary:     "Show both sides of a conversation",
		description: "Returns a follower's latest 30 messages, with our answers and the outcome of each.",
	}, func(ctx context.Context, _ access.Actor, in conversation.ThreadQuery) (conversation.Thread, error) {
		return s.Conversations.Thread(ctx, in)
	})
	add(s, route{
		id: "reply_to_follower", pattern: "POST /api/v1/conversations/{user_id}/replies", action: access.ReplyToFollower,
		summary:     "Reply to a follower",
		description: "Queues a signed reply, within 48 hours of their last message. A sent message cannot be recalled.",
		responses:   []response{{"202", conversation.Answer{}, "The reply, new or repeated, with its outcome so far."}},
	}, func(ctx context.Context, actor access.Actor, in conversation.Reply) (reply, error) {
		answer, err := s.Conversations.Reply(ctx, actor, in)
		return jsonReply(http.StatusAccepted, answer), err
	})
	add(s, route{
		id: "mark_conversation_done", pattern: "POST /api/v1/conversations/{user_id}/done", action: access.CloseConversation,
		summary:     "Mark a conversation done",
		description: "Settles it until a later message needs a person. It is 409 if they have written since you read it.",
	}, acknowledge(s.Conversations.MarkDone))
}
