package client

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"gorm.io/gorm"

	"wxadvisor/internal/access"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/version"
	"wxadvisor/model"
)

// MaxFound is the most clients that a search returns.
const MaxFound = 50

// Card is what staff need in order to call a client.
type Card struct {
	CustomerID string `json:"customer_id"`
	Name       string `json:"name"`
	Phone      string `json:"phone" doc:"Masked for an auditor."`
	Tier       string `json:"tier"`
	Adviser    string `json:"adviser"`
}

// CardsFor returns clients' cards, by customer id, as the actor may see them. Those who were
// erased have none. It is for an export that has been logged; anything else calls Service.Cards.
func CardsFor(db *gorm.DB, actor access.Actor, customerIDs []string) (map[string]Card, error) {
	terms, termsErr := currentTerms(db, customerIDs)
	details, detailsErr := storedDetails(db, customerIDs)
	erased, erasedErr := follower.ErasedAmong(db, customerIDs)
	if actor.Door == access.MCP || actor.Authorise(access.ReadDetails) != nil { // a tool's answer goes to a model
		details = nil
	}
	seesPhones, cards := actor.Authorise(access.ReadPhones) == nil, make(map[string]Card, len(terms))
	for id, t := range terms {
		card := Card{CustomerID: id, Name: details[id].Name, Phone: details[id].Phone, Tier: t.Tier, Adviser: t.Adviser}
		if !seesPhones {
			card.Phone = maskPhone(card.Phone)
		}
		if !erased[id] {
			cards[id] = card
		}
	}
	return cards, cmp.Or(termsErr, detailsErr, erasedErr)
}

// Cards is CardsFor, and logs whose names and phone numbers it has given out.
func (s *Service) Cards(ctx context.Context, actor access.Actor, customerIDs []string) (map[string]Card, error) {
	cards, err := CardsFor(s.DB.Read(ctx), actor, customerIDs)
	var shown []string
	for _, id := range customerIDs {
		if cards[id].Name != "" || cards[id].Phone != "" {
			shown = append(shown, id)
		}
	}
	switch {
	case err != nil:
	case len(shown) == 1:
		err = s.audit().Begin(ctx, actor, access.ReadDetails, shown[0], "")
	case len(shown) > 1:
		detail := fmt.Sprintf("%d clients: %s", len(shown), strings.Join(shown, " "))
		err = s.audit().Begin(ctx, actor, access.ReadDetails, "", detail)
	}
	if err != nil {
		return nil, err
	}
	return cards, nil
}

// Open is Show with the client's name and phone number, as the actor may see them.
func (s *Service) Open(ctx context.Context, actor access.Actor, userID string) (Client, error) {
	c, err := s.Show(ctx, userID)
	if err != nil {
		return Client{}, err
	}
	cards, err := s.Cards(ctx, actor, []string{c.CustomerID})
	c.Name, c.Phone = cards[c.CustomerID].Name, cards[c.CustomerID].Phone
	if actor.Door != access.MCP && actor.Authorise(access.ReadPhones) == nil {
		if c.Version = version.None; len(c.History) > 0 {
			c.Version = versionOf(c.CustomerID, c.Terms, c.Name, c.Phone)
		}
	}
	return c, err
}

// Search asks for clients by name or phone number.
type Search struct {
	Text string `json:"q" max:"64" doc:"Part of a name, a phone number, or at least its last four digits."`
}

// Found are the first clients that a search matches, in order of name.
type Found struct {
	Clients []Card `json:"clients"`
	More    bool   `json:"more" doc:"Whether more than these 50 match."`
}

// unpaddedName is a name without the spaces with which lists align it: plain, full-width, no-break, en and em.
const unpaddedName = "REPLACE(REPLACE(REPLACE(REPLACE(REPLACE(name, ' ', ''), '\u3000', ''), '\u00a0', ''), " +
	"'\u2002', ''), '\u2003', '')"

var (
	phoneEnding = regexp.MustCompile(`^\d{4,}$`)
	likeEscapes = strings.NewReplacer("!", "!!", "%", "!%", "_", "!_")
)

// Find searches all clients, bound or not. Only an actor who sees whole phone numbers can search by them.
func (s *Service) Find(ctx context.Context, actor access.Actor, search Search) (Found, error) {
	text := strings.TrimSpace(search.Text)
	switch err := actor.Authorise(access.ReadDetails); {
	case err != nil:
		return Found{}, err
	case text == "":
		return Found{}, fault.Invalid.New("required", "q", "is required")
	case utf8.RuneCountInString(text) > maxTextLength:
		return Found{}, fault.Invalid.New("too_long", "q", "is longer than %d characters", maxTextLength)
	}
	ids, err := model.Find[string](matching(s.DB.Read(ctx), actor, text).Order("name, customer_id").Limit(MaxFound + 1))
	if err != nil {
		return Found{}, err
	}
	first := ids[:min(len(ids), MaxFound)]
	cards, err := s.Cards(ctx, actor, first)
	return Found{collect.Map(first, func(id string) Card { return cards[id] }), len(ids) > MaxFound}, err
}

// matching selects the customer ids whose name or phone number has text in it.
func matching(db *gorm.DB, actor access.Actor, text string) *gorm.DB {
	pattern := "%" + likeEscapes.Replace(strings.Join(strings.Fields(model.Storable(text, len(text))), "")) + "%"
	query := db.Table("client_details").Where("LOWER("+unpaddedName+") LIKE LOWER(?) ESCAPE '!'", pattern)
	if actor.Authorise(access.ReadPhones) == nil {
		if phone, err := parsePhone(text); err == nil {
			query = query.Or("phone = ?", phone)
		}
		if digits := phoneDigits(norm.NFKC.String(text)); phoneEnding.MatchString(digits) {
			query = query.Or("phone LIKE ? OR phone LIKE ?", "%"+digits, "%"+digits+"转%")
		}
	}
	return query.Select("customer_id")
}
