package imports

import (
	"context"
	"io"
	"slices"

	"wxadvisor/internal/access"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/portfolio/holdingsfile"
	"wxadvisor/internal/tabular/importing"
	"wxadvisor/internal/tabular/table"
)

// Kind is a sort of file.
type Kind struct {
	Name string
	// Action is that of the use case which imports it.
	Action   access.Action
	MaxBytes int64
	MaxRows  int
	Columns  []table.Column
	// CanMerge is set if a file otherwise removes what it does not name.
	CanMerge bool
	// Sample is a file that imports as it is: its Chinese headings, and then its rows.
	Sample [][]string

	run func(ctx context.Context, s *Service, r run) error
}

// Term names what a column holds. It is the column's name, except that a client's name is told from an instrument's.
func (k Kind) Term(column string) string {
	if column == "name" && k.Action.Name == access.ImportClients.Name {
		return "client_name"
	}
	return column
}

// run is one pass of a file through its use case.
type run struct {
	actor         access.Actor
	file          io.Reader
	merge, dryRun bool
	observer      *importing.Observer
}

// MaxBytes is the size of the largest file of any kind.
const MaxBytes = max(client.MaxImportBytes, follower.MaxImportBytes, holdingsfile.MaxBytes, client.MaxRatingsBytes)

// Kinds returns every kind, in the order in which a new desk needs them.
func Kinds() []Kind { return []Kind{clients, followers, holdings, ratings} }

// KindNamed returns a kind, or a fault.NotFound.
func KindNamed(name string) (Kind, error) {
	kinds := Kinds()
	if at := slices.IndexFunc(kinds, func(k Kind) bool { return k.Name == name }); at >= 0 {
		return kinds[at], nil
	}
	return Kind{}, fault.NotFound.New("no_such_import_kind", "", "only clients, followers, holdings and ratings can be imported")
}

var clients = Kind{
	Name: "clients", Action: access.ImportClients,
	MaxBytes: client.MaxImportBytes, MaxRows: client.MaxImportRows, Columns: client.TermsColumns(),
	Sample: [][]string{
		{"客户号", "姓名", "手机号", "服务等级", "协议编号", "协议生效日", "协议到期日", "风险等级", "测评到期日", "投资顾问"},
		{"SAMPLE-001", "示例客户甲", "13800000001", "金卡", "A-0001", "2026-01-01", "2027-12-31", "C4", "2027-12-31", "示例投顾"},
		{"SAMPLE-002", "示例客户乙", "13800000002", "银卡", "A-0002", "2026-03-01", "2028-02-29", "C2", "2028-02-29", "示例投顾"},
	},
	run: func(ctx context.Context, s *Service, r run) error {
		_, err := s.Clients.ImportClients(ctx, r.actor, r.file, client.ImportOptions{DryRun: r.dryRun, Observer: r.observer})
		return err
	},
}

var followers = Kind{
	Name: "followers", Action: access.ImportFollowers,
	MaxBytes: follower.MaxImportBytes, MaxRows: follower.MaxImportRows, Columns: follower.ImportColumns(),
	Sample: [][]string{
		{"openid", "客户号", "订阅", "订阅主题", "同意日期"},
		{"oSample00000000000000000001", "SAMPLE-001", "是", "收盘复盘、服务通知", "2025-06-30"},
		{"oSample00000000000000000002", "SAMPLE-002", "否", "", ""},
	},
	run: func(ctx context.Context, s *Service, r run) error {
		options := follower.ImportOptions{DryRun: r.dryRun, Wall: s.Wall, Observer: r.observer}
		_, err := follower.Import(ctx, s.DB, r.actor, r.file, options)
		return err
	},
}

var holdings = Kind{
	Name: "holdings", Action: access.ImportHoldings, CanMerge: true,
	MaxBytes: holdingsfile.MaxBytes, MaxRows: holdingsfile.MaxRows, Columns: holdingsfile.Columns(),
	Sample: [][]string{
		{"客户号", "证券代码", "证券名称", "持仓数量", "成本价"},
		{"SAMPLE-001", "510300.SH", "沪深300ETF", "12000", "3.85"},
		{"SAMPLE-001", "000333.SZ", "美的集团", "500", "68.2"},
		{"SAMPLE-002", "110022.OF", "易方达消费行业", "2500.35", ""},
	},
	run: func(ctx context.Context, s *Service, r run) error {
		options := holdingsfile.Options{Merge: r.merge, DryRun: r.dryRun, Observer: r.observer}
		report, err := holdingsfile.Import(ctx, s.Holdings, r.actor, r.file, options)
		r.observer.Report.Counts.Announced = report.Announced
		return err
	},
}

var ratings = Kind{
	Name: "ratings", Action: access.ImportRatings,
	MaxBytes: client.MaxRatingsBytes, MaxRows: client.MaxRatingsRows, Columns: client.RatingColumns(),
	Sample: [][]string{
		{"代码", "名称", "风险等级"},
		{"510300.SH", "沪深300ETF", "R3"},
		{"110022.OF", "易方达消费行业", "R4"},
	},
	run: func(ctx context.Context, s *Service, r run) error {
		_, err := s.Clients.ImportRatings(ctx, r.actor, r.file, client.ImportOptions{DryRun: r.dryRun, Observer: r.observer})
		return err
	},
}
