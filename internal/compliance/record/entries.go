package record

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"gorm.io/gorm"

	"wxadvisor/internal/bulletin"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/strategy"
	"wxadvisor/model"
)

// references are what a page of ledger rows refers to, by id.
type references struct {
	messages    map[string]model.Message
	strategies  map[string]*strategy.Strategy
	bulletins   map[string]*bulletin.Bulletin
	replies     map[string]model.StaffReply
	briefs      map[string]model.Brief
	views       map[string]model.StrategyView
	withdrawals map[string]model.Withdrawal
	openedAt    map[int64]model.Millis
	// Approvals are of a view, of a caller's strategy, of the push that carried one, of a brief and of a rebalance.
	ofView, ofStrategy, ofPush, ofBrief, ofRebalance map[string]model.Review
	ratings                                          []client.Rating
}

// entries reads the ledger rows that query selects, with all they refer to.
func (s *Service) entries(ctx context.Context, who *subject, query *gorm.DB) ([]Entry, error) {
	rows, err := model.Find[model.Delivery](query)
	if err != nil {
		return nil, err
	}
	refs, err := readReferences(s.DB.Read(ctx), rows)
	return collect.Map(rows, func(row model.Delivery) Entry { return refs.entry(who, row) }), err
}

func readReferences(db *gorm.DB, rows []model.Delivery) (refs references, err error) {
	var messageIDs, origins, strategyIDs, bulletinIDs, viewIDs, briefIDs []string
	for _, row := range rows {
		messageIDs, origins = append(messageIDs, row.MessageID), append(origins, row.Origin)
	}
	refs.openedAt, err = delivery.OpenedAt(db, rows)
	refs.messages = lookUp(&err, db, "id", messageIDs, func(m model.Message) string { return m.ID })
	refs.replies = lookUp(&err, db, "id", origins, func(r model.StaffReply) string { return r.ID })
	for _, message := range refs.messages {
		strategyIDs, briefIDs = append(strategyIDs, message.StrategyID), append(briefIDs, message.BriefID)
		bulletinIDs = append(bulletinIDs, message.BulletinID)
	}
	refs.briefs = lookUp(&err, db.Select("id", "markdown"), "id", briefIDs, func(b model.Brief) string { return b.ID })
	if err == nil {
		refs.strategies, err = strategy.LoadAll(db, strategyIDs)
	}
	if err == nil {
		refs.bulletins, err = bulletin.LoadAll(db, bulletinIDs)
	}
	var symbols []market.Symbol
	for _, told := range refs.strategies {
		for _, suggestion := range told.Suggestions {
			viewIDs, symbols = append(viewIDs, suggestion.ViewID), append(symbols, suggestion.Code)
		}
	}
	refs.views = lookUp(&err, db.Omit("raw_answer"), "id", viewIDs, func(v model.StrategyView) string { return v.ID })
	refs.withdrawals = lookUp(&err, db, "view_id", viewIDs, func(w model.Withdrawal) string { return w.ViewID })
	// Words that were approved, sent and later edited keep their reviewer.
	states := []model.ReviewState{model.ReviewApproved, model.ReviewReplaced}
	approved := db.Where("state IN ? AND reviewer <> ''", states).Order("decided_at")
	refs.ofView = lookUp(&err, approved, "id", viewIDs, func(r model.Review) string { return r.ID })
	refs.ofBrief = lookUp(&err, approved, "id", briefIDs, func(r model.Review) string { return r.ID })
	var rebalanceIDs []string
	for _, b := range refs.bulletins {
		rebalanceIDs = append(rebalanceIDs, b.Rebalance)
	}
	refs.ofRebalance = lookUp(&err, approved, "id", rebalanceIDs, func(r model.Review) string { return r.ID })
	refs.ofStrategy = lookUp(&err, approved, "strategy_id", strategyIDs,
		func(r model.Review) string { return r.StrategyID })
	refs.ofPush = lookUp(&err, approved, "push_id", origins, func(r model.Review) string { return r.PushID })
	if err == nil {
		refs.ratings, err = client.RatingHistory(db, slices.Compact(slices.Sorted(slices.Values(symbols))))
	}
	return refs, err
}

