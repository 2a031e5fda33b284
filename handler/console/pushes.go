package console

import (
	"context"
	"slices"

	"wxadvisor/internal/access"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/push"
	"wxadvisor/model"
)

const (
	pushesPerPage     = 20
	recipientsPerPage = 50
)

// pushList is the data of the "push-table" part.
type pushList struct {
	Orders []push.Order
	Next   string
}

// IsLive reports whether the list is likely to change.
func (l pushList) IsLive() bool {
	return slices.ContainsFunc(l.Orders, func(o push.Order) bool { return !o.Status.IsFinal() })
}

func (c *console) listPushes(r *request, status model.PushStatus, after string, limit int) (list pushList, err error) {
	orders, err := c.Pushes.Orders(r.ctx, push.Filter{Status: status}, after, limit+1)
	list.Orders, list.Next = cutPage(orders, limit, func(o push.Order) string { return o.ID })
	return list, err
}

type pushesData struct {
	pushList
	Statuses []model.PushStatus
}

func (c *console) pushesPage(r *request) error {
	list, err := c.listPushes(r, model.PushStatus(r.value("status")), r.value("after"), pushesPerPage)
	if err != nil {
		return err
	}
	return r.render("pushes", pushesData{list, []model.PushStatus{
		model.PushRunning, model.PushHeld, model.PushPaused, model.PushDone, model.PushCancelled, model.PushFailed,
	}})
}

type pushData struct {
	push.Order
	Recipients []push.Recipient
	Next       string
}

type stateCount struct {
	State model.DeliveryState
	N     int
}

// States lists the states that have any recipients.
func (p pushData) States() []stateCount {
	c := p.Counts
	return slices.DeleteFunc([]stateCount{
		{model.Queued, c.Queued}, {model.Sending, c.Sending}, {model.Accepted, c.Accepted},
		{model.Delivered, c.Delivered}, {model.Unreached, c.Unreached}, {model.Failed, c.Failed},
		{model.Skipped, c.Skipped}, {model.Unknown, c.Unknown},
	}, func(s stateCount) bool { return s.N == 0 })
}

// Handled counts the recipients who are no longer waiting to be sent to.
func (p pushData) Handled() int { return p.Total - p.Counts.Open() }

// IsLive reports whether sends or receipts are still to come.
func (p pushData) IsLive() bool { return !p.Status.IsFinal() || p.Counts.Open()+p.Counts.Accepted > 0 }

// MayRetry reports whether some recipients may have been missed through our own fault.
func (p pushData) MayRetry() bool {
	restoredCorrection := p.Request.Corrects != "" && p.Reason == string(delivery.Restored)
	return p.Status.IsFinal() && p.Counts.Failed+p.Counts.Skipped > 0 || restoredCorrection
}

func (c *console) pushPage(r *request) (err error) {
	var data pushData
	if data.Order, err = c.Pushes.Order(r.ctx, r.param("id")); err != nil {
		return err
	}
	state := model.DeliveryState(r.value("state"))
	rows, err := c.Pushes.Recipients(r.ctx, data.ID, state, r.value("after"), recipientsPerPage+1)
	data.Recipients, data.Next = cutPage(rows, recipientsPerPage, func(to push.Recipient) string { return to.OpenID })
	return r.show("push", data, err)
}

func controlPush(act func(context.Context, access.Actor, string) (push.Push, error)) func(*request) error {
	return func(r *request) error {
		changed, err := act(r.ctx, r.actor(), r.param("id"))
		return r.finish(err, "/pushes/"+changed.ID, "")
	}
}

func (c *console) retryPush(r *request) error {
	retry, err := c.Pushes.Retry(r.ctx, r.actor(), r.param("id"))
	return r.finish(err, "/pushes/"+retry.ID,
		r.t("这是重试推送，只发给因我方原因未发出的人。", "This is the retry, for those missed through our own fault."))
}
