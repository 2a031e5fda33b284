// Package inspection exports the whole firm's records of a period as one zip file, and verifies such a file.
package inspection

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"gorm.io/gorm"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/market"
	"wxadvisor/internal/tabular/sheet"
	"wxadvisor/model"
)

// Service makes exports, and vouches for them. It is safe for concurrent use.
type Service struct {
	DB    *model.DB
	Audit audit.Log
	// Firm and Version are named in the manifest.
	Firm, Version string
}

// Request names the period of an export.
type Request struct {
	From string `json:"from,omitempty" doc:"The first day, as 2026-06-30, in Shanghai. The default is the beginning."`
	To   string `json:"to,omitempty" doc:"The last day. The default is today."`
}

// Export returns the records of a period as a zip file, which is written in constant memory.
func (s Service) Export(ctx context.Context, actor access.Actor, r Request) (sheet.Download, error) {
	now := model.MillisOf(s.Audit.Wall.Now()).InShanghai()
	from, to, badPeriod := market.ParsePeriod(r.From, cmp.Or(r.To, string(market.DateOf(now))))
	if err := cmp.Or(actor.Authorise(access.ExportInspection), badPeriod); err != nil {
		return sheet.Download{}, err
	}
	manifest := Manifest{
		Format: format, ID: model.NewID(), Firm: s.Firm, Version: s.Version, From: from, To: to,
		ExportedAt: now, ExportedBy: actor.Name(), AINotice: "ai_written 为 true 的内容由AI生成",
	}
	period := fmt.Sprintf("%s_%s", cmp.Or(from, "start"), to)
	detail := fmt.Sprintf("from %q to %q", from, to)
	if err := s.Audit.Begin(ctx, actor, access.ExportInspection, manifest.ID, detail); err != nil {
		return sheet.Download{}, err
	}
	return sheet.Download{
		Name: "inspection-" + period + ".zip", ContentType: "application/zip",
		Write: func(w io.Writer) error { return s.write(ctx, actor, manifest, w) },
	}, nil
}

// write puts the manifest and the zip's directory last, so a file that was cut off has neither.
func (s Service) write(ctx context.Context, actor access.Actor, manifest Manifest, w io.Writer) (err error) {
	first, last := market.PeriodMillis(manifest.From, manifest.To)
	if manifest.Chain, err = s.Audit.SpanOf(ctx, model.Millis(first), model.Millis(last)); err != nil {
		return err
	}
	e := &export{db: s.DB.Read(ctx), first: first, last: last}
	defer e.close()
	entries := func(put put) error {
		return s.Audit.Walk(ctx, manifest.Chain, func(entry audit.Entry) error { return put(entry) })
	}
	out := newArchive(w, manifest.ExportedAt)
	for _, part := range append(e.parts(), part{auditFile, lines(entries)}) {
		file, err := out.add(part)
		if err != nil {
			return fmt.Errorf("export %s: %w", part.name, err)
		}
		manifest.Files = append(manifest.Files, file)
	}
	file, err := out.add(part{manifestFile, manifest.write})
	if err != nil {
		return err
	}
	if err := s.Audit.Begin(ctx, actor, access.FinishInspection, manifest.ID, manifestDetail(file.SHA256)); err != nil {
		return err
	}
	return out.zip.Close()
}

// export is one export in progress.
type export struct {
	db *gorm.DB
	// first and last are the period's, in Unix milliseconds.
	first, last int64
	// These are the ids that the parts written so far refer to, whatever their age.
	strategies, bulletins, briefs, views, rebalances, reviews, attachments idSet
}

// parts are in an order in which each comes after all that refer to it.
func (e *export) parts() []part {
	return []part{
		{"README.txt", writeReadme},
		{"messages.jsonl", lines(e.writeMessages)},
		{"pushes.jsonl", lines(e.writePushes)},
		{"pages.jsonl", lines(e.writePages)},
		{"views.jsonl", lines(e.writeViews)},
		{"withdrawals.jsonl", lines(e.writeWithdrawals)},
		{"rebalances.jsonl", lines(e.writeRebalances)},
		{"proposals.jsonl", lines(e.writeProposals)},
		{"approvals.jsonl", lines(e.writeApprovals)},
		{"received.jsonl", lines(e.writeReceived)},
		{"replies.jsonl", lines(e.writeReplies)},
		{"attachments.tar", e.writeAttachments},
		{"consents.jsonl", lines(e.writeConsents)},
		{"subscriptions.jsonl", lines(e.writeSubscriptions)},
		{"bindings.jsonl", lines(e.writeBindings)},
		{"terms.jsonl", lines(e.writeTerms)},
		{"ratings.jsonl", lines(e.writeRatings)},
	}
}

func (e *export) close() {
	for _, set := range []*idSet{
		&e.strategies, &e.bulletins, &e.briefs, &e.views, &e.rebalances, &e.reviews, &e.attachments,
	} {
		set.close()
	}
}
