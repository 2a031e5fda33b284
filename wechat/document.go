package wechat

import (
	"encoding/xml"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// The elements of a callback that are read. All others are skipped.
const (
	tagTo = iota
	tagFrom
	tagCreateTime
	tagMsgType
	tagEncrypt
	tagEvent
	tagEventKey
	tagStatus
	tagTemplateMsgID
	tagMsgID
	tagContent
	tagRecognition
	tagOpenID
	tagRevokeInfo
	tagCount
)

var tagNames = [tagCount]string{
	tagTo: "ToUserName", tagFrom: "FromUserName", tagCreateTime: "CreateTime", tagMsgType: "MsgType",
	tagEncrypt: "Encrypt", tagEvent: "Event", tagEventKey: "EventKey", tagStatus: "Status",
	tagTemplateMsgID: "MsgID", tagMsgID: "MsgId", tagContent: "Content", tagRecognition: "Recognition",
	tagOpenID: "OpenID", tagRevokeInfo: "RevokeInfo",
}

const (
	maxKindBytes     = 64   // MsgType and Event
	maxEventKeyBytes = 2048 // a VIEW event's key is a URL
	maxStatusBytes   = 128
)

// document holds the raw text of a callback's top-level elements, by tag.
type document [tagCount]string

// parseDocument reads a callback's XML. Receipts come by the hundred thousand
// and encoding/xml would be most of their cost, so it reads only what the
// scanner declines.
func parseDocument(src string) (document, error) {
	if doc, ok := scanDocument(src); ok {
		return doc, nil
	}
	return decodeDocument(src)
}

// collector fills a document.
type collector struct {
	doc  document
	seen [tagCount]bool
}

// add reports false for a repeated element. That is how text that breaks out of
// its CDATA section would try to pass for another sender.
func (c *collector) add(name, text string) bool {
	tag := slices.Index(tagNames[:], name)
	if tag < 0 {
		return true
	}
	repeated := c.seen[tag]
	c.doc[tag], c.seen[tag] = text, true
	return !repeated
}

// scanDocument reads the form WeChat nearly always sends: <xml> around flat
// elements, each holding one CDATA section or text without entities. It declines
// everything else, and agrees with decodeDocument on whatever it accepts.
func scanDocument(src string) (document, bool) {
	var c collector
	rest, ok := strings.CutPrefix(src, "<xml>")
	for ok {
		rest = strings.TrimLeft(rest, " \t\r\n")
		if strings.HasPrefix(rest, "</xml>") {
			return c.doc, true
		}
		var name, text string
		name, text, rest, ok = scanElement(rest)
		ok = ok && c.add(name, text)
	}
	return document{}, false
}

func scanElement(src string) (name, text, rest string, ok bool) {
	if rest, ok = strings.CutPrefix(src, "<"); !ok {
		return "", "", "", false
	}
	if name, rest, ok = strings.Cut(rest, ">"); !ok || !isSimpleName(name) {
		return "", "", "", false
	}
	if section, isCDATA := strings.CutPrefix(rest, "<![CDATA["); isCDATA {
		text, rest, ok = strings.Cut(section, "]]></")
		ok = ok && !strings.Contains(text, "]]>")
	} else {
		text, rest, ok = strings.Cut(rest, "</")
		ok = ok && !strings.ContainsAny(text, "<&]")
	}
	closing, rest, closed := strings.Cut(rest, ">")
	// XML rewrites carriage returns, which is left to the full parser.
	return name, text, rest, ok && closed && closing == name && !strings.Contains(text, "\r")
}

func isSimpleName(name string) bool {
	for i := range len(name) {
		if !isLetter(name[i]) && name[i] != '_' {
			return false
		}
	}
	return name != ""
}

// decodeDocument reads any well-formed callback.
func decodeDocument(src string) (document, error) {
	// Followers can type characters that XML forbids. DEL stands in for them until
	// cleanText drops it: deleting them here could join their neighbours into markup.
	src = strings.Map(func(r rune) rune {
		if r != '\r' && isUnprintable(r) {
			return '\x7f'
		}
		return r
	}, src)
	var root struct {
		XMLName  xml.Name `xml:"xml"`
		Elements []struct {
			XMLName xml.Name
			Text    string `xml:",chardata"`
		} `xml:",any"`
	}
	if xml.NewDecoder(strings.NewReader(src)).Decode(&root) != nil {
		// The parser's own error may quote the body.
		return document{}, fmt.Errorf("%w: it is not a well-formed <xml> document", ErrMalformed)
	}
	var c collector
	for _, element := range root.Elements {
		if !c.add(element.XMLName.Local, element.Text) {
			return document{}, fmt.Errorf("%w: %s appears twice", ErrMalformed, element.XMLName.Local)
		}
	}
	return c.doc, nil
}

// event validates the document and converts it.
func (d *document) event() (Event, error) {
	e := Event{
		From:        d.word(tagFrom),
		MsgType:     d.word(tagMsgType),
		Event:       d.word(tagEvent),
		EventKey:    cleanText(d[tagEventKey]),
		Content:     cleanText(d[tagContent]),
		Recognition: cleanText(d[tagRecognition]),
		Status:      CutBytes(d.word(tagStatus), maxStatusBytes),
		OpenID:      d.word(tagOpenID),
		RevokeInfo:  d.word(tagRevokeInfo),
	}
	var timeOK, msgIDOK, templateMsgIDOK bool
	e.CreateTime, timeOK = d.number(tagCreateTime)
	e.MsgID, msgIDOK = d.number(tagMsgID)
	e.TemplateMsgID, templateMsgIDOK = d.number(tagTemplateMsgID)

	for _, check := range [...]struct {
		tag int
		ok  bool
	}{
		{tagFrom, ValidOpenID(e.From)},
		{tagCreateTime, timeOK && e.CreateTime > 0},
		{tagMsgType, e.MsgType != "" && len(e.MsgType) <= maxKindBytes},
		{tagEvent, len(e.Event) <= maxKindBytes},
		{tagEventKey, len(e.EventKey) <= maxEventKeyBytes},
		{tagOpenID, ValidOpenID(e.User()) && len(e.OpenID) <= maxOpenIDBytes},
		{tagMsgID, msgIDOK},
		{tagTemplateMsgID, templateMsgIDOK},
	} {
		if !check.ok {
			return Event{}, fmt.Errorf("%w: %s is missing, too long or invalid", ErrMalformed, tagNames[check.tag])
		}
	}
	return e, nil
}

func (d *document) word(tag int) string { return strings.TrimSpace(cleanText(d[tag])) }

// number reads an absent element as 0.
func (d *document) number(tag int) (int64, bool) {
	text := d.word(tag)
	if text == "" {
		return 0, true
	}
	n, err := strconv.ParseInt(text, 10, 64)
	return n, err == nil
}
