package simulator

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// User is a person whom WeChat knows. Any other openid is invalid (40003).
type User struct {
	OpenID           string `json:"openid"`
	Following        bool   `json:"following"`
	RefusesTemplates bool   `json:"refuses_templates,omitempty"` // the send fails with 43101
	BlocksTemplates  bool   `json:"blocks_templates,omitempty"`  // errcode 0, then "failed:user block"
	ReceiptStatus    string `json:"receipt_status,omitempty"`    // unless "success", templates do not arrive

	// WroteAt, if set, opens the reply window that a message at that time would have.
	WroteAt time.Time `json:"wrote_at,omitzero"`
}

// Reasons in the list of the unreached.
const (
	ReasonNotFollowing = "not_following"
	ReasonInvalid      = "invalid_openid"
	ReasonRefused      = "refused"
	ReasonRestricted   = "restricted"
	ReasonBlocked      = "blocked"
	ReasonFailed       = "failed" // any other receipt of failure
)

// Unreached is a person whom the account tried to reach and could not.
type Unreached struct {
	OpenID  string `json:"openid"`
	Reason  string `json:"reason"`
	ErrCode int    `json:"errcode,omitempty"` // when a call failed
	Status  string `json:"status,omitempty"`  // when a receipt told
}

// user is kept small: a benchmark holds a million.
type user struct {
	openid        string
	receiptStatus string
	sent          []sent
	chat          *chat // nil until the person acts or someone waits on their phone
	followedAt    int64 // Unix seconds
	position      int32 // in Server.userOrder
	templates     int32 // how many reached the phone
	following     bool
	refuses       bool
}

type chat struct {
	afterMessage, afterEvent window
	scene                    string
	atDeskUntil              time.Time
	toldDesk                 []string
	changed                  chan struct{} // closed at the next message; nil when nobody waits
}

func (u *user) openChat() *chat {
	if u.chat == nil {
		u.chat = new(chat)
	}
	return u.chat
}

// AddUsers creates people, or changes them and keeps their messages. It sends no callback.
func (s *Server) AddUsers(users ...User) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, given := range users {
		u := s.users[given.OpenID]
		if u == nil {
			u = s.addUser(given.OpenID)
		}
		u.following, u.refuses = given.Following, given.RefusesTemplates
		u.receiptStatus = given.ReceiptStatus
		if !given.WroteAt.IsZero() {
			u.openChat().noteMessage(given.WroteAt, s.opts.AllowancesAdd)
		}
		if given.BlocksTemplates {
			u.receiptStatus = cmp.Or(given.ReceiptStatus, statusBlocked)
		}
	}
}

// NumberedOpenID is the openid that AddNumberedUsers gives its nth user, such as o0000001.
func NumberedOpenID(prefix string, n int) string { return fmt.Sprintf("%s%07d", prefix, n) }

// AddNumberedUsers adds count people like the one given, numbered from 1.
func (s *Server) AddNumberedUsers(prefix string, count int, like User) {
	for n := range count {
		like.OpenID = NumberedOpenID(prefix, n+1)
		s.AddUsers(like)
	}
}

// addUser adds a new user. The caller holds s.mu.
func (s *Server) addUser(openid string) *user {
	u := &user{openid: openid, position: int32(len(s.userOrder)), followedAt: s.opts.Clock.Now().Unix()}
	if waiting := s.watchedChats[openid]; waiting != nil {
		u.chat = waiting
		delete(s.watchedChats, openid)
	}
	s.users[openid] = u
	s.userOrder = append(s.userOrder, u)
	return u
}

func (s *Server) following(openid string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	u := s.users[openid]
	return u != nil && u.following
}

// Unreached lists, by openid, everyone whose latest template did not arrive
// for a reason on their side, or whom a lookup found invalid or not following.
// A later delivery or a follow event clears the entry. A send refused for the
// sender's own fault, such as a token, a quota or a field, changes nothing.
func (s *Server) Unreached() []Unreached {
	s.mu.Lock()
	list := slices.AppendSeq(make([]Unreached, 0, len(s.unreached)), maps.Values(s.unreached))
	s.mu.Unlock()
	slices.SortFunc(list, func(a, b Unreached) int { return strings.Compare(a.OpenID, b.OpenID) })
	return list
}

// refusalReasons has the error codes that are about the recipient rather than the sender.
var refusalReasons = map[int]string{
	codeBadOpenID: ReasonInvalid, codeNotFollowing: ReasonNotFollowing,
	codeRefused: ReasonRefused, 48002: ReasonRefused, 43019: ReasonRestricted, 43117: ReasonRestricted,
}

// recordRefusal lists openid as unreached if the code is about the person. The caller holds s.mu.
func (s *Server) recordRefusal(openid string, code int) {
	if reason, ok := refusalReasons[code]; ok {
		s.unreached[openid] = Unreached{OpenID: openid, Reason: reason, ErrCode: code}
	}
}
