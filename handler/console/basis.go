package console

import "net/url"

// storedField is a field of a form, with the text that it has when the form is opened.
type storedField struct{ name, label, text string }

// basis is what a form was filled from. The form carries it, as {{template "basis" BASIS}}, and its
// handler passes the field "version" to the use case. If that returns a conflict, so does the
// handler: the form then comes back merged with what is stored, under a list of the changes.
type basis struct {
	Version string
	// Opened is the text that each field had, as a query.
	Opened string
	fields []storedField
	// isOneWhole keeps a colleague's fields from being mixed with the user's, which all stay as they were sent.
	isOneWhole bool
}

// fieldChange is a field that somebody else has changed. Yours is nil unless the user wanted something else.
type fieldChange struct {
	Label    string
	Was, Now fieldText
	Yours    *fieldText
}

// fieldText is a field's text, with its name so that a page can word it.
type fieldText struct{ Name, Text string }

// basisOf returns the basis of a form whose stored version and fields are given. Only a GET handler calls it.
func (r *request) basisOf(current string, fields []storedField) basis {
	return r.open(basis{Version: current, fields: fields})
}

// wholeBasisOf is basisOf for fields that make sense only together.
func (r *request) wholeBasisOf(current string, fields []storedField) basis {
	return r.open(basis{Version: current, fields: fields, isOneWhole: true})
}

func (r *request) open(b basis) basis {
	stored := url.Values{}
	for _, f := range b.fields {
		stored.Set(f.name, clean(f.text))
	}
	b.Opened = stored.Encode()
	if r.drawing != nil {
		r.drawing.bases = append(r.drawing.bases, b)
	}
	return b
}

// merge moves a form that was opened earlier onto this basis, and returns what has changed since. Each
// field that the user left alone takes the colleague's text, so that saving again undoes none of it unawares.
func (b basis) merge(sent url.Values) (changes []fieldChange) {
	opened, _ := url.ParseQuery(sent.Get("opened")) // what cannot be read is not compared
	for _, f := range b.fields {
		was, now, typed := opened.Get(f.name), clean(f.text), sent.Get(f.name)
		if !opened.Has(f.name) || was == now {
			continue
		}
		change := fieldChange{Label: f.label, Was: fieldText{f.name, was}, Now: fieldText{f.name, now}}
		if typed == was && !b.isOneWhole {
			sent.Set(f.name, now)
		} else if typed != now {
			change.Yours = &fieldText{f.name, typed}
		}
		changes = append(changes, change)
	}
	sent.Set("version", b.Version)
	sent.Set("opened", b.Opened)
	return changes
}
