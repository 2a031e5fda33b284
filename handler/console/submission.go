package console

import (
	"cmp"
	"encoding/base64"
	"maps"
	"net/http"
	"net/url"
	"slices"
)

// The hidden fields that the console itself adds to forms.
const (
	tokenField = "csrf"
	// pageField is the address of the page that a form is on. A Referer may be that of an earlier POST.
	pageField = "_page"
	// heldField carries a submission through the login form, with its action and what it withheld.
	heldField     = "_held"
	actionField   = "_action"
	withheldField = "_withheld"
)

// secretFields are never written into a page. A test checks that every password input is here.
var secretFields = []string{tokenField, "password", "again", "current"}

// untypedFields are filled in by pages and not by people, so they are not worth showing.
var untypedFields = append([]string{
	"previewed", "token", "next", "step", "file", "id", "ids", "written", seenCustomerField, seenOpenIDField, warningsField,
}, stateFields...)

// submission is a form as it was sent.
type submission struct {
	// action is a path, and page is an address inside the console or else "".
	method, action, page string
	// values has no secret. withheld names the secrets that were typed and the files that were chosen.
	values   url.Values
	withheld []string
	// isCut is set if values may lack the end of the form.
	isCut bool
}

// origin returns the address of the page that the request's form or link was on, or else "".
func (r *request) origin() string {
	return ownAddress(cmp.Or(r.value(pageField), r.gin.Request.Referer()))
}

func (r *request) submission() submission {
	req := r.gin.Request
	s, sent := submission{method: req.Method, action: req.URL.Path, page: r.origin(), values: url.Values{}}, req.PostForm
	s.isCut = r.isCut
	if req.Method == http.MethodGet {
		sent = req.URL.Query()
	}
	for name, values := range sent {
		for _, value := range values {
			if !slices.Contains(secretFields, name) {
				s.values.Add(name, clean(value))
			} else if value != "" {
				s.withheld = append(s.withheld, name)
			}
		}
	}
	if s.withheld = append(s.withheld, r.fileFields...); req.MultipartForm != nil {
		s.withheld = slices.AppendSeq(s.withheld, maps.Keys(req.MultipartForm.File))
	}
	return s
}

// typed returns the texts that somebody entered, but for the fields named in except.
func (s submission) typed(except []string) (texts []string) {
	for _, name := range slices.Sorted(maps.Keys(s.values)) {
		if !slices.Contains(untypedFields, name) && !slices.Contains(except, name) {
			texts = append(texts, s.values[name]...)
		}
	}
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" || text == tickedValue })
}

// encode returns the value of a heldField.
func (s submission) encode() string {
	values := maps.Clone(s.values)
	values.Set(actionField, s.action)
	values.Set(pageField, s.page)
	values[withheldField] = s.withheld
	return base64.RawURLEncoding.EncodeToString([]byte(values.Encode()))
}

// held returns the submission that the login form has carried, if there is one.
func (r *request) held() (_ submission, found bool) {
	query, badText := base64.RawURLEncoding.DecodeString(r.gin.PostForm(heldField))
	values, badQuery := url.ParseQuery(string(query))
	s := submission{method: http.MethodPost, action: values.Get(actionField), page: ownAddress(values.Get(pageField)), values: values}
	s.withheld = values[withheldField]
	values.Del(withheldField)
	values.Del(actionField)
	return s, badText == nil && badQuery == nil && s.action != ""
}
