package wechat

import (
	"context"
	"maps"

	"github.com/silenceper/wechat/v2/officialaccount/message"
)

const maxClientMsgIDBytes = 32

// Template is a template message.
type Template struct {
	To          string
	TemplateID  string
	URL         string            // opened by a tap on the message; optional
	ClientMsgID string            // at most 32 bytes; WeChat sends one id once within ten minutes
	Fields      map[string]string // each value as FitField returns it
}

// SendTemplate sends a template message and returns the id that its receipt will
// carry. Success means accepted, not delivered. The pacer, which may be nil, is
// passed before each request, including the retry after a token refresh.
func (c *Client) SendTemplate(ctx context.Context, tpl Template, pacer Pacer) (msgID int64, err error) {
	request, err := c.templateRequest(tpl)
	if err != nil {
		return 0, err
	}
	res, err := c.call(ctx, "/cgi-bin/message/template/send", request, pacer)
	if err != nil {
		return 0, err
	}
	if res.MsgID == 0 {
		return 0, &Error{Class: InDoubt, Message: "the answer has neither an error nor a msgid"}
	}
	return res.MsgID, nil
}

func (c *Client) templateRequest(t Template) (*message.TemplateMessage, error) {
	switch {
	case !ValidOpenID(t.To):
		return nil, notAnOpenID()
	case t.TemplateID == "":
		return nil, invalid("the template id is empty")
	case len(t.ClientMsgID) > maxClientMsgIDBytes:
		return nil, invalid("client_msg_id exceeds %d bytes", maxClientMsgIDBytes)
	case len(t.Fields) == 0:
		return nil, invalid("the template message has no fields")
	}
	checked := c.lastFields.Load()
	if checked == nil || !maps.Equal(checked.values, t.Fields) {
		var err error
		if checked, err = checkFields(t.Fields); err != nil {
			return nil, err
		}
		c.lastFields.Store(checked)
	}
	return &message.TemplateMessage{
		ToUser: t.To, TemplateID: t.TemplateID, URL: t.URL, ClientMsgID: t.ClientMsgID, Data: checked.data,
	}, nil
}

// checkedFields are a template's fields that have passed checkFields. They never change.
type checkedFields struct {
	values map[string]string
	data   map[string]*message.TemplateDataItem
}

func checkFields(values map[string]string) (*checkedFields, error) {
	data := make(map[string]*message.TemplateDataItem, len(values))
	for key, value := range values {
		fitted, err := FitField(key, value)
		if err != nil {
			return nil, invalid("%v", err)
		}
		if fitted != value {
			return nil, invalid("template field %s: the value is not fitted to type %s", key, FieldType(key))
		}
		data[key] = &message.TemplateDataItem{Value: value}
	}
	return &checkedFields{values: maps.Clone(values), data: data}, nil
}

func notAnOpenID() *Error { return &Error{Class: BadUser, Message: "the recipient is not an openid"} }
