package strategy

import (
	"fmt"

	"gorm.io/gorm"

	"wxadvisor/internal/market"
	"wxadvisor/model"
)

// overtaken is the variant of a view whose prices an alert has outdated. Its direction still stands.
const overtaken = "overtaken"

// inDoubt ends the reason of a view that the engine would no longer give.
const inDoubt = "此观点形成于本次价格异动之前，请暂缓据此操作，下一时段将重新评估。"

// Reopen makes the next request in the slot write the instrument's view again, on the new price and with the
// same direction. The present one is kept, with the strategies that show it; one that is being written, from
// prices now outdated, loses its claim. A caller's or an adviser's view, or a withdrawal, stays as it is.
func Reopen(tx *model.Tx, slot Slot, symbol market.Symbol) error {
	ofInstrument := func(table any) *gorm.DB { return tx.Model(table).Where("slot = ? AND symbol = ?", slot, symbol) }
	signed, err := model.Count(ofInstrument(&model.StrategyView{}).
		Where("variant = '' AND engine IN ?", []string{CallerEngine, AdviserEngine}))
	if err != nil || signed > 0 {
		return err
	}
	err = ofInstrument(&model.ViewClaim{}).Where("failure <> ?", withdrawn).Delete(&model.ViewClaim{}).Error
	if err == nil {
		err = ofInstrument(&model.StrategyView{}).Where("variant = '' AND engine <> ?", AdviserEngine).
			Update("variant", overtaken).Error
	}
	if err != nil {
		return fmt.Errorf("reopen the view of %s: %w", symbol, err)
	}
	return nil
}

// keepDirection gives a view that follows an overtaken one that one's direction. If the engine now
// says otherwise its words are left out, and code says that the view is in doubt.
func (st viewStore) keepDirection(tx *model.Tx, slot Slot, v *view) error {
	symbol := v.evidence.Code
	standing, err := st.standing(tx.DB, slot, []market.Symbol{symbol})
	if err != nil {
		return err
	}
	if first := standing[symbol].Action; first != "" && first != v.action {
		v.action, v.aiWritten = first, false
		v.reason = v.evidence.stateFacts([]string{"change_pct"}, nil) + inDoubt
		v.commentary = commentary{answerID: model.NewID(), instruments: 1}
	}
	return st.rows(tx.Model(&model.StrategyView{}), slot, symbol).Where("variant = ?", overtaken).
		Update("variant", gorm.Expr("id")).Error
}
