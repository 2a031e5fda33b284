package push

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/delivery"
	"wxadvisor/model"
)

const (
	// longestWait is how long before its view a ledger row that a restore closed may have been listed.
	longestWait = 14 * 24 * time.Hour
	// clockSkew is a generous bound on how far replicas' clocks differ.
	clockSkew = time.Hour
)

var mayHaveArrived = []model.DeliveryState{model.Sending, model.Accepted, model.Delivered, model.Unknown}

// Reached is who got a view, or may have.
type Reached struct {
	// Both are sorted, without repeats.
	OpenIDs, Robots []string
	// InFlight is set while a call that carries the view has yet to return.
	InFlight bool
}

func (r *Reached) add(channel model.Channel, recipients ...string) {
	if channel == model.ChannelRobot {
		r.Robots = append(r.Robots, recipients...)
	} else {
		r.OpenIDs = append(r.OpenIDs, recipients...)
	}
}

// Reached finds who is owed the correction of a view.
func (s store) Reached(ctx context.Context, viewID string) (Reached, error) {
	reached, err := s.reachedBeforeRestores(ctx, viewID)
	if err == nil {
		err = s.addSent(ctx, &reached, viewID)
	}
	if err != nil {
		return Reached{}, fmt.Errorf("find who got view %s: %w", viewID, err)
	}
	slices.Sort(reached.OpenIDs)
	slices.Sort(reached.Robots)
	reached.OpenIDs, reached.Robots = slices.Compact(reached.OpenIDs), slices.Compact(reached.Robots)
	return reached, nil
}

// Reach is how many got a view, or may have.
type Reach struct{ Followers, Robots int }

// CountReached counts those whom Reached finds.
func (s store) CountReached(ctx context.Context, viewID string) (Reach, error) {
	unrecorded, err := s.reachedBeforeRestores(ctx, viewID)
	if err != nil {
		return Reach{}, fmt.Errorf("count who got view %s: %w", viewID, err)
	}
	if len(unrecorded.OpenIDs)+len(unrecorded.Robots) > 0 { // some of them may have been sent it since
		reached, err := s.Reached(ctx, viewID)
		return Reach{len(reached.OpenIDs), len(reached.Robots)}, err
	}
	rows, err := rowsShowing(s.DB.Read(ctx), viewID)
	if err != nil {
		return Reach{}, fmt.Errorf("count who got view %s: %w", viewID, err)
	}
	return model.First[Reach](rows.Select(`COUNT(DISTINCT CASE WHEN channel <> 'robot' THEN openid END) AS followers,
		COUNT(DISTINCT CASE WHEN channel = 'robot' THEN openid END) AS robots`))
}

// rowsShowing selects the ledger rows that may have arrived with a message that shows the view.
// It reads only those added late enough to have been sent since the first such message was stored.
func rowsShowing(db *gorm.DB, viewID string) (*gorm.DB, error) {
	const messages = `FROM messages JOIN strategy_links ON strategy_links.strategy_id = messages.strategy_id
		WHERE view_id = ?`
	var first model.Millis
	if err := db.Raw("SELECT COALESCE(MIN(messages.created_at), 0) "+messages, viewID).Scan(&first).Error; err != nil {
		return nil, err
	}
	if first == 0 {
		return db.Table("deliveries").Where("1 = 0"), nil
	}
	since := model.MillisOf(first.Time().Add(-clockSkew))
	oldestPush, pushErr := OldestSending(db, since)
	oldestReply, replyErr := delivery.OldestReply(db, since)
	return db.Table("deliveries").Where("created_at >= ?", min(oldestPush, oldestReply)).
		Where("message_id IN (SELECT messages.id "+messages+")", viewID).
		Where("state IN ? OR doubted = ?", mayHaveArrived, true), cmp.Or(pushErr, replyErr)
}

