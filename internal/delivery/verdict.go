package delivery

import (
	"strconv"
	"time"

	"wxadvisor/model"
	"wxadvisor/wechat"
)

const (
	// maxAttempts, with a wait that doubles from a second up to maxWait, rides out
	// about nine minutes of trouble: as long as a send in doubt can be repeated.
	maxAttempts = 32
	maxWait     = 20 * time.Second
	// resendWindow is how long a template in doubt may be sent again under its
	// client_msg_id: WeChat's ten minutes, less a margin for the call and for clock skew.
	resendWindow = 9 * time.Minute
	// throttledWait lets the lowered rate take effect before the row is tried again.
	throttledWait = 2 * time.Second
)

// verdict is what becomes of a ledger row. Equal verdicts are written together.
type verdict struct {
	state    model.DeliveryState
	reason   Reason
	detail   string
	attempts int
	doubted  bool
	// wait is the time until a row that stays open is tried again.
	wait time.Duration
}

// ruling is a verdict on one row.
type ruling struct {
	verdict
	row   *model.Delivery
	msgID int64
}

func isOpen(state model.DeliveryState) bool { return state == model.Queued || state == model.Sending }

// end closes a row without another call. One whose earlier call may have gone
// through can only end as unknown.
func end(row *model.Delivery, state model.DeliveryState, reason Reason) ruling {
	v := verdict{state: state, reason: reason, attempts: row.Attempts}
	if row.State == model.Sending {
		v.state, v.reason, v.doubted = model.Unknown, NoAnswer, true
	}
	return ruling{verdict: v, row: row}
}

func endAll(rows []*model.Delivery, state model.DeliveryState, reason Reason) []ruling {
	rulings := make([]ruling, len(rows))
	for i, row := range rows {
		rulings[i] = end(row, state, reason)
	}
	return rulings
}

// mayResend reports whether a row left in sending can be tried again without
// risk of a second message.
func mayResend(row *model.Delivery, now time.Time) bool {
	return row.Channel == model.ChannelTemplate && now.Before(row.SentAt.Time().Add(resendWindow))
}

// judge rules on a row after a call. With canWait, trouble that needs an
// operator leaves the row open, for a push that will be paused.
func judge(row *model.Delivery, msgID int64, err error, canWait bool) ruling {
	v := verdict{attempts: row.Attempts, doubted: row.Doubted}
	if code := wechat.CodeOf(err); code != 0 {
		v.detail = strconv.Itoa(code)
	}
	switch class := wechat.ClassOf(err); class {
	case "":
		v.state = model.Delivered
		if row.Channel == model.ChannelTemplate {
			v.state = model.Accepted
		}
	case wechat.InDoubt:
		v.doubted = true
		if row.Channel == model.ChannelTemplate {
			v.retry()
		} else {
			v.fail(NoAnswer)
		}
	case wechat.Duplicate:
		v.state = model.Accepted // our own earlier call went through
		if !v.doubted {
			v.state, v.reason = model.Unknown, Duplicate
		}
	case wechat.Transient:
		v.retry()
	case wechat.Throttled:
		v.postpone(throttledWait)
	case wechat.Account, wechat.Quota, wechat.Content:
		if canWait {
			v.postpone(0)
		} else {
			v.fail(haltReasons[class])
		}
	case wechat.NotFollowing, wechat.Refused, wechat.BadUser:
		v.state, v.reason = model.Unreached, unreachedReasons[class]
	case wechat.WindowClosed:
		v.state, v.reason = model.Skipped, WindowClosed
	default:
		v.fail(Rejected)
	}
	return ruling{verdict: v, row: row, msgID: msgID}
}

var (
	haltReasons      = map[wechat.Class]Reason{wechat.Account: AccountProblem, wechat.Quota: OverQuota, wechat.Content: ContentRefused}
	unreachedReasons = map[wechat.Class]Reason{wechat.NotFollowing: NotFollowing, wechat.Refused: Refused, wechat.BadUser: BadOpenID}
)

func (v *verdict) fail(reason Reason) {
	v.state, v.reason = model.Failed, reason
	if v.doubted {
		v.state, v.reason = model.Unknown, NoAnswer
	}
}

func (v *verdict) retry() {
	if v.attempts >= maxAttempts {
		v.fail(Unavailable)
		return
	}
	v.reopen(min(time.Second<<(v.attempts-1), maxWait))
}

// postpone retries without using up an attempt: the trouble was not this row's.
func (v *verdict) postpone(wait time.Duration) {
	v.attempts--
	v.reopen(wait)
}

func (v *verdict) reopen(wait time.Duration) {
	v.state, v.wait = model.Queued, wait
	if v.doubted {
		v.state = model.Sending
	}
}
