package modelportfolio

import (
	"cmp"

	"gorm.io/gorm"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/platform/version"
	"wxadvisor/model"
)

func definitionVersion(row model.ModelPortfolio) string { return version.Of(definitionOf(row)) }

// checkDefinitionSeen returns a conflict if row would replace a definition other than the one seen.
func checkDefinitionSeen(db *gorm.DB, old, row model.ModelPortfolio, seen string) error {
	if current := definitionVersion(old); !version.IsStale(seen, current) || definitionVersion(row) == current {
		return nil
	}
	last, err := audit.LastChange(db, old.Name, access.SetPortfolio)
	return cmp.Or(err, last.Conflict())
}

// rebalanceVersion changes when a rebalance is submitted, and when it is published.
func rebalanceVersion(last model.Rebalance) string {
	if last.ID == "" {
		return version.None
	}
	return version.Of(last.ID, last.PublishedAt != 0)
}

// checkRebalanceSeen returns a conflict if the portfolio's last rebalance is not the one seen.
func checkRebalanceSeen(db *gorm.DB, name, seen string) error {
	last, err := lastSubmitted(db, name)
	if err == nil && version.IsStale(seen, rebalanceVersion(last)) {
		return version.Change{By: last.Author, At: last.CreatedAt.Time()}.Conflict()
	}
	return err
}
