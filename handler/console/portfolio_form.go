package console

import (
	"cmp"
	"strconv"
	"strings"

	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/portfolio/allocation"
	"wxadvisor/internal/portfolio/modelportfolio"
)

// portfolioForm is a definition as it is typed.
type portfolioForm struct {
	Name, Title, Risk, Benchmark, Commission, Tiers, Description string

	Rule ruleForm
	// Started says that the title, the benchmark and the commission are fixed.
	IsNew, Started bool
	Basis          basis
}

func portfolioFormOf(p modelportfolio.Summary) portfolioForm {
	return portfolioForm{
		Name: p.Name, Title: p.Title, Risk: string(p.Risk), Benchmark: string(p.Benchmark), Commission: inPercent(p.Commission),
		Tiers: strings.Join(p.Tiers, "\n"), Description: p.Description, Rule: ruleFormOf(p.Rule), Started: p.StartedOn != "",
	}
}

func (f *portfolioForm) fields(r *request) []storedField {
	return []storedField{
		{"title", r.t("名称", "Title"), f.Title},
		{"risk", r.t("风险等级", "Risk"), f.Risk},
		{"benchmark", r.t("业绩基准", "Benchmark"), f.Benchmark},
		{"commission", r.t("佣金（%）", "Commission (%)"), f.Commission},
		{"tiers", r.t("服务等级", "Tiers"), f.Tiers},
		{"description", r.t("简介", "Description"), f.Description},
		{"kind", r.t("规则", "Rule"), f.Rule.Kind},
		{"mix", r.t("目标权重", "Weights"), f.Rule.Weights},
		{"symbols", r.t("品种", "Instruments"), f.Rule.Symbols},
		{"band", r.t("偏离阈值", "Band"), f.Rule.Band},
		{"target", r.t("目标波动率", "Volatility"), f.Rule.Target},
		{"window", r.t("观察期", "Window"), f.Rule.Window},
	}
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
			badWindow = r.invalid("window", "观察期须为整数", "The window must be a whole number")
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
	form := portfolioFormOf(p)
	form.Basis = r.basisOf(p.Version, form.fields(r), nil)
	return r.show("portfolio_form", form, err)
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
	form := portfolioForm{Name: r.param("name")}
	d, refusal := form.read(r)
	if _, err := c.ModelPortfolios.Summary(r.ctx, form.Name); err != nil { // Put would create it
		return err
	}
	if d.Version = r.value("version"); refusal == nil {
		_, refusal = c.ModelPortfolios.Put(r.ctx, r.actor(), d)
	}
	if fault.Of(refusal) == nil {
		return form.answer(r, refusal)
	}
	p, err := c.ModelPortfolios.Summary(r.ctx, form.Name)
	form = portfolioFormOf(p)
	form.Basis = r.basisOf(p.Version, form.fields(r), refusal)
	_, _ = form.read(r) // only to show it
	return form.answer(r, cmp.Or(err, refusal))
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
