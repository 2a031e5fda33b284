package e2e

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"wxadvisor/internal/delivery"
	"wxadvisor/internal/push"
	"wxadvisor/model"
	"wxadvisor/wechat"
)

func rowSubject(row model.Delivery) string { return strconv.FormatInt(row.ID, 10) }

func (row ledgerRow) String() string {
	return fmt.Sprintf("row %d (%s to %s for %s: %s %s %s)", row.ID, row.Channel, row.OpenID, row.Origin, row.State, row.Reason, row.Detail)
}

func (row ledgerRow) isNotice() bool { return strings.HasSuffix(row.Origin, "/notice") }

func (row ledgerRow) isPassive() bool { return row.Detail == model.PassiveReply }

func (row ledgerRow) mayHaveArrived() bool {
	return row.State == model.Delivered || row.State == model.Accepted || row.State == model.Unknown
}

func groupBy[T any, K comparable](items []T, key func(T) K) map[K][]T {
	groups := map[K][]T{}
	for _, item := range items {
		groups[key(item)] = append(groups[key(item)], item)
	}
	return groups
}

// crossCheck holds a record's two accounts against each other.
type crossCheck struct {
	*faultRecord
	rowsOf    map[string][]ledgerRow  // by origin
	actionsOf map[string][]seenAction // by openid
	callsOf   map[wording][]seenCall
	found     []string
}

func (r *faultRecord) crossCheck() *crossCheck {
	return &crossCheck{
		faultRecord: r,
		rowsOf:      groupBy(r.ledger, func(row ledgerRow) string { return row.Origin }),
		actionsOf:   groupBy(r.actions, func(action seenAction) string { return action.openid }),
		callsOf:     groupBy(r.calls, func(call seenCall) wording { return call.wording }),
	}
}

// breaches lists each way in which the run broke a guarantee.
func (r *faultRecord) breaches() []string {
	c := r.crossCheck()
	c.checkPhones()
	c.checkOrigins()
	for _, row := range r.ledger {
		c.checkState(row)
	}
	for _, actions := range c.actionsOf {
		c.checkActions(actions)
	}
	for _, push := range r.pushes {
		c.checkPush(push)
	}
	c.expect(len(r.storedPushes) == len(r.pushes), "%d pushes are stored for %d keys", len(r.storedPushes), len(r.pushes))
	c.expect(len(r.deadJobs) == 0, "jobs are dead: %v", r.deadJobs)
	return c.found
}

func (c *crossCheck) expect(holds bool, breach string, args ...any) {
	if !holds {
		c.found = append(c.found, fmt.Sprintf(breach, args...))
	}
}

// checkPhones finds on each phone what the ledger says arrived, and nothing that it says did not.
func (c *crossCheck) checkPhones() {
	arrived := groupBy(c.phones, func(w wording) wording { return w })
	for w, rows := range groupBy(c.ledger, func(row ledgerRow) wording { return row.wording }) {
		var least, most int
		for _, row := range rows {
			if row.mayHaveArrived() {
				most++
			}
			if row.isPassive() && row.mayHaveArrived() { // it has no receipt, so the front door can lose it unseen
				replies := c.actionOf(row).replies
				least, most = least+min(replies, 1), most+max(replies-1, 0)
				continue
			}
			// Without its receipt, the ledger cannot know that a template was blocked.
			if row.State == model.Delivered || row.State == model.Accepted && !c.is(row.OpenID, blockingPerson) {
				least++
			}
		}
		copies := len(arrived[w])
		delete(arrived, w)
		c.expect(copies >= least, "missing from the phone: %v", rows)
		c.expect(copies <= most || most > 0, "on the phone against the ledger: %v", rows)
		c.expect(copies <= most || most == 0, "sent twice: %v", rows)
	}
	for w := range arrived {
		c.expect(false, "on the phone but not in the ledger: %+v", w)
	}
}

func (c *crossCheck) actionOf(row ledgerRow) (action seenAction) {
	actions := c.actionsOf[row.OpenID]
	if at := slices.IndexFunc(actions, func(a seenAction) bool { return a.origins[0] == row.Origin }); at >= 0 {
		action = actions[at]
	}
	return action
}

func (c *crossCheck) checkOrigins() {
	asked := map[string]bool{}
	for _, action := range c.actions {
		asked[action.origins[0]], asked[action.origins[0]+"/notice"] = true, true
	}
	for _, push := range c.pushes {
		asked[push.ids[0]] = true
	}
	for origin, rows := range c.rowsOf {
		c.expect(asked[origin], "nobody asked for %v", rows[0])
	}
}

func (c *crossCheck) is(openid string, kind personKind) bool {
	actual, inAudience := c.people[openid]
	return inAudience && actual == kind
}

func (c *crossCheck) checkState(row ledgerRow) {
	switch row.State {
	case model.Delivered:
	case model.Queued, model.Sending:
		c.expect(false, "still open: %v", row)
	case model.Accepted:
		c.expect(!c.receipts[row.MsgID], "its receipt was acknowledged and never applied: %v", row)
	case model.Unknown:
		c.expect(c.wasInFlight(row) || c.spans(row, c.stalls), "unknown, though no fault caught it in flight: %v", row)
	default:
		c.expect(c.bearsOut(row), "nothing bears out the reason of %v", row)
	}
}

func (r *faultRecord) awaitsReceipts() bool {
	return slices.ContainsFunc(r.ledger, func(row ledgerRow) bool { return row.State == model.Accepted && r.receipts[row.MsgID] })
}

