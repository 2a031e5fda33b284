package review_test

import (
	"cmp"
	"fmt"
	"log/slog"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance"
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/compliance/review"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/market"
	"wxadvisor/internal/market/names"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/push"
	"wxadvisor/internal/strategy"
	"wxadvisor/internal/strategy/advice"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
	"wxadvisor/templates"
)

type rig struct {
	*testing.T
	*review.Service
}

func adviser(login string) access.Actor {
	return access.Actor{Door: access.Console, Login: login, Role: access.Adviser}
}

func newRig(t *testing.T, db *model.DB) rig {
	wall, log := clock.Frozen(market.Date("2026-06-30").At(15, 40)), slog.New(slog.DiscardHandler)
	files, err := templates.Open("")
	require.NoError(t, err)
	wording, err := compliance.NewWording(files, compliance.Template{ID: "T"}, compliance.Firm{}, "")
	require.NoError(t, err)
	gate := &compliance.Gate{DB: db, Wall: wall, Wording: wording, Rules: compliance.Rules{Review: true}}
	store, prices := jobs.NewStore(db, wall), market.NewService(market.Options{Business: wall})
	outbox := delivery.New(delivery.Options{DB: db, Jobs: store, Gate: gate, Wall: wall})
	strategies := strategy.New(strategy.Options{DB: db, Sessions: prices})
	desk := &advice.Desk{
		DB: db, Gate: gate, Market: prices, Names: names.NewDirectory(prices), Wall: wall, Strategies: strategies,
	}
	return rig{t, &review.Service{
		DB: db, Jobs: store, Audit: audit.Log{DB: db, Wall: wall}, Gate: gate, Alerts: outbox.Alerts, Wall: wall,
		Keys: access.Keys{List: []access.Key{{Name: "laptop", Login: "first"}}},
		Pushes: push.New(push.Options{
			DB: db, Jobs: store, Sources: desk.Sources(), Gate: gate, Outbox: outbox,
			Market: prices, Wall: wall, Logger: log,
		}),
	}}
}

// view stores an engine's view that waits for review.
func (r rig) view(symbol string) string {
	row := model.StrategyView{
		ID: model.NewID(), Slot: "2026-06-30", Symbol: symbol, Action: "add", Reason: "趋势向上，建议加仓。", RiskTips: []string{},
		Evidence: `{"code": "` + symbol + `", "name": "示例ETF", "price":5,"change_pct": 1.21}`,
	}
	require.NoError(r, r.DB.Write(r.Context(), func(tx *model.Tx) error {
		return cmp.Or(tx.Create(&row).Error, compliance.Submit(tx, r.Wall.Now(), model.Review{ID: row.ID}))
	}))
	return row.ID
}

func (r rig) pending() (ids []string) {
	items, err := r.Pending(r.Context())
	require.NoError(r, err)
	for _, item := range items {
		ids = append(ids, item.ID)
	}
	return ids
}

func codeOf(err error) string {
	if mistake := fault.Of(err); mistake != nil {
		return mistake.Code
	}
	return fmt.Sprint(err)
}

func TestAnEditIsCheckedAndNeedsAnotherAdviser(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		r, ctx := newRig(t, db), t.Context()
		original := r.view("sh510300")
		require.NoError(t, r.Approve(ctx, adviser("first"), original))
		assert.Equal(t, "already_decided", codeOf(r.Reject(ctx, adviser("first"), review.Rejection{ID: original})))
		for _, edit := range []review.Edit{{Action: strategy.Reduce}, {Text: "当日上涨3%。"}, {Text: "见 www.example.com"}} {
			edit.ID = original
			_, err := r.Edit(ctx, adviser("first"), edit)
			assert.Equal(t, "wording_refused", codeOf(err), edit)
		}
		assert.Empty(t, r.pending())

		edit := review.Edit{ID: original, Action: strategy.Hold, Text: "当日上涨1.21%，宜观望。"}
		edited, err := r.Edit(ctx, adviser("first"), edit)
		require.NoError(t, err)
		assert.Equal(t, []string{edited}, r.pending(), "an edit voids the approval")
		assert.Equal(t, "own_words", codeOf(r.Approve(ctx, adviser("first"), edited)))
		require.NoError(t, r.Approve(ctx, adviser("second"), edited))

		before, err := strategy.LoadView(ctx, db, original)
		require.NoError(t, err)
		assert.Equal(t, []any{false, "staff:first"}, []any{before.Current, before.Reviewer})
	})
}

