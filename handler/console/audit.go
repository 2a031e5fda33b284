package console

import (
	"net/url"

	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/report/auditlog"
	"wxadvisor/model"
)

const auditPerPage = 50

type auditData struct {
	Lines   []auditLine
	Actions []auditlog.Action
	Next    int64
}

// auditLine is an entry as the page shows it.
type auditLine struct {
	auditlog.Line
	Words auditlog.Action
}

// subjectPages are the addresses to which a subject's id is added.
var subjectPages = map[auditlog.Kind]string{
	auditlog.Push: "/pushes/", auditlog.View: "/views/", auditlog.Brief: "/research/briefs/",
	auditlog.Portfolio: "/portfolios/", auditlog.Person: "/followers/", auditlog.Audience: "/audiences/",
	auditlog.Reply: "/replies/", auditlog.Staff: "/staff#", auditlog.Import: "/imports/",
}

// Address is that of the subject's page, if it has one.
func (l auditLine) Address() string {
	if l.Named.ID == "" {
		return ""
	}
	return root + subjectPages[l.Named.Kind] + url.PathEscape(l.Named.ID)
}

// ShortSubject cuts a random id to as much as tells it from others.
func (l auditLine) ShortSubject() string {
	if model.IsID(l.Subject) {
		return l.Subject[:8]
	}
	return l.Subject
}

func auditQuery(r *request) auditlog.Query {
	return auditlog.Query{
		Format: r.value("format"), Actor: r.value("actor"), Action: r.value("code"), Subject: r.value("subject"),
		From: r.value("from"), To: r.value("to"),
	}
}

func (c *console) auditPage(r *request) error {
	language := languageOf(r.english)
	lines, err := auditlog.Service{Log: c.Audit, Language: language}.Page(r.ctx, auditQuery(r), r.olderThan(), auditPerPage+1)
	lines, next := cutPage(lines, auditPerPage, func(line auditlog.Line) int64 { return line.ID })
	shown := collect.Map(lines, func(line auditlog.Line) auditLine {
		return auditLine{line, auditlog.ActionOf(line.Action)}
	})
	return r.showForm("audit", auditData{shown, auditlog.Actions(), next}, err)
}

func (c *console) exportAudit(r *request) error {
	return r.download(auditlog.Service{Log: c.Audit}.Export(r.ctx, r.actor(), auditQuery(r)))
}
