package console

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"wxadvisor/internal/account"
	"wxadvisor/internal/compliance"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/wechat"
)

const (
	// maxReplyForm has room for three pictures of the largest size.
	maxReplyForm = 3*wechat.MaxMediaBytes + defaultMaxBody
	// maxReplySlots is more than a rule may have, so that too many are refused and not lost.
	maxReplySlots = 3 * account.MaxReplies
)

// ruleView is a rule, and what staff should know of it.
type ruleView struct {
	account.Rule
	// Problem says why its replies cannot be sent.
	Problem  string
	Shadowed []string
}

func (c *console) viewRule(r *request, rule account.Rule) ruleView {
	view := ruleView{Rule: rule, Shadowed: c.Account.Shadowed(rule)}
	if err := rule.Check(); err != nil && rule.Version > 0 {
		view.Problem = r.explain(err)
	}
	return view
}

type repliesData struct {
	General, Keywords, Buttons []ruleView
	Tags                       []account.TagCount
}

func (c *console) repliesPage(r *request) error {
	rules, err := c.Account.Rules(r.ctx)
	if err != nil {
		return err
	}
	views := collect.Map(rules, func(rule account.Rule) ruleView { return c.viewRule(r, rule) })
	byKind := collect.Groups(views, func(view ruleView) account.Kind { return view.Kind })
	data := repliesData{
		General:  slices.Concat(byKind[account.Welcome], byKind[account.Default]),
		Keywords: byKind[account.Keyword], Buttons: byKind[account.Button],
	}
	data.Tags, err = c.Account.Tags(r.ctx)
	return r.show("replies", data, err)
}

type replyData struct {
	Rule ruleView
	// Theirs is what somebody else saved while the form was open.
	Theirs *account.Rule
}

func (c *console) newReplyPage(r *request) error {
	return r.render("reply", replyData{Rule: ruleView{Rule: account.NewRule()}})
}

func (c *console) replyPage(r *request) error {
	rule, err := c.Account.Rule(r.ctx, r.param("id"))
	if err != nil {
		return err
	}
	rule.IsOn = rule.IsOn || len(rule.Replies) == 0 // whoever writes its first reply means it to be sent
	view := c.viewRule(r, rule)
	if len(rule.Replies) == 0 {
		view.Problem = ""
	}
	return r.render("reply", replyData{Rule: view})
}

// saveReply saves the form or, for its button "more", shows it again with room for another reply.
func (c *console) saveReply(r *request) error {
	stored, err := c.Account.Rule(r.ctx, r.param("id"))
	if fault.NotFound.Is(err) {
		stored, err = account.Rule{ID: r.param("id"), Kind: account.Keyword}, nil
	}
	if err != nil {
		return err
	}
	edit, err := c.submittedRule(r, stored)
	if err == nil && r.value("more") == "" {
		if err = c.Account.Save(r.ctx, r.actor(), edit); err == nil {
			return r.redirect("/replies", r.t("已保存，立即生效。", "Saved. It applies at once."))
		}
	}
	data := replyData{Rule: ruleView{Rule: edit}}
	if errors.Is(err, account.ErrStale) && stored.Version != edit.Version {
		data.Theirs, data.Rule.Version = &stored, stored.Version // having seen it, they may save over it
	}
	return r.showForm("reply", data, replyInputs(edit).blame(err))
}

// replyInputs names the inputs of the form that shows the rule, whose last slot is for a new reply.
func replyInputs(rule account.Rule) inputs {
	slot := func(name string, isAtFault func(wechat.Reply) bool) string {
		return name + "." + strconv.Itoa(slices.IndexFunc(rule.Replies, isAtFault))
	}
	added := "." + strconv.Itoa(len(rule.Replies))
	names := inputs{
		"bad_rule_name": "name", "bad_keywords": "equal", "reply_missing": "text" + added,
		"bad_picture": "picture" + added, "picture_not_taken": "picture" + added,
		"reply_too_long": slot("text", func(reply wechat.Reply) bool { return len(reply.Text) > wechat.MaxTextBytes }),
		"bad_article": slot("url", func(reply wechat.Reply) bool {
			_, unfit := reply.Fit()
			return unfit != nil
		}),
		"wording_refused": slot("text", func(reply wechat.Reply) bool {
			return compliance.Check("", compliance.AccountPassages(reply)...) != nil
		}),
	}
	if len(rule.Equal) == 0 && len(rule.Contain) > 0 {
		names["bad_keywords"] = "contain"
	}
	return names
}

// submittedRule returns the rule as it was typed, whole even if one of its pictures is refused.
func (c *console) submittedRule(r *request, rule account.Rule) (_ account.Rule, err error) {
	rule.Version, _ = strconv.Atoi(r.value("version")) // an unreadable one is stale
	rule.IsOn, rule.Replies = r.value("on") != "", nil
	if rule.Kind == account.Keyword {
		rule.Name, rule.IsRandom = r.value("name"), r.value("random") != ""
		rule.Equal, rule.Contain = filledLines(r.value("equal")), filledLines(r.value("contain"))
	}
	for i := range maxReplySlots {
		slot := "." + strconv.Itoa(i)
		if r.value("remove"+slot) == "" {
			uploaded, refusal := c.uploadPicture(r, "picture"+slot)
			rule.Replies, err = append(rule.Replies, submittedReplies(r, slot, uploaded)...), cmp.Or(err, refusal)
		}
	}
	return rule, err
}

// submittedReplies returns a reply for each part of a slot that is filled in.
func submittedReplies(r *request, slot, uploaded string) []wechat.Reply {
	value := func(name string) string { return r.value(name + slot) }
	replies := []wechat.Reply{
		{Text: value("text")}, {Image: cmp.Or(uploaded, value("image"))}, {Voice: value("voice")}, {Video: value("video")},
	}
	card := wechat.Card{Title: value("title"), Description: value("summary"), URL: value("url"), PicURL: value("cover")}
	if card != (wechat.Card{}) {
		replies = append(replies, wechat.Reply{Card: &card})
	}
	return slices.DeleteFunc(replies, func(reply wechat.Reply) bool { return reply == wechat.Reply{} })
}

// uploadPicture keeps the field's file, if it has one, and returns its media id.
func (c *console) uploadPicture(r *request, field string) (string, error) {
	form := r.gin.Request.MultipartForm
	if form == nil || len(form.File[field]) == 0 {
		return "", nil
	}
	file, err := form.File[field][0].Open()
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(file)
	if err != nil {
		return "", err
	}
	return c.Account.UploadPicture(r.ctx, r.actor(), data)
}

func filledLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

func (c *console) deleteReply(r *request) error {
	version, _ := strconv.Atoi(r.value("version"))
	return r.finish(c.Account.Delete(r.ctx, r.actor(), r.param("id"), version), "/replies", r.t("已删除。", "Deleted."))
}

// replyMedia shows a picture, and offers anything else for download.
func (c *console) replyMedia(r *request) error {
	media, err := c.Account.Media(r.ctx, r.param("id"))
	if err != nil {
		return err
	}
	if !account.IsPicture(media.ContentType) {
		r.gin.Header("Content-Disposition", "attachment")
	}
	r.gin.Data(http.StatusOK, media.ContentType, media.Data)
	return nil
}
