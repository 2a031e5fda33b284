package demo

import (
	"context"

	"wxadvisor/internal/access"
	"wxadvisor/internal/access/staff"
	"wxadvisor/internal/compliance/review"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/strategy"
)

// ownViewEvery is how many trading days pass between the adviser's own views.
const ownViewEvery = 4

// Adviser returns the login that signs the demo's views and rebalances. Fill needs it to exist.
func Adviser() staff.Member {
	return staff.Member{
		Login: "adviser", Role: access.Adviser, Byline: staff.Byline{Name: "示例投顾", Licence: "S0000000000000"},
	}
}

// writeOwnView has the adviser write the day's view of the featured instrument, before the engine can.
func (f *filler) writeOwnView(ctx context.Context, day market.Date) error {
	_, err := f.Reviews.Write(ctx, Adviser().Actor(), review.Writing{
		Code: f.Featured, Slot: strategy.Slot(day), Action: strategy.Hold,
		Reason: "短期方向尚不明朗，不宜追涨杀跌，建议维持现有仓位，继续持有。",
	})
	if fault.Refused.Is(err) { // real bars may not reach back this far
		return nil
	}
	return err
}
