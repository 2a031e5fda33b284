package client

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/access"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/tabular/sheet"
	"wxadvisor/model"
)

const (
	// MaxBatch is the most clients that one request invites.
	MaxBatch = 500_000
	// batchStep is how many invitations are written, or read, at a time.
	batchStep = 1000
	// listedBatches is how many of the latest are listed.
	listedBatches = 10
)

// BatchKey is the secret from which a batch's codes are derived. It is never stored, so the database
// still holds only their hashes, and whoever keeps it can finish the batch and have its file again.
type BatchKey string

// NewBatchKey returns the key of a batch that is yet to be made.
func NewBatchKey() BatchKey { return BatchKey(rand.Text()) }

var batchKeyForm = regexp.MustCompile(`^[A-Z2-7]{26,64}$`)

func (k BatchKey) check() error {
	if !batchKeyForm.MatchString(string(k)) {
		return fault.Invalid.New("bad_batch_key", "", "the form is incomplete: open the list of unbound clients again")
	}
	return nil
}

// id names the batch, and is no secret.
func (k BatchKey) id() string { return model.HashID("invitation batch", string(k)) }

// code depends on the time, so that a repeated request cannot bring back one that was used.
func (k BatchKey) code(customerID string, issuedAt model.Millis) string {
	mac := hmac.New(sha256.New, []byte(k))
	_, _ = fmt.Fprintf(mac, "%d %s", int64(issuedAt), customerID) // a hash never fails
	return codeFrom(mac.Sum(nil))
}

// BatchRequest asks for many unbound clients' invitations. Repeating it changes none that it has made.
type BatchRequest struct {
	Key BatchKey
	// All invites every client that Filter selects, instead of CustomerIDs.
	All         bool
	Filter      UnboundFilter
	CustomerIDs []string
	// Lifetime is as in an InvitationRequest.
	Lifetime string
	// Replace gives a new code even to a client who has a valid one, unless that was issued after SeenAt.
	Replace bool
	SeenAt  model.Millis
}

// BatchResult is what a BatchRequest has come to.
type BatchResult struct {
	// Invited counts the batch's unused codes, and Kept the selected clients who have a valid one from elsewhere.
	Invited, Kept int
	ExpiresAt     time.Time
}

// InviteBatch makes binding codes, which ExportBatch gives out.
func (s *Service) InviteBatch(ctx context.Context, actor access.Actor, r BatchRequest) (BatchResult, error) {
	lifetime, badLifetime := parseLifetime(r.Lifetime)
	if err := cmp.Or(actor.Authorise(access.InviteClients), r.Key.check(), r.Filter.check(), badLifetime); err != nil {
		return BatchResult{}, err
	}
	ids, kept, err := s.selectForBatch(ctx, actor, r)
	if err != nil {
		return BatchResult{}, err
	}
	if len(ids) > 0 {
		detail := fmt.Sprintf("batch %s, replacing valid codes: %t; %d clients: %s",
			r.Key.id(), r.Replace, len(ids), strings.Join(ids[:min(len(ids), batchStep)], " "))
		if err := s.audit().Begin(ctx, actor, access.InviteClients, "", detail); err != nil {
			return BatchResult{}, err
		}
	}
	expiry := model.MillisOf(s.Wall.Now().Add(lifetime))
	writer := model.BulkWriter{DB: s.DB, Tables: []string{"invitations"}}
	for some := range slices.Chunk(ids, batchStep) {
		if err := writer.Write(ctx, func(tx *model.Tx) error { return s.issue(tx, actor, r, some, expiry) }); err != nil {
			return BatchResult{}, err
		}
	}
	made, err := model.First[batchRow](s.batches(ctx).Where("batch = ?", r.Key.id()))
	return BatchResult{Invited: made.Unused, Kept: kept, ExpiresAt: made.ExpiresAt.InShanghai()}, err
}

// withInvitations selects, from Service.unbound, what a request needs to know of each client's invitation.
func withInvitations(query *gorm.DB) *gorm.DB {
	return query.Select("t.customer_id, COALESCE(i.batch, '') AS batch, " +
		"COALESCE(i.issued_at, 0) AS issued_at, COALESCE(i.expires_at, 0) AS expires_at")
}

// keeps reports whether the request leaves a client with the invitation that they have.
func (r BatchRequest) keeps(has model.Invitation, batch string, now model.Millis) bool {
	return has.Batch == batch || has.ExpiresAt > now && (!r.Replace || has.IssuedAt > r.SeenAt)
}

// selectForBatch returns the clients to invite, and counts those who keep a code from elsewhere.
func (s *Service) selectForBatch(
	ctx context.Context, actor access.Actor, r BatchRequest,
) (ids []string, kept int, err error) {
	var selected []model.Invitation
	switch db := s.DB.Read(ctx); {
	case r.All:
		selected, err = model.Find[model.Invitation](
			withInvitations(s.unbound(db, actor, r.Filter)).Order("t.customer_id").Limit(MaxBatch + 1))
	case len(r.CustomerIDs) == 0:
		err = fault.Invalid.New("no_client_ticked", "", "no client is ticked")
	default:
		selected, err = model.FindIn[model.Invitation](
			withInvitations(s.unbound(db, actor, UnboundFilter{})), "t.customer_id", r.CustomerIDs)
	}
	if len(selected) > MaxBatch {
		return nil, 0, fault.Refused.New("batch_too_large", "", "over %d clients match: narrow the filter", MaxBatch)
	}
	batch, now := r.Key.id(), s.now()
	for _, has := range selected {
		if !r.keeps(has, batch, now) {
			ids = append(ids, has.CustomerID)
		} else if has.Batch != batch {
			kept++
		}
	}
	return ids, kept, err
}

