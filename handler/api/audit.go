package api

import (
	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance/inspection"
	"wxadvisor/internal/report/auditlog"
)

func (s *server) addAudit() {
	add(s, route{
		id: "export_audit", pattern: "GET /api/v1/audit", action: access.ExportAudit,
		summary: "Export the audit log", description: "The entries that match, newest first.",
		responses: []response{{"200", auditEntries{}, "The entries, or a file for csv and xlsx."}},
	}, auditlog.Service{Log: s.Audit}.Export)
	add(s, route{
		id: "verify_audit", pattern: "GET /api/v1/audit/chain", action: access.VerifyAudit,
		summary: "Verify the audit log's chain of hashes", description: "It reads the whole log.",
	}, s.Audit.Verify)
	add(s, route{
		id: "export_inspection", pattern: "GET /api/v1/inspection", action: access.ExportInspection,
		summary:     "Export the whole firm's records of a period",
		description: "Messages, views, approvals, consents, conversations and the audit log, with checksums.",
		responses:   []response{{"200", inspection.Manifest{}, "A zip file, whose manifest.json has this form."}},
	}, s.Inspection.Export)
}

// auditEntries only documents the JSON that is streamed.
type auditEntries struct {
	Entries []auditlog.Line `json:"entries"`
}
