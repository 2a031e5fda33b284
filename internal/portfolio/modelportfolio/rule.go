package modelportfolio

import (
	"cmp"
	"context"
	"slices"

	"gorm.io/gorm"

	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/portfolio/allocation"
	"wxadvisor/model"
)

const ruleField = "rule"

// CheckRule refuses a rule that names something which no portfolio may hold.
func CheckRule(rule allocation.Rule) error {
	codes := map[string]float64{}
	for _, symbol := range rule.Instruments() {
		codes[string(symbol)] = 0
	}
	_, err := ParseWeights(codes)
	return fault.Rename(err, weightsField, ruleField)
}

// checkRuleSuits refuses a rule that this portfolio could never follow. Only instruments
// that the old rule lacks are looked up, so the rest can be changed while a feed is down.
func (s *Service) checkRuleSuits(ctx context.Context, d Definition) error {
	db := s.DB.Read(ctx)
	_, badRating := checkRatings(db, ruleField, d.Risk.Level(), d.Rule.Instruments())
	old, err := model.First[model.ModelPortfolio](db.Where("name = ?", d.Name))
	if err = cmp.Or(CheckRule(d.Rule), badRating, err); err != nil {
		return err
	}
	for _, symbol := range d.Rule.Instruments() {
		if !slices.Contains(ruleOf(old).Instruments(), symbol) {
			if _, err := s.lookUp(ctx, ruleField, symbol); err != nil {
				return err
			}
		}
	}
	return nil
}

func ruleOf(row model.ModelPortfolio) (rule allocation.Rule) {
	if row.Rule != "" {
		_ = rule.UnmarshalJSON([]byte(row.Rule)) // it was checked before it was stored
	}
	return rule
}

// Head is a portfolio's definition, and where its last submitted rebalance stands.
type Head struct {
	Definition
	// LastID is empty if there has been no rebalance.
	LastID                    string
	AwaitsReview, WasRejected bool
}

// Head returns a portfolio's.
func (s *Service) Head(ctx context.Context, name string) (Head, error) {
	p, err := Take(s.DB.Read(ctx), name)
	if err != nil {
		return Head{}, err
	}
	return headOf(s.DB.Read(ctx), p)
}

// Heads returns every portfolio's, in order of name.
func (s *Service) Heads(ctx context.Context) ([]Head, error) {
	rows, err := model.Find[model.ModelPortfolio](s.DB.Read(ctx).Order("name"))
	heads := make([]Head, len(rows))
	for i, p := range rows {
		if heads[i], err = headOf(s.DB.Read(ctx), p); err != nil {
			break
		}
	}
	return heads, err
}

// Lock returns a portfolio's head, and keeps others from redefining or rebalancing it until tx ends.
func Lock(tx *model.Tx, name string) (Head, error) {
	p, err := Take(tx.ForUpdate(), name)
	if err != nil {
		return Head{}, err
	}
	return headOf(tx.DB, p)
}

func headOf(db *gorm.DB, p model.ModelPortfolio) (Head, error) {
	last, badLast := lastSubmitted(db, p.Name)
	review, err := reviewState(db, last.ID)
	return Head{definitionOf(p), last.ID, review == model.ReviewPending, review == model.ReviewRejected}, cmp.Or(badLast, err)
}
