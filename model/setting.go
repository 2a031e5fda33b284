package model

import (
	"context"
	"fmt"
)

// Setting is a named value that all replicas share.
type Setting struct {
	Name  string `gorm:"primaryKey"`
	Value string
}

// Setting returns the value stored under name, storing initial if there is
// none. Processes that race all get the same answer.
func (db *DB) Setting(ctx context.Context, name, initial string) (string, error) {
	var stored Setting
	err := db.Write(ctx, func(tx *Tx) error {
		if _, err := tx.InsertMissing(&Setting{Name: name, Value: initial}); err != nil {
			return err
		}
		return tx.Take(&stored, "name = ?", name).Error
	})
	if err != nil {
		return "", fmt.Errorf("setting %s: %w", name, err)
	}
	return stored.Value, nil
}
