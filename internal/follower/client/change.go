package client

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gorm.io/gorm"

	"wxadvisor/internal/access"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/input"
	"wxadvisor/internal/tabular/importing"
	"wxadvisor/internal/tabular/table"
	"wxadvisor/model"
)

const (
	maxTextLength                       = 64 // characters
	listMarks                           = `,，、;；[]{}"\`
	termsLock     model.State[struct{}] = "client_terms_lock"
)

// Change edits a client's terms and details. A nil field is left as it is, and an empty one
// is cleared. Dates are written 2026-06-30.
type Change struct {
	CustomerID     string  `json:"-" path:"user_id" doc:"The customer id, such as u_001."`
	Agreement      *string `json:"agreement,omitempty" doc:"The agreement's number."`
	AgreementFrom  *string `json:"agreement_from,omitempty" doc:"Its first day, as 2026-06-30."`
	AgreementUntil *string `json:"agreement_until,omitempty" doc:"Its last day."`
	Grade          *string `json:"grade,omitempty" doc:"The risk grade, C1 to C5."`
	GradeUntil     *string `json:"grade_until,omitempty" doc:"The grade's last day."`
	Adviser        *string `json:"adviser,omitempty" doc:"The client's adviser."`
	Tier           *string `json:"tier,omitempty" doc:"The service tier, such as 金卡. Left out, it stays; none clears it."`
	Name           *string `json:"name,omitempty" doc:"The client's name. Left out, it stays; none clears it."`
	Phone          *string `json:"phone,omitempty" doc:"Their phone number. Left out, it stays; none clears it."`

	Version string `json:"version,omitempty" max:"64" doc:"The client's version as you read it, or none for a new client. If it has changed since, the answer is 409."`
}

// Whole returns the change that also clears whatever c leaves out of the agreement, grade and adviser.
// A program that sets those must not wipe the tier, name and phone number, which come from the firm's file.
func (c Change) Whole() Change {
	for _, field := range []**string{
		&c.Agreement, &c.AgreementFrom, &c.AgreementUntil, &c.Grade, &c.GradeUntil, &c.Adviser,
	} {
		*field = cmp.Or(*field, new(""))
	}
	return c
}

// field is one of a Change's, under its name in JSON and in a file.
type field struct {
	name   string
	value  **string
	isDate bool
}

func (c *Change) fields() []field {
	return []field{
		{"agreement", &c.Agreement, false}, {"agreement_from", &c.AgreementFrom, true},
		{"agreement_until", &c.AgreementUntil, true}, {"grade", &c.Grade, false},
		{"grade_until", &c.GradeUntil, true}, {"adviser", &c.Adviser, false},
		{"tier", &c.Tier, false}, {"name", &c.Name, false}, {"phone", &c.Phone, false},
	}
}

// Set applies a change, creating the client if need be, and returns the result.
func (s *Service) Set(ctx context.Context, actor access.Actor, change Change) (Client, error) {
	_, invalid := change.applyTo(model.ClientTerms{})
	_, badDetails := change.applyToDetails(model.ClientDetails{})
	if err := cmp.Or(actor.Authorise(access.SetClient), input.CheckFilled(change), invalid, badDetails); err != nil {
		return Client{}, err
	}
	err := termsHistory.set(ctx, s, actor, access.SetClient, change.CustomerID, listed(change, 0), change.checkSeen)
	if err != nil {
		return Client{}, err
	}
	return s.Open(ctx, actor, change.CustomerID)
}

var termsHistory = history[listedChange, model.ClientTerms]{
	table: "client_terms", lock: termsLock, plan: planTerms, insert: insertTerms,
}

func planTerms(
	db *gorm.DB, changes []listedChange, actor string, now model.Millis, wrong *table.Remarks,
) (v versions[model.ClientTerms], _ error) {
	ids := collect.Map(changes, func(c listedChange) string { return c.CustomerID })
	current, currentErr := currentTerms(db, ids)
	details, detailsErr := storedDetails(db, ids)
	erased, erasedErr := follower.ErasedAmong(db, ids)
	openids, openidsErr := openIDsAmong(db, ids)
	if err := cmp.Or(currentErr, detailsErr, erasedErr, openidsErr); err != nil {
		return v, err
	}
	var edits []edit
	for _, c := range changes {
		change, before, oldDetails := c.change(), current[c.CustomerID], details[c.CustomerID]
		after, badTerms := change.applyTo(before)
		newDetails, badDetails := change.applyToDetails(oldDetails)
		switch err := cmp.Or(badTerms, badDetails); {
		case c.Line > 0 && erased[c.CustomerID]: // since the file was read
			continue
		case slices.Contains(openids, c.CustomerID):
			wrong.Add(c.Line, errIsOpenID(c.CustomerID))
			continue
		case err != nil:
			wrong.Add(c.Line, err)
			continue
		case newDetails != oldDetails && erased[c.CustomerID]:
			return v, fault.Refused.New("person_erased", "user_id",
				"%s asked for their data to be erased; leave them out", c.CustomerID)
		case after != before:
			after.Actor, after.SetAt = actor, now
			v.added, v.replaced = append(v.added, after), append(v.replaced, before.ID)
		case newDetails != oldDetails:
			v.onlyDetails++
		}
		if newDetails != oldDetails {
			newDetails.CustomerID = c.CustomerID
			v.details = append(v.details, newDetails)
		}
		edits = append(edits, edit{before, after, oldDetails, newDetails})
	}
	v.shown = func() []importing.Change { return collect.Map(edits, edit.shown) }
	return v, nil
}

// edit is a client before and after a change.
type edit struct {
	before, after          model.ClientTerms
	oldDetails, newDetails model.ClientDetails
}

func (e edit) shown() importing.Change {
	c := importing.Change{Verb: importing.Update, Subject: e.after.CustomerID}
	c.Set("name", e.oldDetails.Name, e.newDetails.Name)
	c.Set("phone", e.oldDetails.Phone, e.newDetails.Phone)
	c.Set("tier", e.before.Tier, e.after.Tier)
	c.Set("agreement", e.before.Agreement, e.after.Agreement)
	c.Set("agreement_from", e.before.AgreementFrom, e.after.AgreementFrom)
	c.Set("agreement_until", e.before.AgreementUntil, e.after.AgreementUntil)
	c.Set("grade", levelName("C", e.before.Grade), levelName("C", e.after.Grade))
	c.Set("grade_until", e.before.GradeUntil, e.after.GradeUntil)
	c.Set("adviser", e.before.Adviser, e.after.Adviser)
	if e.before.ID == 0 {
		c.Verb = importing.Add
	} else if len(c.Fields) == 0 {
		c.Verb = importing.Keep
	}
	return c
}

// insertTerms stores versions that share an actor and a time.
func insertTerms(tx *model.Tx, rows []model.ClientTerms) error {
	_, err := tx.InsertColumns("client_terms", len(rows),
		model.Each("customer_id", func(i int) string { return rows[i].CustomerID }),
		model.Each("agreement", func(i int) string { return rows[i].Agreement }),
		model.Each("agreement_from", func(i int) string { return rows[i].AgreementFrom }),
		model.Each("agreement_until", func(i int) string { return rows[i].AgreementUntil }),
		model.Each("grade", func(i int) int64 { return int64(rows[i].Grade) }),
		model.Each("grade_until", func(i int) string { return rows[i].GradeUntil }),
		model.Each("adviser", func(i int) string { return rows[i].Adviser }),
		model.Each("tier", func(i int) string { return rows[i].Tier }),
		model.Same("actor", rows[0].Actor), model.Same("set_at", rows[0].SetAt), model.Same[int64]("replaced_at", 0))
	return err
}

// openIDsAmong returns the customer ids that are someone else's openid, which would give them one book of holdings.
func openIDsAmong(db *gorm.DB, ids []string) ([]string, error) {
	seen := []model.FollowStatus{model.Following, model.NotFollowing}
	others := db.Table("followers").Where("customer_id <> openid OR customer_id IS NULL AND status IN ?", seen)
	return model.FindIn[string](others.Select("openid"), "openid", ids)
}

func errIsOpenID(id string) error {
	return fault.Invalid.New("customer_id_is_openid", "customer_id", "%s is a follower's openid, not a customer id", id)
}

func refuseOpenID(db *gorm.DB, id string) error {
	taken, err := openIDsAmong(db, []string{id})
	if len(taken) > 0 {
		return errIsOpenID(id)
	}
	return err
}

func (c Change) applyTo(row model.ClientTerms) (model.ClientTerms, error) {
	row, mistakes := c.tryOnTerms(row)
	return row, cmp.Or(mistakes...)
}

// tryOnTerms is applyTo with a mistake for each field that has one.
func (c Change) tryOnTerms(row model.ClientTerms) (_ model.ClientTerms, mistakes []error) {
	if follower.ValidUserID(c.CustomerID) {
		row.CustomerID = c.CustomerID
	} else {
		mistakes = append(mistakes,
			fault.Invalid.New("bad_user_id.customer_id", "customer_id", "must have 1 to 64 bytes and no spaces"))
	}
	for _, field := range []struct {
		name      string
		given, to *string
		check     func(string) error
	}{
		{"agreement", c.Agreement, &row.Agreement, checkText},
		{"agreement_from", c.AgreementFrom, &row.AgreementFrom, checkDate},
		{"agreement_until", c.AgreementUntil, &row.AgreementUntil, checkDate},
		{"grade_until", c.GradeUntil, &row.GradeUntil, checkDate},
		{"adviser", c.Adviser, &row.Adviser, checkText},
	} {
		if field.given == nil {
			continue
		}
		if *field.to = strings.TrimSpace(*field.given); *field.to == "" {
			continue
		}
		if err := field.check(*field.to); err != nil {
			mistakes = append(mistakes, fault.Invalid.New("bad_terms", field.name, "%v", err))
			*field.to = "" // so that it is not compared with another date
		}
	}
	if c.Tier != nil {
		// An audience could not name a tier that reads as a list.
		if row.Tier = valueOf(*c.Tier); checkText(row.Tier) != nil || strings.ContainsAny(row.Tier, listMarks) {
			mistakes = append(mistakes, fault.Invalid.New("bad_tier", "tier",
				"must be one tier of at most %d characters, with none of %s", maxTextLength, listMarks))
		}
	}
	if c.Grade != nil {
		var err error
		if row.Grade, err = parseGrade(*c.Grade); err != nil {
			mistakes = append(mistakes, err)
		}
	}
	if row.AgreementUntil != "" && row.AgreementUntil < row.AgreementFrom {
		mistakes = append(mistakes, fault.Invalid.New("end_before_start", "agreement_until",
			"%s is before the first day, %s", row.AgreementUntil, row.AgreementFrom))
	}
	return row, mistakes
}

// valueOf returns a cell's text, or nothing if it only stands for a missing value.
func valueOf(text string) string {
	if text = strings.TrimSpace(text); follower.IsMissingValue(text) {
		return ""
	}
	return text
}

func checkText(text string) error {
	tooLong := utf8.RuneCountInString(text) > maxTextLength
	if tooLong || !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
		return fault.Say("not_one_line", "must be one line of at most %d characters", maxTextLength)
	}
	return nil
}

func checkDate(text string) error {
	_, err := market.ParseDate(text)
	return err
}
