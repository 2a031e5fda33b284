package client

import (
	"cmp"
	"context"
	"io"
	"regexp"
	"slices"

	"golang.org/x/text/width"
	"gorm.io/gorm"

	"wxadvisor/internal/access"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/spool"
	"wxadvisor/internal/tabular/importing"
	"wxadvisor/internal/tabular/table"
	"wxadvisor/model"
)

// Limits of a file of clients.
const (
	MaxImportBytes = 256 << 20
	MaxImportRows  = 1_000_000
)

// TermsColumns returns the columns of a file of clients.
func TermsColumns() []table.Column {
	return []table.Column{
		{Name: "customer_id", Aliases: []string{"客户号", "客户编号", "客户ID", "user_id"}},
		{Name: "agreement", Aliases: []string{"协议编号", "协议号", "合同编号"}, Optional: true},
		{Name: "agreement_from", Aliases: []string{"协议生效日", "协议生效日期", "协议开始日", "协议开始日期", "生效日期"}, Optional: true},
		{Name: "agreement_until", Aliases: []string{"协议到期日", "协议到期日期", "协议结束日期", "协议终止日期"}, Optional: true},
		{Name: "grade", Aliases: []string{"风险等级", "客户风险等级", "风险承受能力"}, Optional: true},
		{Name: "grade_until", Aliases: []string{"测评到期日", "测评到期日期", "测评有效期", "风险等级有效期"}, Optional: true},
		{Name: "adviser", Aliases: []string{"advisor", "投资顾问", "投顾", "顾问"}, Optional: true},
		{Name: "tier", Optional: true, Ranked: true,
			Aliases: []string{"服务等级", "服务级别", "服务层级", "会员等级", "客户等级", "客户级别", "客户分层"}},
		{Name: "name", Optional: true, Ranked: true, FallsBack: true,
			Aliases: []string{"姓名", "客户姓名", "客户名称", "投资者姓名", "户名"}},
		{Name: "phone", Optional: true, Ranked: true, FallsBack: true,
			Aliases: []string{"手机号", "手机号码", "手机", "移动电话", "联系手机", "mobile", "联系电话", "电话号码", "电话", "联系方式"}},
	}
}

// codeLike tells a new client's id, alone on one of the last rows, from a closing note.
var codeLike = regexp.MustCompile(`^[A-Za-z][\w-]*\d[\w-]*$`)

var errNoRows = fault.Invalid.New("no_rows", "", "the file has no rows under its header")

// ImportClients applies a table of clients. A column that the file lacks is left as it is, an empty cell
// clears its field, and the rows of erased clients are skipped. If any row is wrong it writes nothing.
// After any other error some clients may have been stored, and repeating the import finishes it.
func (s *Service) ImportClients(
	ctx context.Context, actor access.Actor, file io.Reader, opts ImportOptions,
) (Imported, error) {
	if err := actor.Authorise(access.ImportClients); err != nil {
		return Imported{}, err
	}
	f := newTermsFile(s.DB.Read(ctx), opts.Observer)
	defer f.rows.Close()
	if err := f.open(file); err != nil {
		return Imported{}, err
	}
	f.items = f.changes
	return termsHistory.importAll(ctx, s, actor, access.ImportClients, &f.reading, opts)
}

// withTable gives use the table on a file's first sheet.
func withTable(file io.Reader, maxBytes int64, maxRows int, layout table.Layout, use func(*table.Table) error) error {
	opened, err := table.Open(file, table.Limits{MaxBytes: maxBytes, MaxRows: maxRows, SpareRows: table.MaxTitleRows})
	if err != nil {
		return table.Unreadable(err)
	}
	defer opened.Close()
	if len(opened.Sheets) == 0 {
		return table.Unreadable(table.ErrEmpty)
	}
	switch t, err := layout.Find(opened.Sheets[0].Rows); {
	case err != nil:
		return table.Unreadable(err)
	case t.Size > maxRows:
		return fault.Invalid.New("too_many_rows", "", "the file has more than %d rows", maxRows)
	default:
		return use(t)
	}
}

func listedAbove(key string, line int) error {
	return fault.Invalid.New("conflicting_rows", "", "%s is listed above, on line %d, with other values", key, line)
}

// termsFile is what has been read of a file of terms.
type termsFile struct {
	reading[listedChange]
	db        *gorm.DB
	observer  *importing.Observer
	customers follower.CustomerColumn
	dates     table.DateStyle
	rows      *spool.Sorter[listedChange]
}

func newTermsFile(db *gorm.DB, observer *importing.Observer) *termsFile {
	return &termsFile{db: db, observer: observer, rows: spool.NewSorter(func(a, b listedChange) int {
		return cmp.Or(cmp.Compare(a.CustomerID, b.CustomerID), a.Line-b.Line)
	})}
}

func (f *termsFile) open(file io.Reader) error {
	layout := table.Layout{Columns: TermsColumns(), IsTotal: table.IsLabelledTotal}
	return withTable(file, MaxImportBytes, MaxImportRows, layout, f.read)
}

