package console

import (
	"context"
	"time"

	"wxadvisor/internal/delivery"
	"wxadvisor/internal/follower/audience"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/report/overview"
	"wxadvisor/internal/report/unopened"
)

type unopenedData struct {
	People    overview.Reading[[]unopened.Person]
	Cards     map[string]client.Card
	Audiences []string
	// CountedSince is set if openings began to be counted within the period.
	CountedSince time.Time
	Next         string
}

// Path is that of a listed follower's page.
func (unopenedData) Path(openid string) string { return personID(openid).Path() }

func unopenedQuery(r *request) unopened.Query {
	return unopened.Query{
		Format: r.value("format"), Days: r.value("days"), MinMessages: r.value("min_messages"),
		Audience: r.value("audience"), ClientsOnly: r.value("clients_only") != "",
	}
}

func (c *console) unopenedPage(r *request) (err error) {
	var data unopenedData
	if data.Audiences, err = audience.Names(c.DB.Read(r.ctx)); err != nil {
		return err
	}
	filter, err := c.Unopened.FilterOf(r.ctx, unopenedQuery(r))
	if err != nil {
		return r.showForm("unopened", data, err)
	}
	uncounted, err := delivery.UncountedThrough(c.DB.Read(r.ctx))
	if err != nil {
		return err
	}
	if uncounted.Time().After(filter.From.At(0, 0)) {
		data.CountedSince = uncounted.Time()
	}
	limited, cancel := context.WithTimeout(r.ctx, figuresWait)
	defer cancel()
	if data.People, err = c.Board.UnopenedPage(limited, filter, r.value("after"), unreachedPerPage+1); err != nil {
		return err
	}
	cursor := func(p unopened.Person) string { return p.OpenID }
	data.People.Value, data.Next = cutPage(data.People.Value, unreachedPerPage, cursor)
	data.Cards, err = c.Clients.Cards(r.ctx, r.actor(), unopened.CustomerIDs(data.People.Value))
	return r.show("unopened", data, err)
}

func (c *console) exportUnopened(r *request) error {
	return r.download(c.Unopened.Download(r.ctx, r.actor(), unopenedQuery(r)))
}
