package model

import (
	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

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
