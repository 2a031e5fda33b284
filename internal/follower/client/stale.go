package client

import (
	"cmp"
	"strings"

	"gorm.io/gorm"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/platform/version"
	"wxadvisor/model"
)

// versionOf has a half for the terms and one for the details, since only terms name who set them.
func versionOf(customerID string, terms Terms, name, phone string) string {
	return version.Of(customerID, terms) + "-" + version.Of(name, phone)
}

// checkSeen returns a conflict if the client is no longer as the change saw them.
func (c Change) checkSeen(db *gorm.DB) error {
	if c.Version == "" {
		return nil
	}
	id := c.CustomerID
	terms, termsErr := currentTerms(db, []string{id})
	details, detailsErr := storedDetails(db, []string{id})
	row, current := terms[id], version.None
	if row.ID != 0 {
		current = versionOf(id, termsOf(row), details[id].Name, details[id].Phone)
	}
	if err := cmp.Or(termsErr, detailsErr); err != nil || c.Version == current {
		return err
	}
	if ofTerms, _, _ := strings.Cut(current, "-"); !strings.HasPrefix(c.Version, ofTerms) {
		return version.Change{By: row.Actor, At: row.SetAt.Time()}.Conflict()
	}
	last, err := audit.LastChange(db, id, access.SetClient, access.ImportClients)
	return cmp.Or(err, last.Conflict())
}

func ratingVersion(row model.Rating) string {
	if row.Risk == 0 {
		return version.None
	}
	return version.Of(row.Symbol, row.Risk)
}

// checkRatingSeen returns a conflict if an instrument's rating is no longer the one seen.
func checkRatingSeen(db *gorm.DB, symbol, seen string) error {
	ratings, err := currentRatings(db, []string{symbol})
	if row := ratings[symbol]; err == nil && version.IsStale(seen, ratingVersion(row)) {
		return version.Change{By: row.Actor, At: row.SetAt.Time()}.Conflict()
	}
	return err
}
