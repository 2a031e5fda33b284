// Package unreached reports who is not getting our messages, and why. The report is
// computed from the delivery ledger; only the staff's contact notes are stored here.
package unreached

import (
	"cmp"
	"time"
)

// Side says whose a failure is.
type Side string

// The sides, in the order that reports show them.
const (
	FollowerSide Side = "follower"
	OurSide      Side = "ours"
)

// Words names the side in Chinese.
func (s Side) Words() string {
	if s == FollowerSide {
		return "用户原因"
	}
	return "我方原因"
}

// Person is one row of the report. It describes their uncleared failures on the
// follower's side or, if they have none, on ours. Times are in Shanghai.
type Person struct {
	OpenID string `json:"openid"`
	// CustomerID is empty when none is known. In one push's report, it is the one that they had then.
	CustomerID string `json:"customer_id"`
	// Reason is the code of the last failure, and ReasonText says it in Chinese.
	Reason     string `json:"reason"`
	ReasonText string `json:"reason_text"`
	// Detail is WeChat's own error code or receipt status, if it gave one.
	Detail       string    `json:"detail"`
	Side         Side      `json:"side"`
	FirstFailure time.Time `json:"first_failure"`
	LastFailure  time.Time `json:"last_failure"`
	Failures     int       `json:"failures"`
	// LastSuccess is when their last delivered message was sent, or nil.
	LastSuccess *time.Time `json:"last_success"`
}

// reasonTexts say in Chinese why a ledger row is unreached or failed.
var reasonTexts = map[string]string{
	"not_following":      "未关注或已取消关注",
	"refused":            "用户拒收消息",
	"bad_openid":         "OpenID 无效",
	"too_frequent":       "微信限制了向该用户发送的频率",
	"blacklisted":        "用户在公众号黑名单中",
	"receipt_failed":     "微信回执显示未送达",
	"wechat_unavailable": "微信接口暂时不可用",
	"account_problem":    "公众号配置或权限异常",
	"content_refused":    "消息内容被微信拦截",
	"rejected":           "微信拒绝了发送请求",
	"no_template":        "未配置消息模板",
	"expired":            "未及发送，内容已过时",
	"over_quota":         "当日发送额度已用完",
	"not_approved":       "观点未获批准",
	"no_strategy":        "未能生成策略",
}

func reasonText(code string) string { return cmp.Or(reasonTexts[code], "其他原因（"+code+"）") }
