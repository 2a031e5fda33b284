package console

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance/record"
	"wxadvisor/internal/compliance/review"
	"wxadvisor/internal/follower/audience"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/push"
	"wxadvisor/internal/strategy"
	"wxadvisor/model"
)

const (
	pushesPerPage     = 20
	recipientsPerPage = 50
)

// pushList is the data of the "push-table" part.
type pushList struct {
	Orders []push.Order
	// Samples are what was sent, by push.
	Samples map[string]*record.Entry
	// Rewordings are the words that advisers have put in the place of those submitted, for the pushes without a sample.
	Rewordings map[string]review.Item
	Next       string
}

// Gist returns a push's words or, until some are sent, the prose that was submitted or edited.
func (l pushList) Gist(o push.Order) string {
	edited, isEdited := l.Rewordings[o.ID]
	switch sample := l.Samples[o.ID]; {
	case isEdited:
		return strings.Join(bodyOf(edited), " ")
	case sample == nil && strings.Contains(o.Request.Message, "{"):
		return ""
	case sample == nil:
		return o.Request.Message
	case sample.Strategy != nil && sample.Strategy.Personal && o.Total > 1: // the others read something else
		return ""
	case sample.Bulletin != nil && o.Request.Title != "": // the title is shown already
		return strings.Join(sample.Bulletin.Lines()[1:], " ")
	default:
		return sample.Gist()
	}
}

// bodyOf returns the lines of a push's words, without a title.
func bodyOf(item review.Item) []string {
	if item.Bulletin != nil {
		return item.Words()[1:]
	}
	return item.Words()
}

// Instruments names those that a push covered or, if that differs by recipient or is not yet known, those asked for.
func (l pushList) Instruments(o push.Order) string {
	names := collect.Map(o.Request.TargetCodes, market.Symbol.Code)
	if sample := l.Samples[o.ID]; sample != nil && sample.Strategy != nil && !sample.Strategy.Personal {
		names = collect.Map(sample.Strategy.Views(), func(s strategy.Suggestion) string { return cmp.Or(s.Name, string(s.Code)) })
	}
	return strings.Join(slices.DeleteFunc(names, func(name string) bool { return name == "" }), "、")
}

// IsLive reports whether the list is likely to change.
func (l pushList) IsLive() bool {
	return slices.ContainsFunc(l.Orders, func(o push.Order) bool { return !o.Status.IsFinal() })
}

func (c *console) listPushes(r *request, status model.PushStatus, after string, limit int) (list pushList, err error) {
	orders, err := c.Pushes.Orders(r.ctx, push.Filter{Status: status}, after, limit+1)
	if err != nil {
		return list, err
	}
	list.Orders, list.Next = cutPage(orders, limit, func(o push.Order) string { return o.ID })
	if err := c.titlePortfolios(r, collect.Map(list.Orders, func(o push.Order) *audience.Filter { return o.Request.Filter })...); err != nil {
		return list, err
	}
	list.Samples, err = c.Records.Samples(r.ctx, collect.Map(list.Orders, func(o push.Order) push.Push { return o.Push })...)
	if err != nil {
		return list, err
	}
	ids := collect.Map(list.Orders, func(o push.Order) string { return o.ID })
	unsent := slices.DeleteFunc(ids, func(id string) bool { return list.Samples[id] != nil })
	list.Rewordings, err = c.Reviews.Rewordings(r.ctx, unsent...)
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
	// Sent is the message of the recipient who was asked for, or else of the first. It is nil if there is none.
	Sent *record.Entry
	// Rewording is empty unless an adviser has edited its words, and Sent is nil.
	Rewording  string
	Recipients []push.Recipient
	Next       string
	MayRetry   bool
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

func (c *console) pushPage(r *request) (err error) {
	var data pushData
	if data.Order, err = c.Pushes.Order(r.ctx, r.param("id")); err != nil {
		return err
	}
	if err := c.titlePortfolios(r, data.Request.Filter); err != nil {
		return err
	}
	if data.Sent, err = c.sentIn(r, data.Push); err != nil {
		return err
	}
	if data.Sent == nil {
		rewordings, err := c.Reviews.Rewordings(r.ctx, data.ID)
		if err != nil {
			return err
		}
		if edited, isEdited := rewordings[data.ID]; isEdited {
			data.Rewording = strings.Join(bodyOf(edited), "\n")
		}
	}
	if data.MayRetry, err = c.Pushes.MayRetry(r.ctx, data.ID); err != nil {
		return err
	}
	state := model.DeliveryState(r.value("state"))
	rows, err := c.Pushes.Recipients(r.ctx, data.ID, state, r.value("after"), recipientsPerPage+1)
	data.Recipients, data.Next = cutPage(rows, recipientsPerPage, func(to push.Recipient) string { return to.OpenID })
	return r.show("push", data, err)
}

func (c *console) sentIn(r *request, p push.Push) (*record.Entry, error) {
	if openid := r.value("recipient"); openid != "" {
		return c.Records.Pushed(r.ctx, p.ID, openid)
	}
	samples, err := c.Records.Samples(r.ctx, p)
	return samples[p.ID], err
}

func controlPush(act func(context.Context, access.Actor, string) (push.Push, error)) func(*request) error {
	return func(r *request) error {
		changed, err := act(r.ctx, r.actor(), r.param("id"))
		return r.finish(err, "/pushes/"+changed.ID, "")
	}
}

func (c *console) resumePush(r *request) error {
	resumed, err := c.Pushes.Resume(r.ctx, r.actor(), push.Ref{ID: r.param("id"), Version: r.value("version")})
	return r.finish(err, "/pushes/"+resumed.ID, "")
}

func (c *console) retryPush(r *request) error {
	retry, err := c.Pushes.Retry(r.ctx, r.actor(), r.param("id"))
	return r.finish(err, "/pushes/"+retry.ID,
		r.t("这是重试推送，只发给因我方原因未发出的人。", "This is the retry, for those missed through our own fault."))
}
