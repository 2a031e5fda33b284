package console

import (
	"net/http"

	"wxadvisor/internal/access"
	"wxadvisor/internal/imports"
)

// routes lists every page and action.
func (c *console) routes() []route {
	return []route{
		get("", access.ReadConsole, func(r *request) error { return r.redirect("/overview", "") }),
		get("/login", access.LogIn, c.loginPage),
		post("/login", access.LogIn, c.logIn),
		post("/logout", access.LogOut, c.logOut),
		get("/setup", access.SetUp, c.setupPage),
		post("/setup", access.SetUp, c.setUp),
		get("/account", access.ReadConsole, func(r *request) error { return r.render("account", nil) }),
		post("/account", access.ChangePassword, c.changePassword),

		get("/overview", access.ReadConsole, c.overviewPage),
		post("/sending/stop", access.StopSending, c.stopSending),
		post("/sending/resume", access.ResumeSending, c.resumeSending),

		get("/checklist", access.ReadChecklist, c.checklistPage),
		post("/checklist/checks", access.RunChecks, c.startChecks),
		post("/checklist/rehearsal", access.Rehearse, c.startRehearsal),
		post("/checklist/notice", access.HideChecklist, c.hideChecklist),

		get("/pushes/new", access.StartPush, c.composePage),
		post("/pushes/preview", access.PreviewPush, c.previewPush).limited(maxComposeBody),
		post("/pushes/test", access.StartPush, c.testPush).limited(maxComposeBody),
		post("/pushes", access.StartPush, c.startPush).limited(maxComposeBody),

		get("/pushes", access.ReadConsole, c.pushesPage),
		get("/pushes/:id", access.ReadConsole, c.pushPage),
		post("/pushes/:id/pause", access.PausePush, controlPush(c.Pushes.Pause)),
		post("/pushes/:id/resume", access.ResumePush, c.resumePush),
		post("/pushes/:id/cancel", access.CancelPush, controlPush(c.Pushes.Cancel)),
		post("/pushes/:id/retry", access.RetryPush, c.retryPush),

		get("/schedules", access.ReadConsole, c.schedulesPage),
		get("/schedules/_new", access.SaveSchedule, c.newSchedulePage), // no stored schedule's name starts with _
		post("/schedules", access.SaveSchedule, c.addSchedule),
		get("/schedules/:name", access.ReadConsole, c.schedulePage),
		post("/schedules/:name", access.SaveSchedule, c.editSchedule),
		post("/schedules/:name/pause", access.PauseSchedule, c.pauseSchedule),
		post("/schedules/:name/resume", access.ResumeSchedule, c.resumeSchedule),
		post("/schedules/:name/delete", access.DeleteSchedule, c.deleteSchedule),

		get("/inbox", access.ReadConsole, c.inboxPage),
		get("/inbox/:id", access.ReadConsole, c.conversationPage),
		post("/inbox/:id/reply", access.ReplyToFollower, c.replyToFollower),
		post("/inbox/:id/done", access.CloseConversation, c.markDone),
		get("/attachments/:id", access.ReadConsole, c.attachment),

		get("/unreached", access.ReadUnreached, c.unreachedPage),
		get("/unreached/export", access.ExportUnreached, c.exportUnreached),
		get("/unreached/unopened", access.ReadUnreached, c.unopenedPage),
		get("/unreached/unopened/export", access.ExportUnopened, c.exportUnopened),
		post("/unreached/contact", access.RecordContact, c.recordContact),

		get("/followers", access.ReadConsole, c.followersPage),
		post("/followers", access.SetClient, c.addClient),
		get("/followers/:id", access.ReadConsole, c.followerPage),
		post("/followers/:id/terms", access.SetClient, c.setTerms),
		post("/followers/:id/invite", access.InviteClient, c.inviteClient),
		post("/followers/:id/correct", access.CorrectCustomerID, c.correctCustomerID),
		post("/followers/:id/subscriptions", access.AddSubscription, c.addSubscription),
		post("/followers/:id/subscriptions/end", access.EndSubscription, c.endSubscription),
		post("/followers/:id/erase", access.EraseClient, c.eraseFollower),
		get("/followers/:id/record", access.ExportRecord, c.exportRecord),
		post("/followers/:id/holdings/preview", access.ImportHoldings, c.previewHoldings).limited(maxHoldingsForm),
		post("/followers/:id/holdings", access.ImportHoldings, c.importHoldings).limited(maxHoldingsForm),

		// These have two segments, since one could be a customer id.
		get("/followers/wechat/sync", access.ReadConsole, c.syncPage),
		post("/followers/wechat/sync", access.SyncFollowers, c.startSync),
		get("/followers/clients/unbound", access.ReadConsole, c.unboundPage),
		post("/followers/clients/invitations", access.InviteClients, c.inviteBatch),
		post("/followers/clients/invitations/export", access.ExportInvitations, c.exportBatch),

		get("/imports", access.ReadConsole, c.importsPage),
		get("/imports/new/:kind", access.CheckImport, c.newImportPage),
		get("/imports/new/:kind/sample", access.CheckImport, c.sampleImport),
		post("/imports/new/:kind", access.CheckImport, c.startImport).receiving(imports.MaxBytes),
		get("/imports/:id", access.ReadConsole, c.importPage),
		get("/imports/:id/rows", access.ExportImportRemarks, c.exportImportRemarks),
		post("/imports/:id/check", access.CheckImport, c.recheckImport),
		post("/imports/:id/confirm", access.ConfirmImport, c.confirmImport),
		post("/imports/:id/cancel", access.CancelImport, c.cancelImport),

		get("/ratings", access.ReadConsole, c.ratingsPage),
		post("/ratings", access.SetRating, c.addRating),
		post("/ratings/:code", access.SetRating, c.setRating),
		post("/ratings/:code/delete", access.SetRating, c.removeRating),

		get("/audiences", access.ReadAudiences, c.audiencesPage),
		post("/audiences", access.SaveAudience, c.addAudience),
		get("/audiences/:name", access.ReadAudiences, c.audiencePage),
		post("/audiences/:name", access.SaveAudience, c.editAudience),
		post("/audiences/:name/delete", access.DeleteAudience, c.deleteAudience),

		get("/views", access.ReadConsole, c.viewsPage),
		get("/views/new", access.WriteView, c.writingPage),
		post("/views", access.WriteView, c.writeView),
		get("/views/guard", access.TryWording, func(r *request) error { return r.render("guard", nil) }),
		post("/views/guard", access.TryWording, tryWording),
		get("/views/:id", access.ReadConsole, c.viewPage),
		get("/views/:id/withdraw", access.WithdrawView, c.withdrawalPage),
		post("/views/:id/withdraw", access.WithdrawView, c.withdrawView),

		get("/portfolios", access.ReadConsole, c.portfoliosPage),
		get("/portfolios/_new", access.SetPortfolio, c.newPortfolioPage), // no portfolio's name starts with _
		post("/portfolios", access.SetPortfolio, c.createPortfolio),
		get("/portfolios/:name", access.ReadConsole, c.portfolioPage),
		get("/portfolios/:name/edit", access.SetPortfolio, c.editPortfolioPage),
		post("/portfolios/:name", access.SetPortfolio, c.updatePortfolio),
		get("/portfolios/:name/rebalance", access.PublishRebalance, c.rebalancePage),
		post("/portfolios/:name/rebalance", access.PublishRebalance, c.submitRebalance),
		post("/portfolios/:name/confirm", access.ConfirmMoves, c.confirmMoves),
		get("/portfolios/:name/subscribers", access.ReadConsole, c.subscribersPage),
		get("/portfolios/:name/replay", access.ReadConsole, c.replayPage),
		post("/proposals/:id/approve", access.ApproveProposal, c.approveProposal),
		post("/proposals/:id/decline", access.DeclineProposal, c.declineProposal),

		get("/reviews", access.ReadConsole, c.reviewsPage),
		post("/reviews/:id/approve", access.ApproveReview, c.approveReview),
		post("/reviews/approve", access.ApproveReview, c.approveTicked),
		get("/reviews/:id/edit", access.EditReview, c.reviewEditPage),
		post("/reviews/:id/edit", access.EditReview, c.editReview),
		post("/reviews/:id/reject", access.RejectReview, c.rejectReview),
		post("/reviews/:id/reopen", access.ReopenReview, c.reopenReview),

		get("/replies", access.ReadConsole, c.repliesPage),
		get("/replies/new", access.SaveReply, c.newReplyPage),
		get("/replies/media/:id", access.ReadConsole, c.replyMedia),
		get("/replies/:id", access.ReadConsole, c.replyPage),
		post("/replies/:id", access.SaveReply, c.saveReply).limited(maxReplyForm),
		post("/replies/:id/delete", access.DeleteReply, c.deleteReply),

		get("/replies/menu", access.ReadConsole, c.menuPage),
		post("/replies/import", access.ImportAccount, c.startAccountImport),
		post("/replies/menu/push", access.PushMenu, c.pushMenu),
		post("/replies/menu/restore", access.RestoreMenu, c.restoreMenu),

		get("/backcheck", access.ReadConsole, c.backcheckPage),

		get("/research", access.ReadConsole, c.researchPage),
		post("/research/briefs", access.StartBrief, c.startBrief),
		get("/research/briefs/:id", access.ReadConsole, c.briefPage),
		post("/research/briefs/:id/publish", access.PublishBrief, c.publishBrief),
		post("/research/briefs/:id/unpublish", access.UnpublishBrief, c.unpublishBrief),
		get("/research/search", access.ReadConsole, c.searchFilings),
		get("/research/filings", access.ReadConsole, c.filingsPage),
		post("/research/filings", access.IngestFilings, c.uploadFilings).receiving(maxFilingsUpload),
		get("/research/filings/:name", access.ReadConsole, c.filingPage),
		post("/research/filings/:name/remove", access.RemoveFiling, c.removeFiling),

		get("/jobs", access.ReadConsole, c.jobsPage),
		post("/jobs/retry", access.RetryJob, c.retryJob),

		get("/audit", access.ReadAudit, c.auditPage),
		get("/audit/export", access.ExportAudit, c.exportAudit),
		get("/audit/verify", access.VerifyAudit, c.verifyAudit),
		get("/audit/inspection", access.ExportInspection, c.inspectionPage),
		get("/audit/inspection/export", access.ExportInspection, c.exportInspection),
		post("/audit/inspection", access.VerifyInspection, c.verifyExport).examining(maxExportUpload),

		get("/staff", access.ReadAudit, c.staffPage),
		post("/staff", access.AddStaff, c.addMember),
		post("/staff/:login", access.UpdateStaff, c.updateMember),
	}
}

// route declares a page or an action.
type route struct {
	method string
	// path follows /console, in gin's notation.
	path string
	// action decides who is let in. One without roles needs no login.
	action access.Action
	// handle answers through render, redirect or download. A fault that it returns is shown to the user.
	handle func(r *request) error
	// maxBody is in bytes.
	maxBody int64
	// maxFiles is how many of those may be files to store. It is zero unless the route is receiving.
	maxFiles int64
	// examines is whether a file goes to request.examined instead of being stored.
	examines bool
}

func get(path string, action access.Action, handle func(*request) error) route {
	return route{method: http.MethodGet, path: path, action: action, handle: handle}
}

func post(path string, action access.Action, handle func(*request) error) route {
	return route{method: http.MethodPost, path: path, action: action, handle: handle, maxBody: defaultMaxBody}
}

func (rt route) isPublic() bool { return len(rt.action.Roles) == 0 }

func (rt route) admits(actor access.Actor) bool {
	return rt.isPublic() || actor.Authorise(rt.action) == nil
}

// limited returns the route with a limit on its body other than the default.
func (rt route) limited(maxBody int64) route {
	rt.maxBody = maxBody
	return rt
}
