package strategy

import (
	"context"
	"fmt"
	"math"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/strategy/answer"
	"wxadvisor/model"
)

// AdviserEngine is the engine of a view that an adviser has written or edited.
const AdviserEngine = "adviser"

var (
	errReplaced  = fault.Conflict.New("view_replaced", "id", "a newer view has taken this one's place")
	errWithdrawn = fault.Conflict.New("view_withdrawn", "id", "the view has already been withdrawn")
)

// Revise puts an edited view in the place of one that everyone gets, or of a proposed one, and returns
// its id. The original is kept. An empty action or reason stays as it was, and
// the result must pass the gate's checks of an adviser's view.
func Revise(tx *model.Tx, viewID string, action Action, reason string, editor Author, now time.Time) (string, error) {
	row, err := takeView(tx.ForUpdate(), viewID)
	if err != nil {
		return "", err
	}
	if row.Variant != "" && row.Variant != proposed {
		return "", errReplaced
	}
	if action != "" {
		if action.Label() == "" {
			return "", fault.Invalid.New("not_one_of.action", "action", "must be one of add, reduce, hold")
		}
		row.Action = string(action)
	}
	if reason = answer.WithoutMarkdown(reason); reason != "" && reason != row.Reason {
		row.Reason, row.AIWritten = reason, false
	}
	edited, err := viewOf(row)
	if err != nil {
		return "", err
	}
	passage := advisersPassage(edited.evidence.Code, row.Reason, edited.evidence.subject(edited.action))
	if err := compliance.Check("text", passage); err != nil {
		return "", err
	}
	if err := retire(tx, viewID); err != nil {
		return "", err
	}
	// The engine's summary and tips were written for the old view.
	row.ID, row.AnswerID, row.AnswerSize, row.Summary, row.RiskTips = model.NewID(), model.NewID(), 1, "", []string{}
	row.Engine, row.Author, row.Signature, row.CreatedAt = AdviserEngine, editor.Name, editor.Signature, model.MillisOf(now)
	if row.Variant != proposed {
		row.Replaces = ""
	}
	row.PromptVersion, row.Model, row.RawAnswer, row.LeftOut = "", "", "", nil
	return row.ID, tx.Create(&row).Error
}

// Withdraw takes a view back, and leaves its instrument without one for the rest
// of the slot: the engine would only say the same again.
func Withdraw(tx *model.Tx, withdrawal model.Withdrawal) error {
	row, err := takeView(tx.ForUpdate(), withdrawal.ViewID)
	if err != nil {
		return err
	}
	first, err := tx.InsertMissing(&withdrawal)
	if err == nil && first == 0 {
		return errWithdrawn
	}
	if err != nil {
		return err
	}
	if row.Variant != "" && row.Variant != overtaken {
		return DropProposal(tx, row.ID)
	}
	if err := retire(tx, row.ID); err != nil {
		return err
	}
	return tx.Upsert(&model.ViewClaim{
		Slot: row.Slot, Symbol: row.Symbol, Simulated: row.Simulated,
		State: model.ClaimFailed, Failure: string(withdrawn), ExpiresAt: math.MaxInt64,
	})
}

// RewordCorrection changes what the pages of a withdrawn view say of it.
func RewordCorrection(tx *model.Tx, viewID, correction string) error {
	return tx.Model(&model.Withdrawal{ViewID: viewID}).Update("correction", correction).Error
}

// RefuseWithdrawn is a fault.Conflict if the view has been taken back.
func RefuseWithdrawn(tx *model.Tx, viewID string) error {
	taken, err := model.Count(tx.Model(&model.Withdrawal{}).Where("view_id = ?", viewID))
	if err == nil && taken > 0 {
		return errWithdrawn
	}
	return err
}

func retire(tx *model.Tx, viewID string) error {
	return tx.Exec("UPDATE strategy_views SET variant = id WHERE id = ?", viewID).Error
}

func takeView(db *gorm.DB, id string) (row model.StrategyView, err error) {
	if model.IsID(id) {
		err = db.Where("id = ?", id).Find(&row).Error
	}
	if err == nil && row.ID == "" {
		err = fault.NotFound.New("no_such_view", "id", "there is no such view")
	}
	return row, err
}

// markWithdrawals sets Withdrawal on each of the strategy's suggestions that has been taken back.
func markWithdrawals(ctx context.Context, db *model.DB, s *Strategy) error {
	ids := collect.Map(s.Views(), func(view Suggestion) string { return view.ViewID })
	var withdrawals []model.Withdrawal
	if err := db.Read(ctx).Find(&withdrawals, "view_id IN ?", ids).Error; err != nil {
		return fmt.Errorf("read withdrawals: %w", err)
	}
	for _, withdrawal := range withdrawals {
		for _, views := range [][]Suggestion{s.Suggestions, s.InProse} {
			for i := range views {
				if views[i].ViewID == withdrawal.ViewID {
					views[i].Withdrawal = withdrawal.Correction
				}
			}
		}
	}
	return nil
}
