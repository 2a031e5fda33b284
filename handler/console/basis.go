package console

import (
	"net/url"

	"wxadvisor/internal/platform/version"
)

// storedField is a field of a form, with the text that it has when the form is opened.
type storedField struct{ name, label, text string }

// basis is what a form was filled from. The form carries it, as {{template "basis" BASIS}}, and its
// handler passes the field "version" to the use case.
type basis struct {
	Version string
	// Opened is the text that each field had, as a query.
	Opened string
	// IsRefused says that this form was just submitted, and is shown again.
	IsRefused bool
	// Changes are what somebody else has saved since it was opened.
	Changes []fieldChange
}

// fieldChange is a field that somebody else has changed. Yours is nil unless the user wanted something else.
type fieldChange struct {
	Label    string
	Was, Now fieldText
	Yours    *fieldText
}

// fieldText is a field's text, with its name so that a page can word it.
type fieldText struct{ Name, Text string }

// basisOf returns the basis of a form whose stored version and fields are given. refusal is
// nil unless that form was just refused. After a conflict, each field that the user left alone
// takes the colleague's text in the request, so that saving again undoes none of it unawares.
// Call it before reading the fields to show.
func (r *request) basisOf(current string, fields []storedField, refusal error) basis {
	if refusal != nil && !version.IsConflict(refusal) {
		return basis{Version: r.value("version"), Opened: r.value("opened"), IsRefused: true}
	}
	b, stored := basis{Version: current, IsRefused: refusal != nil}, url.Values{}
	opened, _ := url.ParseQuery(r.value("opened")) // what cannot be read is not compared
	for _, f := range fields {
		was, now, typed := opened.Get(f.name), clean(f.text), r.value(f.name)
		if stored.Set(f.name, now); !b.IsRefused || !opened.Has(f.name) || was == now {
			continue
		}
		change := fieldChange{Label: f.label, Was: fieldText{f.name, was}, Now: fieldText{f.name, now}}
		if typed == was {
			r.gin.Request.Form.Set(f.name, now)
			r.gin.Request.PostForm.Set(f.name, now)
		} else if typed != now {
			change.Yours = &fieldText{f.name, typed}
		}
		b.Changes = append(b.Changes, change)
	}
	b.Opened = stored.Encode()
	return b
}
