// Package auditlog presents the audit log to people: filtered, with actions in words and subjects by name.
package auditlog

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gorm.io/gorm"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/tabular/sheet"
	"wxadvisor/model"
)

// exportBatch is how many entries an export holds at once.
const exportBatch = 500

// Service reads the audit log. It is safe for concurrent use.
type Service struct {
	Log audit.Log
	// Language is that of subjects' names. The default is Chinese.
	Language fault.Language
}

// Query filters the log. An empty field matches everything.
type Query struct {
	Format  string `json:"format,omitempty" enum:"json,csv,xlsx" doc:"The default is json."`
	Actor   string `json:"actor,omitempty" doc:"A login, or the name of an API key."`
	Action  string `json:"action,omitempty" doc:"An action's code, such as push.start."`
	Subject string `json:"subject,omitempty" doc:"An id. A customer id and its present openid find each other's entries."`
	From    string `json:"from,omitempty" doc:"The first day, as 2026-06-30, in Shanghai."`
	To      string `json:"to,omitempty" doc:"The last day."`
}

// Line is an entry, with what its subject is.
type Line struct {
	audit.Entry
	Named Subject `json:"named,omitzero"`
}

// DetailIn words the entry's detail, unless that is what a person wrote.
func (l Line) DetailIn(language fault.Language) string {
	takesWords := slices.Contains([]string{access.StopSending.Name, access.RejectReview.Name, access.WithdrawView.Name}, l.Action)
	if takesWords && !l.IsRefusal() && !replacement.MatchString(l.Detail) {
		return l.Detail
	}
	return language.Reword(l.Detail)
}

var (
	refusal     = regexp.MustCompile(`^(failed|refused; (\w+|from \S*))$`)
	replacement = regexp.MustCompile(`^replaced by [0-9a-f]{32}$`)
)

// IsRefusal reports whether the attempt changed nothing.
func (l Line) IsRefusal() bool { return refusal.MatchString(l.Detail) }

// Page returns up to limit of the lines that match, newest first, with ids below before unless that is zero.
func (s Service) Page(ctx context.Context, q Query, before int64, limit int) ([]Line, error) {
	db := s.Log.DB.Read(ctx)
	query, err := q.matching(db)
	if err != nil {
		return nil, err
	}
	if before > 0 {
		query = query.Where("id < ?", before)
	}
	rows, err := model.Find[model.AuditEntry](query.Order("id DESC").Limit(limit))
	if err != nil {
		return nil, err
	}
	subjects, err := nameAll(db, cmp.Or(s.Language, fault.Chinese), collect.Map(rows, subjectOf))
	return collect.Map(rows, func(row model.AuditEntry) Line {
		return Line{audit.EntryOf(row), subjects[subjectOf(row)]}
	}), err
}

func (q Query) matching(db *gorm.DB) (*gorm.DB, error) {
	from, to, err := market.ParsePeriod(q.From, q.To)
	if err != nil {
		return nil, err
	}
	first, last := market.PeriodMillis(from, to)
	query := db.Where("at BETWEEN ? AND ?", first, last)
	storable := func(text string) string { return model.Storable(strings.TrimSpace(text), 128) }
	if actor := storable(q.Actor); actor != "" {
		query = query.Where("actor IN ?", []string{actor, access.Actor{Login: access.CanonicalLogin(actor)}.Name()})
	}
	if action := storable(q.Action); action != "" {
		query = query.Where("action = ?", action)
	}
	if id := storable(q.Subject); id != "" {
		ids := []string{id}
		people, err := model.Find[model.Follower](
			db.Where("customer_id = ? OR (openid = ? AND customer_id IS NOT NULL)", id, id))
		if err != nil {
			return nil, err
		}
		for _, person := range people {
			ids = append(ids, person.OpenID, *person.CustomerID)
		}
		query = query.Where("subject IN ?", ids)
	}
	return query, nil
}

// Export returns the lines that match as a file, newest first.
func (s Service) Export(ctx context.Context, actor access.Actor, q Query) (sheet.Download, error) {
	format, badFormat := sheet.ParseFormat(cmp.Or(q.Format, string(sheet.JSON)))
	from, to, badPeriod := market.ParsePeriod(q.From, q.To)
	if err := cmp.Or(actor.Authorise(access.ExportAudit), badPeriod, badFormat); err != nil {
		return sheet.Download{}, err
	}
	detail := fmt.Sprintf("%s from %q to %q", format, from, to)
	if err := s.Log.Begin(ctx, actor, access.ExportAudit, "", detail); err != nil {
		return sheet.Download{}, err
	}
	if err := s.Log.Chain(ctx); err != nil {
		return sheet.Download{}, err
	}
	lines := func(yield func(Line, error) bool) {
		for before := int64(0); ; {
			page, err := s.Page(ctx, q, before, exportBatch)
			if err != nil {
				yield(Line{}, err)
				return
			}
			for _, line := range page {
				if before = line.ID; !yield(line, nil) {
					return
				}
			}
			if len(page) < exportBatch || before <= 0 {
				return
			}
		}
	}
	return sheet.Export[Line]{
		Name: "audit", Title: "审计日志", Columns: columns, Rows: rowsOf,
		Lists: []sheet.List[Line]{{Name: "entries", Items: lines}},
	}.As(format), nil
}
