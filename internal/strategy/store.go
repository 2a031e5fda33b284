package strategy

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/model"
)

const (
	leaseLength   = 4 * time.Second
	failureMemory = 30 * time.Second
	maxModelName  = 128 // characters; the column's width
)

// viewStore keeps views and the claims on them. Transactions touch claims in
// the order of their symbols, so replicas do not deadlock.
type viewStore struct {
	db        *model.DB
	wall      clock.Clock
	simulated bool
}

// slotState is what the database says about some instruments in a slot.
type slotState struct {
	known outcomes        // views, and failures still remembered
	free  []market.Symbol // neither known nor being written
}

// lease is a set of claims under one token.
type lease struct {
	slot    Slot
	token   string
	symbols []market.Symbol // sorted
}

// draft is an outcome that is not stored yet. A view comes with the reply that held it.
type draft struct {
	outcome
	reply Reply
}

func (st viewStore) rows(db *gorm.DB, slot Slot, symbols ...market.Symbol) *gorm.DB {
	return db.Where("slot = ? AND symbol IN ? AND simulated = ?", slot, symbols, st.simulated)
}

func (st viewStore) after(d time.Duration) model.Millis { return model.MillisOf(st.wall.Now().Add(d)) }

// look makes one read when every view exists, and two otherwise.
func (st viewStore) look(ctx context.Context, slot Slot, symbols []market.Symbol) (slotState, error) {
	state := slotState{known: outcomes{}}
	if len(symbols) == 0 {
		return state, nil
	}
	var rows []model.StrategyView
	err := st.rows(st.db.Read(ctx), slot, symbols...).Where("variant = ''").
		Select("id", "symbol", "simulated", "action", "reason", "evidence",
			"answer_id", "answer_size", "summary", "risk_tips", "ai_written", "engine", "author", "signature").
		Find(&rows).Error
	if err != nil {
		return slotState{}, err
	}
	for _, row := range rows {
		v, err := viewOf(row)
		if err != nil {
			return slotState{}, err
		}
		state.known[market.Symbol(row.Symbol)] = outcome{view: v}
	}
	if state.free = state.known.missing(symbols); len(state.free) == 0 {
		return state, nil
	}

	var claims []model.ViewClaim
	live := st.rows(st.db.Read(ctx), slot, state.free...).Where("expires_at > ?", st.after(0))
	if err := live.Find(&claims).Error; err != nil {
		return slotState{}, err
	}
	for _, claim := range claims {
		symbol := market.Symbol(claim.Symbol)
		state.free = slices.DeleteFunc(state.free, func(s market.Symbol) bool { return s == symbol })
		if claim.State == model.ClaimFailed {
			state.known[symbol] = outcome{failure: failure(claim.Failure)}
		}
	}
	return state, nil
}

// claim takes those of symbols that are unclaimed or whose claim has expired.
// Doing so in one transaction gives a rival for the same set none of them.
func (st viewStore) claim(ctx context.Context, slot Slot, symbols []market.Symbol) (lease, error) {
	won := lease{slot: slot, token: model.NewID()}
	err := st.db.Write(ctx, func(tx *model.Tx) error {
		won.symbols = nil
		for _, symbol := range slices.Sorted(slices.Values(symbols)) {
			mine := model.ViewClaim{State: model.ClaimWorking, LeaseToken: won.token, ExpiresAt: st.after(leaseLength)}
			// The update goes first: on MySQL an ignored insert leaves a shared
			// lock, and two rivals upgrading theirs would deadlock.
			takeover := st.rows(tx.DB, slot, symbol).
				Where("state <> ? AND expires_at <= ?", model.ClaimDone, st.after(0)).
				Select("state", "lease_token", "expires_at", "failure").Updates(mine)
			taken, err := takeover.RowsAffected, takeover.Error
			if err == nil && taken == 0 {
				mine.Slot, mine.Symbol, mine.Simulated = string(slot), string(symbol), st.simulated
				taken, err = tx.InsertMissing(&mine)
			}
			if err != nil {
				return err
			}
			if taken > 0 {
				won.symbols = append(won.symbols, symbol)
			}
		}
		return nil
	})
	return won, err
}

