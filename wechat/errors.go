package wechat

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// Class says what a failed call means for its caller.
type Class string

// The classes of failure. After InDoubt and Duplicate the follower may have the
// message; after any other, WeChat did not take it.
const (
	Transient    Class = "transient"     // WeChat was busy or the request never left: retry
	Throttled    Class = "throttled"     // too fast: slow down and retry
	InDoubt      Class = "in_doubt"      // the request left and no usable answer came
	Duplicate    Class = "duplicate"     // WeChat has seen this message: do not retry
	Account      Class = "account"       // every send will fail until an operator acts
	Quota        Class = "quota"         // the day's calls are spent
	Content      Class = "content"       // WeChat's screening refused this text
	Invalid      Class = "invalid"       // the request is wrong: retrying cannot help
	NotFollowing Class = "not_following" // the user does not follow the account
	Refused      Class = "refused"       // the user has turned messages off
	UserLimit    Class = "user_limit"    // this user has had too many messages; others can be sent theirs
	Blacklisted  Class = "blacklisted"   // the user is on the account's own blacklist
	BadUser      Class = "bad_user"      // the openid is not one of the account's
	WindowClosed Class = "window_closed" // no customer-service message is allowed now: try a template
	Unrecognised Class = "unrecognised"  // a refusal this package does not know
)

// Error is a failed API call. It never holds a token, a secret, a URL's query
// or message text, so it may be logged and stored.
type Error struct {
	Code    int // WeChat's errcode, or 0 if it gave none
	Message string
	Class   Class

	cause error
}

// Error implements error.
func (e *Error) Error() string {
	if e.Code == 0 {
		return "wechat: " + e.Message
	}
	return fmt.Sprintf("wechat: errcode %d: %s", e.Code, e.Message)
}

// Unwrap returns the context's or the Pacer's error, if one ended the call.
func (e *Error) Unwrap() error { return e.cause }

// ClassOf returns the class of err: "" for nil, Unrecognised if it wraps no *Error.
func ClassOf(err error) Class {
	if err == nil {
		return ""
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Class
	}
	return Unrecognised
}

// CodeOf returns the WeChat errcode in err, or 0 if there is none.
func CodeOf(err error) int {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return 0
}

// usefulDetail picks from an errmsg the refused field, the refused address and
// the request id that WeChat's support asks for. The rest may echo the request.
var usefulDetail = regexp.MustCompile(
	`\bdata\.\w{1,64}\.value\b|\bip \d{1,3}(\.\d{1,3}){3}\b|\brid: ?[0-9a-f-]{8,40}\b`)

// refusal is the error for a non-zero errcode.
func refusal(code int, errmsg string) *Error {
	class, meaning := classify(code)
	if details := usefulDetail.FindAllString(errmsg, 3); details != nil {
		meaning += " (" + strings.Join(details, ", ") + ")"
	}
	return &Error{Code: code, Message: meaning, Class: class}
}

// Meaning says in English what an errcode means.
func Meaning(code int) string {
	_, meaning := classify(code)
	return meaning
}

func isTokenRejection(code int) bool { return code == 40001 || code == 40014 || code == 42001 }

func classify(code int) (class Class, meaning string) {
	switch code {
	case -1:
		return Transient, "WeChat is busy"
	case 45011:
		return Throttled, "sending too fast"
	case 40241, 40258, 45065, 45066:
		return Duplicate, "the message was sent before"
	case 40001, 40014, 42001:
		return Account, "the access token or app_secret is not accepted"
	case 40013, 41002:
		return Account, "app_id is wrong"
	case 40125, 41004:
		return Account, "app_secret is wrong"
	case 40243:
		return Account, "app_secret is frozen"
	case 40164, 45035, 61004:
		return Account, "this server is not on the account's IP allow-list"
	case 89501, 89503, 89506, 89507:
		return Account, "the account's administrator must approve calls from this server"
	case 48001, 50001:
		return Account, "the account has no permission for this API"
	case 48004:
		return Account, "the account is banned from this API"
	case 50002: // WeChat says "user limited", and means the account
		return Account, "the account is restricted or frozen"
	case 40036, 40037:
		return Account, "the template id is wrong"
	case 43116:
		return Account, "the template is restricted"
	case 40251:
		return Account, "a penalty caps the account's messages"
	case 40252:
		return Account, "the account's messages are under review"
	case 10003:
		return Account, "the domain is not the account's 网页授权域名"
	case 10004, 10005:
		return Account, "the account may not use web sign-in"
	case 40029, 40163, 41008:
		return Invalid, "the sign-in code is wrong, used or expired"
	case 45009:
		return Quota, "the daily quota is spent"
	case 40249:
		return Content, "the content counts as marketing"
	case 40250:
		return Content, "the content is empty or improper"
	case 47001, 44004, 45002:
		return Invalid, "the request is malformed, empty or too long"
	case 40007, 41006:
		return Invalid, "the media id is wrong or has expired"
	case 40004, 40005, 40113, 41005, 44001:
		return Invalid, "the file is empty or of a type that WeChat does not take"
	case 40006, 40009, 40010, 40011, 45001, 45007:
		return Invalid, "the file is too large or too long"
	case 40008, 44003, 45003, 45004, 45005, 45006, 45008:
		return Invalid, "the message's kind or card is not allowed"
	case 47003:
		return Invalid, "a field does not match the template"
	case 43004:
		return NotFollowing, "the user does not follow the account"
	case 43101, 48002:
		return Refused, "the user refuses messages"
	case 40003:
		return BadUser, "the openid is not one of this account's"
	case 43117:
		return UserLimit, "the user has been sent too many messages"
	case 43019:
		return Blacklisted, "the user is on the account's blacklist"
	case 45015:
		return WindowClosed, "the reply window has closed or the user has left"
	case 45047:
		return WindowClosed, "the reply allowance is spent"
	case 40155:
		return Invalid, "a button of the menu links to another account's home page"
	}
	if 40015 <= code && code <= 40027 || code == 45064 {
		return Invalid, "the menu is invalid"
	}
	return Unrecognised, "WeChat refused the request"
}