func TestWordsSubmittedByAKeyBeforeItWasTiedAreItsPersons(t *testing.T) {
	r, ctx := newRig(t, modeltest.Open(t)), t.Context()
	untied := access.Actor{Door: access.API, Program: "laptop", Scopes: []access.Scope{access.Push}}
	started, err := r.Pushes.Start(ctx, untied, push.Request{UserID: []string{"oA"}, Message: "市场平稳。"})
	require.NoError(t, err)
	id := r.pending()[0]
	assert.Equal(t, "own_words", codeOf(r.Approve(ctx, adviser("first"), id)))

	require.NoError(t, r.Reject(ctx, adviser("second"), review.Rejection{ID: id}))
	ended, err := r.Pushes.Get(ctx, started.ID)
	require.NoError(t, err)
	assert.Equal(t, model.PushCancelled, ended.Status)
	assert.Empty(t, r.pending())
}

func TestAWithdrawnViewLeavesReviewAndIsCorrectedOnce(t *testing.T) {
	r, ctx := newRig(t, modeltest.Open(t)), t.Context()
	withdrawal, other := review.Withdrawal{ViewID: r.view("sh510300")}, r.view("sh510500")
	require.NoError(t, r.Withdraw(ctx, adviser("first"), withdrawal))
	assert.Equal(t, "view_withdrawn", codeOf(r.Withdraw(ctx, adviser("first"), withdrawal)))
	assert.Equal(t, []string{other}, r.pending())

	var corrections, entries int64
	require.NoError(t, r.DB.Read(ctx).Model(&model.Job{}).Where("kind = 'correct'").Count(&corrections).Error)
	require.NoError(t, r.DB.Read(ctx).Model(&model.AuditEntry{}).Count(&entries).Error)
	assert.Equal(t, []int64{1, 1}, []int64{corrections, entries})
}

func TestEachOfABatchIsApprovedOrSaysWhyNot(t *testing.T) {
	r, ctx := newRig(t, modeltest.Open(t)), t.Context()
	good, unticked, edited, withdrawn := r.view("sh510300"), r.view("sh510500"), r.view("sh510050"), r.view("sz159915")
	own, err := r.Edit(ctx, adviser("first"), review.Edit{ID: edited, Action: strategy.Hold, Text: "宜观望。"})
	require.NoError(t, err)
	require.NoError(t, r.Withdraw(ctx, adviser("second"), review.Withdrawal{ViewID: withdrawn}))

	outcome, err := r.ApproveEach(ctx, adviser("first"), review.Batch{IDs: []string{own, edited, good, withdrawn, good, "x"}})
	require.NoError(t, err)
	assert.Equal(t, []string{good}, outcome.Approved)
	assert.Equal(t, []string{"own_words", "already_decided", "view_withdrawn", "no_such_review"},
		collect.Map(outcome.Refused, func(n review.NotApproved) string { return n.Code }))
	assert.ElementsMatch(t, []string{own, unticked}, r.pending())

	for code, size := range map[string]int{"no_reviews_chosen": 0, "too_many": 201} {
		_, err = r.ApproveEach(ctx, adviser("first"), review.Batch{IDs: slices.Repeat([]string{unticked}, size)})
		assert.Equal(t, code, codeOf(err))
	}
}

func TestARejectedTextIsReopenedOnlyWhileItIsFresh(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		r, ctx := newRig(t, db), t.Context()
		first, err := r.Pushes.Start(ctx, adviser("first"), push.Request{UserID: []string{"oA"}, Message: "市场平稳。"})
		require.NoError(t, err)
		id := r.pending()[0]
		require.NoError(t, r.Reject(ctx, adviser("second"), review.Rejection{ID: id, Note: "点错了"}))
		require.NoError(t, r.Reopen(ctx, adviser("second"), id))
		assert.Equal(t, "review_not_rejected", codeOf(r.Reopen(ctx, adviser("second"), id)))
		assert.Equal(t, "own_words", codeOf(r.Approve(ctx, adviser("first"), id)))

		item, err := r.Get(ctx, id)
		require.NoError(t, err)
		second, err := r.Pushes.Get(ctx, item.PushID)
		require.NoError(t, err)
		assert.Equal(t, []any{model.PushHeld, first.ExpiresAt}, []any{second.Status, second.ExpiresAt})

		require.NoError(t, r.Reject(ctx, adviser("second"), review.Rejection{ID: id}))
		rejected, err := r.Rejected(ctx)
		require.NoError(t, err)
		require.Len(t, rejected, 1)
		assert.Equal(t, []string{"staff:second", ""}, []string{rejected[0].Rejected.By, rejected[0].Rejected.Note})

		r.Wall = clock.Frozen(first.ExpiresAt)
		r.Pushes.Wall = r.Wall
		assert.Equal(t, "push_stale", codeOf(r.Reopen(ctx, adviser("second"), id)))
		rejected, err = r.Rejected(ctx)
		require.NoError(t, err)
		assert.Empty(t, rejected)
		r.Wall = clock.Frozen(first.CreatedAt.AddDate(0, 0, 15))
		assert.Equal(t, "review_too_old", codeOf(r.Reopen(ctx, adviser("second"), id)))
	})
}
