package inspection

import (
	"database/sql"
	"strings"

	"gorm.io/gorm"

	"wxadvisor/internal/platform/spool"
	"wxadvisor/model"
)

const (
	// window is how many rows one statement examines. No statement is long, and none stays open
	// while a slow reader takes the file.
	window = 20_000
	// batchSize is how many rows are held at once.
	batchSize = 200
)

type key interface{ int64 | string }

// keysWhere returns in order the primary keys of a table's rows that meet a condition, in which
// @first and @last are the period's ends. It goes through the whole table, since most have no index of time.
func keysWhere[K key](e *export, table, column, condition string) spool.Seq[K] {
	return func(visit func(K) error) error {
		after := func(k K) *gorm.DB { return e.db.Table(table).Select(column).Where(column+" > ?", k).Order(column) }
		for start := *new(K); ; {
			end, err := model.Find[K](after(start).Offset(window - 1).Limit(1))
			if err != nil {
				return err
			}
			query := after(start).Where("("+condition+")", sql.Named("first", e.first), sql.Named("last", e.last))
			if len(end) > 0 {
				query = query.Where(column+" <= ?", end[0])
			}
			keys, err := model.Find[K](query)
			if err == nil {
				err = spool.Of(keys)(visit)
			}
			if err != nil || len(end) == 0 {
				return err
			}
			start = end[0]
		}
	}
}

// inPeriod is the condition that a column is in the period. "+ 0" keeps a planner on the primary key's window.
func inPeriod(column string) string { return column + " + 0 BETWEEN @first AND @last" }

// eachBatch gives visit those rows that exist of the ones whose column has the keys.
func eachBatch[Row any, K key](db *gorm.DB, column string, keys spool.Seq[K], visit func([]Row) error) error {
	ordered := db.Order(column)
	return keys.Batches(batchSize, func(some []K) error {
		rows, err := model.FindIn[Row](ordered, column, some)
		if err != nil {
			return err
		}
		return visit(rows)
	})
}

// eachRow is eachBatch a row at a time.
func eachRow[Row any, K key](db *gorm.DB, column string, keys spool.Seq[K], visit func(Row) error) error {
	return eachBatch(db, column, keys, func(rows []Row) error { return spool.Of(rows)(visit) })
}

// idSet holds any number of ids, on disk. The zero value is empty.
type idSet struct{ sorter *spool.Sorter[string] }

// add ignores an empty id.
func (s *idSet) add(id string) error {
	if id == "" {
		return nil
	}
	if s.sorter == nil {
		s.sorter = spool.NewSorter(strings.Compare)
	}
	return s.sorter.Add(id)
}

// all returns each id once, in order. No more may be added.
func (s *idSet) all() spool.Seq[string] {
	if s.sorter == nil {
		return spool.Of[string](nil)
	}
	sorted := s.sorter.Sorted()
	return func(visit func(string) error) error {
		return spool.Fold(sorted, func(id string) string { return id }, func(*string, string) {}, visit)
	}
}

func (s *idSet) close() {
	if s.sorter != nil {
		s.sorter.Close()
	}
}
