package console

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/research"
	"wxadvisor/internal/research/filings"
	"wxadvisor/internal/research/filings/mark"
	"wxadvisor/internal/research/verify"
)

const (
	// maxFilingsUpload is in bytes, for all the files of one form.
	maxFilingsUpload = 1 << 30
	shownHits        = 10
)

type filingsData struct {
	Companies []string
	Documents []filings.Document
	Next      int
	Uploads   []filings.Upload
}

// IsReading reports whether an upload has yet to be dealt with.
func (d filingsData) IsReading() bool {
	return slices.ContainsFunc(d.Uploads, filings.Upload.IsPending)
}

// Accept is the formats that a file input offers.
func (filingsData) Accept() string { return strings.ReplaceAll(filings.Formats, " ", ",") }

// MaxBytes is the upload form's limit.
func (filingsData) MaxBytes() int { return maxFilingsUpload }

// filingPath is the address of a document's first page.
func filingPath(name string) string { return root + "/research/filings/" + url.PathEscape(name) }

func (c *console) companyNames(r *request) ([]string, error) {
	companies, err := c.Library.Companies(r.ctx)
	return collect.Map(companies, func(company filings.Company) string { return company.Name }), err
}

// filingsOf lists a company's documents, or all if the name is empty.
func (c *console) filingsOf(r *request, name string) ([]filings.Document, error) {
	if name == "" {
		return c.Library.Documents(r.ctx)
	}
	company, err := c.Library.Company(r.ctx, name)
	return company.Documents, err
}

func (c *console) filingsPage(r *request) (err error) {
	var data filingsData
	// Uploads are read first, so that a file shown as added is in the list.
	if data.Uploads, err = c.FilingUploads.Recent(r.ctx); err != nil {
		return err
	}
	if data.Companies, err = c.companyNames(r); err != nil {
		return err
	}
	documents, err := c.filingsOf(r, r.value("of"))
	if err != nil {
		return err
	}
	data.Documents, data.Next, err = pageByOffset(r, func(offset, _ int) ([]filings.Document, error) {
		return documents[min(offset, len(documents)):], nil
	})
	return r.show("filings", data, err)
}

func (c *console) uploadFilings(r *request) error {
	year, err := filings.ParseYear(r.value("year"))
	if err == nil {
		err = c.FilingUploads.Start(r.ctx, r.actor(), filings.UploadRequest{
			Files: r.uploads, Replace: r.value("replace") != "",
			Labels: filings.Labels{Company: r.value("company"), Year: year, Type: r.value("type")},
		})
	}
	return r.finish(err, "/research/filings", "")
}

func (c *console) removeFiling(r *request) error {
	name := r.gin.Param("name") // untrimmed, as a file's name may end in a space
	err := c.Library.Remove(r.ctx, r.actor(), name, r.value("version"))
	return r.finish(err, "/research/filings", r.t("已删除 %s。", "Removed %s.", name))
}

type searchData struct {
	Companies []string
	Hits      []filings.Hit
}

func (c *console) searchFilings(r *request) (err error) {
	var data searchData
	if data.Companies, err = c.companyNames(r); err != nil || r.value("q") == "" {
		return r.show("filing_search", data, err)
	}
	year, err := filings.ParseYear(r.value("year"))
	if err == nil {
		data.Hits, err = c.Library.Search(r.ctx, filings.Query{
			Text: r.value("q"), Company: r.value("company"), Year: year, Type: r.value("type"), Limit: shownHits,
		})
	}
	return r.showForm("filing_search", data, fault.Rename(err, "query", "q"))
}

type filingData struct {
	filings.Page
	// CitedBy is the brief whose citation was followed, if one was.
	CitedBy *research.Brief
}

// IsNewerThanBrief reports whether the page may not be the one that the brief was written from.
func (d filingData) IsNewerThanBrief() bool {
	return d.CitedBy != nil && d.StoredAt().After(d.CitedBy.CreatedAt)
}

// Previous is the number of the page before, or zero.
func (d filingData) Previous() int { return d.Number - 1 }

// Following is the number of the page after, or zero.
func (d filingData) Following() int { return (d.Number + 1) % (d.Pages + 1) }

func (c *console) filingPage(r *request) error {
	number, err := strconv.Atoi(cmp.Or(r.value("page"), "1"))
	if err != nil {
		return r.invalid("page", "页码无效。", "There is no such page.")
	}
	var data filingData
	var cited []mark.Excerpt
	name := r.gin.Param("name")
	if id := r.value("brief"); id != "" {
		brief, err := c.Briefs.Get(r.ctx, id)
		if err != nil {
			return err
		}
		data.CitedBy = &brief
		if brief.Report != nil {
			citation, _ := strconv.Atoi(r.value("citation")) // anything but a citation's number marks nothing
			cited = brief.Report.Excerpts(citation, verify.Citation{Doc: name, Page: number})
		}
	}
	data.Page, err = c.Library.Page(r.ctx, name, number, r.value("q"), cited)
	return r.show("filing", data, err)
}
