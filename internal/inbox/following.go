package inbox

import (
	"context"
	"errors"
	"slices"
	"strings"

	"wxadvisor/internal/access/link"
	"wxadvisor/internal/compliance"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/inbox/intent"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/market/names"
	"wxadvisor/internal/platform/hanzi"
	"wxadvisor/internal/portfolio/subscription"
	"wxadvisor/model"
	"wxadvisor/wechat"
)

// This file applies and answers what followers ask of model portfolios.

// readPortfolios gives a message that may name a model portfolio its command.
func (i *Inbox) readPortfolios(ctx context.Context, text string, general command) (command, error) {
	if text == "" || !slices.Contains([]verb{unrecognised, optIn, optOut, askIfStop}, general.verb) {
		return general, nil
	}
	labels, err := i.Subscriptions.Labels(ctx)
	return i.words.aboutPortfolios(text, labels, general), err
}

// asksAboutPortfolio reports whether a message with a portfolio's title asks for nothing else. An instrument
// comes first, unless its name is only a part of the title.
func (m meaning) asksAboutPortfolio() bool {
	title := hanzi.Fold(m.mayMean.Title)
	namesInstrument := slices.ContainsFunc(m.reading.Mentions, func(mention names.Mention) bool {
		return hanzi.Fold(mention.Text) == title || !strings.Contains(title, hanzi.Fold(mention.Text))
	})
	return m.verb == unrecognised && title != "" && !namesInstrument &&
		!slices.Contains([]intent.Kind{intent.Human, intent.Promise, intent.MaybeOptOut}, m.reading.Kind)
}

// choosePortfolios begins or ends subscriptions. A refusal changes nothing, and is for the answer to explain.
func (i *Inbox) choosePortfolios(tx *model.Tx, r received, c command) error {
	for _, label := range c.portfolios {
		err := i.Subscriptions.Choose(tx, subscription.Choice{
			OpenID: r.Event.User(), Portfolio: label.Name, Subscribed: c.verb == joinPortfolio,
			Source: subscription.ByMessage, At: r.orderedTime(),
		})
		if err != nil && !errors.As(err, &subscription.RefusedError{}) {
			return err
		}
	}
	return i.choose(tx, r, c)
}

// answerOffer says how the follower now stands with one portfolio, and links to its page if they may see it.
func (i *Inbox) answerOffer(ctx context.Context, lease *jobs.Lease, reply delivery.Reply, name string) error {
	offer, optedIn, err := i.Subscriptions.Offer(ctx, reply.OpenID, name)
	if err != nil {
		return err
	}
	draft := compliance.Draft{Template: "model_portfolio", Data: struct {
		subscription.Offer
		OptedIn bool
	}{offer, optedIn}}
	if offer.Refusal == "" {
		if draft.Link, err = i.portfolioLink(ctx, reply.OpenID, name); err != nil {
			return err
		}
	}
	return i.send(ctx, lease, reply, draft)
}

// answerOffers lists the follower's portfolios with a link, and then as choices to tap, which cannot carry one.
func (i *Inbox) answerOffers(ctx context.Context, lease *jobs.Lease, reply delivery.Reply) error {
	overview, err := i.Subscriptions.Overview(ctx, reply.OpenID)
	if err != nil {
		return err
	}
	list, offers := compliance.Draft{Template: "model_portfolios", Data: overview}, overview.Offers
	if len(offers) == 0 {
		return i.send(ctx, lease, reply, list)
	}
	var only string
	if len(offers) == 1 {
		only = offers[0].Name
	}
	if slices.ContainsFunc(offers, func(o subscription.Offer) bool { return o.Refusal == "" }) {
		if list.Link, err = i.portfolioLink(ctx, reply.OpenID, only); err != nil {
			return err
		}
	}
	if err := i.send(ctx, lease, reply, list); err != nil {
		return err
	}
	return i.send(ctx, lease, delivery.Reply{Origin: reply.Origin + "/2", OpenID: reply.OpenID}, choicesOf(offers))
}

// choicesOf offers to begin or end each subscription with a tap.
func choicesOf(offers []subscription.Offer) compliance.Draft {
	choices := &wechat.Choices{Head: "如需退订，请点击或发送以下文字，其他推送不受影响："}
	for _, offer := range offers[:min(len(offers), wechat.MaxChoices)] {
		action := "退订组合 "
		if !offer.IsSubscribed() {
			action, choices.Head = "订阅组合 ", "点击订阅即同意接收调仓提醒，可随时退订："
		}
		choices.Items = append(choices.Items, action+offer.Title)
	}
	return compliance.Draft{Rich: &wechat.Reply{Choices: choices}}
}

// answerHowToEnd ends nothing. It offers to end those of the named portfolios to which the follower subscribes.
func (i *Inbox) answerHowToEnd(ctx context.Context, lease *jobs.Lease, reply delivery.Reply, named []subscription.Label) error {
	overview, err := i.Subscriptions.Overview(ctx, reply.OpenID)
	if err != nil {
		return err
	}
	offers := slices.DeleteFunc(overview.Offers, func(o subscription.Offer) bool {
		return !o.IsSubscribed() || !slices.Contains(named, subscription.Label{Name: o.Name, Title: o.Title})
	})
	if len(offers) == 0 {
		return i.say(ctx, lease, reply, "model_portfolio_not_subscribed", named)
	}
	return i.send(ctx, lease, reply, choicesOf(offers))
}

func (i *Inbox) answerEnded(ctx context.Context, lease *jobs.Lease, reply delivery.Reply, c command) error {
	name, named := "model_portfolio_ended", c.portfolios
	if len(c.kept) > 0 { // the others may include some that they have never been offered
		name, named = "model_portfolio_kept", c.kept
	}
	return i.say(ctx, lease, reply, name, struct {
		Portfolios []subscription.Label
		Topics     string
	}{named, titles(c.topics)})
}

func (i *Inbox) portfolioLink(ctx context.Context, openid, name string) (compliance.Link, error) {
	token, err := i.Links.ModelPortfolioToken(i.DB.Read(ctx), openid, name)
	return compliance.Link{URL: i.Links.Address(link.ModelPortfolio, token), Label: "查看组合（请勿转发）"}, err
}

// OpenModelPortfolio returns the follower and the model portfolio of a link's token. The name is empty
// for their list of portfolios. The errors include those of link.Signer.Open.
func (i *Inbox) OpenModelPortfolio(ctx context.Context, token string) (owner, name string, err error) {
	if owner, name, err = i.Links.OpenModelPortfolio(i.DB.Read(ctx), token); err != nil {
		return "", "", err
	}
	return owner, name, i.checkNotErased(ctx, owner)
}
