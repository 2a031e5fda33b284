package unreached

import (
	"context"
	"slices"
	"unicode/utf8"

	"wxadvisor/internal/access"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

const maxNote = 500 // characters

// Outcomes returns the ways in which a win-back contact can end.
func Outcomes() []string { return []string{"will_return", "no_answer", "declined", "wrong_details"} }

var outcomeTexts = map[string]string{
	"will_return": "愿意恢复接收", "no_answer": "未联系上", "declined": "不愿再接收", "wrong_details": "联系方式有误",
}

// Attempt is one contact with someone who is unreached.
type Attempt struct{ OpenID, Outcome, Note string }

// RecordContact keeps an attempt to win back someone whom a message has missed.
// It leaves them in the report, which only the ledger decides.
func (s Service) RecordContact(ctx context.Context, actor access.Actor, contact Attempt) error {
	switch {
	case !slices.Contains(Outcomes(), contact.Outcome):
		return fault.Invalid.New("not_one_of.outcome", "outcome", "must be one of %v", Outcomes())
	case utf8.RuneCountInString(contact.Note) > maxNote:
		return fault.Invalid.New("too_long", "note", "at most %d characters", maxNote)
	}
	return s.Audit.Write(ctx, actor, access.RecordContact, contact.OpenID, contact.Outcome, func(tx *model.Tx) error {
		ledger := tx.Table("deliveries" + byRecipient(s.DB.Dialect()))
		missed, err := model.Count(ledger.Where("openid = ? AND missed_at > 0", contact.OpenID))
		if err != nil {
			return err
		}
		if missed == 0 {
			return fault.NotFound.New("not_unreached", "openid", "no message has missed this person")
		}
		return tx.Create(&model.Contact{
			OpenID: contact.OpenID, Outcome: contact.Outcome, Note: contact.Note,
			Actor: actor.Name(), At: model.MillisOf(s.Wall.Now()),
		}).Error
	})
}

// Contacts returns the contacts made with the people, newest first, by openid.
func Contacts(ctx context.Context, db *model.DB, people []Person) (map[string][]model.Contact, error) {
	openids := collect.Map(people, func(p Person) string { return p.OpenID })
	rows, err := model.FindIn[model.Contact](db.Read(ctx).Order("id DESC"), "openid", openids)
	return collect.Groups(rows, func(row model.Contact) string { return row.OpenID }), err
}

// EraseContacts deletes the notes on contacts with the people.
func EraseContacts(tx *model.Tx, openids ...string) error {
	return tx.Delete(&model.Contact{}, "openid IN ?", openids).Error
}
