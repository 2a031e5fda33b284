// Package auditlog presents the audit log to people: filtered, with actions in words and subjects by name.
package auditlog

import (
	"cmp"
	"context"
	"fmt"
	"regexp"

	"gorm.io/gorm"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/follower/client"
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
	// Language is that of subjects' names and of Words. The default is Chinese.
	Language fault.Language
}

// Line is an entry, with what its subject is.
type Line struct {
	audit.Entry
	Named  Subject `json:"named,omitzero"`
	Worded Words   `json:"-"`
}

// Words are an entry's fields as people read them.
type Words struct{ Actor, Door, Detail string }

var refusal = regexp.MustCompile(`^(failed|refused; (\w+|from \S*))$`)

// IsRefusal reports whether the attempt changed nothing.
func (l Line) IsRefusal() bool { return refusal.MatchString(l.Detail) }

// Page returns up to limit of the lines that match, newest first, with ids below before unless that is zero.
func (s Service) Page(ctx context.Context, q Query, before int64, limit int) ([]Line, error) {
	matching, err := q.matching(s.Log.DB.Read(ctx))
	if err != nil {
		return nil, err
	}
	return s.page(ctx, matching, before, limit)
}

func (s Service) page(ctx context.Context, matching *gorm.DB, before int64, limit int) ([]Line, error) {
	if before > 0 {
		matching = matching.Where("id < ?", before)
	}
	rows, err := model.Find[model.AuditEntry](matching.Order("id DESC").Limit(limit))
	if err != nil {
		return nil, err
	}
	db, language := s.Log.DB.Read(ctx), cmp.Or(s.Language, fault.Chinese)
	references := collect.Map(rows, subjectOf)
	subjects, subjectsErr := nameAll(db, language, references)
	bindings, bindingsErr := client.BindingsOf(db, idsOf(Person, references))
	words, wordsErr := newWording(db, language, rows)
	return collect.Map(rows, func(row model.AuditEntry) Line {
		line := Line{Entry: audit.EntryOf(row), Named: subjects[subjectOf(row)]}
		if line.Named.Kind == Person {
			line.Named.Name = cmp.Or(client.CustomerAt(bindings[row.Subject], row.Subject, line.At), row.Subject)
		}
		line.Worded = Words{wordActor(language, line.Actor), wordActor(language, line.Door), words.detail(line)}
		return line
	}), cmp.Or(subjectsErr, bindingsErr, wordsErr)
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
	matching, err := q.matching(s.Log.DB.Read(ctx))
	if err != nil {
		return sheet.Download{}, err
	}
	lines := func(yield func(Line, error) bool) {
		for before := int64(0); ; {
			page, err := s.page(ctx, matching, before, exportBatch)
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
