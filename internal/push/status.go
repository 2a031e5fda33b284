package push

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/version"
	"wxadvisor/model"
)

// Push is a push and how far it has come.
type Push struct {
	ID     string           `json:"id"`
	Status model.PushStatus `json:"status"`
	// Reason is a code for why it is held, paused or ended early; Note says it in words.
	Reason      string         `json:"reason,omitempty"`
	Note        string         `json:"note,omitempty"`
	RequestType follower.Topic `json:"request_type"`
	MsgType     model.Channel  `json:"msg_type"`
	// Total is the sum of Counts. It grows until every recipient is listed.
	Total      int             `json:"total"`
	Counts     delivery.Counts `json:"counts"`
	Opened     int             `json:"opened" doc:"The recipients who have opened its page, once each."`
	CreatedAt  time.Time       `json:"created_at"`
	HeldUntil  time.Time       `json:"held_until,omitzero"`
	ExpiresAt  time.Time       `json:"expires_at"`
	FinishedAt time.Time       `json:"finished_at,omitzero"`
	Version    string          `json:"version,omitempty" doc:"Of a paused push, for resuming it. Lists leave it out."`
	// Forecast is only in the reply to the request that starts the push.
	Forecast *Forecast `json:"forecast,omitempty"`
	// Contradictions lists a caller's suggestions that go against the firm's view.
	Contradictions []compliance.Contradiction `json:"contradictions,omitempty"`
}

// Get returns the push with the id, or a fault.NotFound.
func (s *Service) Get(ctx context.Context, id string) (Push, error) {
	order, err := s.Order(ctx, id)
	return order.Push, err
}

// Filter chooses the pushes to List.
type Filter struct {
	Status model.PushStatus `json:"status,omitempty" enum:"queued,held,running,paused,done,cancelled,failed" doc:"Only pushes with this status."`
}

// List returns the newest 100 pushes.
func (s *Service) List(ctx context.Context, filter Filter) ([]Push, error) {
	orders, err := s.Orders(ctx, filter, "", 100)
	return collect.Map(orders, func(o Order) Push { return o.Push }), err
}

// Order is a push with who asked for it, and for what.
type Order struct {
	Push
	// Caller is the person who asked, if one was named, or else the program.
	Caller string
	// Request is without the named recipients.
	Request Spec
	// CountsOpens is false for a robot's, and for one that an earlier release began, whose Opened may fall short.
	CountsOpens bool
	// Paused says who paused it. It is zero in lists, and unless a person did.
	Paused version.Change
}

func (p *stored) order(counts delivery.Counts) Order {
	return Order{Caller: p.Caller, Request: p.spec, Push: Push{
		ID: p.ID, Status: p.Status, Reason: p.Reason, Note: p.Note,
		RequestType: p.spec.RequestType, MsgType: p.spec.MsgType, Total: counts.Total(), Counts: counts,
		CreatedAt: p.CreatedAt.InShanghai(), HeldUntil: p.HeldUntil.InShanghai(),
		ExpiresAt: p.ExpiresAt.InShanghai(), FinishedAt: p.FinishedAt.InShanghai(),
	}}
}

// Order returns a push's order, or a fault.NotFound.
func (s *Service) Order(ctx context.Context, id string) (Order, error) {
	// The status is read first, so that a final one never comes with open rows of its chunks.
	push, err := load(s.DB.Read(ctx), id)
	if err != nil {
		return Order{}, err
	}
	orders, totalsErr := ordersOf(s.DB.Read(ctx), push)
	order := orders[0]
	order.Version, order.Paused, err = push.lastPause(s.DB.Read(ctx))
	return order, cmp.Or(totalsErr, err)
}

// ordersOf adds to each push its totals.
func ordersOf(db *gorm.DB, pushes ...*stored) ([]Order, error) {
	ids := collect.Map(pushes, func(p *stored) string { return p.ID })
	totals, totalsErr := delivery.ReadTotals(db, ids...)
	opened, openedErr := delivery.ReadOpened(db, ids...)
	uncounted, uncountedErr := delivery.UncountedThrough(db)
	return collect.Map(pushes, func(p *stored) Order {
		order := p.order(totals[p.ID].Counts())
		order.Opened, order.CountsOpens = opened[p.ID], p.CreatedAt > uncounted && p.spec.MsgType != model.ChannelRobot
		return order
	}), cmp.Or(totalsErr, openedErr, uncountedErr)
}

var statuses = []model.PushStatus{
	model.PushQueued, model.PushHeld, model.PushRunning, model.PushPaused,
	model.PushDone, model.PushCancelled, model.PushFailed,
}

// Orders returns up to limit orders, newest first, that follow the push afterID unless that is empty.
func (s *Service) Orders(ctx context.Context, filter Filter, afterID string, limit int) ([]Order, error) {
	if filter.Status != "" && !slices.Contains(statuses, filter.Status) {
		return nil, fault.Invalid.New("not_one_of", "status", "must be one of %v", statuses)
	}
	query := s.DB.Read(ctx).Omit("strategy").Where(&model.Push{Status: filter.Status}).
		Order("created_at DESC, id DESC").Limit(limit)
	if afterID != "" {
		after, err := load(s.DB.Read(ctx), afterID)
		if err != nil {
			return nil, err
		}
		at := after.CreatedAt
		query = query.Where("created_at <= ? AND (created_at < ? OR id < ?)", at, at, after.ID)
	}
	var rows []model.Push
	if err := query.Find(&rows).Error; err != nil {
		return nil, fmt.Errorf("list pushes: %w", err)
	}
	pushes := make([]*stored, len(rows))
	for i, row := range rows {
		pushes[i] = &stored{Push: row}
		if err := json.Unmarshal([]byte(row.Request), &pushes[i].spec); err != nil {
			return nil, fmt.Errorf("read push %s: %w", row.ID, err)
		}
	}
	return ordersOf(s.DB.Read(ctx), pushes...)
}

// Unfinished counts the pushes in each status that is not final.
func (s *Service) Unfinished(ctx context.Context) (map[model.PushStatus]int, error) {
	var rows []struct {
		Status model.PushStatus
		Pushes int
	}
	err := s.DB.Read(ctx).Model(&model.Push{}).Select("status, COUNT(*) AS pushes").
		Where("finished_at = 0").Group("status").Scan(&rows).Error
	counts := map[model.PushStatus]int{
		model.PushQueued: 0, model.PushHeld: 0, model.PushRunning: 0, model.PushPaused: 0,
	}
	for _, row := range rows {
		if !row.Status.IsFinal() {
			counts[row.Status] = row.Pushes
		}
	}
	return counts, err
}
