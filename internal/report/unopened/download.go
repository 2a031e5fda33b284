package unopened

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"strconv"
	"time"

	"wxadvisor/internal/access"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/tabular/sheet"
)

// Call is a row of the export: who opens nothing, and how to reach them another way.
type Call struct {
	Person
	Name    string `json:"name"`
	Phone   string `json:"phone" doc:"Masked for an auditor."`
	Tier    string `json:"tier"`
	Adviser string `json:"adviser"`
}

// Download returns the whole report as a file, with what the actor may see of each client.
func (s Service) Download(ctx context.Context, actor access.Actor, q Query) (sheet.Download, error) {
	format, badFormat := sheet.ParseFormat(cmp.Or(q.Format, string(sheet.JSON)))
	f, badFilter := s.FilterOf(ctx, q)
	if err := cmp.Or(actor.Authorise(access.ExportUnopened), badFormat, badFilter); err != nil {
		return sheet.Download{}, err
	}
	detail := fmt.Sprintf("format=%s from=%s min_messages=%d clients_only=%t audience=%s",
		format, f.From, f.MinMessages, f.ClientsOnly, f.Audience)
	if err := s.Audit.Begin(ctx, actor, access.ExportUnopened, "", detail); err != nil {
		return sheet.Download{}, err
	}
	return sheet.Export[Call]{
		Name: "unopened-" + string(f.Today), Title: "未打开消息的用户", Rows: Call.rows,
		Lists: []sheet.List[Call]{{Name: "users", Items: s.calls(ctx, actor, f)}},
		Columns: []sheet.Column{
			{Title: "OpenID", Width: 34}, {Title: "客户号", Width: 22},
			{Title: "姓名", Width: 14}, {Title: "手机号", Width: 18}, {Title: "服务等级", Width: 12}, {Title: "投资顾问", Width: 14},
			{Title: "送达条数", Width: 11}, {Title: "首次送达", Width: 21}, {Title: "最近送达", Width: 21}, {Title: "上次打开", Width: 21},
		},
	}.As(format), nil
}

func (s Service) calls(ctx context.Context, actor access.Actor, filter Filter) iter.Seq2[Call, error] {
	return func(yield func(Call, error) bool) {
		for people, err := range batches(ctx, s.DB, filter, "") {
			var cards map[string]client.Card
			if err == nil {
				cards, err = client.CardsFor(s.DB.Read(ctx), actor, CustomerIDs(people))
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

func (c Call) rows() [][]string {
	var lastOpened string
	if c.LastOpened != nil {
		lastOpened = c.LastOpened.Format(time.DateTime)
	}
	return [][]string{{
		c.OpenID, c.CustomerID, c.Name, c.Phone, c.Tier, c.Adviser, strconv.Itoa(c.Messages),
		c.FirstMessage.Format(time.DateTime), c.LastMessage.Format(time.DateTime), lastOpened,
	}}
}
