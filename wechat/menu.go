package wechat

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
)

// The room in a menu.
const (
	MaxButtons  = 3
	MaxChildren = 5
)

const (
	maxNameBytes      = 16
	maxChildNameBytes = 60
	maxKeyBytes       = 128
	maxURLBytes       = 1024

	clickButton = "click"
	viewButton  = "view"
)

// Button is a menu entry: a group of Children, or an action with the fields that its Type needs.
// Its JSON is that of menu/create. The SDK's own type lacks some of the fields.
type Button struct {
	Type      string   `json:"type,omitempty" yaml:"type"` // click and view are inferred when it is empty
	Name      string   `json:"name" yaml:"name"`
	Key       string   `json:"key,omitempty" yaml:"key"` // sent back in the event
	URL       string   `json:"url,omitempty" yaml:"url"` // opened in WeChat's browser
	AppID     string   `json:"appid,omitempty" yaml:"appid"`
	PagePath  string   `json:"pagepath,omitempty" yaml:"pagepath"`
	MediaID   string   `json:"media_id,omitempty" yaml:"media_id"`
	ArticleID string   `json:"article_id,omitempty" yaml:"article_id"`
	Children  []Button `json:"sub_button,omitempty" yaml:"sub_button"`
}

// CreateMenu validates buttons and replaces the account's menu with them.
func (c *Client) CreateMenu(ctx context.Context, buttons []Button) error {
	if err := ValidateMenu(buttons); err != nil {
		return invalid("%v", err)
	}
	request := struct {
		Buttons []Button `json:"button"`
	}{Typed(buttons)}
	_, err := c.call(ctx, "/cgi-bin/menu/create", request, nil)
	return err
}

// ValidateMenu checks a menu against WeChat's limits. The error names the first
// button at fault and the limit it breaks.
func ValidateMenu(buttons []Button) error {
	if len(buttons) == 0 || len(buttons) > MaxButtons {
		return fmt.Errorf("the menu has %d top-level buttons; it needs 1 to %d", len(buttons), MaxButtons)
	}
	for i, button := range buttons {
		if err := button.validate(maxNameBytes); err != nil {
			return fmt.Errorf("menu button %d %q: %w", i+1, button.Name, err)
		}
		for j, child := range button.Children {
			err := child.validate(maxChildNameBytes)
			if len(child.Children) > 0 {
				err = errors.New("has sub_button, but a menu has at most 2 levels")
			}
			if err != nil {
				return fmt.Errorf("menu button %d.%d %q: %w", i+1, j+1, child.Name, err)
			}
		}
	}
	return nil
}

func (b Button) validate(nameLimit int) error {
	switch {
	case strings.TrimSpace(b.Name) == "":
		return errors.New("has no name")
	case len(b.Name) > nameLimit:
		return fmt.Errorf("the name has %d bytes; the limit is %d (a Chinese character takes 3)", len(b.Name), nameLimit)
	case len(b.Children) > MaxChildren:
		return fmt.Errorf("has %d sub-buttons; the limit is %d", len(b.Children), MaxChildren)
	case len(b.Children) == 0:
		return b.CheckAction()
	case b.Type != "" || b.Key != "" || b.URL != "":
		return errors.New("has sub_button, so it takes no type, key or url")
	}
	return nil
}

// CheckAction returns why menu/create would refuse what a button without children does, or nil.
func (b Button) CheckAction() error {
	switch {
	case len(b.Key) > maxKeyBytes:
		return fmt.Errorf("the key has %d bytes; the limit is %d", len(b.Key), maxKeyBytes)
	case len(b.URL) > maxURLBytes:
		return fmt.Errorf("the url has %d bytes; the limit is %d", len(b.URL), maxURLBytes)
	}
	if _, ok := parseWebURL(b.URL); b.URL != "" && !ok {
		return errors.New("the url must be an absolute http or https address")
	}
	needs := func(isGiven bool, fields string) error {
		if isGiven {
			return nil
		}
		return fmt.Errorf("type is %q, which needs %s", b.Type, fields)
	}
	switch b.Type {
	case "", clickButton, viewButton:
		if (b.Key == "") == (b.URL == "") {
			return errors.New("needs exactly one of key, url and sub_button")
		}
		if b.Type != "" && b.Type != b.inferredType() {
			return fmt.Errorf("type is %q; a button with a key is %q and one with a url is %q",
				b.Type, clickButton, viewButton)
		}
		return nil
	case "scancode_push", "scancode_waitmsg", "pic_sysphoto", "pic_photo_or_album", "pic_weixin", "location_select":
		return needs(b.Key != "", "key")
	case "miniprogram":
		return needs(b.AppID != "" && b.PagePath != "" && b.URL != "", "appid, pagepath and url")
	case "media_id", "view_limited":
		return needs(b.MediaID != "", "media_id")
	case "article_id", "article_view_limited":
		return needs(b.ArticleID != "", "article_id")
	}
	return fmt.Errorf("type is %.40q, which the API cannot make", b.Type)
}

// IsClick reports whether tapping the button sends a CLICK event, which awaits a reply.
func (b Button) IsClick() bool { return b.Type == clickButton || b.Type == "" && b.Key != "" }

func (b Button) inferredType() string {
	switch {
	case b.Key != "":
		return clickButton
	case b.URL != "":
		return viewButton
	}
	return ""
}

// Typed returns a copy of buttons in which every action has its type, and every empty list is nil.
func Typed(buttons []Button) (typed []Button) {
	for _, b := range buttons {
		if b.Children = Typed(b.Children); b.Type == "" {
			b.Type = b.inferredType()
		}
		typed = append(typed, b)
	}
	return typed
}

// SameMenu reports whether two lists have the same buttons in the same places.
func SameMenu(a, b []Button) bool { return reflect.DeepEqual(Typed(a), Typed(b)) }
