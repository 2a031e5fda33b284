package record

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/market"
	"wxadvisor/internal/portfolio/subscription"
	"wxadvisor/internal/tabular/sheet"
	"wxadvisor/model"
)

// Request names a record and the form to give it.
type Request struct {
	UserID string `json:"-" path:"user_id" doc:"A customer id, for each of its openids while it was theirs, or one openid."`
	Format string `json:"format,omitempty" enum:"json,csv,xlsx" doc:"The default is json."`
	From   string `json:"from,omitempty" doc:"The first day, as 2026-06-30, in Shanghai."`
	To     string `json:"to,omitempty" doc:"The last day."`
}

// Heading opens a JSON export.
type Heading struct {
	UserID     string           `json:"user_id"`
	From       market.Date      `json:"from"`
	To         market.Date      `json:"to"`
	Provider   string           `json:"provider"`
	ExportedAt time.Time        `json:"exported_at"`
	AINotice   string           `json:"ai_notice"`
	Bindings   []client.Binding `json:"bindings"`
	// Subscriptions are the choices to begin and end following a model portfolio.
	Subscriptions []subscription.Choice `json:"subscriptions,omitempty"`
}

// Export returns a record as a file, oldest first.
func (s *Service) Export(ctx context.Context, actor access.Actor, r Request) (sheet.Download, error) {
	format, badFormat := sheet.ParseFormat(cmp.Or(r.Format, string(sheet.JSON)))
	from, to, badPeriod := market.ParsePeriod(r.From, r.To)
	if err := cmp.Or(actor.Authorise(access.ExportRecord), badPeriod, badFormat); err != nil {
		return sheet.Download{}, err
	}
	who, err := s.subjectOf(ctx, r.UserID)
	if err == nil {
		detail := fmt.Sprintf("%s from %q to %q", format, from, to)
		err = audit.Log{DB: s.DB, Wall: s.Wall}.Begin(ctx, actor, access.ExportRecord, r.UserID, detail)
	}
	if err != nil {
		return sheet.Download{}, err
	}
	lists := []sheet.List[Item]{{Items: s.period(ctx, who, from, to, received, sent)}}
	if format == sheet.JSON {
		lists = []sheet.List[Item]{
			{Name: "messages", Items: s.period(ctx, who, from, to, sent)},
			{Name: "received", Items: s.withFiles(ctx, s.period(ctx, who, from, to, received))},
		}
	}
	return sheet.Export[Item]{
		Name: "record-" + r.UserID, Title: "服务记录", Columns: tableColumns(), Rows: tableRows, Lists: lists,
		Heading: Heading{
			UserID: r.UserID, From: from, To: to, Provider: s.Firm, Bindings: who.bindings, Subscriptions: who.subscriptions,
			ExportedAt: model.MillisOf(s.Wall.Now()).InShanghai(), AINotice: "ai_written 为 true 的内容由AI生成",
		},
	}.As(format), nil
}

// period yields the items of the days in the order of their times. Only their places are held all at once.
func (s *Service) period(
	ctx context.Context, who *subject, from, to market.Date, sides ...side,
) iter.Seq2[Item, error] {
	first, last := market.PeriodMillis(from, to)
	return func(yield func(Item, error) bool) {
		var places []place
		for _, side := range sides {
			found, err := side.places(who.rows(s.DB.Read(ctx), side).Where(side.at()+" BETWEEN ? AND ?", first, last))
			if err != nil {
				yield(Item{}, err)
				return
			}
			places = append(places, found...)
		}
		slices.SortFunc(places, place.compare)
		for page := range slices.Chunk(places, pageSize) {
			items, err := s.items(ctx, who, page)
			if err != nil {
				yield(Item{}, err)
				return
			}
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
		}
	}
}

// withFiles adds its attachment's data to each item in turn, so that one file is held at a time.
func (s *Service) withFiles(ctx context.Context, items iter.Seq2[Item, error]) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		for item, err := range items {
			if err == nil && item.Received.File != nil {
				var stored model.Attachment
				stored, err = model.First[model.Attachment](s.DB.Read(ctx).Where("event_key = ?", item.Received.ID))
				whole := *item.Received
				whole.File = &File{ContentType: stored.ContentType, SHA256: stored.SHA256, Data: stored.Data}
				item.Received = &whole
			}
			if !yield(item, err) {
				return
			}
		}
	}
}
