package client

import (
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/model"
)

// Terms are a client's agreement, risk grade, adviser and tier. Each date is the last, or first, day that counts.
type Terms struct {
	Agreement      string      `json:"agreement"`
	AgreementFrom  market.Date `json:"agreement_from"`
	AgreementUntil market.Date `json:"agreement_until"`
	Grade          Grade       `json:"grade"`
	GradeUntil     market.Date `json:"grade_until"`
	Adviser        string      `json:"adviser"`
	Tier           string      `json:"tier"`
}

// StandingOn is a bound client's standing on a day. Whatever is missing counts as expired.
func (t Terms) StandingOn(day market.Date) Standing {
	switch {
	case t.Agreement == "" || t.AgreementFrom == "" || day < t.AgreementFrom || day > t.AgreementUntil:
		return NoAgreement
	case t.Grade == "" || day > t.GradeUntil:
		return NoGrade
	}
	return Eligible
}

func termsOf(row model.ClientTerms) Terms {
	return Terms{
		Agreement:     row.Agreement,
		AgreementFrom: market.Date(row.AgreementFrom), AgreementUntil: market.Date(row.AgreementUntil),
		Grade: Grade(levelName("C", row.Grade)), GradeUntil: market.Date(row.GradeUntil), Adviser: row.Adviser,
		Tier: row.Tier,
	}
}

// Version is the Terms in force from SetAt until the next version.
type Version struct {
	Terms
	SetBy string    `json:"set_by"`
	SetAt time.Time `json:"set_at"`
}

// History returns every version of a customer's terms, oldest first.
func History(db *gorm.DB, customerID string) ([]Version, error) {
	rows, err := model.Find[model.ClientTerms](db.Where("customer_id = ?", customerID).Order("id"))
	return collect.Map(rows, VersionOf), err
}

// VersionOf returns stored terms as they are shown.
func VersionOf(row model.ClientTerms) Version {
	return Version{Terms: termsOf(row), SetBy: row.Actor, SetAt: row.SetAt.InShanghai()}
}

func currentTerms(db *gorm.DB, customerIDs []string) (map[string]model.ClientTerms, error) {
	rows, err := model.FindIn[model.ClientTerms](db.Where("replaced_at = 0"), "customer_id", customerIDs)
	return collect.By(rows, func(row model.ClientTerms) string { return row.CustomerID }), err
}

// NotErased is the SQL condition that neither id of a follower (f) is erased.
const NotErased = `NOT EXISTS (SELECT 1 FROM erasures e WHERE e.user_id = f.customer_id)
	AND NOT EXISTS (SELECT 1 FROM erasures e WHERE e.user_id = f.openid)`

// TermsOf returns the terms in force for those of openids who are bound to a customer and not erased.
func TermsOf(db *gorm.DB, openids []string) (map[string]Terms, error) {
	type bound struct {
		OpenID string `gorm:"column:openid"`
		model.ClientTerms
	}
	query := db.Table("followers f").
		Select("f.openid, t.agreement, t.agreement_from, t.agreement_until, t.grade, t.grade_until, t.adviser, t.tier").
		Joins("LEFT JOIN client_terms t ON t.customer_id = f.customer_id AND t.replaced_at = 0").
		Where("f.customer_id IS NOT NULL AND " + NotErased)
	rows, err := model.FindIn[bound](query, "f.openid", openids)
	terms := make(map[string]Terms, len(rows))
	for _, row := range rows {
		terms[row.OpenID] = termsOf(row.ClientTerms)
	}
	return terms, err
}
