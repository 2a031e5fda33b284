package inbox

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"strings"
	"unicode"

	"wxadvisor/internal/access/link"
	"wxadvisor/internal/compliance"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/research"
	"wxadvisor/model"
)

// briefRequest takes the company's name after 简报 or before it.
var briefRequest = regexp.MustCompile(`^(?:请?(?:查看|看看)?(?:投资)?(?:简报|簡報)(.{0,100})` +
	`|(?:请?(?:查看|看看))?(.{1,100}?)的?(?:投资)?(?:简报|簡報))$`)

// briefCommand reads a request for a brief, whose company may be empty.
func briefCommand(text string) (command, bool) {
	filler := func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune(`:：+＋,，。!！?？"“”`, r)
	}
	match := briefRequest.FindStringSubmatch(strings.TrimFunc(text, filler))
	if match == nil {
		return command{}, false
	}
	return command{verb: askBrief, company: strings.TrimFunc(match[1]+match[2], filler)}, true
}

func (i *Inbox) answerBrief(ctx context.Context, lease *jobs.Lease, reply delivery.Reply, company string) error {
	shelf, err := i.Briefs.Browse(ctx, company)
	if err != nil {
		return err
	}
	if shelf.Latest == nil {
		return i.say(ctx, lease, reply, "brief_missing", struct {
			Named   bool
			Company string
			Others  []string
		}{company != "", shelf.Company, shelf.Others})
	}
	brief := shelf.Latest
	message, err := i.Gate.Brief(ctx, reply.OpenID, brief.ID, compliance.Draft{
		Template: "brief", Data: brief, AIWritten: brief.AIWritten(),
		Link: compliance.Link{URL: i.Links.URL(link.Brief, brief.ID+":"+reply.Origin), Label: "阅读全文"},
	})
	if refusal := (compliance.NotEligibleError{}); errors.As(err, &refusal) {
		return i.say(ctx, lease, reply, "brief_for_clients", refusal)
	}
	if err != nil {
		return err
	}
	return i.deliverText(ctx, lease, reply, message)
}

// ErrBriefUnpublished means that a link's brief has been taken back.
var ErrBriefUnpublished = errors.New("the brief is no longer published")

// OpenBrief returns the page behind a link's token, if its brief is still published and the follower who was sent
// the link may still read it. Otherwise the error is the link's, ErrBriefUnpublished or a NotEligibleError.
// Where briefs are for clients, only that follower may see it; elsewhere the owner is empty.
func (i *Inbox) OpenBrief(ctx context.Context, token string) (page research.Page, owner string, err error) {
	subject, err := i.Links.Open(link.Brief, token)
	if err != nil {
		return page, "", err
	}
	id, origin, _ := strings.Cut(subject, ":")
	sent, err := model.First[model.Delivery](i.DB.Read(ctx).Where("origin = ?", origin).Limit(1))
	if err == nil {
		err = cmp.Or(link.CheckSent(i.DB.Read(ctx), sent), i.Gate.CheckBriefReader(ctx, sent.OpenID))
	}
	if err != nil {
		return page, "", err
	}
	if i.Gate.RequireClient {
		owner = sent.OpenID
	}
	page, err = i.publishedBrief(ctx, id)
	return page, owner, err
}

func (i *Inbox) publishedBrief(ctx context.Context, id string) (research.Page, error) {
	switch brief, err := i.Briefs.Get(ctx, id); {
	case fault.Of(err) != nil:
		return research.Page{}, link.ErrInvalid
	case err == nil && brief.PublishedAt.IsZero():
		return research.Page{}, ErrBriefUnpublished
	case err != nil:
		return research.Page{}, err
	default:
		review, err := model.First[model.Review](i.DB.Read(ctx).Where("id = ? AND state = ?", id, model.ReviewApproved))
		return research.Page{Brief: brief, Approver: review.Reviewer, ApproverSignature: review.Signature}, err
	}
}
