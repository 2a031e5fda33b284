package advice

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"wxadvisor/internal/budget"
	"wxadvisor/internal/compliance"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/push"
	"wxadvisor/internal/strategy"
	"wxadvisor/model"
)

// This file makes the Desk the push.Source of strategies.

var (
	_ push.OwnSource  = (*Desk)(nil)
	_ push.ViewSource = (*Desk)(nil)
)

// Sources returns the Desk as the source of each topic of strategies.
func (d *Desk) Sources() map[follower.Topic]push.Source {
	sources := map[follower.Topic]push.Source{}
	for _, topic := range follower.StrategyTopics() {
		sources[topic] = d
	}
	return sources
}

// Prepare fixes the slot, and checks a caller's own strategy.
func (d *Desk) Prepare(ctx context.Context, spec push.Spec, fixedSlot string) (content push.Content, err error) {
	if len(spec.TargetCodes) > strategy.MaxCodes {
		return content, fault.Invalid.New("too_many.instruments", "target_codes", "at most %d instruments", strategy.MaxCodes)
	}
	requestType, slot := strategy.RequestType(spec.RequestType), strategy.Slot(fixedSlot)
	if slot == "" {
		if slot, err = d.Strategies.CurrentSlot(ctx, requestType); err != nil {
			return content, err
		}
	}
	content.Slot = string(slot)
	if content.StaleIn, err = d.staleIn(ctx, slot); err != nil || spec.Message == "" {
		return content, err
	}
	var own strategy.Adopted
	if spec.Corrects == "" {
		own, content.Contradictions, err = d.adopt(ctx, spec, slot)
	} else {
		own.Strategy, err = d.correction(ctx, spec, slot)
	}
	encoded, encodeErr := json.Marshal(own)
	content.Own = string(encoded)
	return content, cmp.Or(err, encodeErr)
}

// adopt reads a caller's own message, and takes it through the gate's checks.
func (d *Desk) adopt(
	ctx context.Context, spec push.Spec, slot strategy.Slot,
) (strategy.Adopted, []compliance.Contradiction, error) {
	brief, cancel := context.WithTimeout(ctx, quoteWait)
	defer cancel()
	mentioned := d.Names.Mentioned(brief, strategy.WordsOf(spec.Message), slices.Concat(spec.TargetCodes, d.Watchlist))
	own, checks, err := d.Strategies.Adopt(ctx, strategy.Message{
		Type: strategy.RequestType(spec.RequestType), Slot: slot, Text: spec.Message, Author: spec.Author,
		Mentioned: mentioned,
	})
	if err != nil {
		return own, nil, err
	}
	own.AIWritten = !spec.HumanWritten
	if own.Signature, err = d.Gate.Signature(d.DB.Read(ctx), spec.Author); err != nil {
		return own, nil, err
	}
	err = cmp.Or(d.Gate.Check("message", checks.Passages...),
		d.Gate.CheckContradictions("message", checks.Contradictions))
	if err == nil && d.Gate.RequireClient {
		err = requireJudgeable(own.Strategy, mentioned)
	}
	return own, checks.Contradictions, err
}

// Release makes a caller's directions the slot's views, where they are the first.
func (d *Desk) Release(tx *model.Tx, own string, spec push.Spec, approver string) error {
	var adopted strategy.Adopted
	if err := json.Unmarshal([]byte(own), &adopted); err != nil || spec.Test {
		return err
	}
	signature, err := d.Gate.Signature(tx.DB, approver)
	if err != nil {
		return err
	}
	approvedBy := strategy.Author{Name: approver, Signature: signature}
	contradictions, err := d.Strategies.Stand(tx, adopted, readersOf(spec), approvedBy)
	return cmp.Or(err, d.Gate.CheckContradictions("message", contradictions))
}

func readersOf(spec push.Spec) strategy.Readers {
	switch {
	case spec.IsRestricted():
		return strategy.AnAudience
	case spec.IsPublic():
		return strategy.Anyone
	}
	return strategy.NamedPeople
}

