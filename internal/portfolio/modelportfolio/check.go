package modelportfolio

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"
	"gorm.io/gorm"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance"
	"wxadvisor/internal/compliance/facts"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/input"
	"wxadvisor/internal/portfolio/nav"
	"wxadvisor/model"
)

const maxKey = 256

// Rebalancing asks for a portfolio's weights to change.
type Rebalancing struct {
	Name           string             `json:"-" path:"name" doc:"The portfolio's name."`
	Weights        map[string]float64 `json:"weights" max:"100" doc:"Every target weight by code, as in {\"sh510300\": 0.4}. The rest is cash, and a holding that is left out is sold. To sell everything, give a holding the weight 0."`
	Reason         string             `json:"reason" doc:"Why, for followers, in up to 500 characters of Chinese."`
	IdempotencyKey string             `json:"idempotency_key,omitempty" header:"Idempotency-Key" doc:"Text unique to this rebalance. Without it, the same weights and reason before the same open count as a repeat."`
	Version        string             `json:"version,omitempty" max:"64" doc:"The portfolio's rebalance_version as you read it. If it has changed since, the answer is 409."`
}

// Draft is a Rebalancing that has passed the checks. Only Check makes one.
type Draft struct {
	// Rebalance is how it would read, with the weights before and after.
	Rebalance

	actor access.Actor
	row   model.Rebalance
	// seen is the Rebalancing's Version.
	seen string
}

// Publish checks a rebalance and publishes it or, in review mode, submits it for approval.
// A repeat returns the first as it stands.
func (s *Service) Publish(ctx context.Context, actor access.Actor, r Rebalancing) (Rebalance, error) {
	draft, err := s.Check(ctx, actor, r)
	if err != nil {
		return Rebalance{}, err
	}
	var id string
	err = s.DB.Write(ctx, func(tx *model.Tx) (err error) {
		id, err = s.Submit(tx, draft)
		return err
	})
	if err != nil {
		return Rebalance{}, err
	}
	rebalance, err := s.Rebalance(ctx, id)
	rebalance.Unrated = draft.Unrated
	return rebalance, err
}

// Check is the first half of Publish, which may be slow. It publishes nothing.
func (s *Service) Check(ctx context.Context, actor access.Actor, r Rebalancing) (Draft, error) {
	r.Reason = tidy(r.Reason)
	targets, err := ParseWeights(r.Weights)
	if err = cmp.Or(actor.Authorise(access.PublishRebalance), input.CheckFilled(r), err, r.checkLengths()); err != nil {
		return Draft{}, err
	}
	db := s.DB.Read(ctx)
	p, err := Take(db, r.Name)
	if err != nil {
		return Draft{}, err
	}
	row := model.Rebalance{
		ID: model.NewID(), Portfolio: p.Name, Fingerprint: model.HashID(fmt.Sprint(targets), r.Reason),
		Reason: r.Reason, Author: actor.Name(),
	}
	if r.IdempotencyKey != "" {
		row.ID = model.HashID("rebalance", actor.Caller(), p.Name, r.IdempotencyKey)
	}
	// A repeat finds its rebalance even if the reason's prices are out of date by now.
	first, err := s.findRepeat(db, row)
	if err != nil || first.ID != "" {
		return Draft{Rebalance: rebalanceOf(p, first), actor: actor, row: first}, err
	}

	unrated, err := s.checkSuitable(db, p, targets)
	if err = cmp.Or(checkRebalanceSeen(db, p.Name, r.Version), err); err != nil {
		return Draft{}, err
	}
	if row.Changes.V, row.Simulated, err = s.checkInstruments(ctx, p, targets); err != nil {
		return Draft{}, err
	}
	if row.Signature, err = s.Gate.Signature(db, row.Author); err != nil {
		return Draft{}, err
	}
	if _, err := s.catchUpBriefly(ctx, p); err != nil {
		return Draft{}, err
	}
	if row.Changes.V, err = withPrevious(db, row); err != nil {
		return Draft{}, err
	}
	draft := Draft{Rebalance: rebalanceOf(p, row), actor: actor, row: row, seen: r.Version}
	draft.Unrated = unrated
	if err := s.checkReason(ctx, draft.Rebalance); err != nil {
		return Draft{}, err
	}
	return draft, nil
}

