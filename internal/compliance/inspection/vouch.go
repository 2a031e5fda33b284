package inspection

import (
	"context"
	"fmt"
	"slices"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

// Vouch adds to a report what this installation knows: whether it made an export with
// exactly that manifest, and whether the log which says so is intact and still has the export's entries.
// It logs the result.
func (s Service) Vouch(ctx context.Context, actor access.Actor, report Report) (Report, error) {
	verdict, err := s.Audit.Verify(ctx, actor, audit.Check{})
	if err != nil {
		return report, err
	}
	entries := s.DB.Read(ctx)
	recorded, err := model.Find[string](entries.Model(&model.AuditEntry{}).Select("detail").
		Where("action = ? AND subject = ?", access.FinishInspection.Name, model.Storable(report.Manifest.ID, 128)))
	if err != nil {
		return report, err
	}
	end := report.Manifest.Chain.End
	stored, err := model.First[model.AuditEntry](entries.Where("sequence = ? AND sequence > 0", end.Sequence))
	if err != nil {
		return report, err
	}
	switch {
	case len(recorded) == 0:
		report.note(fault.Say("export_unrecorded",
			"the installation has no record of this export: it is another's, it was rewritten, or an earlier backup has been restored"))
	case !slices.Equal(recorded, []string{manifestDetail(report.ManifestSHA256)}):
		report.note(fault.Say("export_changed.manifest",
			"%q was changed: its checksum is not the one in the installation's audit log", manifestFile))
	}
	if stored.Hash != end.Hash {
		report.note(fault.Say("export_log.differs",
			"the installation's audit log differs from the export's at or before entry %d", end.Sequence))
	}
	for _, found := range verdict.Breaks {
		report.note(fault.Say("export_log.installation", "the installation's audit log: %v", found.Text()))
	}
	result := fmt.Sprintf("problems found: %d", len(report.Problems))
	return report, s.Audit.Begin(ctx, actor, access.VerifyInspection, report.Manifest.ID, result)
}