// reachedBeforeRestores finds those who may have got the view from an installation that a backup then replaced.
func (s store) reachedBeforeRestores(ctx context.Context, viewID string) (reached Reached, err error) {
	var view model.StrategyView
	err = s.DB.Read(ctx).Select("id", "slot", "symbol", "created_at").Take(&view, "id = ?", viewID).Error
	if err == nil {
		err = s.addRestoredPushes(ctx, &reached, view)
	}
	if err == nil {
		err = s.addRestoredReplies(ctx, &reached, view)
	}
	return reached, err
}

func listedSince(view model.StrategyView) model.Millis {
	return model.MillisOf(view.CreatedAt.Time().Add(-longestWait))
}

// addSent adds those whose row names a message that shows the view.
func (s store) addSent(ctx context.Context, reached *Reached, viewID string) error {
	type sent struct {
		OpenID  string `gorm:"column:openid"`
		Channel model.Channel
		State   model.DeliveryState
		DueAt   model.Millis
	}
	showing, err := rowsShowing(s.DB.Read(ctx), viewID)
	if err != nil {
		return err
	}
	rows, err := model.Find[sent](showing.Distinct("openid", "channel", "state", "due_at"))
	for _, row := range rows {
		reached.add(row.Channel, row.OpenID)
		reached.InFlight = reached.InFlight || row.State == model.Sending && row.DueAt == 0
	}
	return err
}

// addRestoredPushes adds those who were still queued in a backup, and so have no message on
// record, if their push would have shown them the view.
func (s store) addRestoredPushes(ctx context.Context, reached *Reached, view model.StrategyView) error {
	ids, err := model.Find[string](s.DB.Read(ctx).Table("pushes").Select("id").
		Where("finished_at > ? AND reason = ?", listedSince(view), delivery.Restored))
	if err != nil {
		return err
	}
	for _, id := range ids {
		push, err := load(s.DB.Read(ctx), id)
		if err != nil {
			return err
		}
		source, showsViews := s.Sources[push.spec.RequestType].(ViewSource)
		if !showsViews {
			continue
		}
		// A receipt may since have settled such a row, and taken its reason.
		recipients, err := model.Find[string](s.DB.Read(ctx).Table("deliveries").Select("openid").
			Where("origin = ? AND state IN ? AND message_id = ''", id, mayHaveArrived))
		if err != nil {
			return err
		}
		if recipients, err = source.MayShow(ctx, push.Push, push.spec, view, recipients); err != nil {
			return err
		}
		reached.add(push.spec.MsgType, recipients...)
	}
	return nil
}

// addRestoredReplies adds those who were waiting for an answer in a backup, if the view
// was then the instrument's latest of its kind. What they asked for is not on record.
func (s store) addRestoredReplies(ctx context.Context, reached *Reached, view model.StrategyView) error {
	var succeededAt model.Millis
	err := s.DB.Read(ctx).Raw(`SELECT COALESCE(MIN(created_at), ?) FROM strategy_views
		WHERE slot > ? AND symbol = ? AND LENGTH(slot) = ?`,
		int64(math.MaxInt64), view.Slot, view.Symbol, len(view.Slot)).Scan(&succeededAt).Error
	if err != nil {
		return err
	}
	restores, err := delivery.RestoreTimes(s.DB.Read(ctx))
	whileLatest := func(at model.Millis) bool { return view.CreatedAt <= at && at <= succeededAt }
	if err != nil || !slices.ContainsFunc(restores, whileLatest) {
		return err
	}
	openids, err := model.Find[string](s.DB.Read(ctx).Table("deliveries").Select("openid").
		Where("created_at > ? AND settled_at BETWEEN ? AND ?", listedSince(view), view.CreatedAt, succeededAt).
		Where("reason = ? AND message_id = '' AND channel <> ?", delivery.Restored, model.ChannelRobot).
		Where("NOT EXISTS (SELECT 1 FROM pushes WHERE pushes.id = deliveries.origin)"))
	reached.OpenIDs = append(reached.OpenIDs, openids...)
	return err
}
