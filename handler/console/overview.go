package console

func (c *console) overviewRoutes() []route {
	return []route{
		get("/overview", everyone, c.overviewPage),
		post("/sending/stop", senders, "sending.stop", c.stopSending),
		post("/sending/resume", overseers, "sending.resume", c.resumeSending),
	}
}

func (c *console) overviewPage(r *request) error { return r.render("overview", nil) }

func (c *console) stopSending(r *request) error {
	r.detail = r.value("reason")
	if err := c.Delivery.StopSending(r.ctx, r.actor(), r.detail); err != nil {
		return err
	}
	return r.back("/overview", r.t("已停止发送。", "Sending has stopped."))
}

func (c *console) resumeSending(r *request) error {
	if err := c.Delivery.ResumeSending(r.ctx); err != nil {
		return err
	}
	return r.back("/overview", r.t("已恢复发送。", "Sending has resumed."))
}
