// Package web holds what the HTTP doors share: the services that they call, and
// a few helpers for requests and answers.
package web

import (
	"io/fs"
	"log/slog"

	"wxadvisor/internal/access"
	"wxadvisor/internal/access/link"
	"wxadvisor/internal/access/signin"
	"wxadvisor/internal/access/staff"
	"wxadvisor/internal/account"
	"wxadvisor/internal/compliance"
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/compliance/inspection"
	"wxadvisor/internal/compliance/record"
	"wxadvisor/internal/compliance/review"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/follower/audience"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/imports"
	"wxadvisor/internal/inbox"
	"wxadvisor/internal/inbox/conversation"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/market"
	"wxadvisor/internal/ops/checklist"
	"wxadvisor/internal/ops/rehearsal"
	"wxadvisor/internal/portfolio"
	"wxadvisor/internal/portfolio/modelportfolio"
	"wxadvisor/internal/portfolio/risk"
	"wxadvisor/internal/portfolio/rulebased"
	"wxadvisor/internal/portfolio/subscription"
	"wxadvisor/internal/push"
	"wxadvisor/internal/report/backcheck"
	"wxadvisor/internal/report/overview"
	"wxadvisor/internal/report/unopened"
	"wxadvisor/internal/report/unreached"
	"wxadvisor/internal/research"
	"wxadvisor/internal/research/filings"
	"wxadvisor/internal/schedule"
	"wxadvisor/internal/upload"
	"wxadvisor/model"
)

// Services are what the routes work on.
type Services struct {
	DB        *model.DB
	Audit     audit.Log
	Keys      access.Keys
	Staff     *staff.Directory
	Links     link.Signer
	SignIn    *signin.Service
	Jobs      *jobs.Store
	Uploads   upload.Store
	Market    *market.Service
	Holdings  *portfolio.Store
	Analyst   *risk.Analyst
	Library   *filings.Library
	Briefs    *research.Service
	Clients   *client.Service
	Imports   *imports.Service
	Audiences *audience.Service
	Account   *account.Service
	Inbox     *inbox.Inbox
	Outbox    *delivery.Outbox
	Pushes    *push.Service
	Schedules *schedule.Service
	Reviews   *review.Service
	Records   *record.Service
	Unreached unreached.Service
	Unopened  unopened.Service
	Scorer    *backcheck.Scorer
	Board     *overview.Board

	Inspection      inspection.Service
	FilingUploads   *filings.Uploader
	Conversations   *conversation.Service
	Subscriptions   *subscription.Service
	ModelPortfolios *modelportfolio.Service
	Rules           *rulebased.Service

	Checklist  *checklist.Service
	Rehearsals *rehearsal.Service

	// Files holds the templates and static files.
	Files     fs.FS
	Firm      compliance.Firm
	PublicURL string
	Version   string
	// IsDemo labels every page of the console as simulated.
	IsDemo bool
	Logger *slog.Logger
}
