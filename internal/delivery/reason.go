package delivery

// Reason is the stable code for why a ledger row did not end as delivered.
type Reason string

// Reasons on the follower's side: the row is unreached.
const (
	NotFollowing Reason = "not_following"
	Refused      Reason = "refused"
	BadOpenID    Reason = "bad_openid"
	// TooFrequent is WeChat's limit on what one follower is sent.
	TooFrequent Reason = "too_frequent"
	Blacklisted Reason = "blacklisted"
	// ReceiptFailed is any failure in a receipt other than a refusal.
	ReceiptFailed Reason = "receipt_failed"
)

// Reasons on our side: the row is failed.
const (
	Unavailable    Reason = "wechat_unavailable"
	AccountProblem Reason = "account_problem"
	ContentRefused Reason = "content_refused"
	Rejected       Reason = "rejected"
	NoTemplate     Reason = "no_template"
	NoRobot        Reason = "no_robot"
)

// Reasons for which a row is skipped.
const (
	WindowClosed Reason = "reply_window_closed"
	OverQuota    Reason = "over_quota"
	Expired      Reason = "expired"
	Superseded   Reason = "superseded"
	Stopped      Reason = "sending_stopped"
	Withdrawn    Reason = "withdrawn"
	OptedOut     Reason = "opted_out"
	Cancelled    Reason = "cancelled"
	MarketClosed Reason = "market_closed"
	AlreadySent  Reason = "already_sent"
)

// Reasons for which a row is unknown.
const (
	NoAnswer  Reason = "no_answer"
	Duplicate Reason = "duplicate"
	NoReceipt Reason = "no_receipt"
)
