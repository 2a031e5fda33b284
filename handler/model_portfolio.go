package handler

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"

	"wxadvisor/internal/access/link"
	"wxadvisor/internal/inbox/entry"
	"wxadvisor/internal/market"
	"wxadvisor/internal/portfolio/subscription"
	"wxadvisor/internal/portfolio/tradelist"
)

// fundsForm is the form of a trade list. It is posted, so that a sum of money is in no address or log.
type fundsForm struct {
	Cash                 string
	WithOwn, WithOutside bool
	Mistake              entry.Mistake
}

func (p *pages) modelPortfolio(c *gin.Context) {
	switch openid, name, err := p.Inbox.OpenModelPortfolio(c.Request.Context(), c.Param("token")); {
	case !p.admit(c, openid, err):
	case name == "":
		p.showOffers(c, openid, "")
	default:
		p.showModelPortfolio(c, openid, name, nil)
	}
}

func (p *pages) postModelPortfolio(c *gin.Context) {
	if !p.parseForm(c) {
		return
	}
	openid, name, err := p.Inbox.OpenModelPortfolio(c.Request.Context(), c.Param("token"))
	if !p.admit(c, openid, err) {
		return
	}
	form := c.Request.PostForm
	switch action := form.Get("action"); {
	case name != "" && action == "trades":
		funds := fundsForm{Cash: form.Get("cash"), WithOwn: form.Has("own"), WithOutside: form.Has("outside")}
		p.showModelPortfolio(c, openid, name, &funds)
	case name != "" && (action == "subscribe" || action == "unsubscribe"):
		if err := p.Subscriptions.ChooseOnPage(c.Request.Context(), openid, name, action == "subscribe"); err != nil {
			p.failOrOffer(c, openid, err)
			return
		}
		c.Header("Location", "?")
		c.Status(http.StatusSeeOther)
	default:
		p.render(c, http.StatusBadRequest, "problem.html", "form")
	}
}

// showModelPortfolio shows the trade list that form asks for or, without one, that of the follower's own holdings.
func (p *pages) showModelPortfolio(c *gin.Context, openid, name string, form *fundsForm) {
	ctx, status := c.Request.Context(), http.StatusOK
	page, err := p.Subscriptions.Page(ctx, openid, name)
	if err != nil {
		p.failOrOffer(c, openid, err)
		return
	}
	view := newModelPortfolioView(page, p.nameOf(ctx, page.Benchmark))
	if view.Form.WithOwn = true; form != nil {
		view.Form = *form
	}
	if len(page.Rebalances) > 0 && (form != nil || len(page.Own) > 0) {
		view.Trades, err = p.tradesOf(ctx, page, view.Form)
	}
	if errors.As(err, &view.Form.Mistake) {
		if err = nil; form != nil {
			status = http.StatusUnprocessableEntity
		}
	}
	if err == nil {
		view.Address, err = p.addressOf(ctx, openid, name)
	}
	if err == nil {
		view.ListAddress, err = p.addressOf(ctx, openid, "")
	}
	if err != nil {
		p.fail(c, err)
		return
	}
	p.render(c, status, "model_portfolio.html", view)
}

// nameOf is empty if the market does not say at once.
func (p *pages) nameOf(ctx context.Context, symbol market.Symbol) string {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	if quotes, err := p.Market.Quotes(ctx, []market.Symbol{symbol}); err == nil {
		return quotes[0].Name
	}
	return ""
}

// tradesOf returns an entry.Mistake for whatever the follower can be told.
func (p *pages) tradesOf(ctx context.Context, page subscription.Page, form fundsForm) (*tradesView, error) {
	cash, err := entry.ParseSum(form.Cash)
	if err != nil {
		return nil, err
	}
	bounded, cancel := context.WithTimeout(ctx, marketTime)
	defer cancel()
	trades, err := p.Subscriptions.Trades(bounded, page,
		subscription.Funds{Cash: cash, WithOwn: form.WithOwn, WithOutside: form.WithOutside})
	switch unpriced, isUnpriced := errors.AsType[tradelist.UnpricedError](err); {
	case isUnpriced:
		return nil, entry.Mistake("您持有的 " + unpriced.Symbol.Code() + " 暂无最新行情，无法计算总额。请稍后再试，或只按资金计算。")
	case err != nil && bounded.Err() != nil:
		return nil, entry.Mistake("暂时取不到行情，请稍后再试。")
	case err != nil:
		return nil, err
	case trades.Total.IsZero():
		return nil, entry.Mistake("请填写可用资金，例如 100000。")
	}
	return newTradesView(trades), nil
}

// failOrOffer answers a refusal with its reason, and the portfolios that the follower may have.
func (p *pages) failOrOffer(c *gin.Context, openid string, err error) {
	if refused, isRefused := errors.AsType[subscription.RefusedError](err); isRefused {
		p.showOffers(c, openid, refused.Refusal)
		return
	}
	p.fail(c, err)
}

func (p *pages) showOffers(c *gin.Context, openid string, refused subscription.Refusal) {
	ctx, status := c.Request.Context(), http.StatusOK
	if refused != "" {
		status = http.StatusForbidden
	}
	overview, err := p.Subscriptions.Overview(ctx, openid)
	view := offersView{Refusal: overview.Refusal, Refused: refused, Rows: make([]offerRow, len(overview.Offers))}
	for i := 0; i < len(view.Rows) && err == nil; i++ {
		view.Rows[i].Offer = overview.Offers[i]
		view.Rows[i].Address, err = p.addressOf(ctx, openid, overview.Offers[i].Name)
	}
	if err != nil {
		p.fail(c, err)
		return
	}
	p.render(c, status, "model_portfolios.html", view)
}

// addressOf is relative to any private page, so that it also works behind a proxy that strips a path prefix.
func (p *pages) addressOf(ctx context.Context, openid, name string) (string, error) {
	token, err := p.Links.ModelPortfolioToken(p.DB.Read(ctx), openid, name)
	return ".." + string(link.ModelPortfolio) + token, err
}
