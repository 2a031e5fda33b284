package console

import (
	"cmp"
	"strconv"
	"strings"

	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/portfolio/allocation"
	"wxadvisor/internal/portfolio/modelportfolio"
)

// portfolioForm is a definition as it is typed.
type portfolioForm struct {
	Name, Title, Risk, Benchmark, Commission, Tiers, Description string

	Rule ruleForm
	// Started says that the title, the benchmark and the commission are fixed.
	IsNew, Started bool
}

// ruleForm is a rule as it is typed.
type ruleForm struct{ Kind, Weights, Symbols, Band, Target, Window string }

func ruleFormOf(rule allocation.Rule) ruleForm {
	form := ruleForm{
		Kind: string(rule.Kind), Weights: weightLines(rule.Weights, nil),
		Symbols: strings.Join(collect.Map(rule.Symbols, func(s market.Symbol) string { return string(s) }), " "),
	}
	if rule.Band != 0 {
		form.Band = inPercent(rule.Band)
	}
	if rule.Target != 0 {
		form.Target = inPercent(rule.Target)
	}
	if rule.Window != 0 {
		form.Window = strconv.Itoa(rule.Window)
	}
	return form
}

// submittedAllocation reads the fields that the chosen kind uses. The page hides the others.
func submittedAllocation(r *request) (ruleForm, allocation.Rule, error) {
	form := ruleForm{r.value("kind"), r.value("mix"), r.value("symbols"), r.value("band"), r.value("target"), r.value("window")}
	draft, kind := allocation.Draft{Kind: form.Kind}, allocation.Kind(form.Kind)
	var badMix, badBand, badTarget, badWindow error
	if kind.Uses("weights") {
		draft.Weights, badMix = r.weights("mix")
	}
	if kind.Uses("symbols") {
		draft.Symbols = cells(form.Symbols)
	}
	if kind.Uses("band") {
		draft.Band, badBand = r.percent("band")
	}
	if kind.Uses("target") {
		draft.Target, badTarget = r.percent("target")
	}
	if kind.Uses("window") && form.Window != "" {
		if draft.Window, badWindow = strconv.Atoi(form.Window); badWindow != nil {
			badWindow = r.invalid("观察期须为整数", "The window must be a whole number")
		}
	}
	rule, err := draft.Check()
	return form, rule, cmp.Or(badMix, badBand, badTarget, badWindow, err)
}

func (c *console) newPortfolioPage(r *request) error {
	return r.render("portfolio_form", portfolioForm{
		IsNew: true, Benchmark: string(modelportfolio.UsualBenchmark), Commission: inPercent(modelportfolio.DefaultCommission),
	})
}

func (c *console) editPortfolioPage(r *request) error {
	p, err := c.ModelPortfolios.Summary(r.ctx, r.param("name"))
	return r.show("portfolio_form", portfolioForm{
		Name: p.Name, Title: p.Title, Risk: string(p.Risk), Benchmark: string(p.Benchmark), Commission: inPercent(p.Commission),
		Tiers: strings.Join(p.Tiers, "\n"), Description: p.Description, Rule: ruleFormOf(p.Rule), Started: p.StartedOn != "",
	}, err)
}

func (c *console) createPortfolio(r *request) error {
	form := portfolioForm{Name: r.value("name"), IsNew: true}
	d, err := form.read(r)
	if err == nil {
		_, err = c.ModelPortfolios.Create(r.ctx, r.actor(), d)
	}
	return form.answer(r, err)
}

func (c *console) updatePortfolio(r *request) error {
	p, err := c.ModelPortfolios.Summary(r.ctx, r.param("name"))
	if err != nil {
		return err
	}
	form := portfolioForm{Name: p.Name, Started: p.StartedOn != ""}
	d, err := form.read(r)
	if err == nil {
		_, err = c.ModelPortfolios.Put(r.ctx, r.actor(), d)
	}
	return form.answer(r, err)
}

// read fills the form with what was typed, all of it even if some is refused.
func (f *portfolioForm) read(r *request) (modelportfolio.Definition, error) {
	f.Title, f.Risk, f.Benchmark = r.value("title"), r.value("risk"), r.value("benchmark")
	f.Commission, f.Tiers, f.Description = r.value("commission"), r.value("tiers"), r.value("description")
	d := modelportfolio.Definition{
		Name: f.Name, Title: f.Title, Risk: client.Risk(f.Risk), Benchmark: market.Symbol(f.Benchmark),
		Commission: modelportfolio.DefaultCommission, Tiers: filledLines(f.Tiers), Description: f.Description,
	}
	var badCommission, badRule error
	if f.Commission != "" {
		d.Commission, badCommission = r.percent("commission")
	}
	f.Rule, d.Rule, badRule = submittedAllocation(r)
	return d, cmp.Or(badCommission, badRule)
}

func (f *portfolioForm) answer(r *request, err error) error {
	if err != nil {
		return r.showForm("portfolio_form", f, err)
	}
	return r.redirect(portfolioPath(f.Name), r.t("已保存。", "Saved."))
}
