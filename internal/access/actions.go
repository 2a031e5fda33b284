package access

// Scope is what an API key may do. None implies another.
type Scope string

// The scopes.
const (
	// Read covers market data and filings.
	Read Scope = "read"
	// Push covers sending, and controlling what is being sent.
	Push Scope = "push"
	// Clients covers followers' data and the reports on them.
	Clients Scope = "clients"
	// Control covers the stop switch, reviews and withdrawals.
	Control Scope = "control"
	// Audit covers the audit log and inspection exports.
	Audit Scope = "audit"
)

// Role is what a login may do.
type Role string

// The roles.
const (
	Admin    Role = "admin"
	Operator Role = "operator"
	Adviser  Role = "adviser"
	Auditor  Role = "auditor"
)

// Roles returns every role.
func Roles() []Role { return []Role{Admin, Operator, Adviser, Auditor} }

// Action is a use case, and who may take it by any door.
type Action struct {
	// Name is its code in the audit log. It is empty for reading that is not logged.
	Name string
	// Scope is empty if no key may take it.
	Scope Scope
	Roles []Role
	// NeedsPerson refuses a key or a command that is not tied to a login.
	NeedsPerson bool
}

var (
	everyone  = Roles()
	senders   = []Role{Admin, Operator, Adviser}
	reporters = []Role{Admin, Operator, Auditor}
	operators = []Role{Admin, Operator}
	overseers = []Role{Admin, Adviser}
	auditors  = []Role{Admin, Auditor}
	advisers  = []Role{Adviser}
	admins    = []Role{Admin}
)

