package console

import (
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/research"
	"wxadvisor/internal/research/verify"
)

type researchData struct {
	Briefs    []research.Brief
	Companies []string
}

func (c *console) researchPage(r *request) (err error) {
	var data researchData
	if data.Briefs, err = c.Briefs.List(r.ctx); err == nil {
		data.Companies, err = c.companyNames(r)
	}
	return r.show("research", data, err)
}

func (c *console) startBrief(r *request) error {
	brief, err := c.Briefs.Start(r.ctx, r.actor(), research.Request{
		Company: r.value("company"), Year: r.value("year"), Mode: research.Mode(r.value("mode")),
	})
	return r.finish(err, "/research/briefs/"+brief.ID, "")
}

type briefData struct{ research.Brief }

// briefSpan is a span that knows its brief, which the page of a citation links back to.
type briefSpan struct {
	verify.Span
	BriefID string
	// Number is a citation's place in the brief, by which its page knows what to mark.
	Number int
}

// Spans returns spans as the brief's own.
func (d briefData) Spans(spans []verify.Span) []briefSpan {
	return collect.Map(spans, func(span verify.Span) briefSpan {
		if span.Doc == "" {
			return briefSpan{Span: span}
		}
		return briefSpan{span, d.ID, d.Report.CitationNumber(span)}
	})
}

func (c *console) briefPage(r *request) error {
	brief, err := c.Briefs.Get(r.ctx, r.param("id"))
	return r.show("brief", briefData{brief}, err)
}

func (c *console) publishBrief(r *request) error {
	brief, err := c.Briefs.Publish(r.ctx, r.actor(), r.param("id"))
	if err != nil {
		return err
	}
	if brief.AwaitsReview {
		return r.redirect("/reviews", r.t("已提交审核，批准后发布。", "Submitted. It is published once an adviser approves it."))
	}
	return r.redirect("/research/briefs/"+brief.ID,
		r.t("已发布。关注者发送“简报 %s”即可阅读。", "Published. Followers get it by sending: 简报 %s", brief.Company))
}

func (c *console) unpublishBrief(r *request) error {
	brief, err := c.Briefs.Unpublish(r.ctx, r.actor(), r.param("id"))
	return r.finish(err, "/research/briefs/"+brief.ID,
		r.t("已撤回。已发出的链接不再显示该简报。", "Unpublished. Links that were sent no longer show it."))
}
