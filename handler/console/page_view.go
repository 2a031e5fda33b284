package console

import (
	"fmt"
	"html/template"
	"net/http"

	"wxadvisor/internal/access/staff"
	"wxadvisor/internal/delivery"
)

// view is what a template is given. A page's own data is in Data.
type view struct {
	Data    any
	Member  staff.Member
	Firm    string
	CSRF    string
	Flash   flash
	Sending delivery.Switch
	// waiting counts the conversations that need a person, up to one more than maxBadge.
	waiting int
	request *request
}

// CanGet reports whether the user may open the route declared with the path.
func (v view) CanGet(path string) bool {
	return v.request.console.allows(v.Member.Actor(), http.MethodGet, path)
}

// CanPost reports whether the user may submit to the route declared with the path.
func (v view) CanPost(path string) bool {
	return v.request.console.allows(v.Member.Actor(), http.MethodPost, path)
}

// Value returns a field of the query or of the submitted form.
func (v view) Value(name string) string { return v.request.value(name) }

// Query returns "?" and this page's query, with names set to values. An empty value removes its name.
func (v view) Query(namesAndValues ...any) template.URL {
	query := v.request.gin.Request.URL.Query()
	query.Del("lang")
	query.Del(pageField)
	for i := 0; i+1 < len(namesAndValues); i += 2 {
		name, value := fmt.Sprint(namesAndValues[i]), fmt.Sprint(namesAndValues[i+1])
		if query.Del(name); value != "" {
			query.Set(name, value)
		}
	}
	return template.URL("?" + query.Encode()) //nolint:gosec // Encode has escaped it
}

// IsDemo reports whether the data is simulated.
func (v view) IsDemo() bool { return v.request.console.IsDemo }

// IsForm reports whether the page answers a form, and so has no address to come back to.
func (v view) IsForm() bool { return v.request.route.method != http.MethodGet }

// Page returns the address of this page or, if it answers a form, of the page on which that began.
func (v view) Page() string {
	if v.IsForm() {
		return v.request.origin()
	}
	return v.request.gin.Request.URL.RequestURI()
}
