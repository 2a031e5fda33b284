package follower

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/spool"
	"wxadvisor/internal/tabular/importing"
	"wxadvisor/internal/tabular/table"
)

const (
	colOpenID   = "openid"
	colCustomer = "customer_id"
	colOptIn    = "opt_in"
	colTopics   = "topics"
	colDate     = "consent_date"
)

// importColumns leave out "subscribe" and "subscribe_time": in WeChat's exports
// they are about following, which is not consent.
var importColumns = []table.Column{
	{Name: colOpenID, Aliases: strings.Fields("wechat_openid wx_openid 微信openid 用户openid 粉丝openid 公众号openid")},
	{Name: colCustomer, Optional: true, Aliases: strings.Fields(
		"user_id client_id customer_no customer_number customer 客户号 客户编号 客户代码 客户id 用户id 用户编号 客戶號 客戶編號")},
	{Name: colOptIn, Optional: true, Aliases: strings.Fields(
		"opted_in subscribed consent 订阅 是否订阅 订阅状态 同意推送 是否同意 接收推送 訂閱")},
	{Name: colTopics, Optional: true, Aliases: strings.Fields("topic 主题 订阅主题 订阅内容 订阅类型 推送类型")},
	{Name: colDate, Optional: true, Aliases: strings.Fields(
		"consented_at consent_time opt_in_date opted_in_at 同意日期 同意时间 订阅日期 订阅时间 授权日期 授权时间")},
}

// ImportColumns returns the columns of a file of followers.
func ImportColumns() []table.Column { return slices.Clone(importColumns) }

// person is what one row, or all of a file, says about an openid.
type person struct {
	Line               int // the first to name them
	OpenID, CustomerID string
	Choices            []listedChoice
}

func (p person) identity() Identity { return Identity{p.OpenID, p.CustomerID} }

type listedChoice struct {
	Topic   Topic
	Granted bool
	Day     int64 // its start in Unix nanoseconds, or 0 if the file gives none
}

// listRow is a row as it was read. Its mistake does not count if the person was erased.
type listRow struct {
	Person  person
	Mistake error
}

// list is a file's people in the order of their openids, in which a transaction touches few pages.
type list struct {
	people   spool.Seq[person]
	problems table.Remarks
	result   ImportResult
	observer *importing.Observer

	stored spool.List[person]
}

// read fills the list, and checks its rows against each other. Of the database it asks only who was erased.
func (l *list) read(file io.Reader, reader rowReader, erasedAmong func(ids []string) (IDSet, error)) error {
	opened, err := table.Open(file, table.Limits{MaxBytes: MaxImportBytes, MaxRows: MaxImportRows, SpareRows: 100})
	if err != nil {
		return table.Unreadable(err)
	}
	defer opened.Close()
	found, err := findList(opened.Sheets)
	if err != nil {
		return table.Unreadable(err)
	}
	for _, heading := range found.Cells {
		isHeaded := func(c table.Column) bool { return found.Heading(c.Name) == heading }
		if heading != "" && !slices.ContainsFunc(importColumns, isHeaded) {
			l.result.IgnoredColumns = append(l.result.IgnoredColumns, heading)
		}
	}
	if err := cmp.Or(reader.survey(found), l.observer.Read(found, importColumns)); err != nil {
		return err
	}
	rows := spool.NewSorter(func(a, b person) int { return cmp.Or(cmp.Compare(a.OpenID, b.OpenID), a.Line-b.Line) })
	defer rows.Close()
	err = l.rowsOf(found, &reader).Batches(writeBatch, func(batch []listRow) error {
		l.observer.Advance(len(batch))
		return l.keep(rows, batch, erasedAmong)
	})
	if err != nil {
		return err
	}
	if err := l.gather(rows.Sorted()); err != nil {
		return err
	}
	if l.result.People+l.problems.Count+len(l.result.Erased) == 0 {
		return fault.Invalid.New("nothing_to_import", "", "no row gives a customer id or a choice")
	}
	return l.checkOwners()
}

