package console

import (
	"context"
	"html/template"
	"time"

	"wxadvisor/internal/delivery"
	"wxadvisor/internal/market"
	"wxadvisor/internal/ops/checklist"
	"wxadvisor/internal/platform/chart"
	"wxadvisor/internal/platform/input"
	"wxadvisor/internal/push"
	"wxadvisor/internal/report/overview"
)

// figuresWait is how long a page waits for the board before it is shown with older figures, or none.
const figuresWait = 120 * time.Millisecond

type overviewData struct {
	Activity     overview.Reading[overview.Activity]
	Volume, Rate template.HTML
	Quota        delivery.QuotaUse
	Feeds        []market.SourceHealth
	Pushes       pushList
	Checklist    checklist.List
}

func (c *console) overviewPage(r *request) (err error) {
	limited, cancel := context.WithTimeout(r.ctx, figuresWait)
	defer cancel()
	data := overviewData{Feeds: c.Market.Health()}
	if data.Quota, err = c.Outbox.Admitter.QuotaToday(r.ctx); err != nil {
		return err
	}
	if data.Activity, err = c.Board.Activity(limited); err != nil {
		return err
	}
	if data.Pushes, err = c.listPushes(r, "", "", 5); err != nil {
		return err
	}
	if data.Checklist, err = c.Checklist.Read(r.ctx); err != nil {
		return err
	}
	data.Volume, data.Rate = deliveryCharts(r, data.Activity.Value.Days)
	return r.render("overview", data)
}

// deliveryCharts draws nothing when no day has a message.
func deliveryCharts(r *request, days []overview.Day) (volume, rate template.HTML) {
	var (
		labels                   []string
		delivered, missed, rates []float64
		total                    int
	)
	for _, day := range days {
		labels = append(labels, day.Start.Format("01-02"))
		delivered = append(delivered, float64(day.Delivered))
		missed = append(missed, float64(day.Settled()-day.Delivered))
		rates = append(rates, 100*day.Rate())
		total += day.Settled()
	}
	if total == 0 {
		return "", ""
	}
	plot := chart.Plot{Title: r.t("每日消息", "Messages a day"), Width: 440, Height: 180, Labels: labels}
	plot.Series = []chart.Series{
		{Name: r.t("已送达", "Delivered"), Values: delivered}, {Name: r.t("未送达", "Not delivered"), Values: missed},
	}
	volume = plot.Bars()
	plot.Title = r.t("送达率（%）", "Delivery rate (%)")
	plot.Series = []chart.Series{{Name: plot.Title, Values: rates}}
	return volume, plot.Bars()
}

func (c *console) stopSending(r *request) error {
	err := c.Pushes.StopSending(r.ctx, r.actor(), push.StopRequest{Reason: input.Note(r.value("reason"))})
	return r.finish(err, r.back("/overview"), r.t("已停止发送。", "Sending has stopped."))
}

func (c *console) resumeSending(r *request) error {
	err := c.Pushes.ResumeSending(r.ctx, r.actor(), push.ResumeRequest{Version: r.value("version")})
	return r.finish(err, r.back("/overview"), r.t("已恢复发送。", "Sending has resumed."))
}
