package console

import (
	"bytes"
	"encoding/base64"
	"io"

	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/version"
	"wxadvisor/internal/portfolio/holdingsfile"
)

const (
	// maxHoldingsFile is ample for one person, which is all that a page imports.
	maxHoldingsFile = 8 << 20
	// maxHoldingsForm has room for that file in base 64.
	maxHoldingsForm = maxHoldingsFile*4/3 + defaultMaxBody
)

type holdingsData struct {
	ID     personID
	Report holdingsfile.Report
	// File travels with the preview's form, so nothing is stored before it is confirmed and any replica can take it.
	File string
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

// showHoldings previews a file against the holdings as they stand, under a conflict if there was one.
func (c *console) showHoldings(r *request, file []byte, conflict error) error {
	report, err := c.applyHoldings(r, file, holdingsfile.Options{DryRun: true})
	if err != nil {
		return aboutFile(err)
	}
	encoded := base64.RawURLEncoding.EncodeToString(file)
	return r.showForm("holdings", holdingsData{ID: personID(r.param("id")), Report: report, File: encoded}, conflict)
}

func (c *console) importHoldings(r *request) error {
	file, err := base64.RawURLEncoding.DecodeString(r.value("file"))
	if err != nil {
		return r.invalid("file", "文件已损坏，请重新上传。", "The file is damaged. Upload it again.")
	}
	if _, err := c.applyHoldings(r, file, holdingsfile.Options{Version: r.value("version")}); version.IsConflict(err) {
		return c.showHoldings(r, file, err)
	} else if err != nil {
		return aboutFile(err)
	}
	return r.redirect(personID(r.param("id")).Path(), r.t("持仓已导入。", "Holdings imported."))
}

func (c *console) applyHoldings(r *request, file []byte, options holdingsfile.Options) (holdingsfile.Report, error) {
	options.UserID, options.Merge = r.param("id"), r.value("merge") != ""
	return holdingsfile.Import(r.ctx, c.Holdings, r.actor(), bytes.NewReader(file), options)
}

// aboutFile puts a mistake in the file beside the file's input.
func aboutFile(err error) error {
	if mistake := fault.Of(err); mistake != nil && mistake.Kind == fault.Invalid {
		return fault.Rename(err, mistake.Field, "file")
	}
	return err
}
