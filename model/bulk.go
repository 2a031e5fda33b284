package model

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"wxadvisor/internal/platform/collect"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// This file serves statements that name hundreds of rows. SQLite's driver binds
// parameters in quadratic time, so it is given such lists as one JSON parameter.

// key is a value that JSON carries unchanged. Text must be valid UTF-8.
type key interface{ ~string | ~int64 }

// cell is a value that InsertColumns can store. A nil pointer is NULL.
type cell interface{ key | ~bool | *string }

// In is the condition that column holds one of values.
func In[T key](column string, values []T) clause.Expression { return in[T]{column, values} }

type in[T key] struct {
	column string
	values []T
}

func (c in[T]) Build(builder clause.Builder) {
	if statement, ok := builder.(*gorm.Statement); ok && statement.Name() == string(SQLite) && len(c.values) > 1 {
		gorm.Expr(c.column+" IN (SELECT value FROM json_each(?))", jsonList(c.values)).Build(builder)
		return
	}
	gorm.Expr(c.column+" IN ?", c.values).Build(builder)
}

// Column is one column of the rows given to InsertColumns.
type Column struct {
	name   string
	varies bool
	in     func(row int) any
}

// Same is a column with one value in every row.
func Same[T cell](name string, value T) Column {
	return Column{name: name, in: func(int) any { return value }}
}

// Each is a column whose value depends on the row, counted from zero.
func Each[T cell](name string, value func(row int) T) Column {
	return Column{name: name, varies: true, in: func(row int) any { return value(row) }}
}

// InsertColumns is InsertMissing at half the cost, for up to a few thousand rows.
func (tx *Tx) InsertColumns(table string, rows int, columns ...Column) (inserted int64, err error) {
	if tx.dialect == MySQL {
		return tx.insertColumns("INSERT IGNORE", table, rows, columns, "")
	}
	return tx.insertColumns("INSERT", table, rows, columns, "ON CONFLICT DO NOTHING")
}

// UpsertColumns is InsertColumns, except that a row whose primary key exists takes the
// other columns' values. No two of the rows may have the same key.
func (tx *Tx) UpsertColumns(table string, rows int, key []Column, others ...Column) error {
	conflict, assignment := "ON CONFLICT ("+namesOf(key)+") DO UPDATE SET ", "%[1]s = excluded.%[1]s"
	if tx.dialect == MySQL {
		conflict, assignment = "ON DUPLICATE KEY UPDATE ", "%[1]s = VALUES(%[1]s)"
	}
	assignments := collect.Map(others, func(column Column) string { return fmt.Sprintf(assignment, column.name) })
	_, err := tx.insertColumns("INSERT", table, rows, slices.Concat(key, others),
		conflict+strings.Join(assignments, ", "))
	return err
}

func (tx *Tx) insertColumns(verb, table string, rows int, columns []Column, onConflict string) (int64, error) {
	if rows == 0 {
		return 0, nil
	}
	write := rowsAsValues
	if tx.dialect == SQLite && rows > 1 {
		write = rowsFromJSON
	}
	source, args := write(rows, columns)
	result := tx.Exec(fmt.Sprintf("%s INTO %s (%s) %s %s", verb, table, namesOf(columns), source, onConflict), args...)
	return result.RowsAffected, result.Error
}

func namesOf(columns []Column) string {
	return strings.Join(collect.Map(columns, func(column Column) string { return column.name }), ", ")
}

func rowsAsValues(rows int, columns []Column) (source string, args []any) {
	for row := range rows {
		for _, column := range columns {
			args = append(args, column.in(row))
		}
	}
	tuple := ",(?" + strings.Repeat(",?", len(columns)-1) + ")"
	return "VALUES " + strings.Repeat(tuple, rows)[1:], args
}

func rowsFromJSON(rows int, columns []Column) (source string, args []any) {
	var terms []string
	var varying []Column
	for _, column := range columns {
		if column.varies {
			terms, varying = append(terms, fmt.Sprint("value->>", len(varying))), append(varying, column)
		} else {
			terms, args = append(terms, "?"), append(args, column.in(0))
		}
	}
	cells := make([]any, 0, rows*len(varying))
	tuples := make([][]any, rows)
	for row := range tuples {
		for _, column := range varying {
			cells = append(cells, column.in(row))
		}
		tuples[row] = cells[row*len(varying):]
	}
	// Without a WHERE, SQLite would read the ON that follows as a join's.
	return "SELECT " + strings.Join(terms, ", ") + " FROM jsonb_each(?) WHERE true", append(args, jsonList(tuples))
}

func jsonList[T any](values []T) string {
	list, _ := json.Marshal(values) // keys always encode
	return string(list)
}
