package portfolio

import (
	"context"
	"fmt"

	"github.com/shopspring/decimal"

	"wxadvisor/internal/market"
	"wxadvisor/model"
)

// Store reads and writes holdings.
type Store struct{ db *model.DB }

// NewStore returns a Store on db.
func NewStore(db *model.DB) *Store { return &Store{db: db} }

// Positions lists what a user, named by customer id or openid, holds.
func (s *Store) Positions(ctx context.Context, userID string) ([]Position, error) {
	var rows []model.Holding
	if err := s.db.Read(ctx).Where("owner = ?", userID).Order("symbol").Find(&rows).Error; err != nil {
		return nil, fmt.Errorf("read holdings: %w", err)
	}
	positions := make([]Position, len(rows))
	for i, row := range rows {
		position := Position{Symbol: market.Symbol(row.Symbol), Name: row.Name}
		var err error
		if position.Quantity, err = decimal.NewFromString(row.Quantity); err == nil && row.Cost != "" {
			err = position.Cost.Scan(row.Cost)
		}
		if err != nil {
			return nil, fmt.Errorf("stored holding of %s: %w", row.Symbol, err)
		}
		positions[i] = position
	}
	return positions, nil
}

// Erase deletes what is held under an owner's id.
func Erase(tx *model.Tx, owner string) error {
	return tx.Delete(&model.Holding{}, "owner = ?", owner).Error
}