// The actions that change or export something.
var (
	PreviewPush = Action{Name: "push.preview", Scope: Push, Roles: senders}
	StartPush   = Action{Name: "push.start", Scope: Push, Roles: senders}
	PausePush   = Action{Name: "push.pause", Scope: Push, Roles: senders}
	ResumePush  = Action{Name: "push.resume", Scope: Push, Roles: senders}
	CancelPush  = Action{Name: "push.cancel", Scope: Push, Roles: senders}
	RetryPush   = Action{Name: "push.retry", Scope: Push, Roles: senders}

	// A schedule goes on sending after its author's key is gone, so a key that only pushes can only pause one.
	SaveSchedule   = Action{Name: "schedule.save", Scope: Control, Roles: senders}
	PauseSchedule  = Action{Name: "schedule.pause", Scope: Push, Roles: senders}
	ResumeSchedule = Action{Name: "schedule.resume", Scope: Control, Roles: senders}
	DeleteSchedule = Action{Name: "schedule.delete", Scope: Control, Roles: senders}

	StopSending   = Action{Name: "sending.stop", Scope: Control, Roles: senders}
	ResumeSending = Action{Name: "sending.resume", Scope: Control, Roles: overseers}
	WithdrawView  = Action{Name: "view.withdraw", Scope: Control, Roles: overseers}
	WriteView     = Action{Name: "view.write", Scope: Control, Roles: advisers, NeedsPerson: true}
	ApproveReview = Action{Name: "review.approve", Scope: Control, Roles: advisers, NeedsPerson: true}
	RejectReview  = Action{Name: "review.reject", Scope: Control, Roles: advisers, NeedsPerson: true}
	ReopenReview  = Action{Name: "review.reopen", Scope: Control, Roles: advisers, NeedsPerson: true}
	EditReview    = Action{Name: "review.edit", Scope: Control, Roles: advisers, NeedsPerson: true}

	SetPortfolio     = Action{Name: "portfolio.set", Scope: Control, Roles: overseers}
	PublishRebalance = Action{Name: "portfolio.rebalance", Scope: Control, Roles: overseers}
	ConfirmMoves     = Action{Name: "portfolio.confirm", Scope: Control, Roles: overseers}
	ApproveProposal  = Action{Name: "proposal.approve", Scope: Control, Roles: advisers, NeedsPerson: true}
	DeclineProposal  = Action{Name: "proposal.decline", Scope: Control, Roles: advisers, NeedsPerson: true}

	SetClient       = Action{Name: "client.set", Scope: Clients, Roles: operators}
	ImportClients   = Action{Name: "client.import", Scope: Clients, Roles: operators}
	InviteClient    = Action{Name: "client.invite", Scope: Clients, Roles: operators}
	EraseClient     = Action{Name: "client.erase", Scope: Clients, Roles: admins}
	SetRating       = Action{Name: "rating.set", Scope: Clients, Roles: operators}
	ImportRatings   = Action{Name: "rating.import", Scope: Clients, Roles: operators}
	ImportHoldings  = Action{Name: "holdings.import", Scope: Clients, Roles: operators}
	ExportRecord    = Action{Name: "record.export", Scope: Clients, Roles: everyone}
	ExportUnreached = Action{Name: "unreached.export", Scope: Clients, Roles: reporters}
	ExportUnopened  = Action{Name: "unopened.export", Scope: Clients, Roles: reporters}
	RecordContact   = Action{Name: "unreached.contact", Roles: operators}
	ImportFollowers = Action{Name: "followers.import", Roles: operators}
	SyncFollowers   = Action{Name: "followers.sync", Roles: operators}

	// These also need the action of the kind of file.
	CheckImport         = Action{Name: "import.check", Roles: operators}
	ConfirmImport       = Action{Name: "import.confirm", Roles: operators}
	CancelImport        = Action{Name: "import.cancel", Roles: operators}
	ExportImportRemarks = Action{Name: "import.export", Roles: operators}

	SaveAudience    = Action{Name: "audience.save", Scope: Clients, Roles: senders}
	DeleteAudience  = Action{Name: "audience.delete", Scope: Clients, Roles: senders}
	AddSubscription = Action{Name: "subscription.add", Scope: Clients, Roles: senders}
	EndSubscription = Action{Name: "subscription.end", Scope: Clients, Roles: senders}

	ExportAudit      = Action{Name: "audit.export", Scope: Audit, Roles: auditors}
	ExportInspection = Action{Name: "inspection.export", Scope: Audit, Roles: auditors}
	FinishInspection = Action{Name: "inspection.finish", Scope: Audit, Roles: auditors}
	VerifyInspection = Action{Name: "inspection.verify", Scope: Audit, Roles: auditors}

	InviteClients     = Action{Name: "client.invite_batch", Roles: operators}
	ExportInvitations = Action{Name: "invitations.export", Roles: operators}
	CorrectCustomerID = Action{Name: "client.correct", Scope: Clients, Roles: operators}

	ReplyToFollower   = Action{Name: "conversation.reply", Scope: Push, Roles: senders}
	CloseConversation = Action{Name: "conversation.done", Scope: Clients, Roles: senders}

	StartBrief     = Action{Name: "brief.start", Scope: Read, Roles: senders}
	PublishBrief   = Action{Name: "brief.publish", Scope: Push, Roles: overseers}
	UnpublishBrief = Action{Name: "brief.unpublish", Scope: Push, Roles: overseers}
	IngestFilings  = Action{Name: "filings.ingest", Roles: senders}
	RemoveFiling   = Action{Name: "filings.remove", Roles: senders}

	RunChecks     = Action{Name: "checklist.check", Roles: operators}
	HideChecklist = Action{Name: "checklist.notice", Roles: operators}
	TryWording    = Action{Name: "guard.try", Roles: senders}

	RetryJob       = Action{Name: "job.retry", Roles: operators}
	PushMenu       = Action{Name: "menu.push", Roles: operators}
	RestoreMenu    = Action{Name: "menu.restore", Roles: operators}
	ImportAccount  = Action{Name: "account.import", Roles: operators}
	SaveReply      = Action{Name: "reply.save", Roles: operators}
	DeleteReply    = Action{Name: "reply.delete", Roles: operators}
	UploadPicture  = Action{Name: "reply.upload", Roles: operators}
	Backup         = Action{Name: "backup", Roles: admins}
	Rehearse       = Action{Name: "rehearse", Roles: senders}
	Restore        = Action{Name: "restore", Roles: admins}
	AddStaff       = Action{Name: "staff.add", Roles: admins}
	UpdateStaff    = Action{Name: "staff.update", Roles: admins}
	SetByline      = Action{Name: "staff.set_name", Roles: admins}
	ResetPassword  = Action{Name: "staff.reset_password", Roles: admins}
	ChangePassword = Action{Name: "staff.change_password", Roles: everyone}
	LogOut         = Action{Name: "staff.logout", Roles: everyone}
	// LogIn and SetUp have no roles: a password or a set-up token authorises them.
	LogIn = Action{Name: "staff.login"}
	SetUp = Action{Name: "staff.setup"}
)

// The actions that only read. The door authorises them.
var (
	ReadResearch  = Action{Scope: Read, Roles: everyone}
	ReadPushes    = Action{Scope: Push, Roles: everyone}
	ReadControls  = Action{Scope: Control, Roles: everyone}
	ReadClients   = Action{Name: "client.read", Scope: Clients, Roles: everyone}
	ReadAudiences = Action{Scope: Clients, Roles: everyone}
	ReadUnreached = Action{Scope: Clients, Roles: reporters}
	ReadConsole   = Action{Roles: everyone}
	ReadChecklist = Action{Roles: senders}
	ReadAudit     = Action{Roles: auditors}
	VerifyAudit   = Action{Scope: Audit, Roles: auditors}
)

// The actions that show clients' names and phone numbers.
var (
	ReadDetails = Action{Name: "client.details", Scope: Clients, Roles: everyone}
	// ReadPhones is for those who call clients. Anyone else sees a number masked.
	ReadPhones = Action{Scope: Clients, Roles: senders}
)
