package model

import (
	"database/sql/driver"
	"encoding/json"
	"fmt"
)

// JSON keeps a value in a text column.
type JSON[T any] struct{ V T }

// Value implements driver.Valuer.
func (j JSON[T]) Value() (driver.Value, error) {
	encoded, err := json.Marshal(j.V)
	return string(encoded), err
}

// Scan implements sql.Scanner.
func (j *JSON[T]) Scan(column any) error {
	*j = JSON[T]{}
	switch text := column.(type) {
	case string:
		return json.Unmarshal([]byte(text), &j.V)
	case []byte:
		return json.Unmarshal(text, &j.V)
	}
	return fmt.Errorf("a column of JSON holds a %T", column)
}

// GormDataType keeps GORM from taking the value for a related record.
func (JSON[T]) GormDataType() string { return "text" }
