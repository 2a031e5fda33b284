package advice

import (
	"context"
	"slices"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/compliance/facts"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/collect"
)

// Examine returns the evidence on the instruments that a person's prose names or, if it names
// none, on those that it answers a question about. It also returns where it differs from the firm's views.
func (d *Desk) Examine(
	ctx context.Context, text string, askedAbout []market.Symbol,
) (facts.Evidence, []compliance.Contradiction, error) {
	brief, cancel := context.WithTimeout(ctx, quoteWait)
	defer cancel()
	mentioned := d.Names.Mentioned(brief, text, slices.Concat(askedAbout, d.Watchlist))
	if len(mentioned) == 0 {
		mentioned = collect.Map(askedAbout, func(s market.Symbol) market.Instrument { return market.Instrument{Symbol: s} })
	}
	if len(mentioned) == 0 {
		return facts.Evidence{}, nil, nil
	}
	checks, err := d.Strategies.GroundProse(ctx, text, mentioned)
	if err != nil {
		return facts.Evidence{}, nil, err
	}
	return checks.Passages[0].Evidence, checks.Contradictions, nil
}
