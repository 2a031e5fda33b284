package console

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"io"

	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/version"
	"wxadvisor/internal/portfolio/holdingsfile"
	"wxadvisor/internal/tabular/importing"
)

const (
	// maxHoldingsFile is ample for one person, which is all that a page imports.
	maxHoldingsFile = 8 << 20
	// maxHoldingsForm has room for that file in base 64.
	maxHoldingsForm = maxHoldingsFile*4/3 + defaultMaxBody
	// maxHoldingsRemarks is how many remarks of each sort its page lists.
	maxHoldingsRemarks = 500
)

type holdingsData struct {
	ID     personID
	Report holdingsfile.Report
	// SeenCustomerID passes on that of the form which sent the file.
	SeenCustomerID *string
	// File travels with the preview's form, so nothing is stored before it is confirmed and any replica can take it.
	File string
	// Counts are of all the remarks on rows, of which these lists hold the first.
	Counts                    importing.Counts
	Errors, Warnings, Skipped []rowRemark
}

func (c *console) previewHoldings(r *request) error {
	upload, _, err := r.gin.Request.FormFile("file")
	if err != nil {
		return r.invalid("file", "请选择文件。", "Choose a file.")
	}
	defer upload.Close()
	file, err := io.ReadAll(upload)
	if err != nil {
		return err
	}
	if len(file) > maxHoldingsFile {
		return r.invalid("file", "一位客户的文件不能超过 8 MiB。", "One client's file may have at most 8 MiB.")
	}
	return c.showHoldings(r, file, nil)
}

// showHoldings previews a file against the holdings as they stand, under the refusal of an import if there was one.
func (c *console) showHoldings(r *request, file []byte, refusal error) error {
	var observer importing.Observer
	report, err := c.applyHoldings(r, file, holdingsfile.Options{DryRun: true, Observer: &observer})
	found := observer.Report
	first := func(remarks []importing.Remark) []rowRemark {
		return r.wordRemarks(found.Layout, remarks[:min(len(remarks), maxHoldingsRemarks)])
	}
	data := holdingsData{
		ID: personID(r.param("id")), Report: report, Counts: found.Counts, SeenCustomerID: r.seen().CustomerID,
		Errors: first(found.Errors), Warnings: first(found.Warnings), Skipped: first(found.Skipped),
	}
	switch {
	case found.Counts.Errors > 0:
		refusal = r.invalid("file", "文件有错误，未导入任何内容。", "The file has errors, so nothing was imported.")
	case fault.Invalid.Is(err):
		return fault.Rename(err, fault.Of(err).Field, "file")
	case err != nil:
		return err
	default:
		data.File = base64.RawURLEncoding.EncodeToString(file)
	}
	return r.showForm("holdings", data, refusal)
}

func (c *console) importHoldings(r *request) error {
	file, err := base64.RawURLEncoding.DecodeString(r.value("file"))
	if err != nil {
		return r.invalid("file", "文件已损坏，请重新上传。", "The file is damaged. Upload it again.")
	}
	_, err = c.applyHoldings(r, file, holdingsfile.Options{Version: r.value("version")})
	if version.IsConflict(err) || fault.Invalid.Is(err) {
		return c.showHoldings(r, file, err)
	}
	return r.finish(err, personID(r.param("id")).Path(), r.t("持仓已导入。", "Holdings imported."))
}

func (c *console) applyHoldings(r *request, file []byte, options holdingsfile.Options) (holdingsfile.Report, error) {
	who, err := c.shownPerson(r)
	if err != nil {
		return holdingsfile.Report{}, err
	}
	// By the customer id, so that a rebinding from here on cannot redirect the file.
	options.UserID, options.Merge = cmp.Or(who.CustomerID, who.OpenID), r.value("merge") != ""
	return holdingsfile.Import(r.ctx, c.Holdings, r.actor(), bytes.NewReader(file), options)
}