// termsRow is a row as it was read. Its mistakes do not count if the client was erased.
type termsRow struct {
	listedChange
	isNote   bool
	mistakes []error
}

func (f *termsFile) read(t *table.Table) error {
	fields := new(Change).fields()
	f.ignored = t.Unread()
	err := t.Each(func(row table.Row, kind table.Kind) error {
		if kind == table.Total {
			return nil
		}
		f.customers.See(t.Cell(row, "customer_id"))
		for _, field := range fields {
			if field.isDate {
				f.dates.See(t.Cell(row, field.name))
			}
		}
		return nil
	})
	if err := cmp.Or(err, f.observer.Read(t, TermsColumns())); err != nil {
		return err
	}
	var rows spool.Seq[termsRow] = func(visit func(termsRow) error) error {
		return t.Each(func(row table.Row, kind table.Kind) error {
			if kind == table.Comment && !startsWithError(row) || kind == table.Total {
				return nil
			}
			change, mistakes := f.changeOf(t.Header, row)
			isNote := kind == table.Note && !codeLike.MatchString(row.Cells[0])
			return visit(termsRow{listed(change, row.Line), isNote, mistakes})
		})
	}
	if err := rows.Batches(importBatch, f.keep); err != nil || f.size > 0 {
		return err
	}
	return errNoRows
}

// startsWithError tells a row whose first cell is a spreadsheet's #N/A or #REF! from a comment.
func startsWithError(row table.Row) bool {
	return len(row.Cells) > 1 && row.Cells[0] != "#" && follower.IsMissingValue(row.Cells[0])
}

// changeOf reads a row. If cells are wrong it returns a mistake for each, and only the customer id, if that is valid.
func (f *termsFile) changeOf(header table.Header, row table.Row) (Change, []error) {
	change := Change{CustomerID: width.Fold.String(header.Cell(row, "customer_id"))}
	var unreadable []error
	for _, field := range change.fields() {
		if header.Heading(field.name) == "" {
			continue
		}
		cell := firstGiven(header.Choices(row, field.name))
		if field.isDate && cell != "" {
			day, err := f.dates.Parse(cell, clock.Shanghai)
			if err != nil {
				unreadable = append(unreadable, fault.Invalid.New("bad_date", field.name, "%v", err))
				continue
			}
			cell = string(market.DateOf(day))
		}
		*field.value = &cell
	}
	terms, badTerms := change.tryOnTerms(model.ClientTerms{})
	details, badDetails := change.tryOnDetails(model.ClientDetails{})
	mistakes := slices.Concat(unreadable, badTerms, badDetails)
	if err := f.customers.Check(change.CustomerID); err != nil && terms.CustomerID != "" { // else badTerms has it
		mistakes = append(mistakes, err)
	}
	if len(mistakes) > 0 {
		return Change{CustomerID: terms.CustomerID}, mistakes
	}
	if change.Grade != nil { // so that two spellings of a grade compare as equal
		change.Grade = new(levelName("C", terms.Grade))
	}
	if change.Phone != nil {
		change.Phone = &details.Phone
	}
	return change, nil
}

// firstGiven returns the first cell that has a value or, if none has, the first.
func firstGiven(cells []string) string {
	if len(cells) == 1 {
		return cells[0]
	}
	return cells[max(0, slices.IndexFunc(cells, func(cell string) bool { return valueOf(cell) != "" }))]
}

// keep adds the rows that are not notes, or about someone erased.
func (f *termsFile) keep(batch []termsRow) error {
	f.observer.Advance(len(batch))
	var ids, noted []string
	for _, row := range batch {
		if ids = append(ids, row.CustomerID); row.isNote {
			noted = append(noted, row.CustomerID)
		}
	}
	erased, erasedErr := follower.ErasedAmong(f.db, ids)
	// A client's id with every other cell empty looks like a closing note, and is a row.
	clients, err := currentTerms(f.db, noted)
	if err := cmp.Or(erasedErr, err); err != nil {
		return err
	}
	for _, row := range batch {
		switch _, isClient := clients[row.CustomerID]; {
		case erased[row.CustomerID]:
			f.skipped.Add(row.Line, follower.ErrErased)
		case row.isNote && !isClient:
			continue
		case len(row.mistakes) > 0:
			for _, mistake := range row.mistakes {
				f.wrong.Add(row.Line, mistake)
			}
		default:
			if err := f.rows.Add(row.listedChange); err != nil {
				return err
			}
		}
		f.size++
	}
	return nil
}

// changes gives one change for each client, in the order of their ids. A client may be repeated only with the same terms.
func (f *termsFile) changes(visit func(listedChange) error) error {
	var previous listedChange
	return f.rows.Sorted()(func(row listedChange) error {
		switch {
		case row.CustomerID != previous.CustomerID:
			previous = row
			return visit(row)
		case !slices.Equal(row.Values, previous.Values):
			f.wrong.Add(row.Line, listedAbove(row.CustomerID, previous.Line))
		}
		return nil
	})
}
