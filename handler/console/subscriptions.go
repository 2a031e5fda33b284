package console

import "wxadvisor/internal/portfolio/subscription"

func subscriptionOf(r *request) subscription.Request {
	return subscription.Request{UserID: r.param("id"), Portfolio: r.value("portfolio"), Seen: r.seen()}
}

func (c *console) addSubscription(r *request) error {
	_, err := c.Subscriptions.Add(r.ctx, r.actor(), subscriptionOf(r))
	return r.finish(err, personID(r.param("id")).Path(), r.t("已订阅。", "Subscribed."))
}

func (c *console) endSubscription(r *request) error {
	_, err := c.Subscriptions.End(r.ctx, r.actor(), subscriptionOf(r))
	return r.finish(err, personID(r.param("id")).Path(), r.t("已退订。", "The subscription has ended."))
}