// wasInFlight reports whether a call for the row got no answer, or a crash caught it.
func (c *crossCheck) wasInFlight(row ledgerRow) bool {
	if row.isPassive() { // it is confirmed a moment after it is given
		row.SettledAt += model.Millis(stallAfter.Milliseconds())
		return c.actionOf(row).failed || c.spans(row, c.crashes)
	}
	return slices.ContainsFunc(c.callsOf[row.wording], func(call seenCall) bool { return !call.answered }) || c.spans(row, c.crashes)
}

// spans reports whether one of the periods came between the row's beginning and the record of its answer.
func (c *crossCheck) spans(row ledgerRow, periods []period) bool {
	until := row.SettledAt
	if calls := c.callsOf[row.wording]; row.Channel == model.ChannelTemplate && row.State != model.Unknown && len(calls) > 0 {
		until = model.MillisOf(calls[len(calls)-1].ended) // SettledAt is its receipt's
	}
	return row.SentAt != 0 && slices.ContainsFunc(periods, func(p period) bool {
		return row.SentAt <= model.MillisOf(p.to) && until >= model.MillisOf(p.from)
	})
}

// bearsOut reports whether the reason for which a row was not delivered is true.
func (c *crossCheck) bearsOut(row ledgerRow) bool {
	did := func(holds func(seenAction) bool) bool { return slices.ContainsFunc(c.actionsOf[row.OpenID], holds) }
	settled := row.SettledAt.Time()
	unfollowed := did(func(a seenAction) bool { return a.event == wechat.EventUnsubscribe && a.second <= settled.Unix() })
	switch delivery.Reason(row.Reason) {
	case delivery.NotFollowing:
		return unfollowed || c.is(row.OpenID, leftPerson)
	case delivery.OptedOut:
		return unfollowed
	case delivery.Refused:
		return c.is(row.OpenID, refusingPerson) || c.is(row.OpenID, blockingPerson)
	case delivery.BadOpenID:
		return row.OpenID == unknownOpenID
	case delivery.WindowClosed:
		return slices.ContainsFunc(c.callsOf[row.wording], func(call seenCall) bool { return call.errCode == 45015 || call.errCode == 45047 }) ||
			unfollowed || did(func(a seenAction) bool { return settled.Sub(time.Unix(a.second, 0)) >= time.Minute })
	case delivery.Superseded:
		return row.isNotice() && len(c.rowsOf[strings.TrimSuffix(row.Origin, "/notice")]) > 0
	case push.NoStrategy:
		return c.spoiled > 0 && slices.ContainsFunc(c.pushes, func(push askedPush) bool { return push.ids[0] == row.Origin && len(push.Codes) > 0 })
	}
	return false
}

// checkActions sees that one person got one answer to each thing they did.
func (c *crossCheck) checkActions(actions []seenAction) {
	// Taps that come together share an answer.
	tapAnswered := slices.ContainsFunc(actions, func(a seenAction) bool {
		return a.event == wechat.EventClick && slices.ContainsFunc(c.rowsOf[a.origins[0]], func(row ledgerRow) bool { return row.State != model.Skipped })
	})
	for _, action := range actions {
		rows := c.rowsOf[action.origins[0]]
		answers := slices.DeleteFunc(slices.Clone(rows), func(row ledgerRow) bool { return !row.mayHaveArrived() })
		c.expect(len(answers) <= 1, "answered twice: %v", answers)
		if action.acknowledged && action.event != wechat.EventUnsubscribe {
			c.expect(tapAnswered || action.event == wechat.EventSubscribe && len(rows) > 0, "acknowledged and never answered: %+v %v", action, rows)
		}
	}
	last := slices.MaxFunc(actions, func(a, b seenAction) int { return cmp.Compare(a.second, b.second) })
	follows := last.event != wechat.EventUnsubscribe
	c.expect(!last.acknowledged || c.following[last.openid] == follows, "the follow status is not that of %+v", last)
}

func (c *crossCheck) checkPush(asked askedPush) {
	c.expect(len(slices.Compact(slices.Clone(asked.ids))) == 1, "key %s was given several pushes: %v", asked.Key, asked.ids)
	stored, rows := c.storedPushes[asked.ids[0]], c.rowsOf[asked.ids[0]]
	c.expect(stored.Status.IsFinal(), "push %s has not ended: %+v", asked.Key, stored)
	c.expect(stored.Counts == tallyRows(rows) && stored.Total == len(rows), "the totals of push %s are %+v, and its rows %+v", asked.Key, stored, tallyRows(rows))

	owed := asked.UserIDs
	if asked.Audience != "" {
		for openid := range c.people {
			owed = append(owed, openid)
		}
	}
	listed := groupBy(rows, func(row ledgerRow) string { return row.OpenID })
	for _, openid := range owed {
		mayHaveLeft := asked.Audience != "" && c.is(openid, ficklePerson)
		c.expect(len(listed[openid]) == 1 || len(listed[openid]) == 0 && mayHaveLeft, "push %s has %d rows for %s", asked.Key, len(listed[openid]), openid)
		delete(listed, openid)
	}
	c.expect(len(listed) == 0, "push %s went to others too: %v", asked.Key, listed)
}

func tallyRows(rows []ledgerRow) delivery.Counts {
	in := groupBy(rows, func(row ledgerRow) model.DeliveryState { return row.State })
	return delivery.Counts{
		Queued: len(in[model.Queued]), Sending: len(in[model.Sending]), Accepted: len(in[model.Accepted]), Delivered: len(in[model.Delivered]),
		Unreached: len(in[model.Unreached]), Failed: len(in[model.Failed]), Skipped: len(in[model.Skipped]), Unknown: len(in[model.Unknown]),
	}
}
