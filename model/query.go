package model

import (
	"cmp"
	"fmt"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// maxListed keeps a list of values under every driver's limit on parameters.
const maxListed = 5000

// Find returns the rows of a query. Row is a record or, if one column is selected,
// that column's type. An error names the table.
func Find[Row any](query *gorm.DB) (rows []Row, err error) {
	err = readError(query.Find(&rows))
	return rows, err
}

// First returns the first row of a query, or the zero Row if it has none.
func First[Row any](query *gorm.DB) (row Row, err error) {
	err = readError(query.Find(&row))
	return row, err
}

// FindIn is Find for the rows whose column holds one of values, of which there may be any
// number. The query's order holds among the rows of one value.
func FindIn[Row any, T key](query *gorm.DB, column string, values []T) (rows []Row, err error) {
	for some := range slices.Chunk(values, maxListed) {
		found, err := Find[Row](query.Session(&gorm.Session{}).Where(In(column, some)))
		if err != nil {
			return nil, err
		}
		rows = append(rows, found...)
	}
	return rows, nil
}

// Count returns how many rows a query has.
func Count(query *gorm.DB) (int, error) {
	var n int64
	err := readError(query.Count(&n))
	return int(n), err
}

func readError(result *gorm.DB) error {
	if result.Error == nil {
		return nil
	}
	return fmt.Errorf("read %s: %w", cmp.Or(result.Statement.Table, "the database"), result.Error)
}

// ForceIndex follows a table's name, and makes a query read it through the index. PostgreSQL takes no such hint.
func (d Dialect) ForceIndex(name string) string {
	switch d {
	case SQLite:
		return " INDEXED BY " + name
	case MySQL:
		return " FORCE INDEX (" + name + ")"
	}
	return ""
}

// RequireRow returns the error of an update, which is missing if it matched no row.
func RequireRow(update *gorm.DB, missing error) error {
	if update.Error == nil && update.RowsAffected == 0 {
		return missing
	}
	return update.Error
}

// Change sets a column to a value or to a gorm.Expr.
type Change struct {
	Column string
	To     any
}

// Update applies changes to the rows that scope selects. Unlike updating from a
// struct, it can mix zero values with expressions.
func Update(scope *gorm.DB, changes ...Change) *gorm.DB {
	set := make(clause.Set, len(changes))
	for i, change := range changes {
		set[i] = clause.Assignment{Column: clause.Column{Name: change.Column}, Value: change.To}
	}
	return scope.Clauses(set).UpdateColumns(struct{}{})
}
