package audience

import (
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"wxadvisor/internal/follower"
	"wxadvisor/model"
)

const oneIf = "CASE WHEN ? THEN 1 ELSE 0 END"

// Overlaps holds, in both orders, the pairs of audiences that have a subscriber in common.
type Overlaps map[[2]string]bool

// OverlapsAmong compares audiences, by their canonical names, on those who have opted in to a topic.
// It reads the followers once however many audiences there are, and ignores a name that none has.
func OverlapsAmong(db *gorm.DB, now time.Time, topic follower.Topic, names []string) (Overlaps, error) {
	saved, err := model.FindIn[model.Audience](db.Model(&model.Audience{}), "name", slices.Compact(slices.Sorted(slices.Values(names))))
	if err != nil || len(saved) < 2 {
		return nil, err
	}
	var conditions, cells []any
	filters := make([]Filter, len(saved))
	matches := make([]bool, len(saved))
	for i, row := range saved {
		if filters[i], err = decode(row); err != nil {
			return nil, err
		}
		conditions, cells = append(conditions, filters[i].condition(model.Dialect(db.Name()), now)), append(cells, &matches[i])
	}
	columns := strings.Join(slices.Repeat([]string{oneIf}, len(saved)), ", ")
	rows, err := db.Raw("SELECT DISTINCT "+columns+" FROM followers f WHERE ? AND ?",
		append(conditions, mayMatchTwo(filters, now), optedIn(topic))...).Rows()
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	overlaps := Overlaps{}
	for rows.Next() {
		if err := rows.Scan(cells...); err != nil {
			return nil, err
		}
		for i, a := range saved {
			for j, b := range saved {
				if i != j && matches[i] && matches[j] {
					overlaps[[2]string{a.Name, b.Name}] = true
				}
			}
		}
	}
	return overlaps, rows.Err()
}

// mayMatchTwo is an SQL condition that holds for every follower (f) who matches two of the filters. It rules
// out others by one pass over the clients' terms, which is much cheaper than a look-up for each follower and filter.
func mayMatchTwo(filters []Filter, now time.Time) clause.Expression {
	var onTerms []any
	for _, filter := range filters {
		if conditions, args := filter.onTerms(now); len(conditions) > 0 {
			onTerms = append(onTerms, gorm.Expr(strings.Join(conditions, " AND "), args...))
		}
	}
	needed := 2 - (len(filters) - len(onTerms)) // anyone may match a filter that ignores terms
	if needed <= 0 {
		return gorm.Expr("1 = 1")
	}
	matched := strings.Join(slices.Repeat([]string{oneIf}, len(onTerms)), " + ")
	return gorm.Expr("f.customer_id IN (SELECT t.customer_id FROM client_terms t WHERE t.replaced_at = 0 AND "+matched+" >= ?)",
		append(onTerms, needed)...)
}
