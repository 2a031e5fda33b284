package account

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
	"wxadvisor/wechat"
)

// reading turns what WeChat says of the back office into rules and buttons, fetching media as it goes.
type reading struct {
	*Service
	// isDryRun fetches media but keeps none.
	isDryRun bool

	rules []candidate
	// notes tell the firm what was not converted as it stood.
	notes []*fault.Text
	// named counts the uses of each name, since WeChat allows two rules or buttons the same one.
	named map[string]int
}

// candidate is a rule as WeChat has it today.
type candidate struct {
	Rule
	// isPartial means that one of its replies could not be had.
	isPartial bool
}

func (r *reading) note(text *fault.Text) { r.notes = append(r.notes, text) }

// identify returns an id that the same name has again in the next reading.
func (r *reading) identify(kind Kind, name string) string {
	if r.named == nil {
		r.named = map[string]int{}
	}
	r.named[string(kind)+name]++
	return model.HashID(string(kind), name, strconv.Itoa(r.named[string(kind)+name]))
}

func (r *reading) autoReplies(ctx context.Context, auto wechat.AutoReplies) error {
	err := r.single(ctx, Welcome, auto.Welcome, auto.IsWelcomeOpen)
	if err == nil {
		err = r.single(ctx, Default, auto.Default, auto.IsDefaultOpen)
	}
	for i := 0; err == nil && i < len(auto.Rules); i++ {
		err = r.keywordRule(ctx, auto.Rules[i])
	}
	return err
}

func (r *reading) single(ctx context.Context, kind Kind, reply *wechat.StoredReply, isOpen bool) error {
	if reply == nil {
		return nil
	}
	rule := Rule{ID: string(kind), Kind: kind, IsOn: isOpen}
	if !isOpen {
		r.note(fault.Say("takeover.switched_off_wechat", "%s: it is switched off in WeChat", rule.title()))
	}
	_, err := r.add(ctx, rule, *reply)
	return err
}

func (r *reading) keywordRule(ctx context.Context, from wechat.KeywordRule) error {
	rule := Rule{ID: r.identify(Keyword, from.Name), Kind: Keyword, IsRandom: from.Mode == "random_one", IsOn: true}
	for _, keyword := range from.Keywords {
		switch word := tidy(keyword.Content); {
		case word == "":
		case keyword.Mode == "contain":
			rule.Contain = append(rule.Contain, word)
		default:
			rule.Equal = append(rule.Equal, word)
		}
	}
	rule.Name = model.Storable(cmp.Or(tidy(from.Name), cmp.Or(rule.Keywords()...)), MaxNameLength)
	_, err := r.add(ctx, rule, from.Replies...)
	return err
}

// add gives a rule the replies that can be converted, and returns it. One that cannot be used is switched off.
func (r *reading) add(ctx context.Context, rule Rule, stored ...wechat.StoredReply) (Rule, error) {
	isPartial := false
	for i, reply := range stored {
		room := rule.capacity() - len(rule.Replies) - (len(stored) - i - 1)
		if rule.IsRandom {
			room = 1
		}
		converted, err := r.convert(ctx, rule, reply, room)
		if err != nil && !isLasting(err) {
			return Rule{}, fmt.Errorf("%s: %w", rule, err)
		}
		if err != nil {
			isPartial = true
			r.note(fault.Say("takeover.reply_unconvertible",
				"%s: its %.20s reply could not be converted: %v", rule.title(), reply.Type, err))
		}
		rule.Replies = append(rule.Replies, converted...)
	}
	if most := rule.capacity(); len(rule.Replies) > most {
		r.note(fault.Say("takeover.only_first_messages",
			"%s: only the first %d of its %d messages are kept, as WeChat allows no more",
			rule.title(), most, len(rule.Replies)))
		rule.Replies = rule.Replies[:most]
	}
	if err := rule.Check(); err != nil {
		rule.IsOn = false
		r.note(fault.Say("takeover.needs_mending",
			"%s: it cannot be used until staff mend it: %v", rule.title(), fault.Rename(err, fault.Of(err).Field, "")))
	}
	r.rules = append(r.rules, candidate{rule, isPartial})
	return rule, nil
}

// unconvertible is why a reply has no counterpart here.
type unconvertible struct{ *fault.Text }

// isLasting reports whether a reply's error would come again, unlike one that is worth a second run.
func isLasting(err error) bool {
	if _, ok := errors.AsType[unconvertible](err); ok {
		return true
	}
	refusal, ok := errors.AsType[*wechat.Error](err)
	return ok && (refusal.Class == wechat.Invalid || refusal.Class == wechat.Unrecognised)
}

