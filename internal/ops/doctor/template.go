package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"wxadvisor/internal/platform/fault"
	"wxadvisor/wechat"
)

func (a *Account) checkTemplate(ctx context.Context) Finding {
	templates, err := a.Client.Templates(ctx)
	i := slices.IndexFunc(templates, func(t wechat.AccountTemplate) bool { return t.ID == a.TemplateID })
	switch {
	case a.TemplateID == "":
		return Warn.Found(fault.Say("doctor.no_template",
			"none is configured, so nothing can be pushed, and an answer later than a minute is lost")).
			MendBy(chooseFrom(templates))
	case err != nil:
		return callFailed(err)
	case i < 0:
		return Fail.Found(fault.Say("doctor.account_no_template",
			"the account has no template %s", a.TemplateID)).MendBy(chooseFrom(templates))
	}
	// WeChat has not shown an old template's first and last lines since 2023.
	title, keys := templates[i].Title, without(templates[i].Keys, []string{"first", "remark"})
	if problems := compareKeys(without(a.TemplateKeys, []string{"first", "remark"}), keys); len(problems) > 0 {
		return Fail.Found(fault.Say("doctor.template_differs", "%s: %s", title, joinFew(problems))).
			MendBy(fault.Say("doctor.give_wechat_templates",
				"Give wechat.templates.strategy.fields exactly these keys: %s.", strings.Join(keys, ", ")))
	}
	return OK.Found(fault.Say("doctor.configured_fields",
		"%s has the configured fields: %s", title, strings.Join(keys, ", ")))
}

func chooseFrom(templates []wechat.AccountTemplate) *fault.Text {
	var choices []string
	for _, t := range templates {
		choices = append(choices, fmt.Sprintf("%s (%s: %s)", t.ID, t.Title, strings.Join(t.Keys, ", ")))
	}
	offered := errors.New(strings.Join(choices, "; "))
	if len(choices) == 0 {
		offered = fault.Say("doctor.add_one_under", "add one under 模板消息 first")
	}
	return fault.Say("doctor.set_wechat_templates",
		"Set wechat.templates.strategy to one of the account's templates: %s.", offered)
}

// compareKeys lists the differences. Keys with one number, such as thing3 and time3, are one field of the wrong type.
func compareKeys(configured, actual []string) (problems []error) {
	extra := without(configured, actual)
	for _, key := range without(actual, configured) {
		number := numberOf(key)
		i := slices.IndexFunc(extra, func(other string) bool { return number != "" && numberOf(other) == number })
		if i < 0 {
			problems = append(problems, fault.Say("doctor.missing", "%s is missing", key))
			continue
		}
		problems = append(problems, fault.Say("doctor.wrong_type_should",
			"%s has the wrong type, and should be %s", extra[i], key))
		extra = slices.Delete(extra, i, i+1)
	}
	for _, key := range extra {
		problems = append(problems, fault.Say("doctor.not_template", "%s is not in the template", key))
	}
	return problems
}

func numberOf(key string) string { return key[len(strings.TrimRight(key, "0123456789")):] }
