package delivery

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/follower"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/strategy"
	"wxadvisor/model"
	"wxadvisor/wechat"
)

// lookupRetry is the wait after WeChat fails to say who is following.
const lookupRetry = 2 * time.Second

// chunk is the recipients of a push whose openids lie in (After, Through].
type chunk struct {
	PushID  string `json:"push_id"`
	After   string `json:"after"`
	Through string `json:"through"`
}

var chunkJob = jobs.Kind[chunk]{Name: "chunk", Queue: jobs.Bulk}

func (c chunk) openRows(db *gorm.DB) (rows []*model.Delivery, err error) {
	err = db.Where("origin = ? AND openid > ? AND openid <= ?", c.PushID, c.After, c.Through).Where(openRows).Find(&rows).Error
	return rows, err
}

// sendChunk makes one pass over the chunk's due rows. Then it ends the job, or
// postpones it to when there is more to do.
func (s *Service) sendChunk(ctx context.Context, lease *jobs.Lease, c chunk) error {
	var push *storedPush
	var maySend bool
	err := s.changePush(ctx, lease.Write, c.PushID, func(_ *model.Tx, p *storedPush) error {
		push, maySend = p, s.advance(p)
		return nil
	})
	if err == nil && maySend {
		err = s.sendDueRows(ctx, lease, push, c)
	}
	if err != nil {
		return err
	}
	return s.changePush(ctx, lease.Write, c.PushID, func(tx *model.Tx, p *storedPush) error {
		return s.concludePass(tx, lease, p, c)
	})
}

// concludePass holds the push's lock, so a resume comes either before it and is
// seen, or after it and finds the postponed job.
func (s *Service) concludePass(tx *model.Tx, lease *jobs.Lease, p *storedPush, c chunk) error {
	rows, err := c.openRows(tx.DB)
	if err != nil {
		return err
	}
	if reason := p.skipReason(s.now()); len(rows) == 0 || reason != "" {
		p.Chunks--
		if err := settle(tx, endAll(rows, model.Skipped, reason), s.now()); err != nil {
			return err
		}
		if err := s.finishIfComplete(tx, p); err != nil {
			return err
		}
		return lease.Finish(tx)
	}

	next, queue := p.ExpiresAt, jobs.Queue("")
	if s.advance(p) {
		for _, row := range rows {
			if next = min(next, max(row.DueAt, s.now())); row.State == model.Sending {
				queue = jobs.Express // its ten minutes would run out behind the other chunks
			}
		}
	} else if p.Status == model.PushHeld {
		next = min(next, p.HeldUntil)
	}
	return lease.Postpone(tx, next.Time(), queue)
}

func (s *Service) sendDueRows(ctx context.Context, lease *jobs.Lease, push *storedPush, c chunk) error {
	rows, err := c.openRows(s.DB.Read(ctx))
	if err != nil {
		return fmt.Errorf("read a chunk: %w", err)
	}
	now := s.now()
	rows = slices.DeleteFunc(rows, func(row *model.Delivery) bool { return row.DueAt > now })
	if push.request.MsgType == model.ChannelTemplate {
		if rows, err = s.screen(ctx, lease, push, rows); err != nil {
			return err
		}
	}
	departures, unserved, err := s.address(ctx, push, rows)
	if err != nil {
		return err
	}
	if err := s.record(ctx, lease, endAll(unserved, model.Failed, NoStrategy)); err != nil || len(departures) == 0 {
		return err
	}
	if push.request.MsgType == model.ChannelTemplate {
		return s.dispatch(ctx, lease, push, departures)
	}
	// The engine may have taken long enough for the push to be stopped.
	if push, err = loadPush(s.DB.Read(ctx), push.ID); err != nil || !s.advance(push) {
		return err
	}
	return s.attempt(ctx, lease, departures[0].row, departures[0].message)
}

