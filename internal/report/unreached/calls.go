package unreached

import (
	"cmp"
	"context"
	"iter"
	"time"

	"wxadvisor/internal/access"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/model"
)

// Call is a row of the export: who is unreached, and how to reach them another way.
type Call struct {
	Person
	Name        string   `json:"name"`
	Phone       string   `json:"phone" doc:"Masked for an auditor."`
	Tier        string   `json:"tier"`
	Adviser     string   `json:"adviser"`
	Contacts    int      `json:"contacts" doc:"How many contacts staff have recorded."`
	LastContact *Contact `json:"last_contact,omitempty"`
}

// Contact is an Attempt as it was recorded.
type Contact struct {
	Outcome string    `json:"outcome" enum:"will_return,no_answer,declined,wrong_details"`
	Note    string    `json:"note"`
	By      string    `json:"by"`
	At      time.Time `json:"at"`
}

func callOf(p Person, card client.Card, newestFirst []model.Contact) Call {
	call := Call{
		Person: p, Name: card.Name, Phone: card.Phone, Tier: card.Tier, Adviser: card.Adviser, Contacts: len(newestFirst),
	}
	if len(newestFirst) > 0 {
		last := newestFirst[0]
		call.LastContact = &Contact{Outcome: last.Outcome, Note: last.Note, By: last.Actor, At: last.At.InShanghai()}
	}
	return call
}

// CustomerIDs returns the people's customer ids, some of which may be empty.
func CustomerIDs(people []Person) []string {
	return collect.Map(people, func(p Person) string { return p.CustomerID })
}

// calls is List with what the actor may see of each client, and the contacts made. It ends after an error.
func calls(ctx context.Context, db *model.DB, actor access.Actor, filter Filter) iter.Seq2[Call, error] {
	return func(yield func(Call, error) bool) {
		for people, err := range batches(ctx, db, filter, "", batchSize) {
			cards, cardsErr := client.CardsFor(db.Read(ctx), actor, CustomerIDs(people))
			contacts, contactsErr := Contacts(ctx, db, people)
			if err := cmp.Or(err, cardsErr, contactsErr); err != nil {
				yield(Call{}, err)
				return
			}
			for _, p := range people {
				if !yield(callOf(p, cards[p.CustomerID], contacts[p.OpenID]), nil) {
					return
				}
			}
		}
	}
}
