package demo

import (
	"context"
	"errors"
	"time"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/inbox/conversation"
	"wxadvisor/internal/sim/simulator"
	"wxadvisor/model"
	"wxadvisor/wechat"
)

// exchange is a made-up message, and a staff member's reply if it has one.
type exchange struct {
	follower    int
	ago         time.Duration
	text, reply string
	conversation.Understanding
}

var (
	unanswered = conversation.Understanding{Intent: "other", NeedsStaff: true}
	complaint  = conversation.Understanding{Intent: conversation.IntentHuman, IsComplaint: true}
	exchanges  = []exchange{
		{6, 60 * time.Hour, "请问服务协议可以开发票吗", "", unanswered},
		{4, 26 * time.Hour, "风险测评快到期了，在哪里重新做", "您好，您的投资顾问今天会把测评问卷发给您。", unanswered},
		{4, 25 * time.Hour, "好的，谢谢", "", conversation.Understanding{Intent: "other"}},
		{41, 5 * time.Hour, "怎么成为你们的签约客户", "", unanswered},
		{3, 3 * time.Hour, "转人工，我想换一位顾问", "您好，已为您登记。方便说说原因吗？", conversation.Understanding{Intent: conversation.IntentHuman}},
		{3, 2 * time.Hour, "希望找一位更熟悉指数基金的", "", unanswered},
		{2, 40 * time.Minute, "我要投诉，这个月的服务费扣了两次", "", complaint},
	}
)

// converse stores the exchanges, and opens WeChat's windows so that staff can answer them.
func (f *filler) converse(ctx context.Context) error {
	for _, e := range exchanges {
		openid, at := OpenID(e.follower), f.now.Add(-e.ago)
		f.WeChat.AddUsers(simulator.User{OpenID: openid, Following: true, WroteAt: at})
		event := wechat.Event{From: openid, MsgType: wechat.TypeText, Content: e.text, CreateTime: at.Unix()}
		message := conversation.Incoming{Key: event.Key(), Event: event, At: at, Understanding: e.Understanding}
		if err := f.DB.Write(ctx, func(tx *model.Tx) error { return f.Conversations.Keep(tx, message) }); err != nil {
			return err
		}
		if e.reply == "" {
			continue
		}
		if err := f.recordReply(ctx, openid, e.reply, at.Add(9*time.Minute)); err != nil {
			return err
		}
	}
	return nil
}

func (f *filler) recordReply(ctx context.Context, openid, text string, at time.Time) error {
	signed, err := f.Conversations.Gate.StaffReply(ctx, "text", compliance.StaffWords{Author: label, Text: text})
	if err != nil {
		return err
	}
	sent := model.MillisOf(at)
	reply := model.StaffReply{ID: model.NewID(), OpenID: openid, Content: text, Actor: label, CreatedAt: sent}
	return f.DB.Write(ctx, func(tx *model.Tx) error {
		if _, err := compliance.Store(tx, at, []*compliance.Message{signed}); err != nil {
			return err
		}
		row := model.Delivery{
			Origin: reply.ID, OpenID: openid, Channel: model.ChannelText, State: model.Delivered,
			MessageID: signed.Record().ID, Attempts: 1, CreatedAt: sent, SentAt: sent, SettledAt: sent,
		}
		return errors.Join(tx.Create(&reply).Error, tx.Create(&row).Error,
			tx.Model(&model.Conversation{OpenID: openid}).Update("replied_at", sent).Error)
	})
}