// convert returns the messages that say what a stored reply said, within room if it can.
func (r *reading) convert(ctx context.Context, rule Rule, from wechat.StoredReply, room int) ([]wechat.Reply, error) {
	var reply wechat.Reply
	var err error
	switch from.Type {
	case wechat.StoredText:
		if reply.Text = tidy(from.Content); reply.Text == "" {
			err = unconvertible{fault.Say("takeover.empty", "it is empty")}
		}
	case wechat.StoredImage:
		reply.Image, err = r.media(ctx, wechat.TypeImage, rule, from.Content)
	case wechat.StoredVoice:
		reply.Voice, err = r.media(ctx, wechat.TypeVoice, rule, from.Content)
	case wechat.StoredVideo:
		reply.Video, err = r.media(ctx, wechat.TypeVideo, rule, from.Content)
	case wechat.StoredNews:
		return r.articles(rule, from.News.Articles, room)
	default:
		err = unconvertible{fault.Say("takeover.api_cannot_send", "the API cannot send that type")}
	}
	if err != nil {
		return nil, err
	}
	return []wechat.Reply{reply}, nil
}

// media downloads what source names, since that lasts only three days, and returns its permanent id.
func (r *reading) media(ctx context.Context, kind string, rule Rule, source string) (string, error) {
	fetch := r.WeChat.Media
	if kind == wechat.TypeVideo && strings.Contains(source, "://") {
		fetch = r.WeChat.VideoAt
	}
	media, err := fetch(ctx, source)
	switch {
	case err != nil:
		return "", err
	case r.isDryRun:
		return digestOf(media.Data), nil
	}
	return r.keep(ctx, kind, cmp.Or(rule.Name, string(rule.Kind)), media)
}

// articles become a card each, as a message holds only one. Without room for that, they become a list of links.
func (r *reading) articles(rule Rule, articles []wechat.Article, room int) (replies []wechat.Reply, err error) {
	switch {
	case len(articles) == 0, slices.ContainsFunc(articles, func(a wechat.Article) bool { return a.URL == "" }):
		return nil, unconvertible{fault.Say("takeover.no_article_address", "WeChat gives no address for an article")}
	case len(articles) <= max(room, 1):
		for _, a := range articles {
			card := wechat.Card{Title: tidy(a.Title), Description: tidy(a.Digest), URL: a.URL, PicURL: a.CoverURL}
			replies = append(replies, wechat.Reply{Card: &card})
		}
		return replies, nil
	}
	r.note(fault.Say("takeover.articles_sent_list",
		"%s: its %d articles are sent as a list of links, as a message holds one card", rule.title(), len(articles)))
	plain := strings.NewReplacer("<", "＜", ">", "＞", `"`, "＂")
	for _, a := range articles {
		link := `<a href="` + strings.ReplaceAll(a.URL, `"`, "%22") + `">` + plain.Replace(tidy(a.Title)) + "</a>"
		if last := len(replies) - 1; last >= 0 && len(replies[last].Text+"\n\n"+link) <= wechat.MaxTextBytes {
			replies[last].Text += "\n\n" + link
		} else {
			replies = append(replies, wechat.Reply{Text: link})
		}
	}
	return replies, nil
}

func tidy(text string) string {
	return strings.TrimSpace(strings.NewReplacer("\r\n", "\n", "\x00", "").Replace(text))
}

// buttons returns the live buttons as the API would make them. One that cannot be made keeps the type
// that it had, so that a push sees it and does not drop it unasked. ours are the service's own.
func (r *reading) buttons(
	ctx context.Context, parent string, live []wechat.LiveButton, ours []wechat.Button,
) (buttons []wechat.Button, err error) {
	for _, from := range live {
		button, path := from.Button, parent+from.Button.Name
		switch {
		case len(from.Children) > 0:
			button.Children, err = r.buttons(ctx, path+"/", from.Children, ours)
		case from.Reply != nil:
			button, err = r.replyButton(ctx, path, from)
		case button.CheckAction() != nil:
			r.note(fault.Say("takeover.button_unconvertible",
				"button %q could not be converted: %v", path, button.CheckAction()))
		case button.IsClick() && !hasLeaf(ours, button, sameAction) && !strings.HasPrefix(button.Key, keyPrefix):
			rule := Rule{ID: buttonID(button.Key), Kind: Button, Name: path, Key: button.Key}
			r.rules = append(r.rules, candidate{Rule: rule})
		}
		if err != nil {
			return nil, err
		}
		buttons = append(buttons, button)
	}
	return buttons, nil
}

// keyPrefix begins the key of a button that the back office used to answer.
const keyPrefix = "ACCOUNT_"

func (r *reading) replyButton(ctx context.Context, path string, from wechat.LiveButton) (wechat.Button, error) {
	key := keyPrefix + r.identify(Button, path)
	rule, err := r.add(ctx, Rule{ID: buttonID(key), Kind: Button, Name: path, Key: key, IsOn: true}, *from.Reply)
	if err == nil && len(rule.Replies) == 0 && r.DB != nil {
		rule, err = r.Rule(ctx, rule.ID) // an earlier import or staff may have supplied its reply
	}
	if len(rule.Replies) == 0 && (err == nil || errors.Is(err, errNoRule)) {
		return from.Button, nil
	}
	return wechat.Button{Name: from.Button.Name, Key: key}, err
}
