package audit

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"time"

	"wxadvisor/model"
)

// Link is a place in the chain. Its hash depends on every entry up to it. The zero Link precedes the first entry.
type Link struct {
	Sequence int64  `json:"sequence"`
	Hash     string `json:"hash"`
}

// Kept is the link as it is kept elsewhere, and given to a Check.
func (l Link) Kept() string { return fmt.Sprintf("%d:%s", l.Sequence, l.Hash) }

// Entry is an entry of the log, with all that its hash covers. Its Link is zero until it is chained.
type Entry struct {
	Link
	ID        int64     `json:"id"`
	At        time.Time `json:"at"`
	ChainedAt time.Time `json:"chained_at,omitzero"`
	Actor     string    `json:"actor"`
	Door      string    `json:"door"`
	Action    string    `json:"action"`
	Subject   string    `json:"subject"`
	Detail    string    `json:"detail"`
}

// EntryOf returns a stored entry as it is hashed and exported.
func EntryOf(row model.AuditEntry) Entry {
	valid := func(text string) string { return strings.ToValidUTF8(text, "\uFFFD") } // JSON holds nothing else
	return Entry{
		Link: Link{row.Sequence, row.Hash}, ID: row.ID, At: row.At.InShanghai(), ChainedAt: row.ChainedAt.InShanghai(),
		Actor: valid(row.Actor), Door: valid(row.Door), Action: valid(row.Action),
		Subject: valid(row.Subject), Detail: valid(row.Detail),
	}
}

// HashAfter returns the hash that the entry has if it follows the one whose hash is previous.
// Stored chains and other people's verifiers depend on this form, which docs/inspection.md gives.
func (e Entry) HashAfter(previous string) string {
	number := func(n int64) string { return strconv.FormatInt(n, 10) }
	millis := func(t time.Time) string { return number(int64(model.MillisOf(t))) }
	hash := sha256.New()
	for _, field := range []string{
		previous, number(e.Sequence), number(e.ID), millis(e.At), millis(e.ChainedAt),
		e.Actor, e.Door, e.Action, e.Subject, e.Detail,
	} {
		_, _ = fmt.Fprintf(hash, "%d:%s", len(field), field) // a hash never fails
	}
	return hex.EncodeToString(hash.Sum(nil))
}
