package console

import (
	"slices"
	"strconv"

	"wxadvisor/internal/imports"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/tabular/importing"
	"wxadvisor/internal/tabular/sheet"
)

type importData struct {
	imports.Import
	HasWorkers bool
	// Preview is nil unless the import has one that the user may see.
	Preview *previewData
}

type previewData struct {
	FileName, Refusal, Interruption string
	Layout                          importing.Layout
	// Lists are those that are not empty. Remarks or Changes hold a page of the one that is Shown.
	Lists   []previewList
	Shown   previewList
	Remarks []rowRemark
	Changes []importing.Change
	Next    int
}

// previewList is one of a report's lists, of which only the first may have been kept.
type previewList struct {
	Name    string
	Count   int
	remarks []importing.Remark
	changes []importing.Change
}

// Kept is how many of Count can be shown.
func (l previewList) Kept() int { return len(l.remarks) + len(l.changes) }

// rowRemark is a remark on a row, in the reader's language. Column is a heading of the file, or empty.
type rowRemark struct {
	Line         int
	Column, Text string
}

func (r *request) wordRemarks(layout importing.Layout, remarks []importing.Remark) []rowRemark {
	return collect.Map(remarks, func(remark importing.Remark) rowRemark {
		return rowRemark{remark.Line, layout.Heading(remark.Cause.Field), r.word(&remark.Cause)}
	})
}

// word returns a stored text in the user's language, or nothing for nil.
func (r *request) word(text *fault.Text) string {
	switch {
	case text == nil:
		return ""
	case r.english:
		return text.Sentence(fault.English)
	}
	return text.In(fault.Chinese)
}

func (c *console) importPage(r *request) (err error) {
	var data importData
	if data.Import, err = c.Imports.Get(r.ctx, r.param("id")); err != nil {
		return err
	}
	switch {
	case data.State.IsRunning():
		data.HasWorkers, err = c.Jobs.HasWorkers(r.ctx)
	case data.State.HasPreview() && r.actor().Authorise(data.Kind.Action) == nil:
		data.Preview, err = c.importPreview(r, data.Import)
	}
	return r.show("import", data, err)
}

func (c *console) importPreview(r *request, i imports.Import) (*previewData, error) {
	p, err := c.Imports.Preview(r.ctx, r.actor(), i)
	if err != nil {
		return nil, err
	}
	data := &previewData{
		FileName: p.FileName, Refusal: r.word(p.Refusal), Interruption: r.word(p.Interruption),
		Layout: p.Report.Layout, Lists: listsOf(p.Report, i.State == imports.Ready),
	}
	if len(data.Lists) == 0 {
		return data, nil
	}
	data.Shown = data.Lists[max(0, slices.IndexFunc(data.Lists, func(l previewList) bool { return l.Name == r.value("list") }))]
	if data.Shown.changes != nil {
		data.Changes, data.Next, err = pageOf(r, data.Shown.changes)
		return data, err
	}
	remarks, next, err := pageOf(r, data.Shown.remarks)
	data.Remarks, data.Next = r.wordRemarks(data.Layout, remarks), next
	return data, err
}

// listsOf puts first what most needs a look. The changes of a refused file are incomplete, and are left out.
func listsOf(report importing.Report, withChanges bool) []previewList {
	counts := report.Counts
	return slices.DeleteFunc([]previewList{
		{Name: "errors", Count: counts.Errors, remarks: report.Errors},
		{Name: "unseen", Count: counts.Unseen, changes: report.Unseen},
		{Name: "removed", Count: counts.Removed, changes: report.Removed},
		{Name: "changed", Count: counts.Changed, changes: report.Changed},
		{Name: "warnings", Count: counts.Warnings, remarks: report.Warnings},
		{Name: "added", Count: counts.Added, changes: report.Added},
		{Name: "skipped", Count: counts.Skipped, remarks: report.Skipped},
	}, func(l previewList) bool { return l.Count == 0 || l.changes != nil && !withChanges })
}

// pageOf is pageByOffset for rows that are in memory.
func pageOf[T any](r *request, rows []T) (page []T, next int, err error) {
	return pageByOffset(r, func(offset, limit int) ([]T, error) {
		return rows[min(offset, len(rows)):min(offset+limit, len(rows))], nil
	})
}

func (c *console) exportImportRemarks(r *request) error {
	i, err := c.Imports.Get(r.ctx, r.param("id"))
	if err != nil {
		return err
	}
	p, err := c.Imports.ExportRemarks(r.ctx, r.actor(), i)
	if err != nil {
		return err
	}
	sorts := map[string]string{
		"errors": r.t("错误", "Error"), "warnings": r.t("请核对", "Check"), "skipped": r.t("已跳过", "Skipped"),
	}
	var rows [][]string
	for _, list := range listsOf(p.Report, false) {
		for _, remark := range r.wordRemarks(p.Report.Layout, list.remarks) {
			rows = append(rows, []string{strconv.Itoa(remark.Line), remark.Column, sorts[list.Name], remark.Text})
		}
		if more := list.Count - list.Kept(); more > 0 {
			rows = append(rows, []string{"", "", sorts[list.Name], r.t("另有 %d 行未列出", "%d more are not listed", more)})
		}
	}
	return r.downloadRows(i.Kind.Name+"-rows", r.t("各行问题", "Rows"), []sheet.Column{
		{Title: r.t("行", "Row")}, {Title: r.t("列", "Column"), Width: 16},
		{Title: r.t("类别", "Sort")}, {Title: r.t("说明", "Remark"), Width: 90},
	}, rows)
}
