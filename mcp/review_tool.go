package mcp

import (
	"context"
	"errors"

	"wxadvisor/internal/access"
	"wxadvisor/internal/market"
)

func (s *Server) addMarketReviewTool() {
	add(s, tool{
		name: "get_market_review", title: "Market review",
		action: access.ReadResearch, effects: readsOutside,
		description: "How the whole A-share market did on one day: the main indices, turnover, " +
			"how many stocks rose and fell, and the best and worst sectors, each with its source and time. " +
			"A part that no source has for that day is absent. For one instrument use get_etf_quote.",
	}, s.marketReview)
}

type marketReviewArgs struct {
	Date string `json:"date,omitempty" max:"32" doc:"A completed trading day of the last 30 days, such as 2026-06-30. Default: the day in progress, or else the last close. Feeds keep only the indices of earlier days."`
}

func (s *Server) marketReview(ctx context.Context, args marketReviewArgs) (review market.Review, err error) {
	day, err := market.ParseBound("date", args.Date)
	switch {
	case err != nil:
		return review, err
	case day == "":
		review, err = s.Market.Review(ctx)
	default:
		review, err = s.Market.ReviewOn(ctx, day)
	}
	switch {
	case errors.Is(err, market.ErrNoSuchClose):
		return review, badArgument("date",
			"%s is not a completed trading day of the last %d days", day, market.ReviewDays)
	case errors.Is(err, market.ErrUnavailable):
		return review, errMarketUnavailable
	}
	return review, err
}
