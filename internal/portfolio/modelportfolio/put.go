package modelportfolio

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

// Put creates a portfolio, or replaces its definition. Its record is never touched.
func (s *Service) Put(ctx context.Context, actor access.Actor, d Definition) (Summary, error) {
	return s.put(ctx, actor, d, true)
}

// Create is Put for a name that must be new.
func (s *Service) Create(ctx context.Context, actor access.Actor, d Definition) (Summary, error) {
	return s.put(ctx, actor, d, false)
}

func (s *Service) put(ctx context.Context, actor access.Actor, d Definition, mayReplace bool) (Summary, error) {
	row, err := d.parse()
	if err = cmp.Or(actor.Authorise(access.SetPortfolio), err); err != nil {
		return Summary{}, err
	}
	if err := cmp.Or(s.checkDefinition(ctx, row), s.checkRuleSuits(ctx, d)); err != nil {
		return Summary{}, err
	}
	row.CreatedBy, row.CreatedAt = actor.Name(), model.MillisOf(s.Audit.Wall.Now())

	detail := fmt.Sprintf("%s, benchmark %s, commission %v, tiers %v",
		client.RiskOf(row.Risk), row.Benchmark, row.Commission, row.Tiers.V)
	if row.Rule != "" {
		detail += ", rule " + row.Rule
	}
	err = s.Audit.Write(ctx, actor, access.SetPortfolio, row.Name, detail, func(tx *model.Tx) error {
		if added, err := tx.InsertMissing([]model.ModelPortfolio{row}); err != nil {
			return err
		} else if added == 0 && !mayReplace {
			return fault.Conflict.New("portfolio_exists", "", "a portfolio with this name or title already exists")
		}
		if err := checkDistinct(tx, row); err != nil {
			return err
		}
		old, err := Take(tx.ForUpdate(), row.Name)
		if err != nil {
			return err
		}
		if err := checkDefinitionSeen(tx.DB, old, row, d.Version); err != nil {
			return err
		}
		if err := cmp.Or(s.checkChange(tx, old, row), checkTiers(tx.DB, old, row)); err != nil {
			return err
		}
		row.RulePaused = old.RulePaused && row.Rule == old.Rule
		return tx.Model(&model.ModelPortfolio{Name: row.Name}).
			Select("title", "risk", "benchmark", "commission", "tiers", "description", "rule", "rule_paused").Updates(row).Error
	})
	if err != nil {
		return Summary{}, err
	}
	return s.Summary(ctx, row.Name)
}

// checkDefinition checks the words and, if it is new, the benchmark. So tiers can be changed while a feed is down.
func (s *Service) checkDefinition(ctx context.Context, row model.ModelPortfolio) error {
	err := cmp.Or(
		s.Gate.Check("title", compliance.Passage{Kind: compliance.PortfolioText, Text: row.Title}),
		s.Gate.Check("description", compliance.Passage{Kind: compliance.PortfolioText, Text: row.Description}))
	if err != nil {
		return err
	}
	old, err := model.First[model.ModelPortfolio](s.DB.Read(ctx).Where("name = ?", row.Name))
	if err == nil && old.Benchmark != row.Benchmark && old.StartedOn == "" {
		_, err = s.lookUp(ctx, "benchmark", market.Symbol(row.Benchmark))
	}
	return err
}

// checkDistinct keeps a name or a title to one portfolio, since followers ask by either.
func checkDistinct(tx *model.Tx, row model.ModelPortfolio) error {
	others, err := model.Find[model.ModelPortfolio](tx.Select("name", "title").Where("name <> ?", row.Name))
	for _, other := range others {
		for _, own := range []struct{ field, text string }{{"name", row.Name}, {"title", row.Title}} {
			if strings.EqualFold(own.text, other.Name) || strings.EqualFold(own.text, other.Title) {
				return fault.Conflict.New("portfolio_name_taken", own.field,
					"%q is already the name or the title of the portfolio %s", own.text, other.Name)
			}
		}
	}
	return err
}

// checkChange refuses what would alter the meaning of the record, or get round a review.
func (s *Service) checkChange(tx *model.Tx, old, row model.ModelPortfolio) error {
	const fixed = "cannot change once a rebalance has been published; it is %v"
	last, err := lastSubmitted(tx.DB, row.Name)
	if err != nil {
		return err
	}
	review, err := reviewState(tx.DB, last.ID)
	switch started := old.StartedOn != ""; {
	case err != nil:
		return err
	case s.Gate.Review && (started || review == model.ReviewPending) && row.Description != "" && row.Description != old.Description:
		return fault.Conflict.New("description_in_review_mode", "description",
			"in review mode it is approved with the first rebalance, and after that can only be cleared")
	case started && row.Title != old.Title:
		return fault.Conflict.New("fixed_once_published", "title", fixed, old.Title)
	case review == model.ReviewPending && row.Title != old.Title:
		return fault.Conflict.New("title_in_review", "title", "cannot change while the first rebalance awaits review with it")
	case started && row.Benchmark != old.Benchmark:
		return fault.Conflict.New("fixed_once_published", "benchmark", fixed, old.Benchmark)
	case started && row.Commission != old.Commission:
		return fault.Conflict.New("fixed_once_published", "commission", fixed, old.Commission)
	case !started || row.Risk >= old.Risk:
		return nil
	}
	return checkLowerRisk(tx, row)
}

func checkLowerRisk(tx *model.Tx, row model.ModelPortfolio) error {
	// It holds what the last stored day held, and what any rebalance since then buys.
	day, book, err := lastDay(tx.DB, row.Name)
	if err != nil {
		return err
	}
	since, err := published(tx.DB, row.Name, day.Sequence+1)
	if err != nil {
		return err
	}
	held := book.Symbols()
	for _, r := range since {
		held = slices.Concat(held, targetsOf(r).Symbols())
	}
	_, err = checkRatings(tx.DB, "risk", row.Risk, held)
	return err
}
