package console

import (
	"slices"

	"wxadvisor/internal/imports"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/tabular/sheet"
	"wxadvisor/internal/tabular/table"
)

type importsData struct {
	// Kinds are those that the user may import.
	Kinds   []imports.Kind
	History []imports.Import
	Next    int
}

// IsLive reports whether the history is about to change.
func (d importsData) IsLive() bool {
	return slices.ContainsFunc(d.History, func(i imports.Import) bool { return i.State.IsRunning() })
}

func (c *console) importsPage(r *request) (err error) {
	data := importsData{Kinds: slices.DeleteFunc(imports.Kinds(), func(k imports.Kind) bool {
		return r.actor().Authorise(k.Action) != nil
	})}
	data.History, data.Next, err = pageByOffset(r, func(offset, limit int) ([]imports.Import, error) {
		return c.Imports.List(r.ctx, offset, limit)
	})
	return r.show("imports", data, err)
}

type newImportData struct{ imports.Kind }

// MaxMiB is the limit on a file's size.
func (d newImportData) MaxMiB() int64 { return d.MaxBytes >> 20 }

// InOrder returns the columns in the order of the sample, and then those that it leaves out.
func (d newImportData) InOrder() []table.Column {
	var ordered, others []table.Column
	for _, heading := range d.Sample[0] {
		ordered = append(ordered, d.columnHeaded(heading))
	}
	for _, column := range d.Columns {
		if !column.Heads(table.Row{Cells: d.Sample[0]}) {
			others = append(others, column)
		}
	}
	return append(ordered, others...)
}

func (d newImportData) columnHeaded(heading string) table.Column {
	header := table.Row{Cells: []string{heading}}
	return d.Columns[slices.IndexFunc(d.Columns, func(c table.Column) bool { return c.Heads(header) })]
}

func (c *console) newImportPage(r *request) error {
	kind, err := imports.KindNamed(r.param("kind"))
	return r.show("import_new", newImportData{kind}, err)
}

func (c *console) sampleImport(r *request) error {
	kind, err := imports.KindNamed(r.param("kind"))
	if err != nil {
		return err
	}
	columns := collect.Map(kind.Sample[0], func(heading string) sheet.Column {
		return sheet.Column{Title: r.t(heading, newImportData{kind}.columnHeaded(heading).Name), Width: 18}
	})
	return r.downloadRows(kind.Name+"-sample", r.t("示例", "Sample"), columns, kind.Sample[1:])
}

// downloadRows answers with a table in the format that the query names, which is xlsx unless it is csv.
func (r *request) downloadRows(name, title string, columns []sheet.Column, rows [][]string) error {
	format := sheet.XLSX
	if r.value("format") == string(sheet.CSV) {
		format = sheet.CSV
	}
	items := func(yield func([][]string, error) bool) { yield(rows, nil) }
	return r.download(sheet.Export[[][]string]{
		Name: name, Title: title, Columns: columns,
		Lists: []sheet.List[[][]string]{{Items: items}}, Rows: func(all [][]string) [][]string { return all },
	}.As(format), nil)
}

func (c *console) startImport(r *request) error {
	if len(r.uploads) != 1 {
		return r.invalid("file", "请选择一个文件。", "Choose one file.")
	}
	request := imports.Request{Kind: r.param("kind"), File: r.uploads[0], Merge: r.value("mode") == "merge"}
	id, err := c.Imports.Start(r.ctx, r.actor(), request)
	return r.finish(err, "/imports/"+id, "")
}

func (c *console) confirmImport(r *request) error {
	err := c.Imports.Confirm(r.ctx, r.actor(), imports.Confirmation{ID: r.param("id"), Version: r.value("version")})
	return r.finish(err, "/imports/"+r.param("id"), "")
}

func (c *console) recheckImport(r *request) error {
	return r.finish(c.Imports.Recheck(r.ctx, r.actor(), r.param("id")), "/imports/"+r.param("id"), "")
}

func (c *console) cancelImport(r *request) error {
	err := c.Imports.Cancel(r.ctx, r.actor(), r.param("id"))
	return r.finish(err, "/imports", r.t("已取消，文件已删除。", "Cancelled, and the file is deleted."))
}