// held selects those of symbols that l still holds.
func (st viewStore) held(tx *model.Tx, l lease, symbols ...market.Symbol) *gorm.DB {
	return st.rows(tx.Model(&model.ViewClaim{}), l.slot, symbols...).
		Where("lease_token = ? AND state = ?", l.token, model.ClaimWorking)
}

// expire moves the end of l's unfinished claims.
func (st viewStore) expire(ctx context.Context, l lease, at model.Millis) error {
	return st.db.Write(ctx, func(tx *model.Tx) error {
		return st.held(tx, l, l.symbols...).Update("expires_at", at).Error
	})
}

func (st viewStore) renew(ctx context.Context, l lease) error {
	return st.expire(ctx, l, st.after(leaseLength))
}

func (st viewStore) release(ctx context.Context, l lease) error { return st.expire(ctx, l, 0) }

// finish stores the drafts whose claims l still holds, and returns those.
func (st viewStore) finish(ctx context.Context, l lease, drafts map[market.Symbol]draft) (outcomes, error) {
	stored := outcomes{}
	err := st.db.Write(ctx, func(tx *model.Tx) error {
		clear(stored)
		for _, symbol := range slices.Sorted(maps.Keys(drafts)) {
			d := drafts[symbol]
			end := model.ViewClaim{State: model.ClaimDone}
			switch {
			case d.spent != "": // the claim ends at once and remembers nothing, so that anyone else may ask
				end = model.ViewClaim{State: model.ClaimFailed, ExpiresAt: 1}
			case d.view == nil:
				end = model.ViewClaim{
					State: model.ClaimFailed, Failure: string(d.failure), ExpiresAt: st.after(failureMemory),
				}
			}
			update := st.held(tx, l, symbol).Updates(end)
			if update.Error != nil {
				return update.Error
			}
			if update.RowsAffected == 0 {
				continue // taken over: the new holder's view is the one that counts
			}
			if d.view != nil {
				if err := st.insert(tx, l.slot, d); err != nil {
					return err
				}
			}
			stored[symbol] = d.outcome
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return stored, nil
}

func (st viewStore) insert(tx *model.Tx, slot Slot, d draft) error {
	v := d.view
	if err := st.keepDirection(tx, slot, v); err != nil {
		return err
	}
	evidence, err := json.Marshal(v.evidence)
	if err != nil {
		return err
	}
	return tx.Create(&model.StrategyView{
		ID:            v.id,
		Slot:          string(slot),
		Symbol:        string(v.evidence.Code),
		Simulated:     v.simulated,
		TradingDate:   string(slot.Date()),
		DataTime:      model.MillisOf(v.evidence.DataTime),
		Action:        string(v.action),
		Reason:        v.reason,
		Evidence:      string(evidence),
		AnswerID:      v.commentary.answerID,
		AnswerSize:    v.commentary.instruments,
		Summary:       v.commentary.summary,
		RiskTips:      append([]string{}, v.commentary.riskTips...), // nil would be stored as NULL
		LeftOut:       v.leftOut,
		AIWritten:     v.aiWritten,
		Engine:        d.reply.Engine,
		PromptVersion: d.reply.PromptVersion,
		Model:         oneLine(d.reply.Model, maxModelName),
		// PostgreSQL refuses NUL and broken UTF-8 in text.
		RawAnswer: strings.ToValidUTF8(strings.ReplaceAll(d.reply.Text, "\x00", "\uFFFD"), "\uFFFD"),
		CreatedAt: st.after(0),
	}).Error
}

func viewOf(row model.StrategyView) (*view, error) {
	v := &view{
		id:     row.ID,
		action: Action(row.Action),
		reason: row.Reason,
		commentary: commentary{
			answerID: row.AnswerID, instruments: row.AnswerSize, summary: row.Summary, riskTips: row.RiskTips,
		},
		aiWritten: row.AIWritten,
		simulated: row.Simulated,
		author:    row.Author,
		signature: row.Signature,
		isSignal:  row.Engine == rulesName,
	}
	if err := json.Unmarshal([]byte(row.Evidence), &v.evidence); err != nil {
		return nil, fmt.Errorf("evidence of view %s: %w", row.ID, err)
	}
	return v, nil
}
