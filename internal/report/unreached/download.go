package unreached

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/tabular/sheet"
	"wxadvisor/model"
)

// Query asks for the report, by any door. Any field may be empty.
type Query struct {
	Format   string `json:"format,omitempty" enum:"json,csv,xlsx" doc:"The default is json."`
	From     string `json:"from,omitempty" doc:"The first day of failures to count, as 2026-06-30, in Shanghai."`
	To       string `json:"to,omitempty" doc:"The last day."`
	Push     string `json:"push,omitempty" doc:"Only the failures of the push with this id."`
	Reason   string `json:"reason,omitempty" doc:"Only this reason code, such as not_following or refused."`
	Side     string `json:"side,omitempty" enum:"follower,ours" doc:"Only the follower's reasons, or only our own faults."`
	Audience string `json:"audience,omitempty" doc:"Only the members of the audience with this name."`
}

// Filter checks as much of the query as needs no database.
func (q Query) Filter() (Filter, error) { return ParseFilter(q.From, q.To, q.Push, q.Reason, q.Side) }

// Service holds the use cases of the report.
type Service struct {
	DB    *model.DB
	Audit audit.Log
	Wall  clock.Clock
}

// FilterOf checks a query and returns whom it asks for.
func (s Service) FilterOf(ctx context.Context, q Query) (Filter, error) {
	f, err := q.Filter()
	if err != nil {
		return Filter{}, err
	}
	return f.WithAudience(s.DB.Read(ctx), q.Audience, s.Wall.Now())
}

// Download returns the whole report as a file, with what the actor may see of each client.
func (s Service) Download(ctx context.Context, actor access.Actor, q Query) (sheet.Download, error) {
	format, badFormat := sheet.ParseFormat(cmp.Or(q.Format, string(sheet.JSON)))
	f, badFilter := s.FilterOf(ctx, q)
	if err := cmp.Or(badFormat, badFilter); err != nil {
		return sheet.Download{}, err
	}
	detail := fmt.Sprintf("format=%s from=%s to=%s side=%s reason=%s", format, f.From, f.To, f.Side, f.Reason)
	if f.Audience != "" {
		detail += " audience=" + f.Audience
	}
	if err := s.Audit.Begin(ctx, actor, access.ExportUnreached, f.PushID, detail); err != nil {
		return sheet.Download{}, err
	}
	return exportOf(ctx, s.DB, actor, f, market.DateOf(s.Wall.Now())).As(format), nil
}

// exportOf lays the report out, the follower's side first.
func exportOf(
	ctx context.Context, db *model.DB, actor access.Actor, filter Filter, today market.Date,
) sheet.Export[Call] {
	list := func(name string, side Side) sheet.List[Call] {
		if filter.Side != "" && filter.Side != side {
			return sheet.List[Call]{Name: name, Items: func(func(Call, error) bool) {}}
		}
		narrowed := filter
		narrowed.Side = side
		return sheet.List[Call]{Name: name, Items: calls(ctx, db, actor, narrowed)}
	}
	return sheet.Export[Call]{
		Name: "unreached-" + string(today), Title: "未触达用户", Rows: Call.rows,
		Lists: []sheet.List[Call]{list("users", FollowerSide), list("our_faults", OurSide)},
		Columns: []sheet.Column{
			{Title: "OpenID", Width: 34}, {Title: "客户号", Width: 22}, {Title: "原因归属", Width: 11},
			{Title: "原因", Width: 24}, {Title: "原因代码", Width: 20}, {Title: "微信返回", Width: 22},
			{Title: "首次失败", Width: 21}, {Title: "最近失败", Width: 21}, {Title: "失败次数", Width: 11},
			{Title: "最近送达", Width: 21},
			{Title: "姓名", Width: 14}, {Title: "手机号", Width: 18}, {Title: "服务等级", Width: 12}, {Title: "投资顾问", Width: 14},
			{Title: "联系次数", Width: 11}, {Title: "最近联系结果", Width: 16}, {Title: "联系备注", Width: 40},
			{Title: "联系人", Width: 18}, {Title: "联系时间", Width: 21},
		},
	}
}

func (p Call) rows() [][]string {
	var lastSuccess string
	if p.LastSuccess != nil {
		lastSuccess = p.LastSuccess.Format(time.DateTime)
	}
	contact := make([]string, 4)
	if c := p.LastContact; c != nil {
		contact = []string{outcomeTexts[c.Outcome], c.Note, fault.Chinese.Actor(c.By), c.At.Format(time.DateTime)}
	}
	return [][]string{append([]string{
		p.OpenID, p.CustomerID, p.Side.Words(), p.ReasonText, p.Reason, p.Detail, p.FirstFailure.Format(time.DateTime),
		p.LastFailure.Format(time.DateTime), strconv.Itoa(p.Failures), lastSuccess,
		p.Name, p.Phone, p.Tier, p.Adviser, strconv.Itoa(p.Contacts),
	}, contact...)}
}
