// Package schedule starts a push at a set time on every trading day. A schedule comes from the
// configuration file or is stored by staff, who can pause either kind.
//
// A message cannot be recalled, so a schedule fires at most once a day whatever is done to it (history.go),
// and never for a time that had passed when it was last changed (fire.go). Every change and every firing
// takes one lock, so a change that has returned holds on all replicas.
package schedule

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/version"
	"wxadvisor/internal/push"
	"wxadvisor/model"
)

const lock model.State[struct{}] = "schedules_lock"

// Service holds the use cases of schedules. It is safe for concurrent use.
type Service struct {
	DB       *model.DB
	Audit    audit.Log
	Pushes   *push.Service
	Market   *market.Service
	Calendar *market.Calendar
	File     File
	// CatchUp is how late a schedule may still fire.
	CatchUp time.Duration
}

// Schedule is a definition in force under a name.
type Schedule struct {
	Name string `json:"name"`
	Definition
	FromFile bool `json:"from_file" doc:"It is in the configuration file. It can be paused and resumed, but not changed or deleted."`
	Paused   bool `json:"paused"`
	// Overridden is safer than a refusal to start, and than two pushes a day.
	Overridden *Definition `json:"overridden,omitempty" doc:"A stored schedule whose name the file has since taken. It does not fire while the file has that name, and can be deleted."`
	SetBy      string      `json:"set_by,omitempty" doc:"Who last changed, paused or resumed it."`
	SetAt      time.Time   `json:"set_at,omitzero"`
	Version    string      `json:"version"`
}

// File is the configuration's schedules by name. None has Mistakes.
type File map[string]Definition

// All returns the configured schedules and the stored ones, in order of time.
func (f File) All(db *gorm.DB) ([]Schedule, error) {
	rows, err := model.Find[model.Schedule](db)
	if err != nil {
		return nil, err
	}
	return f.with(rows)
}

// Alone returns the configured schedules, for a database that does not yet have the table of the stored ones.
func (f File) Alone() ([]Schedule, error) { return f.with(nil) }

func (f File) with(rows []model.Schedule) ([]Schedule, error) {
	for name := range f {
		if !slices.ContainsFunc(rows, func(row model.Schedule) bool { return row.Name == name }) {
			rows = append(rows, model.Schedule{Name: name})
		}
	}
	all := []Schedule{}
	for _, row := range rows {
		var stored *Definition
		if err := json.Unmarshal([]byte(cmp.Or(row.Definition, "null")), &stored); err != nil {
			return nil, fmt.Errorf("read the schedule %s: %w", row.Name, err)
		}
		sc := Schedule{Name: row.Name, Paused: row.Paused, SetBy: row.Actor, SetAt: row.SetAt.InShanghai()}
		switch configured, inFile := f[row.Name]; {
		case inFile:
			sc.Definition, sc.FromFile, sc.Overridden = configured.tidy(), true, stored
		case stored != nil:
			sc.Definition = *stored
		default: // the pause of a schedule that has left the file
			continue
		}
		sc.Version = version.Of(sc.Definition, row.Revision, row.SetAt)
		all = append(all, sc)
	}
	slices.SortFunc(all, func(a, b Schedule) int { return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Name, b.Name)) })
	return all, nil
}

// SendingTo returns the names of the schedules, paused or not, that need the audience with a canonical name.
func (f File) SendingTo(db *gorm.DB, audience string) (names []string, _ error) {
	all, err := f.All(db)
	for _, sc := range all {
		if sc.Audience == audience || sc.Overridden != nil && sc.Overridden.Audience == audience {
			names = append(names, sc.Name)
		}
	}
	return names, err
}

// find also takes %2F for the slash that a configured name may have, and a path cannot.
func find(all []Schedule, name string) (Schedule, error) {
	for _, sc := range all {
		if sc.Name == name || sc.Name == strings.ReplaceAll(name, "%2F", "/") {
			return sc, nil
		}
	}
	return Schedule{}, fault.NotFound.New("no_such_schedule", "", "there is no schedule %.70q", name)
}

// onBusinessClock converts a wall time. The zero time stays as it is.
func (s *Service) onBusinessClock(wall time.Time) time.Time {
	if wall.IsZero() {
		return wall
	}
	return wall.Add(s.Market.Now().Sub(s.Audit.Wall.Now()))
}
