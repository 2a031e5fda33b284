package unreached

import (
	"context"
	"iter"

	"wxadvisor/internal/access"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/model"
)

// Call is a row of the export: who is unreached, and how to reach them another way.
type Call struct {
	Person
	Name    string `json:"name"`
	Phone   string `json:"phone" doc:"Masked for an auditor."`
	Tier    string `json:"tier"`
	Adviser string `json:"adviser"`
}

// CustomerIDs returns the people's customer ids, some of which may be empty.
func CustomerIDs(people []Person) []string {
	return collect.Map(people, func(p Person) string { return p.CustomerID })
}

// calls is List with what the actor may see of each client. It ends after an error.
func calls(ctx context.Context, db *model.DB, actor access.Actor, filter Filter) iter.Seq2[Call, error] {
	return func(yield func(Call, error) bool) {
		for people, err := range batches(ctx, db, filter, "", batchSize) {
			var cards map[string]client.Card
			if err == nil {
				cards, err = client.CardsFor(db.Read(ctx), actor, CustomerIDs(people))
			}
			if err != nil {
				yield(Call{}, err)
				return
			}
			for _, p := range people {
				card := cards[p.CustomerID]
				if !yield(Call{Person: p, Name: card.Name, Phone: card.Phone, Tier: card.Tier, Adviser: card.Adviser}, nil) {
					return
				}
			}
		}
	}
}
