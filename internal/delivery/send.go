package delivery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"time"

	"wxadvisor/internal/access/link"
	"wxadvisor/internal/delivery/throttle"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/model"
	"wxadvisor/wechat"
)

// Sender makes the calls to WeChat and to robots.
type Sender struct{ options Options }

// Permit waits until the send rate allows a template message. The caller must release it.
func (s Sender) Permit(ctx context.Context, priority throttle.Priority) (*throttle.Permit, error) {
	return s.options.Throttle.Acquire(ctx, priority)
}

// Robots returns the configured robots.
func (s Sender) Robots() Robots { return s.options.Robots }

// Send makes the call for an admitted row. The call outlives ctx: abandoning it
// would only put its outcome in doubt.
func (s Sender) Send(ctx context.Context, admitted Admitted, permit *throttle.Permit) (msgID int64, err error) {
	o, row, message := s.options, admitted.out.Row, admitted.out.Message
	defer func(start time.Time) {
		o.Metrics.Send(string(row.Channel), cmp.Or(string(wechat.ClassOf(err)), "ok"), time.Since(start))
	}(time.Now())

	record, detached := message.Record(), context.WithoutCancel(ctx)
	pageURL := pageURLOf(o.Links, admitted.out)
	switch row.Channel {
	case model.ChannelText:
		return 0, o.WeChat.SendReply(detached, row.OpenID, message.Reply(pageURL), record.AIWritten)
	case model.ChannelRobot:
		return 0, s.sendToRobot(detached, o.Robots.Find(row.OpenID), message.Text(pageURL))
	}
	msgID, err = o.WeChat.SendTemplate(detached, wechat.Template{
		To: row.OpenID, TemplateID: record.TemplateID, Fields: message.Fields(), URL: pageURL,
		ClientMsgID: model.HashID(row.Origin, row.OpenID),
	}, func(context.Context) (func(), error) { return passInTime(ctx, permit.Pace, row, o.Wall) })
	if wechat.ClassOf(err) == wechat.Throttled {
		o.Throttle.SlowDown()
	}
	return msgID, err
}

// pageURLOf returns the recipient's link to the message's page, or "" if it has none.
func pageURLOf(links link.Signer, out Outgoing) string {
	if !out.Message.Record().HasPage() {
		return ""
	}
	return links.URL(link.Strategy, strconv.FormatInt(out.Row.ID, 10))
}

// passInTime holds back a request that has waited too long for the send rate. Another
// replica may have sent the row meanwhile, and WeChat would no longer drop the repeat.
func passInTime(
	ctx context.Context, pace wechat.Pacer, row *model.Delivery, wall clock.Clock,
) (done func(), err error) {
	if done, err = pace(ctx); err == nil && !mayResend(row, wall.Now()) {
		done()
		return nil, errors.New("it waited too long for the send rate")
	}
	return done, err
}

func (s Sender) sendToRobot(ctx context.Context, robot *Robot, text string) error {
	sendErr := robot.Send(ctx, text)
	if wechat.ClassOf(sendErr) == wechat.Throttled { // someone else uses it too, and calling on would prolong the block
		err := s.options.DB.Write(ctx, func(tx *model.Tx) error { return robot.coolDown(tx, s.options.Wall.Now()) })
		if err != nil {
			s.options.Logger.WarnContext(ctx, "cannot record a robot's throttling", "robot", robot.Name, "error", err)
		}
	}
	return sendErr
}

// Log logs a call at level, or as a warning if the trouble was not the follower's.
func (s Sender) Log(ctx context.Context, level slog.Level, outcome Outcome, err error) {
	log, row := s.options.Logger, outcome.row
	if err != nil && outcome.state != model.Unreached {
		log.WarnContext(ctx, "send did not succeed",
			"delivery", row.ID, "channel", row.Channel, "state", outcome.state, "error", err)
	} else if log.Enabled(ctx, level) {
		log.Log(ctx, level, "sent",
			"delivery", row.ID, "channel", row.Channel, "state", outcome.state, "msg_id", outcome.msgID)
	}
}

// Page names what a message links to. One of its ids is set.
type Page struct{ StrategyID, BulletinID string }

// PageOf returns the page behind a sent link's token, and the ledger row that
// carried the link. The errors include those of link.Signer.Open.
func (s Sender) PageOf(ctx context.Context, token string) (page Page, sent model.Delivery, err error) {
	subject, err := s.options.Links.Open(link.Strategy, token)
	if err != nil {
		return page, sent, err
	}
	id, err := strconv.ParseInt(subject, 10, 64)
	if err != nil {
		return page, sent, link.ErrInvalid
	}
	type linked struct {
		model.Delivery
		Page
	}
	db := s.options.DB.Read(ctx)
	found, err := model.First[linked](db.Table("deliveries").Select("deliveries.*, strategy_id, bulletin_id, "+totalledColumn).
		Joins("JOIN messages ON messages.id = deliveries.message_id").Where("deliveries.id = ?", id))
	if err != nil {
		return page, sent, fmt.Errorf("find a sent page: %w", err)
	}
	if found.Page == (Page{}) {
		return page, sent, link.ErrInvalid
	}
	return found.Page, found.Delivery, link.CheckSent(db, found.Delivery)
}
