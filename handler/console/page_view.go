package console

import (
	"fmt"
	"html/template"
	"net/http"
	"strings"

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

// Entered returns a field of the submitted form or, if that has none, the stored value.
func (v view) Entered(name string, stored any) string {
	if typed := v.request.given(name); typed != nil && v.IsForm() {
		return *typed
	}
	return fmt.Sprint(stored)
}

// Query returns "?" and this page's query, with names set to values. An empty value removes its name.
func (v view) Query(namesAndValues ...any) template.URL {
	query := v.request.gin.Request.URL.Query()
	query.Del("lang")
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

// navItem is an entry of the sidebar.
type navItem struct {
	Path, Label, Icon string
	// Badge counts what waits there, if anything does.
	Badge   string
	Current bool
}

// Nav returns the sidebar's entries that the user may open.
func (v view) Nav() (items []navItem) {
	for _, entry := range [][3]string{
		{"overview", "概览", "Overview"}, {"inbox", "会话", "Inbox"},
		{"pushes", "推送", "Pushes"}, {"unreached", "未触达", "Unreached"},
		{"followers", "关注者", "Followers"}, {"audiences", "客群", "Audiences"},
		{"views", "观点", "Views"}, {"portfolios", "投顾组合", "Portfolios"}, {"reviews", "审核", "Reviews"},
		{"replies", "自动回复", "Replies"},
		{"backcheck", "回测", "Back-check"}, {"research", "研究", "Research"}, {"jobs", "任务", "Jobs"},
		{"audit", "审计", "Audit"}, {"staff", "员工", "Staff"},
	} {
		if section := "/" + entry[0]; v.CanGet(section) {
			items = append(items, navItem{
				Path: root + section, Label: v.request.t(entry[1], entry[2]), Icon: entry[0],
				Current: strings.HasPrefix(v.request.route.path, section), Badge: v.badge(entry[0]),
			})
		}
	}
	return items
}

// maxBadge keeps a large backlog from slowing every page.
const maxBadge = 999

func (v view) badge(section string) string {
	switch {
	case section != "inbox" || v.waiting == 0:
		return ""
	case v.waiting > maxBadge:
		return fmt.Sprint(maxBadge, "+")
	}
	return fmt.Sprint(v.waiting)
}
