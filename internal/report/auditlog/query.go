package auditlog

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"gorm.io/gorm"

	"wxadvisor/internal/access"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

// Query filters the log. An empty field matches everything.
type Query struct {
	Format  string `json:"format,omitempty" enum:"json,csv,xlsx" doc:"The default is json."`
	Actor   string `json:"actor,omitempty" doc:"A login, the name of an API key, or an actor or a door as the console words it."`
	Action  string `json:"action,omitempty" doc:"An action's code, such as push.start."`
	Subject string `json:"subject,omitempty" doc:"An id, or a name as the console shows it. A customer id and an openid find each other's entries of the time when they were bound."`
	From    string `json:"from,omitempty" doc:"The first day, as 2026-06-30, in Shanghai."`
	To      string `json:"to,omitempty" doc:"The last day."`
}

var (
	languages = []fault.Language{fault.Chinese, fault.English}
	// shortID is as much of a random id as the console shows.
	shortID = regexp.MustCompile(`^[0-9a-f]{8}$`)
)

// matching selects the entries. The result may be used any number of times.
func (q Query) matching(db *gorm.DB) (*gorm.DB, error) {
	from, to, err := market.ParsePeriod(q.From, q.To)
	if err != nil {
		return nil, err
	}
	narrow := func(entries *gorm.DB, condition any, args ...any) *gorm.DB {
		return entries.Where(condition, args...).Session(&gorm.Session{})
	}
	storable := func(text string) string { return model.Storable(strings.TrimSpace(text), 128) }
	first, last := market.PeriodMillis(from, to)
	entries := narrow(db.Model(&model.AuditEntry{}), "at BETWEEN ? AND ?", first, last)
	if action := storable(q.Action); action != "" {
		entries = narrow(entries, "action = ?", action)
	}
	if actor := storable(q.Actor); actor != "" {
		condition, err := madeBy(db, entries, actor)
		if err != nil {
			return nil, err
		}
		entries = narrow(entries, condition)
	}
	if subject := storable(q.Subject); subject != "" {
		condition, err := about(db, entries, subject)
		if err != nil {
			return nil, err
		}
		entries = narrow(entries, condition)
	}
	return entries, nil
}

// madeBy is the condition that text names an entry's actor, or is how its actor or its door is shown.
func madeBy(db, entries *gorm.DB, text string) (*gorm.DB, error) {
	isShown := func(name string) bool {
		return slices.ContainsFunc(languages, func(l fault.Language) bool { return strings.EqualFold(wordActor(l, name), text) })
	}
	condition := db.Where("actor IN ?", []string{text, access.Actor{Login: access.CanonicalLogin(text)}.Name()})
	seen, err := model.Find[model.AuditEntry](entries.Distinct("actor", "door"))
	for _, entry := range seen {
		if isShown(entry.Actor) || isShown(entry.Door) {
			condition = condition.Or("actor = ? AND door = ?", entry.Actor, entry.Door)
		}
	}
	return condition, err
}

// about is the condition that text is an entry's subject, the other id that this person had then, or the subject's name.
func about(db, entries *gorm.DB, text string) (*gorm.DB, error) {
	condition := db.Where("subject = ?", text)
	if shortID.MatchString(text) {
		condition = condition.Or("subject LIKE ? AND LENGTH(subject) = 32", text+"%")
	}
	asCustomer, customerErr := client.Bindings(db, follower.Identity{CustomerID: text})
	asFollower, followerErr := client.Bindings(db, follower.Identity{OpenID: text})
	bindings := slices.Concat(asCustomer, asFollower)
	for _, b := range bindings {
		condition = condition.Or("subject IN ? AND ?", []string{b.OpenID, b.CustomerID}, b.During("at"))
	}
	if err := cmp.Or(customerErr, followerErr); err != nil || len(bindings) > 0 || model.IsID(text) {
		return condition, err
	}
	ids, err := subjectsCalled(db, entries, text)
	if len(ids) > 0 {
		condition = condition.Or(model.In("subject", ids))
	}
	return condition, err
}

// subjectsCalled returns those of the entries' subjects, people aside, whose name has the words of text.
func subjectsCalled(db, entries *gorm.DB, text string) (ids []string, _ error) {
	named := slices.DeleteFunc(Actions(), func(a Action) bool { return a.subject == "" || a.subject == Person })
	codes := collect.Map(named, func(a Action) string { return a.Code })
	rows, err := model.Find[model.AuditEntry](entries.Distinct("action", "subject").Where("action IN ?", codes))
	if err != nil {
		return nil, err
	}
	spaced := func(words string) string { return " " + strings.ToLower(words) + " " }
	for some := range slices.Chunk(collect.Map(rows, subjectOf), exportBatch) {
		for _, l := range languages {
			subjects, err := nameAll(db, l, some)
			if err != nil {
				return nil, err
			}
			for ref, subject := range subjects {
				if strings.Contains(spaced(subject.Name), spaced(text)) {
					ids = append(ids, ref.id)
				}
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}
