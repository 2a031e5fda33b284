package audience

import (
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/follower"
	"wxadvisor/model"
)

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
	matches := make([]bool, len(saved))
	for i, row := range saved {
		filter, err := decode(row)
		if err != nil {
			return nil, err
		}
		conditions, cells = append(conditions, filter.condition(model.Dialect(db.Name()), now)), append(cells, &matches[i])
	}
	columns := strings.Join(slices.Repeat([]string{"CASE WHEN ? THEN 1 ELSE 0 END"}, len(saved)), ", ")
	rows, err := db.Raw("SELECT DISTINCT "+columns+" FROM followers f WHERE ?", append(conditions, optedIn(topic))...).Rows()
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
				if matches[i] && matches[j] {
					overlaps[[2]string{a.Name, b.Name}] = true
				}
			}
		}
	}
	return overlaps, rows.Err()
}