// lookUp returns the rows whose column is one of ids, by key. Of several with one key, the
// last is kept. An error is stored in firstErr, unless that already holds one.
func lookUp[Row any](firstErr *error, db *gorm.DB, column string, ids []string, key func(Row) string) map[string]Row {
	ids = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(ids))), func(id string) bool { return id == "" })
	rows, err := model.FindIn[Row](db, column, ids)
	*firstErr = cmp.Or(*firstErr, err)
	return collect.By(rows, key)
}

func (refs references) entry(who *subject, row model.Delivery) Entry {
	at, message := cmp.Or(row.SentAt, row.CreatedAt).InShanghai(), refs.messages[row.MessageID]
	e := Entry{
		ID: row.ID, Time: at, OpenID: row.OpenID, CustomerID: who.customerAt(row.OpenID, at),
		Origin: row.Origin, Channel: row.Channel, State: row.State, Reason: row.Reason,
		Receipt: Receipt{MsgID: row.MsgID, Detail: row.Detail, SettledAt: row.SettledAt.InShanghai()},
		Text:    message.Content, TemplateID: message.TemplateID, AIWritten: message.AIWritten,
		Strategy: refs.strategies[message.StrategyID], Consents: who.consentsAt(row.OpenID, at),
	}
	e.Author, e.OpenedAt = refs.replies[row.Origin].Actor, refs.openedAt[row.ID].InShanghai()
	e.Terms = who.termsAt(e.CustomerID, at)
	if brief, ok := refs.briefs[message.BriefID]; ok {
		e.Brief, e.Approval = &Brief{ID: brief.ID, Markdown: brief.Markdown}, approvalOf(refs.ofBrief[brief.ID])
	}
	if e.Bulletin = refs.bulletins[message.BulletinID]; e.Bulletin != nil {
		e.Approval = approvalOf(cmp.Or(refs.ofPush[row.Origin], refs.ofRebalance[e.Bulletin.Rebalance]))
	}
	if e.Strategy == nil {
		return e
	}
	e.SummaryModel, e.MarketReview = e.Strategy.SummaryRecord, e.Strategy.MarketReview
	if e.Strategy.ByCaller {
		// The push's own approval comes first: it also covers a strategy that was fitted to its reader.
		e.Approval = approvalOf(cmp.Or(refs.ofPush[row.Origin], refs.ofStrategy[message.StrategyID]))
	}
	for _, suggestion := range e.Strategy.Suggestions {
		stored, ok := refs.views[suggestion.ViewID]
		if !ok {
			continue
		}
		view := View{
			ID: stored.ID, Code: market.Symbol(stored.Symbol), Action: strategy.Action(stored.Action),
			Reason: stored.Reason, DataTime: stored.DataTime.InShanghai(), Evidence: json.RawMessage(stored.Evidence),
			Engine: stored.Engine, Model: stored.Model, PromptVersion: stored.PromptVersion,
			Author: stored.Author, Signature: stored.Signature,
			AIWritten: stored.AIWritten, Approval: cmp.Or(approvalOf(refs.ofView[stored.ID]), e.Approval),
		}
		if w, ok := refs.withdrawals[stored.ID]; ok {
			view.Withdrawal = &Withdrawal{By: w.Actor, Correction: w.Correction, At: w.At.InShanghai()}
		}
		for _, rating := range refs.ratings {
			if rating.Code == view.Code && !rating.SetAt.After(at) {
				view.Rating = rating.Risk
			}
		}
		e.Views = append(e.Views, view)
	}
	return e
}

func approvalOf(review model.Review) *Approval {
	if review.ID == "" {
		return nil
	}
	return &Approval{Approver: review.Reviewer, Submitter: review.Submitter, At: review.DecidedAt.InShanghai()}
}