// staleIn is the time until there are newer prices than a close's. It is zero for a half hour's slot.
func (d *Desk) staleIn(ctx context.Context, slot strategy.Slot) (time.Duration, error) {
	switch session, err := d.Market.Session(ctx); {
	case err != nil || !slot.IsClose():
		return 0, err
	case session.Open:
		return session.Today.CloseTime().Sub(session.Now), nil
	default:
		return d.Market.NextOpen(session.Now).Sub(session.Now), nil
	}
}

// Advice returns the caller's own strategy for everyone, or else builds each recipient's.
func (d *Desk) Advice(ctx context.Context, row model.Push, spec push.Spec, openids []string) ([]push.Item, error) {
	built, err := d.build(ctx, row, spec, openids)
	if err != nil {
		return nil, err
	}
	items, made, shared := make([]push.Item, len(built)), map[*strategy.Strategy]*Advice{}, d.newCommentator()
	for i, s := range built {
		if made[s] == nil {
			made[s] = &Advice{Strategy: s, pushID: row.ID, shared: shared}
		}
		switch items[i].Advice = made[s]; {
		case s.Pending:
			items[i].NotReady = push.AwaitingReview
		case s.Rejected:
			items[i].NotReady = push.NotApproved
		case s.Withdrawn:
			items[i].NotReady = delivery.Withdrawn
		case s.PricesLate:
			items[i].NotReady = push.AwaitingPrices
		case s.IsNotice():
			items[i].NotReady = push.NoStrategy
		}
	}
	return items, nil
}

func (d *Desk) build(
	ctx context.Context, row model.Push, spec push.Spec, openids []string,
) ([]*strategy.Strategy, error) {
	if row.Strategy != "" {
		own, err := decode(row.Strategy)
		return slices.Repeat([]*strategy.Strategy{&own}, len(openids)), err
	}
	if spec.Named == 1 && spec.IncludePosition && !spec.Scheduled { // it costs what they choose to hold
		ctx = budget.For(ctx, openids[0])
	}
	return d.Strategies.BuildEach(ctx, strategy.Request{
		Type: strategy.RequestType(spec.RequestType), Slot: strategy.Slot(row.Slot), Codes: spec.TargetCodes,
		IncludePosition: spec.IncludePosition, OnePerson: spec.Named == 1, CanWait: true,
	}, openids)
}

// MayShow goes by the views in a caller's own strategy, or else by the slot and what each recipient's covers.
func (d *Desk) MayShow(
	ctx context.Context, row model.Push, spec push.Spec, view model.StrategyView, openids []string,
) ([]string, error) {
	if row.Strategy != "" {
		own, err := decode(row.Strategy)
		if !slices.ContainsFunc(own.Views(), func(s strategy.Suggestion) bool { return s.ViewID == view.ID }) {
			return nil, err
		}
		return openids, nil
	}
	if row.Slot != view.Slot {
		return nil, nil
	}
	return d.Strategies.Covering(ctx, strategy.Request{
		Type: strategy.RequestType(spec.RequestType), Slot: strategy.Slot(row.Slot), Codes: spec.TargetCodes,
		IncludePosition: spec.IncludePosition,
	}, market.Symbol(view.Symbol), openids)
}

// SavePage stores a caller's own strategy.
func (d *Desk) SavePage(tx *model.Tx, own string) (string, error) {
	s, err := decode(own)
	if err != nil {
		return "", err
	}
	return s.Save(tx, d.Wall.Now())
}

// Message returns a caller's own strategy as they could send it again.
func (d *Desk) Message(own string) (message, author string, err error) {
	s, err := decode(own)
	if err == nil {
		message, err = s.AsMessage()
	}
	return message, s.Author, err
}

func decode(own string) (s strategy.Strategy, err error) {
	err = json.Unmarshal([]byte(own), &s)
	return s, err
}
