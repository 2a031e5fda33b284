package console

import (
	"cmp"
	"strconv"
	"strings"

	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/market"
	"wxadvisor/internal/portfolio/allocation"
	"wxadvisor/internal/portfolio/modelportfolio"
)

// portfolioForm is a definition as its form shows it.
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
		Symbols: market.JoinSymbols(rule.Symbols, " "),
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
	return form, rule, cmp.Or(badMix, badBand, badTarget, badWindow, ruleInputs(kind).blame(err))
}

// ruleInputs names the inputs of a rule. A fault about the rule as a whole is about its instruments.
func ruleInputs(kind allocation.Kind) inputs {
	names := inputs{
		"rule": "mix", "rule.kind": "kind", "rule.weights": "mix", "rule.symbols": "symbols",
		"rule.band": "band", "rule.target": "target", "rule.window": "window",
	}
	if kind.Uses("symbols") {
		names["rule"] = "symbols"
	}
	return names
}

func (c *console) newPortfolioPage(r *request) error {
	return r.render("portfolio_form", portfolioForm{
		IsNew: true, Benchmark: string(modelportfolio.UsualBenchmark), Commission: inPercent(modelportfolio.DefaultCommission),
	})
}

func (c *console) editPortfolioPage(r *request) error {
	p, err := c.ModelPortfolios.Summary(r.ctx, r.param("name"))
	form := portfolioFormOf(p)
	form.Basis = r.basisOf(p.Version, form.fields(r))
	return r.show("portfolio_form", form, err)
}

func (c *console) createPortfolio(r *request) error {
	d, err := submittedDefinition(r, r.value("name"))
	if err == nil {
		_, err = c.ModelPortfolios.Create(r.ctx, r.actor(), d)
	}
	return r.finishDefinition(d, inputs{"portfolio_exists": "name"}.blame(err))
}

func (c *console) updatePortfolio(r *request) error {
	if _, err := c.ModelPortfolios.Summary(r.ctx, r.param("name")); err != nil { // Put would create it
		return err
	}
	d, err := submittedDefinition(r, r.param("name"))
	if d.Version = r.value("version"); err == nil {
		_, err = c.ModelPortfolios.Put(r.ctx, r.actor(), d)
	}
	return r.finishDefinition(d, err)
}

func submittedDefinition(r *request, name string) (modelportfolio.Definition, error) {
	d := modelportfolio.Definition{
		Name: name, Title: r.value("title"), Risk: client.Risk(r.value("risk")), Benchmark: market.Symbol(r.value("benchmark")),
		Commission: modelportfolio.DefaultCommission, Tiers: filledLines(r.value("tiers")), Description: r.value("description"),
	}
	var badCommission, badRule error
	if r.value("commission") != "" {
		d.Commission, badCommission = r.percent("commission")
	}
	_, d.Rule, badRule = submittedAllocation(r)
	return d, cmp.Or(badCommission, badRule)
}

func (r *request) finishDefinition(d modelportfolio.Definition, err error) error {
	return r.finish(ruleInputs(d.Rule.Kind).blame(err), portfolioPath(d.Name), r.t("已保存。", "Saved."))
}
