package record

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/strategy"
	"wxadvisor/internal/tabular/sheet"
	"wxadvisor/model"
)

func tableColumns() []sheet.Column {
	return collect.Map(line{}.cells(), func(c cell) sheet.Column {
		return sheet.Column{Title: c.title, Width: c.width}
	})
}

// tableRows gives a message a row, followed by a row for each of its
// suggestions, which keeps every cell far below a spreadsheet's limit.
func tableRows(item Item) [][]string {
	return collect.Map(item.lines(), func(l line) []string {
		return collect.Map(l.cells(), func(c cell) string { return c.value })
	})
}

// line is a row: the message, one suggestion or the brief of an entry, or what the person wrote.
type line struct {
	entry            Entry
	kind, text, page string
	view             View
}

func (item Item) lines() []line {
	r := item.Received
	if r == nil {
		return linesOf(*item.Sent)
	}
	attached := r.URL
	if r.Attachment != "" {
		attached = string(r.Attachment)
	}
	if r.File != nil {
		attached = r.File.ContentType + " sha256:" + r.File.SHA256
	}
	entry := Entry{Time: r.Time, OpenID: r.OpenID, CustomerID: r.CustomerID, Origin: r.ID, Channel: model.Channel(r.Kind)}
	kind := "留言"
	if r.IsComplaint {
		kind = "投诉"
	}
	return []line{{entry: entry, kind: kind, text: r.Text, page: attached}}
}

func linesOf(e Entry) []line {
	message := line{entry: e, kind: "消息", text: e.Text, view: View{Approval: e.Approval}}
	if e.Brief != nil {
		return append([]line{message}, briefLines(e)...)
	}
	if e.Bulletin != nil {
		message.page = strings.Join(e.Bulletin.Lines(), "\n")
	}
	if e.Strategy == nil {
		return []line{message}
	}
	message.page = pageText(e.Strategy)
	if e.SummaryModel != nil {
		message.view.Model, message.view.PromptVersion = e.SummaryModel.Model, e.SummaryModel.PromptVersion
	}
	lines := []line{message}
	views := collect.By(e.Views, func(view View) string { return view.ID })
	for _, s := range e.Strategy.Suggestions {
		lines = append(lines, line{entry: e, kind: "观点", text: s.Reason, page: figures(s), view: views[s.ViewID]})
	}
	return lines
}

// briefLines gives a brief as many rows as keep each within a spreadsheet's cell.
func briefLines(e Entry) (lines []line) {
	const cellRunes = 15_000
	for part := range slices.Chunk([]rune(e.Brief.Markdown), cellRunes) {
		lines = append(lines, line{entry: e, kind: "简报", page: string(part), view: View{Approval: e.Approval}})
	}
	return lines
}

// pageText is the linked page's wording, its suggestions aside.
func pageText(s *strategy.Strategy) string {
	parts := []string{s.Title() + " " + stamp(s.DataTime)}
	if s.Simulated {
		parts = append(parts, "模拟行情")
	}
	if s.MarketReview != nil {
		figures, _ := json.Marshal(s.MarketReview) // it was read from JSON
		parts = append(parts, "大盘综述："+string(figures))
	}
	parts = append(parts, s.Summary)
	for _, omission := range s.Omitted {
		parts = append(parts, omission.Code.Code()+"："+omission.Reason)
	}
	for _, tip := range s.RiskTips {
		parts = append(parts, "风险提示："+tip)
	}
	return strings.Join(parts, "\n")
}

func figures(s strategy.Suggestion) string {
	text := s.Name
	if s.Held {
		text += "（已持有）"
	}
	if s.Price != 0 {
		text += fmt.Sprintf(" %v %+.2f%%", s.Price, s.ChangePct)
	}
	return text
}

type cell struct {
	title string
	width float64
	value string
}

func (l line) cells() []cell {
	e, v, who := l.entry, l.view, fault.Chinese.Actor
	terms, approval, withdrawal := orZero(e.Terms), orZero(v.Approval), orZero(v.Withdrawal)
	var id, label, msgID string
	if e.ID != 0 {
		id = strconv.FormatInt(e.ID, 10)
	}
	if e.AIWritten {
		label = "内容由AI生成"
	}
	if e.Receipt.MsgID != 0 {
		msgID = strconv.FormatInt(e.Receipt.MsgID, 10)
	}
	return []cell{
		{"消息编号", 10, id}, {"类别", 6, l.kind}, {"时间", 20, stamp(e.Time)},
		{"客户号", 14, e.CustomerID}, {"openid", 30, e.OpenID}, {"来源", 34, e.Origin},
		{"渠道", 10, string(e.Channel)}, {"状态", 10, string(e.State)}, {"原因", 14, e.Reason},
		{"微信消息号", 20, msgID}, {"回执", 14, e.Receipt.Detail}, {"回执时间", 20, stamp(e.Receipt.SettledAt)},
		{"AI标识", 14, label}, {"原文", 60, l.text}, {"链接页内容", 60, l.page},
		{"观点编号", 34, v.ID}, {"标的", 10, string(v.Code)}, {"方向", 6, v.Action.Label()}, {"产品风险等级", 14, string(v.Rating)},
		{"依据", 60, string(v.Evidence)}, {"引擎", 8, v.Engine}, {"模型", 20, v.Model}, {"提示词版本", 20, v.PromptVersion},
		{"审核人", 16, who(approval.Approver)}, {"审核时间", 20, stamp(approval.At)},
		{"撤回人", 16, who(withdrawal.By)}, {"撤回时间", 20, stamp(withdrawal.At)}, {"更正", 40, withdrawal.Correction},
		{"当时的订阅", 50, consentText(e.Consents)},
		{"协议编号", 16, terms.Agreement},
		{"协议生效日", 12, string(terms.AgreementFrom)}, {"协议到期日", 12, string(terms.AgreementUntil)},
		{"客户风险等级", 14, string(terms.Grade)}, {"测评到期日", 12, string(terms.GradeUntil)}, {"投资顾问", 14, terms.Adviser},
		{"回复人", 16, who(e.Author)},
	}
}

func consentText(consents []Consent) string {
	return strings.Join(collect.Map(consents, func(c Consent) string {
		choice := "退订"
		if c.Granted {
			choice = "订阅"
		}
		return fmt.Sprintf("%s%s（%s，%s）", choice, c.Topic.Title(), stamp(c.At), c.Source)
	}), "\n")
}

func stamp(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return at.Format(time.DateTime)
}

func orZero[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}
