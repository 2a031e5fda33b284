package api

import (
	"context"

	"wxadvisor/internal/access"
	"wxadvisor/internal/portfolio/rulebased"
)

func (s *server) addRules() {
	const tied = " The key must be tied to an adviser."
	add(s, route{
		id: "list_proposals", pattern: "GET /api/v1/proposals", action: access.ReadControls,
		summary: "List the rebalances that rules propose", description: "The newest 100, with the weights before and after.",
	}, func(ctx context.Context, _ access.Actor, in rulebased.Query) (proposalList, error) {
		proposals, err := s.Rules.Proposals(ctx, in)
		return proposalList{proposals}, err
	})
	add(s, route{
		id: "approve_proposal", pattern: "POST /api/v1/proposals/{id}/approve", action: access.ApproveProposal,
		summary:     "Approve a rule's proposal",
		description: "Publishes it as the adviser's rebalance. In review mode it then waits for another adviser." + tied,
	}, s.Rules.Approve)
	add(s, route{
		id: "decline_proposal", pattern: "POST /api/v1/proposals/{id}/decline", action: access.DeclineProposal,
		summary: "Decline a rule's proposal", description: "Its like is not proposed again for a month." + tied,
	}, acknowledge(s.Rules.Decline))
	add(s, route{
		id: "replay_rule", pattern: "POST /api/v1/replays", action: access.ReadControls,
		summary:     "Replay a rule over past prices",
		description: "It stores nothing. The result is for staff, and must not be shown to clients as a record.",
	}, s.Rules.Replay)
}

type proposalList struct {
	Proposals []rulebased.Proposal `json:"proposals"`
}