// issue invites those of ids who have not been bound, erased or invited since they were selected.
func (s *Service) issue(tx *model.Tx, actor access.Actor, r BatchRequest, ids []string, expiry model.Millis) error {
	if _, err := bindingsLock.Lock(tx); err != nil {
		return err
	}
	if err := tx.UseIndexes(); err != nil {
		return err
	}
	due, err := model.FindIn[model.Invitation](withInvitations(s.unbound(tx.DB, actor, UnboundFilter{})), "t.customer_id", ids)
	batch, now := r.Key.id(), s.now()
	due = slices.DeleteFunc(due, func(has model.Invitation) bool { return r.keeps(has, batch, now) })
	if err != nil || len(due) == 0 {
		return err
	}
	return tx.UpsertColumns("invitations", len(due),
		[]model.Column{model.Each("customer_id", func(i int) string { return due[i].CustomerID })},
		model.Each("code_hash", func(i int) string { return hashCode(r.Key.code(due[i].CustomerID, now)) }),
		model.Same("batch", batch), model.Same("issued_by", actor.Name()),
		model.Same("issued_at", int64(now)), model.Same("expires_at", int64(expiry)))
}

// Batch is the invitations that one request made.
type Batch struct {
	ID, IssuedBy        string
	IssuedAt, ExpiresAt time.Time
	// Unused counts those that are still valid.
	Unused int
}

type batchRow struct {
	Batch, IssuedBy     string
	IssuedAt, ExpiresAt model.Millis
	Unused              int
}

func (s *Service) batches(ctx context.Context) *gorm.DB {
	return s.DB.Read(ctx).Table("invitations").Where("expires_at > ?", s.now()).Group("batch").
		Select("batch, MIN(issued_by) AS issued_by, MIN(issued_at) AS issued_at, " +
			"MIN(expires_at) AS expires_at, COUNT(*) AS unused")
}

// Batches lists the latest that have valid codes, so that one whose file was lost can be replaced alone.
func (s *Service) Batches(ctx context.Context) ([]Batch, error) {
	rows, err := model.Find[batchRow](s.batches(ctx).Where("batch > ''").Order("MIN(issued_at) DESC").Limit(listedBatches))
	return collect.Map(rows, func(row batchRow) Batch {
		return Batch{row.Batch, row.IssuedBy, row.IssuedAt.InShanghai(), row.ExpiresAt.InShanghai(), row.Unused}
	}), err
}

// ExportBatch returns the batch's codes that are still valid. It can be repeated.
func (s *Service) ExportBatch(
	ctx context.Context, actor access.Actor, key BatchKey, format sheet.Format,
) (sheet.Download, error) {
	if err := cmp.Or(actor.Authorise(access.ExportInvitations), key.check()); err != nil {
		return sheet.Download{}, err
	}
	batch, err := model.First[batchRow](s.batches(ctx).Where("batch = ?", key.id()))
	if err != nil {
		return sheet.Download{}, err
	}
	if batch.Unused == 0 {
		return sheet.Download{}, fault.NotFound.New("batch_spent", "", "these codes have all been used, replaced or have expired")
	}
	detail := fmt.Sprintf("batch %s; %d codes", key.id(), batch.Unused)
	if err := s.audit().Begin(ctx, actor, access.ExportInvitations, "", detail); err != nil {
		return sheet.Download{}, err
	}
	return sheet.Export[[]string]{
		Name:  "invitations-" + batch.IssuedAt.InShanghai().Format("20060102-150405"),
		Lists: []sheet.List[[]string]{{Items: s.batchLines(ctx, actor, key)}},
		Title: "绑定码",
		Columns: []sheet.Column{
			{Title: "客户号", Width: 16}, {Title: "姓名", Width: 12}, {Title: "手机号", Width: 16},
			{Title: "发送内容", Width: 24}, {Title: "绑定码", Width: 18}, {Title: "有效期至", Width: 20},
		},
		Rows: func(line []string) [][]string { return [][]string{line} },
	}.As(format), nil
}

func (s *Service) batchLines(ctx context.Context, actor access.Actor, key BatchKey) iter.Seq2[[]string, error] {
	return func(yield func([]string, error) bool) {
		for after := ""; ; {
			db := s.DB.Read(ctx)
			rows, err := model.Find[model.Invitation](db.Order("customer_id").Limit(batchStep).
				Where("batch = ? AND customer_id > ? AND expires_at > ?", key.id(), after, s.now()))
			cards, cardsErr := CardsFor(db, actor, collect.Map(rows, func(row model.Invitation) string { return row.CustomerID }))
			if err = cmp.Or(err, cardsErr); err != nil {
				yield(nil, err)
				return
			}
			for _, row := range rows {
				card, code := cards[row.CustomerID], inGroups(key.code(row.CustomerID, row.IssuedAt))
				expiry := row.ExpiresAt.InShanghai().Format(time.DateTime)
				if !yield([]string{row.CustomerID, card.Name, card.Phone, "绑定 " + code, code, expiry}, nil) {
					return
				}
				after = row.CustomerID
			}
			if len(rows) < batchStep {
				return
			}
		}
	}
}
