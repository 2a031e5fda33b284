package account

import (
	"encoding/json"
	"fmt"
	"time"

	"gorm.io/gorm"

	"wxadvisor/model"
)

// edition changes with every change to the rules, which is how each replica knows to read them again.
type edition struct{ ID string }

const editionState model.State[edition] = "account_rules"

// shelf is every row of the rules, held by a transaction that may change them.
type shelf struct {
	tx   *model.Tx
	rows map[string]model.AccountRule
}

// lockShelf waits for any other change to the rules, and begins a new edition.
func lockShelf(tx *model.Tx) (shelf, error) {
	if _, err := editionState.Lock(tx); err != nil {
		return shelf{}, err
	}
	rows, err := model.Find[model.AccountRule](tx.DB)
	if err != nil {
		return shelf{}, err
	}
	held := shelf{tx: tx, rows: map[string]model.AccountRule{}}
	for _, row := range rows {
		held.rows[row.ID] = row
	}
	return held, editionState.Save(tx, edition{model.NewID()})
}

// put stores the next version of a rule. A new one goes last. by is empty for an import.
func (s shelf) put(rule Rule, by string, now time.Time) error {
	row, exists := s.rows[rule.ID]
	if !exists {
		row = model.AccountRule{ID: rule.ID, Kind: string(rule.Kind), Position: len(s.rows)}
	}
	row.Content, row.EditedBy, row.ChangedAt = contentOf(rule), by, model.MillisOf(now)
	row.Version++
	s.rows[rule.ID] = row
	return s.tx.Upsert(&row)
}

// count returns how many rules are not deleted.
func (s shelf) count() (n int) {
	for _, row := range s.rows {
		if !row.Deleted {
			n++
		}
	}
	return n
}

func contentOf(rule Rule) string {
	content, _ := json.Marshal(rule) // it holds only texts and flags
	return string(content)
}

func ruleOf(row model.AccountRule) (Rule, error) {
	rule := Rule{
		ID: row.ID, Kind: Kind(row.Kind), Version: row.Version, EditedBy: row.EditedBy, ChangedAt: row.ChangedAt.Time(),
	}
	if err := json.Unmarshal([]byte(row.Content), &rule); err != nil {
		return Rule{}, fmt.Errorf("read rule %s: %w", row.ID, err)
	}
	return rule, nil
}

// readRules returns those that are not deleted, in order.
func readRules(db *gorm.DB) ([]Rule, error) {
	rows, err := model.Find[model.AccountRule](db.Where("deleted = ?", false).Order("position"))
	if err != nil {
		return nil, err
	}
	rules := make([]Rule, len(rows))
	for i, row := range rows {
		if rules[i], err = ruleOf(row); err != nil {
			return nil, err
		}
	}
	return rules, nil
}
