package strategy

import (
	"cmp"
	"encoding/json"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

// proposed is the variant of an adviser's view until it is installed. An instrument has one at most in a slot.
const proposed = "proposed"

// Author is who wrote or approved words.
type Author struct {
	// Name is the audit log's, and Signature what followers are told.
	Name, Signature string
}

// Proposal is an adviser's view that has passed the gate.
type Proposal struct {
	Grounds Grounds
	Action  Action
	Reason  string
	Author  Author
	// Replaces is the id of the view that its author saw standing, if any.
	Replaces string
}

// Propose stores a view that no follower gets until it is installed, and returns its id.
// It is a fault.Conflict if another waits, or if the standing view is not the one that its author saw.
func Propose(tx *model.Tx, p Proposal, now time.Time) (string, error) {
	g := p.Grounds
	evidence, err := json.Marshal(g.Evidence)
	if err != nil {
		return "", err
	}
	row := model.StrategyView{
		ID: model.NewID(), Variant: proposed, Replaces: p.Replaces,
		Slot: string(g.Slot), Symbol: string(g.Evidence.Code), Simulated: g.simulated,
		TradingDate: string(g.Slot.Date()), DataTime: model.MillisOf(g.Evidence.DataTime),
		Action: string(p.Action), Reason: p.Reason, Evidence: string(evidence),
		AnswerID: model.NewID(), AnswerSize: 1, RiskTips: []string{},
		Engine: AdviserEngine, Author: p.Author.Name, Signature: p.Author.Signature, CreatedAt: model.MillisOf(now),
	}
	switch standing, err := lockStanding(tx, row); {
	case err != nil:
		return "", err
	case standing.ID != p.Replaces:
		return "", errNotStanding(standing)
	}
	added, err := tx.InsertMissing(&row)
	if err == nil && added == 0 {
		err = errProposed(row.Symbol)
	}
	return row.ID, err
}

// Install makes an adviser's view, proposed or edited, the one that everyone gets. It returns the ids of
// those that it supersedes, which the caller must withdraw in tx. Any other view is left as it is.
func Install(tx *model.Tx, viewID string) (superseded []string, err error) {
	row, err := takeView(tx.DB, viewID)
	if err != nil || row.Engine != AdviserEngine {
		return nil, err
	}
	standing, err := lockStanding(tx, row)
	if err != nil {
		return nil, err
	}
	if row, err = takeView(tx.ForUpdate(), viewID); err != nil || row.Variant != proposed && row.Variant != "" {
		return nil, err
	}
	if row.Variant == proposed {
		// An engine or a caller may have written one while it waited, and gives way. A colleague does not.
		if standing.Engine == AdviserEngine && standing.ID != row.Replaces {
			return nil, errNotStanding(standing)
		}
		row.Variant, row.Replaces = "", standing.ID
		if err := storeOf(row).putStanding(tx, row, Author{}); err != nil {
			return nil, err
		}
	}
	return supersededBy(tx.DB, row)
}

// Displacement is what installing a proposed view would do now.
type Displacement struct {
	// Standing is the id of the view whose place it would take, if any.
	Standing string
	// Corrects is set if a view that it would supersede is in somebody's message.
	Corrects bool
}

// DisplacementBy returns the Displacement of a proposed view, and the zero one of any other.
func DisplacementBy(db *gorm.DB, viewID string) (Displacement, error) {
	row, err := takeView(db, viewID)
	if err != nil || row.Variant != proposed {
		return Displacement{}, err
	}
	inSlot := storeOf(row).rows(db.Table("strategy_views"), Slot(row.Slot), market.Symbol(row.Symbol))
	if row.Replaces, err = model.First[string](inSlot.Select("id").Where("variant IN ('', ?)", overtaken)); err != nil {
		return Displacement{}, err
	}
	superseded, err := supersededBy(db, row)
	if err != nil || len(superseded) == 0 {
		return Displacement{Standing: row.Replaces}, err
	}
	sent, err := model.First[string](db.Table("strategy_links").Select("view_id").Where("view_id IN ?", superseded).
		Where("EXISTS (SELECT 1 FROM messages WHERE messages.strategy_id = strategy_links.strategy_id)").Limit(1))
	return Displacement{Standing: row.Replaces, Corrects: sent != ""}, err
}

// supersededBy finds the view that row replaces, and the slot's earlier versions that followers were shown:
// those that were edited, and those with another direction that an alert renewed.
func supersededBy(db *gorm.DB, row model.StrategyView) ([]string, error) {
	const shown = "EXISTS (SELECT 1 FROM strategy_links WHERE view_id = strategy_views.id)"
	const edited = "EXISTS (SELECT 1 FROM reviews WHERE reviews.id = strategy_views.id AND state = ?)"
	return model.Find[string](storeOf(row).rows(db.Table("strategy_views"), Slot(row.Slot), market.Symbol(row.Symbol)).
		Select("id").Where("NOT EXISTS (SELECT 1 FROM withdrawals WHERE view_id = strategy_views.id)").
		Where("id = ? OR "+shown+" AND ("+edited+" OR engine <> ? AND action <> ?)",
			row.Replaces, model.ReviewReplaced, CallerEngine, row.Action).Order("id"))
}

// DropProposal frees the place of a proposed view that was rejected. Any other view is left as it is.
func DropProposal(tx *model.Tx, viewID string) error {
	return tx.Exec("UPDATE strategy_views SET variant = id WHERE id = ? AND variant = ?", viewID, proposed).Error
}

// Resubmit readies a rejected view to wait for approval again, unless it has since been
// withdrawn or another has taken its place. One that was proposed is proposed again.
func Resubmit(tx *model.Tx, viewID string) error {
	row, err := takeView(tx.DB, viewID)
	if err != nil {
		return err
	}
	standing, err := lockStanding(tx, row)
	if err == nil {
		err = RefuseWithdrawn(tx, viewID)
	}
	switch {
	case err != nil || standing.ID == row.ID:
		return err
	case row.Engine != AdviserEngine, standing.ID != "" && standing.ID != row.Replaces:
		return errReplaced
	}
	inSlot := storeOf(row).rows(tx.Model(&model.StrategyView{}), Slot(row.Slot), market.Symbol(row.Symbol))
	switch others, err := model.Count(inSlot.Where("variant = ?", proposed)); {
	case err != nil:
		return err
	case others > 0:
		return errProposed(row.Symbol)
	}
	return tx.Exec("UPDATE strategy_views SET variant = ? WHERE id = ?", proposed, viewID).Error
}

// lockStanding returns the view that holds row's place, if any. No other can take it until tx ends.
func lockStanding(tx *model.Tx, row model.StrategyView) (model.StrategyView, error) {
	st, slot, symbol := storeOf(row), Slot(row.Slot), market.Symbol(row.Symbol)
	if err := st.lockClaim(tx, slot, symbol); err != nil {
		return model.StrategyView{}, err
	}
	return model.First[model.StrategyView](st.rows(tx.ForUpdate(), slot, symbol).Where("variant IN ('', ?)", overtaken))
}

// storeOf serves only for work on row's instrument inside a transaction.
func storeOf(row model.StrategyView) viewStore { return viewStore{simulated: row.Simulated} }

func errNotStanding(standing model.StrategyView) error {
	return fault.Conflict.New("view_not_standing", "replaces",
		"must name the view that stands now, which is %s; read it before you replace it", cmp.Or(standing.ID, "none"))
}

func errProposed(symbol string) error {
	return fault.Conflict.New("view_proposed", "",
		"an adviser's view of %s already waits for approval; decide or edit that one first", symbol)
}
