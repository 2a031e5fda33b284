package inbox

import (
	"context"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/inbox/entry"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/portfolio/risk"
	"wxadvisor/internal/strategy"
)

var (
	portfolioJob = jobs.Kind[delivery.Reply]{Name: "portfolio", Queue: jobs.Holdings}
	watchlistJob = jobs.Kind[delivery.Reply]{Name: "watchlist", Queue: jobs.Holdings}
)

func (i *Inbox) answerPortfolio(ctx context.Context, lease *jobs.Lease, reply delivery.Reply) error {
	book, err := i.Holdings.Book(ctx, reply.OpenID)
	if err != nil {
		return err
	}
	if len(book.Positions) == 0 {
		return i.sayLinked(ctx, lease, reply, compliance.Draft{Template: "portfolio_empty"})
	}
	bounded, cancel := context.WithTimeout(ctx, marketTime)
	defer cancel()
	analysis, err := i.Analyst.Analyse(bounded, risk.Request{Positions: book.Positions})
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil || len(analysis.Holdings) == 0:
		return i.sayLinked(ctx, lease, reply, compliance.Draft{Template: "portfolio_unpriced", Data: book.Positions})
	}
	draft := compliance.Draft{Template: "portfolio", Data: analysis, RiskNotice: strategy.Strategy{}}
	return i.sayLinked(ctx, lease, reply, draft)
}

func (i *Inbox) answerWatchlist(ctx context.Context, lease *jobs.Lease, reply delivery.Reply) error {
	book, err := i.Holdings.Book(ctx, reply.OpenID)
	if err != nil {
		return err
	}
	bounded, cancel := context.WithTimeout(ctx, marketTime)
	defer cancel()
	watched := entry.Watched(bounded, i.Market, book)
	return i.sayLinked(ctx, lease, reply, compliance.Draft{Template: "watchlist", Data: watched})
}

// sayLinked replies with the link to the follower's portfolio page.
func (i *Inbox) sayLinked(ctx context.Context, lease *jobs.Lease, reply delivery.Reply, draft compliance.Draft) error {
	if err := i.Outbox.Ledger.AwaitCall(ctx, noticeOf(reply)); err != nil {
		return err
	}
	page, err := i.Links.PortfolioURL(i.DB.Read(ctx), reply.OpenID)
	if err != nil {
		return err
	}
	draft.Link = compliance.Link{URL: page, Label: "查看和修改持仓（请勿转发）"}
	return i.send(ctx, lease, reply, draft)
}
