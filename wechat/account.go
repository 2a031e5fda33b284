package wechat

import (
	"context"
	"net/http"
	"net/url"
	"regexp"

	"github.com/silenceper/wechat/v2/officialaccount/message"
)

const codeNoMenu = 46003

// templateKey finds a key in a template's content, as in 时间:{{time3.DATA}}.
var templateKey = regexp.MustCompile(`\{\{\s*(\w+)\.DATA\s*\}\}`)

// AccountTemplate is a message template that the account has.
type AccountTemplate struct {
	ID, Title string
	Keys      []string // in the order shown
}

// TemplateQuota is WeChat's count of today's template messages, from all of the account's systems.
type TemplateQuota struct {
	Limit int `json:"daily_limit"`
	Used  int `json:"used"`
}

// accountResult holds the answers about the account's settings. A nil field was missing.
type accountResult struct {
	Templates []message.TemplateItem `json:"template_list"`
	Quota     *TemplateQuota         `json:"quota"`
	Menu      *struct {
		Buttons []Button `json:"button"`
	} `json:"menu"`
}

// Authenticate obtains an access token as any call would, without invalidating the current one.
func (c *Client) Authenticate(ctx context.Context) error {
	_, err := c.tokens.get(ctx)
	return err
}

// Templates returns the account's message templates.
func (c *Client) Templates(ctx context.Context) ([]AccountTemplate, error) {
	res, err := c.authorised(ctx, http.MethodGet, "/cgi-bin/template/get_all_private_template", url.Values{}, nil, nil)
	if err != nil {
		return nil, err
	}
	if res.Templates == nil {
		return nil, unreadable()
	}
	templates := make([]AccountTemplate, len(res.Templates))
	for i, item := range res.Templates {
		templates[i] = AccountTemplate{ID: item.TemplateID, Title: item.Title}
		for _, match := range templateKey.FindAllStringSubmatch(item.Content, -1) {
			templates[i].Keys = append(templates[i].Keys, match[1])
		}
	}
	return templates, nil
}

// TemplateQuota returns today's quota of template messages.
func (c *Client) TemplateQuota(ctx context.Context) (TemplateQuota, error) {
	request := struct {
		Path string `json:"cgi_path"`
	}{"/cgi-bin/message/template/send"}
	res, err := c.call(ctx, "/cgi-bin/openapi/quota/get", request, nil)
	if err != nil {
		return TemplateQuota{}, err
	}
	if res.Quota == nil {
		return TemplateQuota{}, unreadable()
	}
	return *res.Quota, nil
}

// Menu returns the menu last created through the API, or none.
func (c *Client) Menu(ctx context.Context) ([]Button, error) {
	res, err := c.authorised(ctx, http.MethodGet, "/cgi-bin/menu/get", url.Values{}, nil, nil)
	switch {
	case CodeOf(err) == codeNoMenu:
		return nil, nil
	case err != nil:
		return nil, err
	case res.Menu == nil:
		return nil, unreadable()
	}
	return res.Menu.Buttons, nil
}
