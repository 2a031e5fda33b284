package client

import (
	"cmp"
	"context"
	"slices"
	"time"
	"unicode/utf8"

	"gorm.io/gorm"

	"wxadvisor/internal/access"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

// InvitationState is where an unbound client's invitation stands.
type InvitationState string

// The states of an invitation. An expired one is pruned in time, and its client is then NotInvited.
const (
	NotInvited        InvitationState = "none"
	InvitationValid   InvitationState = "valid"
	InvitationExpired InvitationState = "expired"
)

// UnboundFilter selects among the clients who have no follower and were not erased. An empty field selects all.
type UnboundFilter struct {
	// Text is as in a Search, or the start of a customer id.
	Text          string
	Adviser, Tier string
	Invitation    InvitationState
	// Batch is the id of a Batch.
	Batch string
}

func (f UnboundFilter) check() error {
	if utf8.RuneCountInString(f.Text) > maxTextLength {
		return fault.Invalid.New("too_long", "q", "is longer than %d characters", maxTextLength)
	}
	if !slices.Contains([]InvitationState{"", NotInvited, InvitationValid, InvitationExpired}, f.Invitation) {
		return fault.Invalid.New("bad_invitation_state", "invitation", "must be none, valid or expired")
	}
	return nil
}

// unbound is the query of the clients that f selects: their terms as t, and any invitation as i.
func (s *Service) unbound(db *gorm.DB, actor access.Actor, f UnboundFilter) *gorm.DB {
	query := db.Table("client_terms AS t").Joins("LEFT JOIN invitations AS i ON i.customer_id = t.customer_id").
		Where("t.replaced_at = 0").
		Where("NOT EXISTS (SELECT 1 FROM followers WHERE followers.customer_id = t.customer_id)").
		Where("NOT EXISTS (SELECT 1 FROM erasures WHERE erasures.user_id = t.customer_id)")
	for _, equal := range [][2]string{{"t.adviser", f.Adviser}, {"t.tier", f.Tier}, {"i.batch", f.Batch}} {
		if equal[1] != "" {
			query = query.Where(equal[0]+" = ?", equal[1])
		}
	}
	switch f.Invitation {
	case NotInvited:
		query = query.Where("i.customer_id IS NULL")
	case InvitationValid:
		query = query.Where("i.expires_at > ?", s.now())
	case InvitationExpired:
		query = query.Where("i.expires_at <= ?", s.now())
	}
	if f.Text != "" {
		query = query.Where("(t.customer_id LIKE ? ESCAPE '!' OR t.customer_id IN (?))",
			likeEscapes.Replace(f.Text)+"%", matching(db, actor, f.Text))
	}
	return query
}

// UnboundClient is a client who has yet to bind.
type UnboundClient struct {
	Card
	Invitation InvitationState
	// ExpiresAt is zero if they are NotInvited.
	ExpiresAt time.Time
}

// UnboundPage is a page of the clients that a filter selects, in order of customer id.
type UnboundPage struct {
	Clients []UnboundClient
	// Next is the cursor of the following page, if there is one.
	Next string
	// Total counts them on all pages, and Valid those of them whose invitation is valid.
	Total, Valid int
	// At is when it was read, for a BatchRequest.
	At model.Millis
}

type unboundRow struct {
	CustomerID string
	ExpiresAt  model.Millis
}

// Unbound returns up to size clients whose customer ids come after the given one.
func (s *Service) Unbound(
	ctx context.Context, actor access.Actor, f UnboundFilter, after string, size int,
) (UnboundPage, error) {
	if err := cmp.Or(actor.Authorise(access.ReadDetails), f.check()); err != nil {
		return UnboundPage{}, err
	}
	page := UnboundPage{At: s.now()}
	counts, countErr := model.First[struct{ Total, Valid int }](s.unbound(s.DB.Read(ctx), actor, f).
		Select("COUNT(*) AS total, COUNT(CASE WHEN i.expires_at > ? THEN 1 END) AS valid", page.At))
	rows, err := model.Find[unboundRow](s.unbound(s.DB.Read(ctx), actor, f).
		Select("t.customer_id, COALESCE(i.expires_at, 0) AS expires_at").
		Where("t.customer_id > ?", after).Order("t.customer_id").Limit(size + 1))
	if err = cmp.Or(countErr, err); err != nil {
		return UnboundPage{}, err
	}
	if page.Total, page.Valid = counts.Total, counts.Valid; len(rows) > size {
		rows, page.Next = rows[:size], rows[size-1].CustomerID
	}
	cards, err := s.Cards(ctx, actor, collect.Map(rows, func(row unboundRow) string { return row.CustomerID }))
	for _, row := range rows {
		listed := UnboundClient{Card: cards[row.CustomerID], Invitation: NotInvited, ExpiresAt: row.ExpiresAt.InShanghai()}
		if row.ExpiresAt > page.At {
			listed.Invitation = InvitationValid
		} else if row.ExpiresAt != 0 {
			listed.Invitation = InvitationExpired
		}
		page.Clients = append(page.Clients, listed)
	}
	return page, err
}

// AdvisersAndTiers returns those that clients have, sorted.
func (s *Service) AdvisersAndTiers(ctx context.Context) (advisers, tiers []string, err error) {
	pairs, err := model.Find[model.ClientTerms](s.DB.Read(ctx).Distinct("adviser", "tier").Where("replaced_at = 0"))
	distinct := func(field func(model.ClientTerms) string) []string {
		values := slices.DeleteFunc(collect.Map(pairs, field), func(value string) bool { return value == "" })
		slices.Sort(values)
		return slices.Compact(values)
	}
	return distinct(func(t model.ClientTerms) string { return t.Adviser }),
		distinct(func(t model.ClientTerms) string { return t.Tier }), err
}

// HasAny reports whether there is a client.
func (s *Service) HasAny(ctx context.Context) (bool, error) {
	id, err := model.First[string](s.DB.Read(ctx).Table("client_terms").Select("customer_id").Limit(1))
	return id != "", err
}
