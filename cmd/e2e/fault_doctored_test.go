package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"wxadvisor/internal/delivery"
	"wxadvisor/internal/push"
	"wxadvisor/model"
	"wxadvisor/wechat"
)

// The rows of soundRecord.
const (
	answeredTap = iota
	tapCaughtByCrash
	deliveredPush
	acceptedPush
	refusedPush
)

// soundRecord is a small run that keeps every guarantee.
func soundRecord() *faultRecord {
	start := time.Unix(1_800_000_000, 0)
	r := &faultRecord{
		people:    map[string]personKind{"ann": steadyPerson, "bo": steadyPerson, "cai": refusingPerson},
		following: map[string]bool{"ann": true, "bo": true},
		pushes:    []askedPush{{plannedPush: plannedPush{Key: "key", Audience: "subscribers"}, ids: []string{"push", "push"}}},
		storedPushes: map[string]push.Push{
			"push": {Status: model.PushDone, Total: 3, Counts: delivery.Counts{Delivered: 1, Accepted: 1, Unreached: 1}},
		},
		receipts: map[int64]bool{},
		crashes:  []period{{start.Add(time.Second), start.Add(time.Second)}},
	}
	for i, row := range []model.Delivery{
		answeredTap:      {Origin: "tap-ann", OpenID: "ann", Channel: model.ChannelText, State: model.Delivered},
		tapCaughtByCrash: {Origin: "tap-bo", OpenID: "bo", Channel: model.ChannelText, State: model.Unknown},
		deliveredPush:    {Origin: "push", OpenID: "ann", Channel: model.ChannelTemplate, State: model.Delivered},
		acceptedPush:     {Origin: "push", OpenID: "bo", Channel: model.ChannelTemplate, State: model.Accepted, MsgID: 7},
		refusedPush:      {Origin: "push", OpenID: "cai", Channel: model.ChannelTemplate, State: model.Unreached, Reason: string(delivery.Refused)},
	} {
		row.ID, row.SentAt, row.SettledAt = int64(i), model.MillisOf(start), model.MillisOf(start.Add(5*time.Second))
		stored := ledgerRow{row, wording{row.OpenID, rowSubject(row)}}
		r.ledger, r.calls = append(r.ledger, stored), append(r.calls, seenCall{wording: stored.wording, ended: start, answered: true})
		if stored.mayHaveArrived() {
			r.phones = append(r.phones, stored.wording)
		}
		if row.Channel == model.ChannelText {
			r.actions = append(r.actions, seenAction{actionID: actionID{row.OpenID, wechat.EventClick, start.Unix()}, origins: []string{row.Origin}, acknowledged: true})
		}
	}
	return r
}

func TestFaultChecksCatchADoctoredRecord(t *testing.T) {
	assert.Empty(t, soundRecord().breaches())

	end := func(row int, state model.DeliveryState, reason delivery.Reason) func(*faultRecord) {
		return func(r *faultRecord) { r.ledger[row].State, r.ledger[row].Reason = state, string(reason) }
	}
	answerAgain := func(origin string) func(*faultRecord) {
		return func(r *faultRecord) {
			again := r.ledger[answeredTap]
			again.Origin, again.Channel, again.wording.text = origin, model.ChannelTemplate, "again"
			r.ledger, r.phones = append(r.ledger, again), append(r.phones, again.wording)
			r.actions[answeredTap].origins = append(r.actions[answeredTap].origins, origin)
		}
	}
	for _, c := range []struct {
		breach string
		doctor func(r *faultRecord)
	}{
		{"sent twice", func(r *faultRecord) { r.phones = append(r.phones, r.phones[deliveredPush]) }},
		{"sent twice", func(r *faultRecord) { r.phones = append(r.phones, r.phones[tapCaughtByCrash]) }},
		{"answered twice", answerAgain("tap-ann")},
		{"nobody asked for", answerAgain("its resend")},
		{"missing from the phone", func(r *faultRecord) { r.phones = r.phones[answeredTap+1:] }},
		{"missing from the phone", func(r *faultRecord) { r.phones = r.phones[:acceptedPush] }},
		{"on the phone against the ledger", end(deliveredPush, model.Failed, delivery.Unavailable)},
		{"not in the ledger", func(r *faultRecord) { r.phones = append(r.phones, wording{"ann", "more"}) }},
		{"never answered", func(r *faultRecord) { r.ledger = r.ledger[answeredTap+1:] }},
		{"never answered", end(answeredTap, model.Skipped, delivery.WindowClosed)},
		{"still open", end(tapCaughtByCrash, model.Sending, "")},
		{"no fault caught it", func(r *faultRecord) { r.crashes = nil }},
		{"no fault caught it", func(r *faultRecord) { r.ledger[tapCaughtByCrash].SentAt += 2000 }},
		{"no fault caught it", func(r *faultRecord) { r.ledger[tapCaughtByCrash].SettledAt -= 4500 }},
		{"never applied", func(r *faultRecord) { r.receipts[7] = true }},
		{"nothing bears out", func(r *faultRecord) { r.people["cai"] = steadyPerson }},
		{"nothing bears out", end(refusedPush, model.Unreached, delivery.NotFollowing)},
		{"nothing bears out", end(refusedPush, model.Unreached, delivery.BadOpenID)},
		{"nothing bears out", end(refusedPush, model.Skipped, delivery.OptedOut)},
		{"nothing bears out", end(refusedPush, model.Failed, push.NoStrategy)},
		{"nothing bears out", end(answeredTap, model.Skipped, delivery.WindowClosed)},
		{"nothing bears out", end(answeredTap, model.Skipped, delivery.Superseded)},
		{"follow status", func(r *faultRecord) { r.following["ann"] = false }},
		{"several pushes", func(r *faultRecord) { r.pushes[0].ids[1] = "another" }},
		{"2 pushes are stored for 1 keys", func(r *faultRecord) { r.storedPushes["another"] = push.Push{} }},
		{"has not ended", func(r *faultRecord) { r.storedPushes["push"] = push.Push{Status: model.PushPaused} }},
		{"the totals", end(acceptedPush, model.Delivered, "")},
		{"0 rows for dan", func(r *faultRecord) { r.people["dan"] = steadyPerson }},
		{"went to others", func(r *faultRecord) { delete(r.people, "bo") }},
		{"dead", func(r *faultRecord) { r.deadJobs = []string{"chunk"} }},
	} {
		record := soundRecord()
		c.doctor(record)
		assert.Contains(t, strings.Join(record.breaches(), "\n"), c.breach)
	}
}
