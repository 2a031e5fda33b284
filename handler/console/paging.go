package console

import (
	"cmp"
	"fmt"
	"html/template"
	"strconv"
)

// pageByOffset loads the rows that follow the first ?after= of them. next is zero on the last page.
func pageByOffset[T any](r *request, load func(offset, limit int) ([]T, error)) (rows []T, next int, err error) {
	const size = 50
	offset, err := strconv.ParseInt(cmp.Or(r.value("after"), "0"), 10, 32)
	if err != nil || offset < 0 {
		return nil, 0, r.invalid("after", "页码无效。", "There is no such page.")
	}
	if rows, err = load(int(offset), size+1); err != nil || len(rows) <= size {
		return rows, 0, err
	}
	return rows[:size], int(offset) + size, nil
}

// olderThan reads ?after= as a row's id. Anything else gives the first page.
func (r *request) olderThan() int64 {
	id, _ := strconv.ParseInt(r.value("after"), 10, 64)
	return id
}

// cutPage takes rows that were loaded with a limit of size+1. It returns a page
// of them, and the cursor of its last row or, if none follows, the zero cursor.
func cutPage[T, C any](rows []T, size int, cursor func(T) C) (page []T, next C) {
	if len(rows) <= size {
		return rows, next
	}
	return rows[:size], cursor(rows[size-1])
}

// pager is the data of the "pager" part. Either link may be empty.
type pager struct{ First, Next template.URL }

// Pager links to the first page and, unless next is empty or zero, to the page with ?after=next.
func (v view) Pager(next any) (p pager) {
	if v.Value("after") != "" {
		p.First = v.Query("after", "")
	}
	if cursor := fmt.Sprint(next); cursor != "" && cursor != "0" {
		p.Next = v.Query("after", cursor)
	}
	return p
}