// findList finds the one sheet of followers.
func findList(sheets []table.Sheet) (found *table.Table, _ error) {
	var name string
	var noHeader error
	for _, sheet := range sheets {
		switch t, err := (table.Layout{Columns: importColumns, IsTotal: table.IsLabelledTotal}).Find(sheet.Rows); {
		case errors.Is(err, table.ErrNoHeader):
			noHeader = cmp.Or(noHeader, err)
		case err != nil:
			return nil, err
		case found != nil:
			return nil, fault.Invalid.New("two_sheets_of_followers", "",
				"sheets %s and %s both list openids: import each as a file of its own", name, sheet.Name)
		default:
			found, name = t, sheet.Name
		}
	}
	switch {
	case found == nil:
		return nil, cmp.Or(noHeader, table.ErrEmpty)
	case found.Heading(colCustomer)+found.Heading(colOptIn)+found.Heading(colTopics) == "":
		return nil, found.Errorf("%w", fault.Invalid.New("only_openids", "",
			"beside openid there must be a column customer_id (客户号), opt_in (订阅) or topics (订阅主题)"))
	}
	return found, nil
}

// rowsOf reads the rows that say something, and notes the others as skipped.
func (l *list) rowsOf(t *table.Table, reader *rowReader) spool.Seq[listRow] {
	return func(visit func(listRow) error) error {
		return t.Each(func(row table.Row, kind table.Kind) error {
			// A row that starts with a value such as #N/A is no comment.
			if kind == table.Data || kind == table.Comment && looksLikeOpenID(t.Cell(row, colOpenID)) {
				switch p, err := reader.read(row); {
				case err != nil:
					return visit(listRow{p, err})
				case p.CustomerID != "" || len(p.Choices) > 0:
					return visit(listRow{Person: p})
				}
			}
			l.result.Skipped = append(l.result.Skipped, row.Line)
			return nil
		})
	}
}

// keep adds the rows that are right, and not about someone erased.
func (l *list) keep(rows *spool.Sorter[person], batch []listRow, erasedAmong func([]string) (IDSet, error)) error {
	var ids []string
	for _, row := range batch {
		ids = append(ids, row.Person.identity().IDs()...)
	}
	erased, err := erasedAmong(ids)
	for _, row := range batch {
		switch {
		case err != nil:
		case erased.Has(row.Person.identity()):
			l.result.Erased = append(l.result.Erased, row.Person.Line)
		case row.Mistake != nil:
			l.problems.Add(row.Person.Line, row.Mistake)
		default:
			err = rows.Add(row.Person)
		}
	}
	return err
}

// gather merges rows, sorted by openid, into people. One person may have several, such as one a topic.
func (l *list) gather(rows spool.Seq[person]) error {
	err := spool.Fold(rows, func(row person) string { return row.OpenID }, l.merge, func(p person) error {
		l.result.People++
		return l.stored.Add(p)
	})
	l.people = l.stored.Cut()
	return err
}

func (l *list) merge(p *person, row person) {
	if p.CustomerID != "" && row.CustomerID != "" && p.CustomerID != row.CustomerID {
		l.problems.Add(row.Line, fault.Invalid.New("follower_given_two_ids", colCustomer,
			"%s has customer id %s here and %s on line %d",
			p.OpenID, row.CustomerID, p.CustomerID, p.Line))
		return
	}
	addsSomething := p.CustomerID == "" && row.CustomerID != ""
	p.CustomerID = cmp.Or(p.CustomerID, row.CustomerID)
	for _, choice := range row.Choices {
		switch at := slices.IndexFunc(p.Choices, func(c listedChoice) bool { return c.Topic == choice.Topic }); {
		case at < 0:
			p.Choices, addsSomething = append(p.Choices, choice), true
		case p.Choices[at].Granted != choice.Granted:
			l.problems.Add(row.Line, fault.Invalid.New("opts_in_and_out", colOptIn,
				"%s opts both in to and out of %s: see also line %d", p.OpenID, choice.Topic, p.Line))
			return
		case choice.Day > p.Choices[at].Day:
			p.Choices[at], addsSomething = choice, true
		}
	}
	if !addsSomething {
		l.result.Duplicates = append(l.result.Duplicates, row.Line)
	}
}
