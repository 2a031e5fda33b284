package inbox

import (
	"context"

	"wxadvisor/internal/access/link"
	"wxadvisor/internal/bulletin"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/strategy"
	"wxadvisor/internal/strategy/advice"
	"wxadvisor/model"
)

// SentPage is what a message's link opens: a Strategy or a Bulletin.
type SentPage struct {
	Strategy *strategy.Strategy
	Bulletin *bulletin.Bulletin
	// Row is the ledger row that carried the link.
	Row model.Delivery
}

// OpenSent returns the page behind a link's token, and the only follower who may see
// it. The owner is empty if anyone may. The errors include those of link.Signer.Open.
func (i *Inbox) OpenSent(ctx context.Context, token string) (page SentPage, owner string, err error) {
	ids, sent, err := i.Outbox.Sender.PageOf(ctx, token)
	if err != nil {
		return page, "", err
	}
	page, isPersonal, err := i.loadSent(ctx, ids, sent.Origin)
	if page.Row = sent; err != nil || !isPersonal {
		return page, "", err
	}
	return page, sent.OpenID, i.checkNotErased(ctx, sent.OpenID)
}

func (i *Inbox) loadSent(ctx context.Context, ids delivery.Page, origin string) (_ SentPage, personal bool, _ error) {
	if ids.BulletinID != "" {
		b, err := bulletin.Load(i.DB.Read(ctx), ids.BulletinID)
		return SentPage{Bulletin: b}, err == nil && b.Personal, err
	}
	s, err := strategy.LoadSent(ctx, i.DB, ids.StrategyID)
	if err == nil {
		personal, err = advice.IsPersonal(i.DB.Read(ctx), s, origin)
	}
	return SentPage{Strategy: &s}, personal, err
}

// OpenPortfolio returns the follower whose portfolio a link's token opens.
// The errors include those of link.Signer.Open.
func (i *Inbox) OpenPortfolio(ctx context.Context, token string) (owner string, err error) {
	if owner, err = i.Links.OpenPortfolio(i.DB.Read(ctx), token); err != nil {
		return "", err
	}
	return owner, i.checkNotErased(ctx, owner)
}

// checkNotErased refuses a link that was still being made when its owner was erased.
func (i *Inbox) checkNotErased(ctx context.Context, owner string) error {
	erased, err := follower.Erased(i.DB.Read(ctx), []string{owner})
	if len(erased) > 0 {
		return link.ErrExpired
	}
	return err
}
