package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"wxadvisor/model"
	"wxadvisor/wechat"
)

func countWhere[T any](items []T, holds func(T) bool) (n int) {
	for _, item := range items {
		if holds(item) {
			n++
		}
	}
	return n
}

// figures returns a table of what happened in the run.
func (r *faultRun) figures(record *faultRecord) string {
	var table strings.Builder
	line := func(name string, value any) { fmt.Fprintf(&table, "%-52s %8v\n", name, value) }
	line("time under faults", r.loadEnded.Sub(r.began).Round(time.Second))
	line("time to drain", time.Since(r.loadEnded).Round(time.Second))
	for _, crash := range slices.Concat(processCrashes, serverCrashes) {
		line(crash.name, r.done[crash.name])
	}
	line("calls that got no answer", countWhere(record.calls, func(call seenCall) bool { return !call.answered }))
	line("calls that got an error", countWhere(record.calls, func(call seenCall) bool { return call.errCode != 0 }))
	line("receipts lost", r.door.loseReceipt.played.Load())
	line("receipts doubled or early", r.door.doubleReceipt.played.Load()+r.wire.answerLate.played.Load())
	line("feed answers spoiled", r.feed.spoiled())
	line("model answers spoiled", r.llm.spoiled())

	line("taps", countWhere(record.actions, func(a seenAction) bool { return a.event == wechat.EventClick }))
	line("  with a passive reply", countWhere(record.actions, func(a seenAction) bool { return a.replies > 0 }))
	line("  acknowledged", countWhere(record.actions, func(a seenAction) bool { return a.event == wechat.EventClick && a.acknowledged }))
	line("follows and unfollows", countWhere(record.actions, func(a seenAction) bool { return a.event != wechat.EventClick }))
	line("callbacks that WeChat resent", countWhere(record.actions, func(a seenAction) bool { return len(a.origins) > 1 }))
	line("pushes", len(record.pushes))
	line("  asked again after an error", countWhere(record.pushes, func(push askedPush) bool { return push.requests > len(push.ids) }))

	line("ledger rows", len(record.ledger))
	outcomes := groupBy(record.ledger, func(row ledgerRow) string { return fmt.Sprint("  ", row.State, " ", row.Reason) })
	for _, outcome := range slices.Sorted(maps.Keys(outcomes)) {
		line(outcome, len(outcomes[outcome]))
	}
	check := record.crossCheck()
	for _, channel := range []model.Channel{model.ChannelText, model.ChannelTemplate} {
		line(string(channel)+" sends caught in flight", countWhere(record.ledger, func(row ledgerRow) bool { return row.Channel == channel && check.wasInFlight(row) }))
		line("  unknown", countWhere(record.ledger, func(row ledgerRow) bool { return row.Channel == channel && row.State == model.Unknown }))
	}
	line("unknown only because the machine stalled", countWhere(record.ledger, func(row ledgerRow) bool {
		return row.State == model.Unknown && !check.wasInFlight(row) && check.spans(row, record.stalls)
	}))
	line("messages on phones", len(record.phones))
	line("most template calls in a second", r.wx.Stats().PeakSendRate)
	line("breaches", len(record.breaches()))
	return table.String()
}