func (r Rebalancing) checkLengths() error {
	switch limit := compliance.RebalanceReason.MaxLength(); {
	case len(r.Weights) == 0: // as a workflow gives when a step found nothing
		return fault.Invalid.New("weights_empty", weightsField,
			"names no instrument; to sell everything, give a holding the weight 0")
	case r.Reason == "":
		return required("reason")
	case utf8.RuneCountInString(r.Reason) > limit:
		return tooLong("reason", limit)
	case utf8.RuneCountInString(r.IdempotencyKey) > maxKey:
		return tooLong("idempotency_key", maxKey)
	}
	return nil
}

// checkReason holds the reason against the prices and the changes of weight. It does not hold it against
// the slot's views: a weight is no view of the day's direction.
func (s *Service) checkReason(ctx context.Context, r Rebalance) error {
	symbols := collect.Map(r.Changes, func(c Change) market.Symbol { return c.Symbol })
	evidence, _, err := s.Examiner.Examine(ctx, r.Reason, symbols)
	if err != nil {
		return err
	}
	holdings := collect.Map(r.Changes, func(c Change) facts.Subject {
		names := []string{cmp.Or(c.Name, c.Symbol.Code()), c.Symbol.Code(), string(c.Symbol)}
		for _, known := range evidence.All {
			if slices.Contains(known.Names, c.Symbol.Code()) {
				names = append(names, known.Names...)
			}
		}
		return facts.Holding(names, c.Previous, c.Target)
	})
	return s.Gate.Check("reason",
		compliance.Passage{Kind: compliance.RebalanceReason, Text: r.Reason, Evidence: evidence, Holdings: holdings})
}

// checkInstruments names the targets. They and the benchmark must have prices, of the same kind as the record's.
func (s *Service) checkInstruments(
	ctx context.Context, p model.ModelPortfolio, targets nav.Weights,
) (changes []model.WeightChange, simulated bool, _ error) {
	benchmark, err := s.lookUp(ctx, "benchmark", market.Symbol(p.Benchmark))
	if err == nil && p.StartedOn != "" && benchmark.Simulated != p.Simulated {
		err = errMixedPrices(benchmark.Symbol)
	}
	if err != nil {
		return nil, false, err
	}
	changes = make([]model.WeightChange, len(targets))
	var fetches errgroup.Group
	fetches.SetLimit(maxFetches)
	for i, symbol := range targets.Symbols() {
		fetches.Go(func() error {
			history, err := s.lookUp(ctx, weightsField, symbol)
			if err == nil && history.Simulated != benchmark.Simulated {
				return errMixedPrices(symbol)
			}
			changes[i] = model.WeightChange{Symbol: string(symbol), Name: history.Name, Target: targets[symbol]}
			return err
		})
	}
	return changes, benchmark.Simulated, fetches.Wait()
}

// findRepeat returns the rebalance that row repeats, or the zero one.
func (s *Service) findRepeat(db *gorm.DB, row model.Rebalance) (model.Rebalance, error) {
	first, err := model.First[model.Rebalance](db.Where("id = ?", row.ID))
	if first.ID != "" && first.Fingerprint != row.Fingerprint {
		return first, fault.Conflict.New("rebalance_key_reused", "idempotency_key",
			"it has been used for a different rebalance, %s", first.ID)
	}
	if err != nil || first.ID != "" {
		return first, err
	}

	last, err := lastSubmitted(db, row.Portfolio)
	if err != nil || last.Fingerprint != row.Fingerprint {
		return model.Rebalance{}, err
	}
	review, err := reviewState(db, last.ID)
	awaitsOpen := last.PublishedAt != 0 && s.Market.Now().Before(s.Calendar.NextOpen(last.PublishedAt.Time()))
	if awaitsOpen || review == model.ReviewPending {
		return last, err
	}
	return model.Rebalance{}, err
}
