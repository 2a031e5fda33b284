package audit

import (
	"gorm.io/gorm"

	"wxadvisor/internal/access"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/version"
	"wxadvisor/model"
)

// recentEntries bounds the search of LastChange, whose caller may hold a lock.
const recentEntries = 20_000

// LastChange says who last took one of the actions on a subject, or on many at once as an
// import does. It is for records that do not name their author, and is zero if nobody did so recently.
func LastChange(db *gorm.DB, subject string, actions ...access.Action) (version.Change, error) {
	entry, err := LastEntry(db, subject, actions...)
	return version.Change{By: entry.Actor, At: entry.At.Time()}, err
}

// LastEntry returns the entry that LastChange describes.
func LastEntry(db *gorm.DB, subject string, actions ...access.Action) (model.AuditEntry, error) {
	names := collect.Map(actions, func(action access.Action) string { return action.Name })
	return model.First[model.AuditEntry](db.
		Where("id > (SELECT MAX(id) FROM audit_entries) - ?", recentEntries).
		Where("action IN ? AND subject IN ?", names, []string{subject, ""}).
		Where("detail <> 'failed' AND detail NOT LIKE 'refused;%'").Order("id DESC").Limit(1))
}
