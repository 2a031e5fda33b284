package research

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"

	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

const (
	listLimit   = 100
	isPublished = "published_at > 0"
	// anyFiscalYear is the year of no brief, and so prefers none.
	anyFiscalYear = -1
)

// headingOf returns a brief without its Report.
func headingOf(record model.Brief) Brief {
	return Brief{
		ID: record.ID, Company: record.Company, Year: record.FiscalYear, Mode: Mode(record.Mode),
		Status: record.Status, Error: record.Failure, Markdown: record.Markdown, HTML: record.HTML,
		CreatedAt: record.CreatedAt.Time(), PublishedAt: record.PublishedAt.Time(),
	}
}

func briefOf(record model.Brief) (Brief, error) {
	brief := headingOf(record)
	if record.Report != "" {
		if err := json.Unmarshal([]byte(record.Report), &brief.Report); err != nil {
			return Brief{}, fmt.Errorf("read brief %s: %w", record.ID, err)
		}
	}
	return brief, nil
}

func (s *Service) record(ctx context.Context, id string) (record model.Brief, err error) {
	if model.IsID(id) {
		record, err = model.First[model.Brief](s.opts.DB.Read(ctx).Where("id = ?", id))
	}
	if err == nil && record.ID == "" {
		err = fault.NotFound.New("no_such_brief", "id", "there is no such brief")
	}
	return record, err
}

// Get returns a brief, or a fault.NotFound.
func (s *Service) Get(ctx context.Context, id string) (Brief, error) {
	record, err := s.record(ctx, id)
	if err != nil {
		return Brief{}, err
	}
	brief, err := briefOf(record)
	if err != nil || !s.opts.Review || record.PublishedAt != 0 {
		return brief, err
	}
	review, err := model.First[model.Review](s.opts.DB.Read(ctx).Where("id = ?", id))
	brief.AwaitsReview = review.State == model.ReviewPending
	return brief, err
}

// List returns the newest 100 briefs, without their text.
func (s *Service) List(ctx context.Context) ([]Brief, error) {
	newest := s.opts.DB.Read(ctx).Order("created_at DESC, id").Limit(listLimit)
	records, err := model.Find[model.Brief](newest.Omit("report", "markdown", "html"))
	return collect.Map(records, headingOf), err
}

// Shelf is what a follower who names a company can be offered.
type Shelf struct {
	// Company is empty if the name is unknown.
	Company string
	// Latest is its last published brief, if it has one.
	Latest *Brief
	// Others, when it has none, are some companies that have.
	Others []string
}

var fiscalYear = regexp.MustCompile(`(?i)(?:FY ?)?((?:19|20)\d\d) ?(?:财年|年度|年报|年)?的?`)

// splitYear takes a year from either end of a request such as 苹果 2024年.
func splitYear(request string) (name string, year int) {
	for _, at := range fiscalYear.FindAllStringSubmatchIndex(request, -1) {
		if at[0] == 0 || at[1] == len(request) {
			year, _ = strconv.Atoi(request[at[2]:at[3]]) // four digits
			return request[:at[0]] + request[at[1]:], year
		}
	}
	return request, anyFiscalYear
}

// Browse looks up the last brief published about a company, by any of its names.
// A year beside the name prefers that year's brief, if one is published.
func (s *Service) Browse(ctx context.Context, name string) (shelf Shelf, err error) {
	const suggestions = 8
	company, err := s.opts.Library.Company(ctx, name)
	year := anyFiscalYear
	if fault.Of(err) != nil { // only now, since a stock code can look like a year
		name, year = splitYear(name)
		company, err = s.opts.Library.Company(ctx, name)
	}
	if err != nil && fault.Of(err) == nil {
		return Shelf{}, err
	}
	shelf.Company = company.Name
	if shelf.Latest, err = s.lastPublished(ctx, company.Name, year); err != nil || shelf.Latest != nil {
		return shelf, err
	}
	return shelf, s.opts.DB.Read(ctx).Model(&model.Brief{}).Where(isPublished).Group("company").
		Order("MAX(published_at) DESC").Limit(suggestions).Pluck("company", &shelf.Others).Error
}

// lastPublished prefers the brief for a year, and returns nil if the company has none at all.
func (s *Service) lastPublished(ctx context.Context, company string, year int) (*Brief, error) {
	order := fmt.Sprintf("fiscal_year = %d DESC, published_at DESC, created_at DESC", year)
	theirs := s.opts.DB.Read(ctx).Where(isPublished).Where("company = ?", company)
	record, err := model.First[model.Brief](theirs.Order(order).Limit(1))
	if err != nil || record.ID == "" {
		return nil, err
	}
	brief, err := briefOf(record)
	return &brief, err
}
