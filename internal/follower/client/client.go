// Package client knows who the firm has agreed to advise, which follower each
// of them is, and what they may be told. It also erases those who ask.
package client

import (
	"cmp"
	"context"

	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
	"wxadvisor/wechat"
)

// Service keeps clients, ratings and bindings. It is safe for concurrent use.
type Service struct {
	DB *model.DB
	// WeChat makes QR codes. It is nil without an account.
	WeChat *wechat.Client
	// Erasers delete what other packages keep under a person's ids.
	Erasers []func(tx *model.Tx, userIDs ...string) error
	Wall    clock.Clock
}

// Standing says whether someone may be given personal advice and, if not, why.
type Standing string

// The standings.
const (
	Eligible    Standing = "eligible"
	NotBound    Standing = "not_bound"
	NoAgreement Standing = "no_live_agreement"
	NoGrade     Standing = "no_live_grade"
	Erased      Standing = "erased"
)

// Client is what is known of a customer id, or of a follower who has none.
type Client struct {
	CustomerID string `json:"customer_id"`
	OpenID     string `json:"openid"`
	// Name and Phone are set only by Open.
	Name     string   `json:"name"`
	Phone    string   `json:"phone" doc:"Masked for an auditor."`
	Standing Standing `json:"standing" enum:"eligible,not_bound,no_live_agreement,no_live_grade,erased"`
	Terms    Terms    `json:"terms"`
	// Version is set by Open, for those who may read the phone number.
	Version string `json:"version,omitempty" doc:"Send it back with a change, to be told if somebody else has made one."`
	// History and Bindings are oldest first.
	History  []Version `json:"history"`
	Bindings []Binding `json:"bindings"`
}

// Show returns the client whom a customer id or an openid names. An id that
// names nobody is a fault.NotFound.
func (s *Service) Show(ctx context.Context, userID string) (Client, error) {
	db := s.DB.Read(ctx)
	who, err := Identify(ctx, s.DB, userID)
	if err != nil {
		return Client{}, err
	}
	c := Client{CustomerID: who.CustomerID, OpenID: who.OpenID}
	var historyErr, bindingsErr error
	if c.History, historyErr = History(db, who.CustomerID); len(c.History) > 0 {
		c.Terms = c.History[len(c.History)-1].Terms
	}
	c.Bindings, bindingsErr = Bindings(db, who)
	erased, err := follower.Erased(db, who.IDs())
	switch {
	case len(erased) > 0:
		c.Standing = Erased
	case who.CustomerID == "" || who.OpenID == "":
		c.Standing = NotBound
	default:
		c.Standing = c.Terms.StandingOn(market.DateOf(s.Wall.Now()))
	}
	return c, cmp.Or(historyErr, bindingsErr, err)
}

// Identify returns both ids of the person whom userID names. Unlike
// follower.Resolve it knows customers without a follower, whose OpenID is
// empty, and an id that names nobody is a fault.NotFound.
func Identify(ctx context.Context, db *model.DB, userID string) (follower.Identity, error) {
	if who, err := follower.ResolveOne(ctx, db, userID); err != nil || who.CustomerID != "" {
		return who, err
	}
	customer, stranger := follower.Identity{CustomerID: userID}, follower.Identity{OpenID: userID}
	for _, place := range []struct {
		table, column string
		who           follower.Identity
	}{
		{"client_terms", "customer_id", customer}, {"bindings", "customer_id", customer},
		{"invitations", "customer_id", customer}, {"followers", "openid", stranger}, {"deliveries", "openid", stranger},
		{"follower_tags", "openid", stranger},
		// Holdings can be imported for a customer before anything else is known of them.
		{"holdings", "owner", customer}, {"erasures", "user_id", customer},
	} {
		query := db.Read(ctx).Table(place.table).Select(place.column).Where(place.column+" = ?", userID).Limit(1)
		if found, err := model.First[string](query); err != nil || found != "" {
			return place.who, err
		}
	}
	return follower.Identity{}, fault.NotFound.New("no_such_person", "", "no client or follower has the id %s", userID)
}

func (s *Service) now() model.Millis { return model.MillisOf(s.Wall.Now()) }

func (s *Service) audit() audit.Log { return audit.Log{DB: s.DB, Wall: s.Wall} }
