package wechat

import (
	"encoding/xml"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The elements of a callback that are read. All others are skipped.
var knownElements = []string{
	"ToUserName", "FromUserName", "CreateTime", "MsgType", "Encrypt", "Event", "EventKey",
	"Status", "MsgID", "MsgId", "Content", "Recognition", "OpenID", "RevokeInfo",
	"bizmsgmenuid", "MediaId", "PicUrl", "Title", "Description", "Url", "Label",
}

const (
	maxKindBytes     = 64   // MsgType and Event
	maxEventKeyBytes = 2048 // a VIEW event's key is a URL
	maxStatusBytes   = 128
)

// errNotXML replaces the parser's own error, which may quote the body.
var errNotXML = fmt.Errorf("%w: it is not a well-formed <xml> document", ErrMalformed)

// document holds the raw text of a callback's top-level elements, by name.
type document map[string]string

// followersText opens an element with a follower's own words, which WeChat does not escape.
var followersText = regexp.MustCompile(`<(Content|Recognition|Title|Description|Label)><!\[CDATA\[`)

// asCharacterData also reads the standard way of putting ]]> into a CDATA section.
var asCharacterData = strings.NewReplacer("]]]]><![CDATA[>", "]]&gt;", "&", "&amp;", "<", "&lt;", ">", "&gt;")

// escapeFollowersText keeps a ]]> that a follower typed from ending their text, which runs
// to the last end tag of its element.
func escapeFollowersText(src string) string {
	if !strings.Contains(src, "<MsgId>") && !strings.Contains(src, "<Content>") {
		return src // only messages have those, and searching every receipt would be slow
	}
	var escaped strings.Builder
	for at := followersText.FindStringSubmatchIndex(src); at != nil; at = followersText.FindStringSubmatchIndex(src) {
		name := src[at[2]:at[3]]
		length := strings.LastIndex(src[at[1]:], "]]></"+name+">")
		if length < 0 {
			break
		}
		escaped.WriteString(src[:at[0]] + "<" + name + ">" + asCharacterData.Replace(src[at[1]:at[1]+length]))
		src = src[at[1]+length+len("]]>"):]
	}
	return escaped.String() + src
}

// parseDocument reads a callback's XML. It refuses a repeated element, which could pass for another sender's.
func parseDocument(src string) (document, error) {
	decoder := xml.NewDecoder(strings.NewReader(strings.Map(replaceForbidden, escapeFollowersText(src))))
	doc := document{}
	var name string // of the top-level element being read
	for depth := 0; ; {
		token, err := decoder.Token()
		if err != nil {
			return nil, errNotXML
		}
		switch token := token.(type) {
		case xml.StartElement:
			if depth++; depth == 1 && token.Name.Local != "xml" {
				return nil, errNotXML
			}
			if depth == 2 {
				name = token.Name.Local
				if _, seen := doc[name]; seen && slices.Contains(knownElements, name) {
					return nil, fmt.Errorf("%w: %s appears twice", ErrMalformed, name)
				}
				doc[name] = ""
			}
		case xml.CharData:
			if depth == 2 {
				doc[name] += string(token)
			}
		case xml.EndElement:
			if depth--; depth == 0 {
				return doc, nil
			}
		}
	}
}

// replaceForbidden turns a character that followers can type but XML forbids into DEL,
// which cleanText drops later. Deleting it now could join its neighbours into markup.
func replaceForbidden(r rune) rune {
	if r != '\r' && isUnprintable(r) {
		return '\x7f'
	}
	return r
}

// event validates the document and converts it.
func (d document) event() (Event, error) {
	e := Event{
		To:          d.word("ToUserName"),
		From:        d.word("FromUserName"),
		MsgType:     d.word("MsgType"),
		Event:       d.word("Event"),
		EventKey:    cleanText(d["EventKey"]),
		Content:     cleanText(d["Content"]),
		Recognition: cleanText(d["Recognition"]),
		Status:      CutBytes(d.word("Status"), maxStatusBytes),
		OpenID:      d.word("OpenID"),
		RevokeInfo:  d.word("RevokeInfo"),
	}
	if e.MsgType != TypeEvent {
		e.Event = ""
		d.readAttachments(&e)
	}
	var timeOK, msgIDOK, templateMsgIDOK bool
	e.CreateTime, timeOK = d.number("CreateTime")
	e.MsgID, msgIDOK = d.number("MsgId")
	e.TemplateMsgID, templateMsgIDOK = d.number("MsgID")

	for _, check := range [...]struct {
		element string
		ok      bool
	}{
		{"FromUserName", ValidOpenID(e.From)},
		{"CreateTime", timeOK && e.CreateTime > 0},
		{"MsgType", e.MsgType != "" && len(e.MsgType) <= maxKindBytes},
		{"Event", len(e.Event) <= maxKindBytes},
		{"EventKey", len(e.EventKey) <= maxEventKeyBytes},
		{"OpenID", ValidOpenID(e.User()) && len(e.OpenID) <= maxOpenIDBytes},
		{"MsgId", msgIDOK},
		{"MsgID", templateMsgIDOK},
	} {
		if !check.ok {
			return Event{}, fmt.Errorf("%w: %s is missing, too long or invalid", ErrMalformed, check.element)
		}
	}
	return e, nil
}

// readAttachments reads what a message carries besides a text.
func (d document) readAttachments(e *Event) {
	if e.MsgType == TypeText {
		e.MenuChoice = d.word("bizmsgmenuid")
		return
	}
	e.MediaID, e.PicURL, e.URL = d.word("MediaId"), d.word("PicUrl"), d.word("Url")
	e.Title, e.Description, e.Label = d.word("Title"), d.word("Description"), d.word("Label")
}

func (d document) word(element string) string { return strings.TrimSpace(cleanText(d[element])) }

// number reads an absent element as 0.
func (d document) number(element string) (int64, bool) {
	text := d.word(element)
	if text == "" {
		return 0, true
	}
	n, err := strconv.ParseInt(text, 10, 64)
	return n, err == nil
}
