package simulator

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"wxadvisor/internal/platform/clock"
)

// Callback modes, for Options.Mode.
const (
	ModePlain      = "plain"
	ModeCompatible = "compatible"
	ModeSafe       = "safe"
)

// ReceiptMode says when a template's delivery receipt is sent.
type ReceiptMode string

// Receipt modes.
const (
	ReceiptsAfter ReceiptMode = "after" // once the send is answered
	ReceiptsEarly ReceiptMode = "early" // acknowledged before the send is answered
	ReceiptsTwice ReceiptMode = "twice"
	ReceiptsNever ReceiptMode = "never"
)

// RepeatMode is the answer to a repeated client_msg_id. No mode sends the message again.
type RepeatMode string

// Repeat modes.
const (
	RepeatSameID RepeatMode = "same"  // success, with the first msgid
	RepeatNewID  RepeatMode = "new"   // success, with a msgid that no receipt will carry
	RepeatError  RepeatMode = "error" // errcode 40258
)

// Options describes the simulated account. AppID, AppSecret and Token are
// required, and so is AESKey outside plain mode.
type Options struct {
	AppID, AppSecret, Token, AESKey string
	Mode                            string // default safe
	AccountID                       string // ToUserName; default gh_simulator
	CallbackURL                     string // may be set later with SetCallbackURL
	SignInDomain                    string // 网页授权域名; default the callback URL's host

	Templates  map[string][]string // template id to field keys
	DailyQuota int                 // template sends a day; default 100,000
	RateLimit  int                 // template sends a second of real time; 0 is unlimited
	Latency    time.Duration       // added to each send's answer; the send counts on arrival
	PageSize   int                 // openids on a user/get page; default 10,000
	Robots     []Robot
	BackOffice BackOffice // may be replaced later with SetBackOffice

	Receipts       ReceiptMode // default ReceiptsAfter
	ReceiptWorkers int         // receipts in flight at once; default 32

	CallbackTimeout time.Duration // default 5 s
	ResendDelay     time.Duration // least time between the starts of two attempts; default 500 ms

	Clock  clock.Clock  // windows, tokens, de-duplication, quotas and timestamps; default wall
	Logger *slog.Logger // default none

	// The rest are switches for behaviour that WeChat does not document.

	Repeat             RepeatMode    // default RepeatSameID
	RefusalsUseQuota   bool          // refused and repeated template sends spend quota too
	AllowEmoji         bool          // an emoji in a field counts as its UTF-16 units, instead of 47003
	AllowNegative      bool          // amount and number fields may be negative
	ConstValues        []string      // the approved values of const fields; nil approves all
	AllowancesAdd      bool          // a new action adds to an open allowance instead of resetting it
	PassiveSpends      bool          // a passive reply spends one of the allowance of customer-service messages
	TokenGrace         time.Duration // how long a displaced token keeps working
	BatchSkipsInvalid  bool          // batchget leaves a bad openid out instead of failing
	LastPageEndsPaging bool          // the last user/get page has no next_openid
	CallbackAttempts   int           // deliveries of a person's action; default 3
	NoResendOn5xx      bool          // a 5xx answer is final
	ResendIdentical    bool          // a resend repeats the timestamp, nonce and ciphertext
	MaxChoices         int           // items of a menu message; default 10
	ChoiceHasNoID      bool          // a tapped choice arrives as a plain text, without bizmsgmenuid
	VideoNeedsThumb    bool          // a customer-service video without thumb_media_id is 40007
	DeskUnstaffed      bool          // no agent accepts a transfer, so messages go on reaching the callback URL
	SnapshotVisitors   bool          // every web sign-in has is_snapshotuser
}

func (o Options) withDefaults() Options {
	o.Mode = cmp.Or(o.Mode, ModeSafe)
	o.AccountID = cmp.Or(o.AccountID, "gh_simulator")
	o.DailyQuota = cmp.Or(o.DailyQuota, 100_000)
	o.PageSize = cmp.Or(o.PageSize, 10_000)
	o.Receipts = cmp.Or(o.Receipts, ReceiptsAfter)
	o.ReceiptWorkers = cmp.Or(o.ReceiptWorkers, 32)
	o.CallbackTimeout = cmp.Or(o.CallbackTimeout, 5*time.Second)
	o.ResendDelay = cmp.Or(o.ResendDelay, 500*time.Millisecond)
	o.Repeat = cmp.Or(o.Repeat, RepeatSameID)
	o.CallbackAttempts = cmp.Or(o.CallbackAttempts, 3)
	o.MaxChoices = cmp.Or(o.MaxChoices, 10)
	o.Clock = cmp.Or[clock.Clock](o.Clock, clock.Wall{})
	o.Logger = cmp.Or(o.Logger, slog.New(slog.DiscardHandler))
	return o
}

func (o Options) validate() error {
	if o.AppID == "" || o.AppSecret == "" || o.Token == "" {
		return errors.New("app id, app secret and token are required")
	}
	if min(o.DailyQuota, o.RateLimit, o.PageSize, o.ReceiptWorkers, o.CallbackAttempts, o.MaxChoices) < 0 ||
		min(o.Latency, o.CallbackTimeout, o.ResendDelay, o.TokenGrace) < 0 {
		return errors.New("limits, counts and durations cannot be negative")
	}
	return errors.Join(
		oneOf("mode", o.Mode, ModePlain, ModeCompatible, ModeSafe),
		oneOf("receipts", o.Receipts, ReceiptsAfter, ReceiptsEarly, ReceiptsTwice, ReceiptsNever),
		oneOf("repeat", o.Repeat, RepeatSameID, RepeatNewID, RepeatError),
	)
}

func oneOf[T ~string](name string, value T, allowed ...T) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	return fmt.Errorf("%s is %q, want one of %q", name, value, allowed)
}
