package compliance

import (
	"context"

	"wxadvisor/internal/compliance/suitability"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/market"
)

// NotEligibleError means that the firm serves only clients in good standing, and the reader is not one.
type NotEligibleError struct{ Standing client.Standing }

func (e NotEligibleError) Error() string { return "the reader is not eligible: " + string(e.Standing) }

// CheckBriefReader returns a NotEligibleError if the follower may not read briefs today. An empty openid is no client.
func (g *Gate) CheckBriefReader(ctx context.Context, openid string) error {
	if !g.RequireClient {
		return nil
	}
	readers, err := suitability.Readers(g.DB.Read(ctx), market.DateOf(g.Wall.Now()), []string{openid}, nil)
	if err == nil && !readers[0].IsEligible() {
		return NotEligibleError{readers[0].Standing}
	}
	return err
}

// Brief makes the reply that links a follower to a published brief, or returns a NotEligibleError.
// The stop switch applies to it, and the follower's record names the brief.
func (g *Gate) Brief(ctx context.Context, openid, briefID string, draft Draft) (*Message, error) {
	if err := g.CheckBriefReader(ctx, openid); err != nil {
		return nil, err
	}
	draft.Stoppable, draft.BriefID = true, briefID
	return g.Reply(ctx, draft)
}
