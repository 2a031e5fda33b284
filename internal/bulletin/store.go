package bulletin

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/model"
)

// ErrNotFound reports that no bulletin has the id.
var ErrNotFound = errors.New("no such bulletin")

// stored is a bulletin's row. Its sections are kept apart, since personal bulletins have most of them in common.
type stored struct {
	Bulletin
	SectionIDs []string `json:"section_ids"`
}

// Save stores b. The id is a hash of the content, so equal bulletins share a row and saving again changes nothing.
func (b Bulletin) Save(tx *model.Tx, now time.Time) (id string, err error) {
	sections := collect.Map(b.Sections, func(section Section) model.BulletinSection {
		content, _ := json.Marshal(section) // strings always encode
		return model.BulletinSection{ID: model.HashID(string(content)), Content: string(content)}
	})
	b.Time, b.Sections = b.Time.In(clock.Shanghai), nil
	content, err := json.Marshal(stored{b, collect.Map(sections, func(s model.BulletinSection) string { return s.ID })})
	if err != nil {
		return "", fmt.Errorf("save a bulletin: %w", err)
	}
	id = model.HashID(string(content))
	inserted, err := tx.InsertMissing(&model.Bulletin{
		ID: id, Topic: string(b.Topic), Content: string(content), CreatedAt: model.MillisOf(now),
	})
	if err == nil && inserted > 0 && len(sections) > 0 {
		// Transactions that insert the same sections must do so in one order, or they deadlock.
		slices.SortFunc(sections, func(a, b model.BulletinSection) int { return cmp.Compare(a.ID, b.ID) })
		_, err = tx.InsertMissing(slices.Compact(sections))
	}
	if err != nil {
		return "", fmt.Errorf("save a bulletin: %w", err)
	}
	return id, nil
}

// Load returns the bulletin that Save stored under id, or ErrNotFound.
func Load(db *gorm.DB, id string) (*Bulletin, error) {
	found, err := LoadAll(db, []string{id})
	if found[id] == nil {
		return nil, cmp.Or(err, ErrNotFound)
	}
	return found[id], nil
}

// LoadAll returns those of the bulletins that exist, by id.
func LoadAll(db *gorm.DB, ids []string) (map[string]*Bulletin, error) {
	rows, err := model.FindIn[model.Bulletin](db, "id", slices.Compact(slices.Sorted(slices.Values(ids))))
	if err != nil {
		return nil, fmt.Errorf("load bulletins: %w", err)
	}
	decoded := make([]stored, len(rows))
	var sectionIDs []string
	for i, row := range rows {
		if err := json.Unmarshal([]byte(row.Content), &decoded[i]); err != nil {
			return nil, fmt.Errorf("load bulletin %s: %w", row.ID, err)
		}
		sectionIDs = append(sectionIDs, decoded[i].SectionIDs...)
	}
	slices.Sort(sectionIDs)
	sections, err := model.FindIn[model.BulletinSection](db, "id", slices.Compact(sectionIDs))
	if err != nil {
		return nil, fmt.Errorf("load bulletins: %w", err)
	}
	byID := collect.By(sections, func(s model.BulletinSection) string { return s.ID })
	found := make(map[string]*Bulletin, len(rows))
	for i, row := range decoded {
		row.Time, row.Sections = row.Time.In(clock.Shanghai), make([]Section, len(row.SectionIDs))
		for at, id := range row.SectionIDs {
			if err := json.Unmarshal([]byte(byID[id].Content), &row.Sections[at]); err != nil {
				return nil, fmt.Errorf("load bulletin %s: %w", rows[i].ID, err)
			}
		}
		found[rows[i].ID] = &row.Bulletin
	}
	return found, nil
}
