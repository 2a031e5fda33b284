package compliance

import (
	"cmp"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"text/template"

	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
	"wxadvisor/templates"
	"wxadvisor/wechat"
)

// pageLinkBytes is the room kept in a text for the link to its page, besides the public URL.
const pageLinkBytes = 120

// ErrNoTemplate means that the account has no message template configured.
var ErrNoTemplate error = fault.Say("no_template", "wechat.templates.strategy is not configured")

// noMarkup keeps WeChat from making a link of an <a> in words that quote a feed or a follower.
var noMarkup = strings.NewReplacer("<", "＜", ">", "＞")

// Template is the account's message template.
type Template struct {
	ID string
	// Fields holds a text/template over Card for each of the template's keys.
	Fields map[string]string
}

// Wording words drafts in the firm's templates, within WeChat's limits.
type Wording struct {
	texts      *template.Template
	fields     map[string]*template.Template
	templateID string
	firm       Firm
	contacts   []*regexp.Regexp
	publicURL  string
}

// NewWording reads messages/*.txt from files.
func NewWording(files fs.FS, account Template, firm Firm, publicURL string) (w *Wording, err error) {
	w = &Wording{fields: map[string]*template.Template{}, templateID: account.ID, firm: firm, publicURL: publicURL}
	w.contacts = firm.contactPatterns()
	if w.texts, err = template.New("").Funcs(templates.Funcs()).ParseFS(files, "messages/*.txt"); err != nil {
		return nil, err
	}
	for key, text := range account.Fields {
		if w.fields[key], err = template.New(key).Parse(text); err != nil {
			return nil, fmt.Errorf("wechat.templates.strategy.fields.%s: %w", key, err)
		}
	}
	return w, nil
}

// HasTemplate reports whether template messages can be sent.
func (w *Wording) HasTemplate() bool { return w.templateID != "" }

// Words is a draft as it would read. It can be shown to staff, but not sent.
type Words struct {
	// Fields are a template message's, and Text is any other's.
	Fields map[string]string `json:"fields,omitempty"`
	Text   string            `json:"text"`

	templateID string
	rich       *wechat.Reply // Text is then its rendition
}

// Word returns a draft's words on a route. The error may be ErrNoTemplate.
func (w *Wording) Word(route Route, draft Draft) (Words, error) {
	if draft.Rich != nil {
		return w.rich(route, draft)
	}
	if route.Channel == model.ChannelTemplate {
		return w.card(draft.Card)
	}
	text, err := w.text(draft, cmp.Or(route.MaxBytes, wechat.MaxTextBytes))
	return Words{Text: text}, err
}

// Render returns the words of messages/NAME.txt, uncut.
func (w *Wording) Render(name string, data any) (string, error) {
	var text strings.Builder
	err := w.texts.ExecuteTemplate(&text, name+".txt", struct {
		Firm Firm
		Data any
	}{w.firm, data})
	return strings.TrimSpace(text.String()), err
}

// text fits a draft and its link into room bytes. The body is shortened, never the risk notice.
func (w *Wording) text(draft Draft, room int) (_ string, err error) {
	var notice string
	if draft.RiskNotice != nil {
		if notice, err = w.Render("risk_notice", draft.RiskNotice); err != nil {
			return "", err
		}
		notice = "\n\n" + notice
	}
	if room -= len(notice) + len(draft.Link.anchor()); draft.Page != nil {
		room -= pageLinkBytes + len(w.publicURL)
	}
	for data, leftOut := draft.Data, 1; ; leftOut++ {
		body, err := w.Render(draft.Template, data)
		if err != nil {
			return "", err
		}
		if draft.Page != nil || draft.Link.URL != "" {
			body = noMarkup.Replace(body)
		}
		shorter := false
		if len(body) > room && draft.Shorten != nil {
			data, shorter = draft.Shorten(leftOut)
		}
		if !shorter {
			return wechat.CutBytes(body, room) + notice, nil
		}
	}
}

func (w *Wording) card(card Card) (Words, error) {
	if !w.HasTemplate() {
		return Words{}, ErrNoTemplate
	}
	card.Firm = w.firm.Name
	words := Words{templateID: w.templateID, Fields: make(map[string]string, len(w.fields))}
	for key, field := range w.fields {
		var value strings.Builder
		err := field.Execute(&value, card)
		if err == nil {
			words.Fields[key], err = wechat.FitField(key, value.String())
		}
		if err != nil {
			return Words{}, fmt.Errorf("wechat.templates.strategy.fields.%s: %w", key, err)
		}
	}
	return words, nil
}
