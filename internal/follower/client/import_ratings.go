package client

import (
	"context"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"wxadvisor/internal/access"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/spool"
	"wxadvisor/internal/tabular/importing"
	"wxadvisor/internal/tabular/table"
	"wxadvisor/model"
)

// Limits of a file of ratings, with room for every mainland security and fund.
const (
	MaxRatingsBytes = 32 << 20
	MaxRatingsRows  = 200_000
)

var ratingsLayout = table.Layout{IsTotal: table.IsLabelledTotal, Columns: []table.Column{
	{Name: "code", Aliases: []string{
		"symbol", "代码", "证券代码", "产品代码", "基金代码", "基金编码", "基金编号", "fund_code", "股票代码", "A股代码", "stock_code", "ETF代码",
	}},
	{Name: "rating", Aliases: []string{"risk", "风险等级", "产品风险等级", "风险评级", "评级", "基金风险等级", "股票风险等级", "risk_level"}},
	{Name: "name", Optional: true, Ranked: true, Aliases: []string{"名称", "简称", "证券名称", "证券简称", "产品名称", "产品简称"}},
	{Name: "type", Optional: true, Ranked: true, Aliases: []string{"类型", "类别", "产品类型", "产品类别", "证券类型", "证券类别", "品种"}},
}}

// RatingColumns returns the columns of a file of ratings.
func RatingColumns() []table.Column { return slices.Clone(ratingsLayout.Columns) }

var (
	fundHeading  = regexp.MustCompile(`(?i)基金|fund`)
	stockHeading = regexp.MustCompile(`(?i)股|stock`)
	indexName    = regexp.MustCompile(`指数?$|\d$`)
	// bareCode allows for the lost zeros and the .0 of a code that was kept as a number.
	bareCode = regexp.MustCompile(`^(\d{1,6})(?:\.0+)?$`)

	fundNameColumn = table.Column{Name: "fund_name", Aliases: []string{"基金名称", "基金简称", "基金全称", "基金类型", "基金风险等级"}}
	fundType       = regexp.MustCompile(`(?i)基金|型$|fund`)
)

// codesUnder returns how to spell out a row's code, since a fund and a stock may have the same digits. The
// headings settle it, or else the row's type or name. A code that names its exchange is left as it is.
func codesUnder(t *table.Table) func(table.Row) []string {
	heading := t.Heading("code")
	allStocks := stockHeading.MatchString(heading)
	allFunds := fundHeading.MatchString(heading) || !allStocks && fundNameColumn.Heads(t.Row)
	return func(row table.Row) []string {
		cell, name := t.Cell(row, "code"), width.Fold.String(t.Cell(row, "name"))
		funds := allFunds || !allStocks && (fundType.MatchString(t.Cell(row, "type")) || market.IsFundName(name))
		stocks := allStocks || !funds && name != "" && !indexName.MatchString(name)
		match := bareCode.FindStringSubmatch(width.Fold.String(cell))
		if match == nil {
			return []string{cell}
		}
		code := strings.Repeat("0", 6-len(match[1])) + match[1]
		listed, openEnd := market.ListedSymbol(code), string(market.OffExchange)+code
		switch {
		case funds && listed.IsOnlyListedFund(), stocks && listed != "" && code == match[1]:
			return []string{string(listed)}
		case funds && listed.Kind() == market.KindLOF: // one fund, dealt on and off the exchange
			return []string{string(listed), openEnd}
		case funds:
			return []string{openEnd}
		}
		return match[1:]
	}
}

// ImportRatings applies a table of codes and ratings, as ImportClients does one of terms. An
// empty rating makes its instrument unrated; those not listed stay as they are.
func (s *Service) ImportRatings(
	ctx context.Context, actor access.Actor, file io.Reader, opts ImportOptions,
) (Imported, error) {
	if err := actor.Authorise(access.ImportRatings); err != nil {
		return Imported{}, err
	}
	read, err := readRatingsFile(file, opts.Observer)
	if err != nil {
		return Imported{}, err
	}
	return ratingsHistory.importAll(ctx, s, actor, access.ImportRatings, read, opts)
}

// readRatingsFile finds one rating for each instrument.
func readRatingsFile(file io.Reader, observer *importing.Observer) (*reading[model.Rating], error) {
	type listing struct{ risk, line int }
	var ratings []model.Rating
	read, seen := &reading[model.Rating]{}, map[string]listing{}
	readRow := func(code, level string, line int) error {
		rating, err := parseRating(code, level)
		switch earlier, repeated := seen[rating.Symbol]; {
		case err != nil:
			return err
		case !repeated:
			seen[rating.Symbol], ratings = listing{rating.Risk, line}, append(ratings, rating)
		case earlier.risk != rating.Risk:
			return listedAbove(rating.Symbol, earlier.line)
		}
		return nil
	}
	err := withTable(file, MaxRatingsBytes, MaxRatingsRows, ratingsLayout, func(t *table.Table) error {
		if err := observer.Read(t, ratingsLayout.Columns); err != nil {
			return err
		}
		spellOut := codesUnder(t)
		read.ignored = t.Unread()
		return t.Each(func(row table.Row, kind table.Kind) error {
			observer.Advance(1)
			if kind == table.Comment && startsWithError(row) {
				kind = table.Data
			}
			for _, code := range spellOut(row) {
				// A code with an empty rating is no note.
				if _, err := market.ParseSymbol(code); kind != table.Data && (kind != table.Note || err != nil) {
					continue
				}
				if err := readRow(code, t.Cell(row, "rating"), row.Line); err != nil {
					read.wrong.Add(row.Line, err)
					break
				}
			}
			return nil
		})
	})
	if read.items, read.size = spool.Of(ratings), len(ratings); err == nil && read.size+read.wrong.Count == 0 {
		err = errNoRows
	}
	return read, err
}
