package inbox

import (
	"context"
	"regexp"
	"slices"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/market"
	"wxadvisor/internal/strategy"
)

// This file answers a question about the market.

// beyondReview is a market or a day that the review does not cover.
var beyondReview = regexp.MustCompile(`[美港日台欧]股|[纳道恒]指|恒生|纳斯达克|标普|外盘|黄金|原油|期货|汇率|债市|比特币|昨|前天|上周|上个?月|去年`)

// composeMarket gives the review, and says so if that may not be what was asked. An index that it lacks is quoted first.
func (i *Inbox) composeMarket(ctx context.Context, q question) ([]*compliance.Message, error) {
	bounded, cancel := context.WithTimeout(ctx, marketTime)
	defer cancel()
	switch review, err := i.Strategies.MarketReview(bounded); {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		i.Logger.WarnContext(ctx, "no market review", "error", err)
		return i.worded(ctx, "market_missing", nil)
	default:
		draft := compliance.Draft{Template: "market_review", Data: review, RiskNotice: strategy.Strategy{}}
		if q.reading.Unclear || beyondReview.MatchString(wordsOf(q.Event)) {
			draft.Template = "market_instead"
		}
		messages, err := i.cleared(ctx, draft)
		if q.instruments = i.indicesBeyond(ctx, review, wordsOf(q.Event)); err != nil || len(q.instruments) == 0 {
			return messages, err
		}
		quotes, err := i.composeInstruments(ctx, q)
		return append(quotes, messages...), err
	}
}

func (i *Inbox) indicesBeyond(ctx context.Context, review market.Review, text string) []market.Instrument {
	named, _ := resolve(i.Names.Index(ctx).Scan(text))
	return slices.DeleteFunc(named, func(in market.Instrument) bool {
		return in.Symbol.Kind() != market.KindIndex ||
			slices.ContainsFunc(review.Indices, func(index market.IndexLevel) bool { return index.Code == in.Symbol })
	})
}
