package console

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"wxadvisor/internal/account"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/follower/audience"
	"wxadvisor/internal/platform/input"
)

type audiencesData struct {
	audienceForm
	Audiences []audience.Audience
}

type audienceData struct {
	audienceForm
	Audience audience.Audience
	Topics   []follower.Topic
}

// audienceForm is what the form of a filter needs.
type audienceForm struct {
	Tags []account.TagCount
	// Typed is the text of each field, by its name.
	Typed map[string]string
}

// Path is that of an audience's page, following /console.
func (audienceForm) Path(name string) string { return audiencePath(name) }

// Count is a size that was counted.
func (audienceForm) Count(size *int) int { return *size }

func audiencePath(name string) string { return "/audiences/" + url.PathEscape(name) }

// audienceForm shows a saved filter or, after a mistake, what was submitted.
func (c *console) audienceForm(r *request, saved audience.Filter) (form audienceForm, err error) {
	form.Typed = map[string]string{}
	for name, values := range listsOf(&saved) {
		form.Typed[name] = strings.Join(*values, "、")
	}
	if form.Typed[daysField] = ""; saved.AgreementEndsWithin > 0 {
		form.Typed[daysField] = strconv.Itoa(saved.AgreementEndsWithin)
	}
	if r.route.method == http.MethodPost {
		for name := range form.Typed {
			form.Typed[name] = r.value(name)
		}
	}
	form.Tags, err = c.Account.Tags(r.ctx)
	return form, err
}

const daysField = "agreement_ends_within"

// listsOf returns a filter's lists, by their names in the form.
func listsOf(f *audience.Filter) map[string]*[]string {
	return map[string]*[]string{
		"tiers": &f.Tiers, "grades": &f.Grades, "advisers": &f.Advisers,
		"tags": &f.Tags, "holders": &f.Holders, "portfolios": &f.Portfolios,
	}
}

func (c *console) audiencesPage(r *request) error { return c.showAudiences(r, nil) }

func (c *console) showAudiences(r *request, mistake error) (err error) {
	var data audiencesData
	if data.Audiences, err = c.Audiences.List(r.ctx); err != nil {
		return err
	}
	if data.audienceForm, err = c.audienceForm(r, audience.Filter{}); err != nil {
		return err
	}
	return r.showForm("audiences", data, mistake)
}

func (c *console) audiencePage(r *request) error { return c.showAudience(r, nil) }

func (c *console) showAudience(r *request, mistake error) (err error) {
	data := audienceData{Topics: follower.AllTopics()}
	if data.Audience, err = c.Audiences.Get(r.ctx, r.param("name")); err != nil {
		return err
	}
	if data.audienceForm, err = c.audienceForm(r, data.Audience.Filter); err != nil {
		return err
	}
	return r.showForm("audience", data, mistake)
}

func (c *console) addAudience(r *request) error {
	return c.putAudience(r, audience.Definition{Name: r.value("name"), MustBeNew: true}, c.showAudiences)
}

func (c *console) editAudience(r *request) error {
	return c.putAudience(r, audience.Definition{Name: r.param("name")}, c.showAudience)
}

// putAudience saves the form's filter, or shows the form again.
func (c *console) putAudience(r *request, d audience.Definition, again func(*request, error) error) error {
	binder := input.NewBinder(&d.Filter)
	for _, name := range append(slices.Sorted(maps.Keys(listsOf(&d.Filter))), daysField) {
		if err := binder.Text(name, r.value(name)); err != nil {
			return again(r, err)
		}
	}
	saved, err := c.Audiences.Put(r.ctx, r.actor(), d)
	if err != nil {
		return again(r, err)
	}
	return r.redirect(audiencePath(saved.Name), r.t("已保存。", "Saved."))
}

func (c *console) deleteAudience(r *request) error {
	err := c.Audiences.Delete(r.ctx, r.actor(), audience.Ref{Name: r.param("name")})
	return r.finish(err, "/audiences", r.t("已删除。", "Deleted."))
}
