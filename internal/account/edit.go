package account

import (
	"cmp"
	"context"
	"slices"

	"wxadvisor/internal/access"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

var (
	errNoRule = fault.NotFound.New("no_rule", "", "there is no such reply; a colleague may have deleted it")
	// ErrStale refuses a change that was begun before somebody else's was saved.
	ErrStale = fault.Conflict.New("rule_changed", "", "somebody changed this reply after you opened it")
)

// Rules returns the welcome and the default, stored or not, and then the other rules in order.
func (s *Service) Rules(ctx context.Context) ([]Rule, error) {
	stored, err := readRules(s.DB.Read(ctx))
	rules := []Rule{{ID: string(Welcome), Kind: Welcome}, {ID: string(Default), Kind: Default}}
	for _, rule := range stored {
		if i := slices.IndexFunc(rules[:2], func(r Rule) bool { return r.ID == rule.ID }); i >= 0 {
			rules[i] = rule
		} else {
			rules = append(rules, rule)
		}
	}
	return rules, err
}

// Rule returns the one of Rules that has the id.
func (s *Service) Rule(ctx context.Context, id string) (Rule, error) {
	rules, err := s.Rules(ctx)
	if i := slices.IndexFunc(rules, func(r Rule) bool { return r.ID == id }); i >= 0 {
		return rules[i], nil
	}
	return Rule{}, cmp.Or(err, errNoRule)
}

// NewRule returns a keyword rule that is yet to be filled in and saved.
func NewRule() Rule { return Rule{ID: model.NewID(), Kind: Keyword, IsOn: true} }

// Save stores an edit of a rule from Rules or NewRule, unless its Version is no longer the stored one.
// From then on no import changes it.
func (s *Service) Save(ctx context.Context, actor access.Actor, edit Rule) error {
	return s.audit.Write(ctx, actor, access.SaveReply, edit.ID, contentOf(edit), func(tx *model.Tx) error {
		rules, err := lockShelf(tx)
		if err != nil {
			return err
		}
		rule, err := rules.admit(edit)
		if err != nil {
			return err
		}
		if err := cmp.Or(rule.Check(), requireMedia(tx.DB, rule)); err != nil {
			return err
		}
		return rules.put(rule, actor.Name(), s.Wall.Now())
	})
}

// admit returns an edit with what staff cannot change put back, or why it may not replace what is stored.
func (s shelf) admit(edit Rule) (stored Rule, err error) {
	switch row, exists := s.rows[edit.ID]; {
	case row.Deleted:
		return Rule{}, errNoRule
	case row.Version != edit.Version:
		return Rule{}, ErrStale
	case exists:
		stored, err = ruleOf(row)
	case edit.ID == string(Welcome), edit.ID == string(Default):
		stored = Rule{ID: edit.ID, Kind: Kind(edit.ID)}
	case !model.IsID(edit.ID):
		return Rule{}, errNoRule
	case s.count() >= MaxRules:
		return Rule{}, fault.Refused.New("too_many_rules", "", "an account has at most %d rules", MaxRules)
	default:
		stored = Rule{ID: edit.ID, Kind: Keyword}
	}
	stored.Replies, stored.IsOn = edit.Replies, edit.IsOn
	if stored.Kind == Keyword {
		stored.Name, stored.Equal, stored.Contain, stored.IsRandom = edit.Name, edit.Equal, edit.Contain, edit.IsRandom
	}
	return stored, err
}

// Delete removes a keyword rule, unless it has changed since the version. No import brings it back.
func (s *Service) Delete(ctx context.Context, actor access.Actor, id string, version int) error {
	return s.audit.Write(ctx, actor, access.DeleteReply, id, "", func(tx *model.Tx) error {
		rules, err := lockShelf(tx)
		row := rules.rows[id]
		switch {
		case err != nil:
			return err
		case row.Deleted, Kind(row.Kind) != Keyword:
			return errNoRule
		case row.Version != version:
			return ErrStale
		}
		row.Deleted, row.EditedBy, row.ChangedAt = true, actor.Name(), model.MillisOf(s.Wall.Now())
		return tx.Upsert(&row)
	})
}
