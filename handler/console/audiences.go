package console

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"wxadvisor/internal/account"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/follower/audience"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/input"
	"wxadvisor/internal/portfolio/modelportfolio"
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
	// Saved is the text of each field, by its name.
	Saved map[string]string
	Basis basis
}

// Path is that of an audience's page, following /console.
func (audienceForm) Path(name string) string { return audiencePath(name) }

// Count is a size that was counted.
func (audienceForm) Count(size *int) int { return *size }

func audiencePath(name string) string { return "/audiences/" + url.PathEscape(name) }

func (c *console) audienceForm(r *request, saved audience.Audience) (form audienceForm, err error) {
	fields := filterFields(r, saved.Filter)
	form.Basis, form.Saved = r.basisOf(saved.Version, fields), map[string]string{}
	for _, f := range fields {
		form.Saved[f.name] = f.text
	}
	form.Tags, err = c.Account.Tags(r.ctx)
	return form, err
}

func filterFields(r *request, f audience.Filter) []storedField {
	list := func(values []string) string { return strings.Join(values, "、") }
	var days string
	if f.AgreementEndsWithin > 0 {
		days = strconv.Itoa(f.AgreementEndsWithin)
	}
	return []storedField{
		{"tiers", r.t("服务等级", "Tiers"), list(f.Tiers)},
		{"grades", r.t("风险等级", "Risk grades"), list(f.Grades)},
		{"advisers", r.t("投资顾问", "Advisers"), list(f.Advisers)},
		{"tags", r.t("微信标签", "WeChat tags"), list(f.Tags)},
		{"holders", r.t("持有标的", "Holders of"), list(f.Holders)},
		{"portfolios", r.t("订阅的组合", "Portfolios"), list(f.Portfolios)},
		{"agreement_ends_within", r.t("协议到期天数", "Days left"), days},
	}
}

// titlePortfolios puts titles in place of portfolios' names, in filters that are only to be shown. Any may be nil.
func (c *console) titlePortfolios(r *request, filters ...*audience.Filter) error {
	filters = slices.DeleteFunc(filters, func(f *audience.Filter) bool { return f == nil || len(f.Portfolios) == 0 })
	if len(filters) == 0 {
		return nil
	}
	titles, err := modelportfolio.Titles(c.DB.Read(r.ctx))
	for _, f := range filters {
		f.Portfolios = collect.Map(f.Portfolios, func(name string) string { return cmp.Or(titles[name], name) })
	}
	return err
}

func (c *console) audiencesPage(r *request) (err error) {
	var data audiencesData
	if data.Audiences, err = c.Audiences.List(r.ctx); err != nil {
		return err
	}
	filters := make([]*audience.Filter, len(data.Audiences))
	for i := range data.Audiences {
		filters[i] = &data.Audiences[i].Filter
	}
	if err := c.titlePortfolios(r, filters...); err != nil {
		return err
	}
	data.audienceForm, err = c.audienceForm(r, audience.Audience{})
	return r.show("audiences", data, err)
}

func (c *console) audiencePage(r *request) (err error) {
	data := audienceData{Topics: follower.AllTopics()}
	if data.Audience, err = c.Audiences.Get(r.ctx, r.param("name")); err != nil {
		return err
	}
	if data.audienceForm, err = c.audienceForm(r, data.Audience); err != nil {
		return err
	}
	err = c.titlePortfolios(r, &data.Audience.Filter) // after the form, which takes names
	return r.show("audience", data, err)
}

func (c *console) addAudience(r *request) error {
	return c.putAudience(r, audience.Definition{Name: r.value("name"), MustBeNew: true})
}

func (c *console) editAudience(r *request) error {
	return c.putAudience(r, audience.Definition{Name: r.param("name"), Version: r.value("version")})
}

func (c *console) putAudience(r *request, d audience.Definition) error {
	binder := input.NewBinder(&d.Filter)
	for _, f := range filterFields(r, audience.Filter{}) {
		if err := binder.Text(f.name, r.value(f.name)); err != nil {
			return err
		}
	}
	saved, err := c.Audiences.Put(r.ctx, r.actor(), d)
	if err != nil {
		return err
	}
	return r.redirect(audiencePath(saved.Name), r.t("已保存。", "Saved."))
}

func (c *console) deleteAudience(r *request) error {
	err := c.Audiences.Delete(r.ctx, r.actor(), audience.Deletion{Name: r.param("name"), Version: r.value("version")})
	return r.finish(err, "/audiences", r.t("已删除。", "Deleted."))
}
