package model

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"gorm.io/gorm"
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

// State is the name of a setting that holds a T, a struct, as JSON. One that was
// never saved is the zero T.
type State[T any] string

// Read returns the state.
func (s State[T]) Read(db *gorm.DB) (value T, err error) {
	row, err := First[Setting](db.Where("name = ?", string(s)))
	if err = cmp.Or(err, json.Unmarshal([]byte(cmp.Or(row.Value, "{}")), &value)); err != nil {
		return value, fmt.Errorf("setting %s: %w", s, err)
	}
	return value, nil
}

// Lock returns the state, which nobody else can lock or save until tx ends.
func (s State[T]) Lock(tx *Tx) (value T, err error) {
	if err := s.hold(tx); err != nil {
		return value, err
	}
	return s.Read(tx.DB)
}

func (s State[T]) hold(tx *Tx) error {
	// An update locks exclusively from the start. MySQL's ignored insert would take a
	// shared lock, on which two callers deadlock.
	touch := func() *gorm.DB { return tx.Exec("UPDATE settings SET name = name WHERE name = ?", string(s)) }
	touched := touch()
	err := touched.Error
	if err == nil && touched.RowsAffected == 0 {
		if _, err = tx.InsertMissing(&Setting{Name: string(s), Value: "{}"}); err == nil {
			err = touch().Error // another transaction may have inserted it
		}
	}
	if err != nil {
		return fmt.Errorf("setting %s: %w", s, err)
	}
	return nil
}

// Save stores the state.
func (s State[T]) Save(tx *Tx, value T) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return tx.Upsert(&Setting{Name: string(s), Value: string(encoded)})
}
