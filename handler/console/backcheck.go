package console

import (
	"cmp"
	"fmt"
	"html/template"
	"slices"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/chart"
	"wxadvisor/internal/report/backcheck"
)

type backcheckData struct {
	backcheck.Report
	Groups                 []tallyGroup
	WeekChart, ActionChart template.HTML
}

type tallyGroup struct {
	Title   string
	Tallies []backcheck.Tally
}

// IsFlagged reports whether key is an instrument on which the advice did worse than chance.
func (d backcheckData) IsFlagged(key string) bool {
	return slices.Contains(d.Flagged, market.Symbol(key))
}

func (c *console) backcheckPage(r *request) error {
	query := backcheck.Query{From: r.value("from"), To: r.value("to"), Horizon: r.value("horizon")}
	report, err := c.Scorer.Query(r.ctx, query)
	if err != nil {
		return r.showForm("backcheck", nil, err)
	}
	directions := map[string]string{"add": r.t("加仓", "Add"), "reduce": r.t("减仓", "Reduce"), "hold": r.t("持有", "Hold")}
	for i, tally := range report.ByAction {
		report.ByAction[i].Key = cmp.Or(directions[tally.Key], tally.Key)
	}
	for i, tally := range report.ByAuthor {
		if report.ByAuthor[i].Key, err = compliance.Byline(c.DB.Read(r.ctx), tally.Key); err != nil {
			return err
		}
	}
	return r.render("backcheck", backcheckData{
		Report: report,
		Groups: []tallyGroup{
			{r.t("按标的", "By instrument"), report.ByInstrument},
			{r.t("按方向", "By direction"), report.ByAction},
			{r.t("按引擎", "By engine"), report.ByEngine},
			{r.t("按作者", "By author"), report.ByAuthor},
			{r.t("按提示词版本", "By prompt version"), report.ByPromptVersion},
			{r.t("按周", "By week"), report.ByWeek},
		},
		WeekChart:   weeklyAccuracyChart(r, report.ByWeek),
		ActionChart: accuracyPlot(r, r.t("各方向准确率", "Accuracy by direction"), report.ByAction).Bars(),
	})
}

// weeklyAccuracyChart draws lines, once there are weeks enough to make one.
func weeklyAccuracyChart(r *request, weeks []backcheck.Tally) template.HTML {
	plot := accuracyPlot(r, r.t("每周准确率", "Accuracy by week"), weeks)
	if len(weeks) < 3 {
		return plot.Bars()
	}
	return plot.Line()
}

// accuracyPlot sets the advice beside the constant answers that it has to beat.
func accuracyPlot(r *request, title string, tallies []backcheck.Tally) chart.Plot {
	plot := chart.Plot{
		Title: title, Width: 400, Height: 200,
		Format: func(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) },
		Series: []chart.Series{
			{Name: r.t("实际建议", "The advice")},
			{Name: r.t("始终加仓", "Always add")},
			{Name: r.t("始终减仓", "Always reduce")},
			{Name: r.t("始终持有", "Always hold")},
		},
	}
	for _, t := range tallies {
		plot.Labels = append(plot.Labels, t.Key)
		for i, share := range []float64{t.Accuracy, t.Always.Add, t.Always.Reduce, t.Always.Hold} {
			plot.Series[i].Values = append(plot.Series[i].Values, share)
		}
	}
	return plot
}