// screen closes the rows of those who have opted out or do not follow, and returns the rest.
func (s *Service) screen(ctx context.Context, lease *jobs.Lease, push *storedPush, rows []*model.Delivery) ([]*model.Delivery, error) {
	rows, rulings, err := withoutOptedOut(s.DB.Read(ctx), push.request.topic(), rows)
	if err != nil {
		return nil, err
	}
	statuses, err := follower.Check(ctx, s.DB, s.WeChat, openIDs(rows), s.Wall, s.Policy.FollowCache)
	if reason, halts := haltReasons[wechat.ClassOf(err)]; halts {
		return nil, s.halt(ctx, lease, push.ID, reason, err)
	}
	if _, isWeChats := errors.AsType[*wechat.Error](err); isWeChats {
		s.Logger.WarnContext(ctx, "cannot check who is following", "error", err)
		return nil, jobs.Snooze{Until: s.Wall.Now().Add(lookupRetry)}
	}
	if err != nil {
		return nil, err
	}
	rows = slices.DeleteFunc(rows, func(row *model.Delivery) bool {
		switch statuses[row.OpenID] {
		case model.NotFollowing:
			rulings = append(rulings, end(row, model.Unreached, NotFollowing))
		case model.BadOpenID:
			rulings = append(rulings, end(row, model.Unreached, BadOpenID))
		default:
			return false
		}
		return true
	})
	return rows, s.record(ctx, lease, rulings)
}

func withoutOptedOut(db *gorm.DB, topic follower.Topic, rows []*model.Delivery) (kept []*model.Delivery, skipped []ruling, err error) {
	if len(rows) == 0 {
		return nil, nil, nil
	}
	optedOut, err := follower.OptedOut(db, topic, openIDs(rows))
	for _, row := range rows {
		if slices.Contains(optedOut, row.OpenID) {
			skipped = append(skipped, end(row, model.Skipped, OptedOut))
		} else {
			kept = append(kept, row)
		}
	}
	return kept, skipped, err
}

// address finds each row's message: the one it was sent before if it is in
// doubt, and otherwise its strategy's. Those for whom there is no advice are unserved.
func (s *Service) address(ctx context.Context, push *storedPush, rows []*model.Delivery) (departures []departure, unserved []*model.Delivery, err error) {
	var fresh []*model.Delivery
	earlier := make(map[string]*Message)
	for _, row := range rows {
		if row.State == model.Queued {
			fresh = append(fresh, row)
			continue
		}
		if earlier[row.MessageID] == nil {
			if earlier[row.MessageID], err = s.loadMessage(ctx, row.MessageID); err != nil {
				return nil, nil, err
			}
		}
		departures = append(departures, departure{row: row, message: earlier[row.MessageID]})
	}
	strategies, err := s.strategiesFor(ctx, push, openIDs(fresh))
	if err != nil {
		return nil, nil, err
	}
	worded := make(map[*strategy.Strategy]*Message)
	for i, advice := range strategies {
		if len(advice.Suggestions) == 0 && !advice.ByCaller {
			unserved = append(unserved, fresh[i])
			continue
		}
		if worded[advice] == nil {
			if worded[advice], err = s.word(push.request, *advice); err != nil {
				return nil, nil, err
			}
		}
		departures = append(departures, departure{row: fresh[i], message: worded[advice]})
	}
	return departures, unserved, nil
}

func (s *Service) strategiesFor(ctx context.Context, push *storedPush, openids []string) ([]*strategy.Strategy, error) {
	if len(openids) == 0 {
		return nil, nil
	}
	if push.Strategy != "" {
		own := &strategy.Strategy{}
		return slices.Repeat([]*strategy.Strategy{own}, len(openids)), json.Unmarshal([]byte(push.Strategy), own)
	}
	r := push.request
	return s.Strategies.BuildEach(ctx, strategy.Request{
		Type: r.RequestType, Slot: strategy.Slot(push.Slot), Codes: r.TargetCodes, IncludePosition: r.IncludePosition,
	}, openids)
}

func (s *Service) word(r PushRequest, advice strategy.Strategy) (*Message, error) {
	if r.MsgType == model.ChannelTemplate {
		return s.Composer.strategyTemplate(advice)
	}
	limit := wechat.MaxTextBytes
	if robot := s.robot(r.Robot); robot != nil {
		limit = robot.MaxBytes()
	}
	return s.Composer.strategyText(advice, limit)
}
