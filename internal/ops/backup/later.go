package backup

import (
	"cmp"
	"context"
	"errors"
	"time"

	"wxadvisor/internal/access"
	"wxadvisor/internal/access/link"
	"wxadvisor/internal/access/staff"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/portfolio/subscription"
	"wxadvisor/model"
)

// laterDecisions are those made after a backup that a restore must not undo. Withdrawals are left for staff
// to repeat, since only that sends the corrections which may still be owed.
type laterDecisions struct {
	optOuts      []model.Consent
	unsubscribed []subscription.Choice
	erased       []string
	linkEnds     []model.LinkEnd
	logins       []model.StaffMember
}

// readLaterDecisions reads the database that is about to be replaced. It is nil if there is none that can be read.
func readLaterDecisions(ctx context.Context, dataDir string, since time.Time) *laterDecisions {
	db, _, err := model.Inspect(ctx, "", dataDir)
	if err != nil || db == nil {
		return nil
	}
	defer db.Close()
	// The margin covers the time that copying took. What it takes in is still in force, so repeating it is harmless.
	earlier := since.Add(-time.Hour)
	var later laterDecisions
	var logged []string // only the log still tells of an erasure once the person has returned
	read, at := db.Read(ctx), model.MillisOf(since)
	err = cmp.Or(
		read.Find(&later.optOuts, "granted = ? AND chosen_at > ?", false, earlier.UnixNano()).Error,
		read.Model(&model.Erasure{}).Where("at > ?", model.MillisOf(earlier)).Pluck("user_id", &later.erased).Error,
		read.Model(&model.AuditEntry{}).Where("action = ? AND detail = ''", access.EraseClient.Name).
			Where("at > ? AND subject NOT IN (SELECT user_id FROM erasures)", at).Pluck("subject", &logged).Error,
		read.Find(&later.logins).Error,
	)
	later.erased = append(later.erased, logged...)
	if err == nil && read.Migrator().HasTable(&model.SubscriptionChange{}) {
		later.unsubscribed, err = subscription.EndedSince(read, earlier)
	}
	if err == nil && read.Migrator().HasTable(&model.LinkEnd{}) {
		err = read.Find(&later.linkEnds, "at > ?", at).Error
	}
	if err != nil {
		return nil
	}
	return &later
}

func (l *laterDecisions) apply(ctx context.Context, clients *client.Service) error {
	for _, id := range l.erased {
		_, err := clients.Erase(ctx, access.Actor{Door: access.CommandLine}, client.ErasureRequest{UserID: id})
		if err != nil && !fault.NotFound.Is(err) {
			return err
		}
	}
	return clients.DB.Write(ctx, func(tx *model.Tx) error {
		var errs []error
		for _, consent := range l.optOuts {
			choice := follower.Choice{
				OpenID: consent.OpenID, Topics: []follower.Topic{follower.Topic(consent.Topic)},
				Source: "restore", At: time.Unix(0, consent.ChosenAt),
			}
			errs = append(errs,
				follower.Record(tx, follower.Contact{OpenID: choice.OpenID, At: choice.At}), follower.Choose(tx, choice))
		}
		for _, end := range l.unsubscribed {
			errs = append(errs, follower.Record(tx, follower.Contact{OpenID: end.OpenID, At: end.At}))
			_, err := subscription.Record(tx, end)
			errs = append(errs, err)
		}
		for _, consent := range l.optOuts { // the replaced database may be of a release that had fewer topics
			errs = append(errs, follower.ExtendRefusal(tx, consent.OpenID, "restore"))
		}
		for _, end := range l.linkEnds {
			errs = append(errs, link.End(tx, end.OpenID, end.At))
		}
		return errors.Join(append(errs, staff.KeepChanges(tx, l.logins))...)
	})
}
