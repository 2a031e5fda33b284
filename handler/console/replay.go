package console

import (
	"wxadvisor/internal/portfolio/modelportfolio"
	"wxadvisor/internal/portfolio/rulebased"
)

type replayData struct {
	Portfolio   modelportfolio.Summary
	Rule        ruleForm
	Replay      rulebased.Replay
	Performance *performance
}

// Label is the replay's warning, in Chinese.
func (replayData) Label() string { return rulebased.ReplayLabel }

// replayPage replays the rule in its form, which starts as the portfolio's.
func (c *console) replayPage(r *request) error {
	p, err := c.ModelPortfolios.Summary(r.ctx, r.param("name"))
	if err != nil {
		return err
	}
	data := replayData{Portfolio: p, Rule: ruleFormOf(p.Rule)}
	in := rulebased.ReplayRequest{Portfolio: p.Name, Rule: p.Rule, From: r.value("from"), To: r.value("to")}
	if r.value("kind") != "" {
		data.Rule, in.Rule, err = submittedAllocation(r)
	}
	if err == nil && !in.Rule.IsZero() {
		data.Replay, err = c.Rules.Replay(r.ctx, r.actor(), in)
	}
	if err == nil {
		data.Performance = performanceOf(r, r.t("历史回放", "Replay"), data.Replay.NAV, data.Replay.BenchmarkNAV)
	}
	return r.showForm("replay", data, ruleInputs(in.Rule.Kind).blame(err))
}
