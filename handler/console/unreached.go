package console

import (
	"context"

	"wxadvisor/internal/follower/audience"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/report/overview"
	"wxadvisor/internal/report/unreached"
	"wxadvisor/model"
)

const unreachedPerPage = 50

type unreachedData struct {
	Summary   overview.Reading[unreached.Summary]
	People    overview.Reading[[]unreached.Person]
	Contacts  map[string][]model.Contact
	Cards     map[string]client.Card
	Audiences []string
	Outcomes  []string
	Next      string
}

func unreachedQuery(r *request) unreached.Query {
	return unreached.Query{
		Format: r.value("format"), From: r.value("from"), To: r.value("to"),
		Push: r.value("push"), Reason: r.value("reason"), Side: r.value("side"), Audience: r.value("audience"),
	}
}

func (c *console) unreachedPage(r *request) (err error) {
	data := unreachedData{Outcomes: unreached.Outcomes()}
	if data.Audiences, err = audience.Names(c.DB.Read(r.ctx)); err != nil {
		return err
	}
	filter, err := c.Unreached.FilterOf(r.ctx, unreachedQuery(r))
	if err != nil {
		return r.showForm("unreached", data, err)
	}
	limited, cancel := context.WithTimeout(r.ctx, figuresWait)
	defer cancel()
	if data.People, err = c.Board.UnreachedPage(limited, filter, r.value("after"), unreachedPerPage+1); err != nil {
		return err
	}
	cursor := func(p unreached.Person) string { return p.OpenID }
	data.People.Value, data.Next = cutPage(data.People.Value, unreachedPerPage, cursor)
	filter.Reason = "" // the summary is how a reason is chosen
	if data.Summary, err = c.Board.UnreachedSummary(limited, filter); err != nil {
		return err
	}
	if data.Cards, err = c.Clients.Cards(r.ctx, r.actor(), unreached.CustomerIDs(data.People.Value)); err != nil {
		return err
	}
	data.Contacts, err = unreached.Contacts(r.ctx, c.DB, data.People.Value)
	return r.show("unreached", data, err)
}

func (c *console) exportUnreached(r *request) error {
	return r.download(c.Unreached.Download(r.ctx, r.actor(), unreachedQuery(r)))
}

func (c *console) recordContact(r *request) error {
	contact := unreached.Attempt{OpenID: r.value("openid"), Outcome: r.value("outcome"), Note: r.value("note")}
	err := c.Unreached.RecordContact(r.ctx, r.actor(), contact)
	return r.finish(err, r.back("/unreached"), r.t("已记录联系结果。", "The contact has been recorded."))
}
