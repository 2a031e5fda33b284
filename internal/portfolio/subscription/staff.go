package subscription

import (
	"cmp"
	"context"
	"errors"

	"wxadvisor/internal/access"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/input"
	"wxadvisor/model"
)

// Request names one person's subscription to one portfolio.
type Request struct {
	UserID    string `json:"-" path:"user_id" doc:"A customer id or an openid."`
	Portfolio string `json:"-" path:"portfolio" doc:"The portfolio's name."`

	Seen client.Seen `json:"-"`
}

// Statement is what staff see of one person's subscriptions.
type Statement struct {
	Overview
	// History is oldest first.
	History []Choice `json:"history"`
}

// Show returns the statement of the person whom a customer id or an openid names.
func (s *Service) Show(ctx context.Context, userID string) (Statement, error) {
	who, err := client.Identify(ctx, s.DB, userID)
	if err != nil {
		return Statement{}, err
	}
	overview, overviewErr := s.Overview(ctx, who.OpenID)
	history, historyErr := History(s.DB.Read(ctx), who.OpenID)
	return Statement{overview, history}, cmp.Or(overviewErr, historyErr)
}

// Add subscribes a client who may have the portfolio. It grants no consent, and cannot undo the follower's own ending.
func (s *Service) Add(ctx context.Context, actor access.Actor, r Request) (Statement, error) {
	return s.change(ctx, actor, access.AddSubscription, r, func(tx *model.Tx, c Choice, last model.SubscriptionChange) error {
		_, err := s.admit(tx.DB, c.OpenID, c.Portfolio)
		switch refused, isRefused := errors.AsType[RefusedError](err); {
		case isRefused:
			return refused.Refusal.fault()
		case err != nil || last.Subscribed:
			return err
		case Source(last.Source) == ByMessage || Source(last.Source) == ByPage:
			return fault.Conflict.New("ended_by_follower", "", "the follower ended this subscription, and only they can renew it")
		}
		c.Subscribed = true
		_, err = Record(tx, c)
		return err
	})
}

// End ends a subscription.
func (s *Service) End(ctx context.Context, actor access.Actor, r Request) (Statement, error) {
	return s.change(ctx, actor, access.EndSubscription, r, func(tx *model.Tx, c Choice, last model.SubscriptionChange) error {
		if !last.Subscribed {
			return fault.NotFound.New("not_subscribed", "", "they do not subscribe to this portfolio")
		}
		_, err := Record(tx, c)
		return err
	})
}

// change calls apply with staff's choice as of now, and the last choice about that subscription.
func (s *Service) change(
	ctx context.Context, actor access.Actor, action access.Action, r Request,
	apply func(*model.Tx, Choice, model.SubscriptionChange) error,
) (Statement, error) {
	if err := cmp.Or(actor.Authorise(action), input.CheckFilled(r)); err != nil {
		return Statement{}, err
	}
	who, whoErr := client.Identify(ctx, s.DB, r.UserID)
	_, portfolioErr := s.Portfolios.Summary(ctx, r.Portfolio)
	if err := cmp.Or(whoErr, fault.Rename(portfolioErr, "name", "portfolio")); err != nil {
		return Statement{}, err
	}
	if who.OpenID == "" {
		return Statement{}, NotBound.fault()
	}
	err := s.Audit.Write(ctx, actor, action, r.UserID, r.Portfolio, func(tx *model.Tx) error {
		if err := r.Seen.CheckFollower(tx, who.OpenID); err != nil {
			return err
		}
		c, choiceErr := s.choiceNow(tx, Choice{OpenID: who.OpenID, Portfolio: r.Portfolio, Source: ByStaff})
		last, lastErr := lastChange(tx.DB, who.OpenID, r.Portfolio)
		if err := cmp.Or(choiceErr, lastErr); err != nil {
			return err
		}
		return apply(tx, c, last)
	})
	if err != nil {
		return Statement{}, err
	}
	return s.Show(ctx, r.UserID)
}

// fault words the refusal for staff.
func (r Refusal) fault() error {
	switch r {
	case NoAgreement:
		return fault.Refused.New("subscriber_without_agreement", "", "the client has no live agreement")
	case NoGrade:
		return fault.Refused.New("subscriber_without_grade", "", "the client has no risk grade in force")
	case GradeTooLow:
		return fault.Refused.New("subscriber_grade_too_low", "", "the portfolio's risk is above the client's grade")
	case TierNotAllowed:
		return fault.Refused.New("subscriber_tier_not_allowed", "", "the portfolio is not offered to the client's tier")
	}
	return fault.Refused.New("subscriber_not_bound", "", "only a follower who is bound to a client can subscribe")
}
