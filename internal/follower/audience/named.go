package audience

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
	"gorm.io/gorm"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/input"
	"wxadvisor/internal/platform/version"
	"wxadvisor/model"
)

// Everyone is the built-in audience, which no filter narrows.
const Everyone = "subscribers"

const (
	maxAudiences = 200
	// lock orders those who save or delete, so that the limit holds and a new name is new.
	lock model.State[struct{}] = "audiences_lock"
)

var validName = regexp.MustCompile(`^[\pL\pN][\pL\pN _-]{0,63}$`)

// Canonical returns a name as it is stored, whatever its case and width.
func Canonical(name string) string { return strings.ToLower(strings.TrimSpace(norm.NFKC.String(name))) }

// CheckName refuses what cannot name an audience.
func CheckName(name string) error {
	if !validName.MatchString(Canonical(name)) {
		return fault.Invalid.New("bad_audience_name", "",
			"must be 1 to 64 letters, Chinese characters, digits, spaces, - and _, and start with none of the last three")
	}
	return nil
}

// Service keeps the named audiences. It is safe for concurrent use.
type Service struct {
	DB   *model.DB
	Wall clock.Clock
	// Scheduled returns the names of the schedules that send to the audience with a canonical name.
	Scheduled func(db *gorm.DB, audience string) ([]string, error)
}

// Definition saves a filter under a name.
type Definition struct {
	Name string `json:"-" path:"name" doc:"The audience's name, such as 金卡客户."`
	Filter
	Version string `json:"version,omitempty" max:"64" doc:"The audience's version as you read it, or none for a new one. If it has changed since, the answer is 409."`
	// MustBeNew refuses to replace an audience.
	MustBeNew bool `json:"-"`
}

// Put creates or replaces an audience. Pushes that have started keep the filter that they had.
func (s *Service) Put(ctx context.Context, actor access.Actor, d Definition) (Audience, error) {
	name := Canonical(d.Name)
	filter, badFilter := d.Tidy()
	badName := fault.Rename(CheckName(name), "", "name")
	if name == Everyone {
		badName = fault.Invalid.New("reserved_audience", "name", "%s already means everyone who has opted in", Everyone)
	}
	if err := cmp.Or(actor.Authorise(access.SaveAudience), input.CheckFilled(d), badName, badFilter); err != nil {
		return Audience{}, err
	}
	encoded, _ := json.Marshal(filter) // texts and a number always encode
	row := model.Audience{Name: name, Definition: string(encoded), Actor: actor.Name(), SetAt: model.MillisOf(s.Wall.Now())}
	err := s.audit().Write(ctx, actor, access.SaveAudience, name, row.Definition, func(tx *model.Tx) error {
		if _, err := lock.Lock(tx); err != nil {
			return err
		}
		names, err := Names(tx.DB)
		switch exists := slices.Contains(names, name); {
		case err != nil:
			return err
		case exists && d.MustBeNew:
			return fault.Conflict.New("audience_exists", "name", "there is already an audience %s", name)
		case !exists && len(names) >= maxAudiences:
			return fault.Conflict.New("too_many_audiences", "", "there can be at most %d audiences", maxAudiences)
		}
		if err := checkSeen(tx.DB, row, d.Version); err != nil {
			return err
		}
		return tx.Upsert(&row)
	})
	if err != nil {
		return Audience{}, err
	}
	return s.measured(ctx, row)
}

func versionOf(row model.Audience) string {
	if row.Name == "" {
		return version.None
	}
	return version.Of(row.Definition)
}

// checkSeen returns a conflict if wanted would replace an audience other than the one seen, or bring back a deleted one.
func checkSeen(db *gorm.DB, wanted model.Audience, seen string) error {
	stored, err := model.First[model.Audience](db.Where("name = ?", wanted.Name))
	if err != nil || !version.IsStale(seen, versionOf(stored)) || stored.Definition == wanted.Definition {
		return err
	}
	last := version.Change{By: stored.Actor, At: stored.SetAt.Time()}
	if stored.Name == "" {
		last, err = audit.LastChange(db, wanted.Name, access.DeleteAudience)
	}
	return cmp.Or(err, last.Conflict())
}

// Ref names an audience.
type Ref struct {
	Name string `json:"-" path:"name" doc:"The audience's name."`
}

// Deletion asks for an audience to be deleted.
type Deletion struct {
	Name    string `json:"-" path:"name" doc:"The audience's name."`
	Version string `json:"version,omitempty" max:"64" doc:"The audience's version as you read it. If it has changed since, the answer is 409."`
}

// Delete removes an audience that no schedule needs.
func (s *Service) Delete(ctx context.Context, actor access.Actor, d Deletion) error {
	name := Canonical(d.Name)
	return s.audit().Write(ctx, actor, access.DeleteAudience, name, "", func(tx *model.Tx) error {
		if _, err := lock.Lock(tx); err != nil {
			return err
		}
		row, err := load(tx.DB, name)
		if err != nil {
			return err
		}
		if err := checkSeen(tx.DB, model.Audience{Name: name}, d.Version); err != nil {
			return err
		}
		if schedules, err := s.Scheduled(tx.DB, name); err != nil {
			return err
		} else if len(schedules) > 0 {
			return fault.Conflict.New("audience_scheduled", "name",
				"a schedule sends to %s: first change or remove %s", name, strings.Join(schedules, ", "))
		}
		return tx.Delete(&row).Error
	})
}

// Hold keeps an audience from being deleted until tx ends. An unknown name is a fault.Invalid.
func Hold(tx *model.Tx, name string) error {
	if _, err := lock.Lock(tx); err != nil {
		return err
	}
	_, err := FilterOf(tx.DB, name)
	return err
}

// Names returns the name of every audience, in order.
func Names(db *gorm.DB) ([]string, error) {
	return model.Find[string](db.Table("audiences").Select("name").Order("name"))
}

// FilterOf returns the filter of the audience that a request names. An unknown name is a fault.Invalid.
func FilterOf(db *gorm.DB, name string) (Filter, error) {
	row, err := load(db, name)
	if fault.NotFound.Is(err) {
		err = fault.Invalid.New("unknown_audience", "audience",
			"there is no audience %.70q; give %s or a name that `wxadvisor audiences list` shows", name, Everyone)
	}
	if err != nil {
		return Filter{}, err
	}
	return decode(row)
}

func load(db *gorm.DB, name string) (row model.Audience, err error) {
	if CheckName(name) == nil {
		row, err = model.First[model.Audience](db.Where("name = ?", Canonical(name)))
	}
	if err == nil && row.Name == "" {
		err = fault.NotFound.New("no_such_audience", "", "there is no audience %.70q", name)
	}
	return row, err
}

func decode(row model.Audience) (f Filter, _ error) {
	if err := json.Unmarshal([]byte(row.Definition), &f); err != nil {
		return Filter{}, fmt.Errorf("read the audience %s: %w", row.Name, err)
	}
	return f, nil
}

func (s *Service) audit() audit.Log { return audit.Log{DB: s.DB, Wall: s.Wall} }
