package console

import (
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/compliance/inspection"
)

// maxExportUpload is in bytes.
const maxExportUpload = 1 << 30

type inspectionData struct {
	// Verdict is nil until it is asked for, since that reads the whole log.
	Verdict *audit.Verdict
	// Report is of the export that was just uploaded, if one was.
	Report *inspection.Report
}

func (inspectionData) MaxGiB() int { return maxExportUpload >> 30 }

func (c *console) inspectionPage(r *request) error { return r.render("inspection", inspectionData{}) }

func (c *console) verifyAudit(r *request) error {
	verdict, err := c.Audit.Verify(r.ctx, r.actor(), audit.Check{Kept: r.value("kept")})
	if err != nil {
		return r.showForm("inspection", inspectionData{}, err)
	}
	return r.render("inspection", inspectionData{Verdict: &verdict})
}

func (c *console) exportInspection(r *request) error {
	file, err := c.Inspection.Export(r.ctx, r.actor(), inspection.Request{From: r.value("from"), To: r.value("to")})
	if err != nil {
		return r.showForm("inspection", inspectionData{}, err)
	}
	return r.download(file, nil)
}

func (c *console) verifyExport(r *request) error {
	report, err := inspection.Verify(r.ctx, &r.examined, r.examined.Size())
	if err != nil {
		return inputs{"not_an_export": "file"}.blame(err)
	}
	report, err = c.Inspection.Vouch(r.ctx, r.actor(), report)
	return r.show("inspection", inspectionData{Report: &report}, err)
}
