package cli

import (
	"cmp"
	"time"

	"github.com/spf13/cobra"

	"wxadvisor/internal/portfolio/subscription"
)

func (p *Process) subscriptionsCommand() *cobra.Command {
	request := func(c call) subscription.Request {
		return subscription.Request{UserID: c.args[0], Portfolio: c.args[1]}
	}
	showOne := p.appCommand("show ID", "Show the model portfolios that a client has or may have", func(c call) error {
		statement, err := c.Subscriptions.Show(c.ctx, c.args[0])
		return show(p, statement, err, p.printSubscriptions)
	})
	return group("subscriptions", "See, add and end clients' subscriptions to model portfolios",
		p.appCommand("list PORTFOLIO", "List a portfolio's subscribers", p.listSubscribers),
		p.withJSON(showOne, "print JSON"),
		p.appCommand("add ID PORTFOLIO", "Subscribe a client, which is not their consent to pushes", func(c call) error {
			statement, err := c.Subscriptions.Add(c.ctx, c.actor, request(c))
			return show(p, statement, err, p.printSubscriptions)
		}),
		p.appCommand("end ID PORTFOLIO", "End a client's subscription", func(c call) error {
			statement, err := c.Subscriptions.End(c.ctx, c.actor, request(c))
			return show(p, statement, err, p.printSubscriptions)
		}))
}

func (p *Process) listSubscribers(c call) error {
	for request := (subscription.RollRequest{Name: c.args[0]}); ; {
		roll, err := c.Subscriptions.Subscribers(c.ctx, request)
		if err != nil {
			return err
		}
		for _, s := range roll.Subscribers {
			consent := "not_opted_in"
			if s.OptedIn {
				consent = "opted_in"
			}
			p.printf("%s\t%s\t%s\t%s", s.OpenID, s.CustomerID, s.Since.Format(time.DateTime), cmp.Or(string(s.Refusal), consent))
		}
		if request.After = roll.Next; roll.Next == "" {
			return nil
		}
	}
}

func (p *Process) printSubscriptions(s subscription.Statement) {
	for _, offer := range s.Offers {
		state := "not subscribed"
		if offer.IsSubscribed() {
			state = "subscribed " + offer.Since.Format(time.DateTime)
		}
		if offer.Refusal != "" {
			state += ", held back: " + string(offer.Refusal)
		}
		p.printf("%s\t%s\t%s\t%s", offer.Name, offer.Title, offer.Risk, state)
	}
	switch {
	case s.Refusal != "":
		p.printf("They may have no portfolio: %s", s.Refusal)
	case !s.OptedIn:
		p.printf("No rebalance is pushed to them until they send 订阅调仓提醒.")
	}
}
