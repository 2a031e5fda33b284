package schedule

import (
	"cmp"
	"context"
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"wxadvisor/internal/access"
	"wxadvisor/internal/follower/audience"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/input"
	"wxadvisor/internal/platform/version"
	"wxadvisor/model"
)

const maxSchedules = 100

// storableName is stricter than the file, since these names go in addresses.
var storableName = regexp.MustCompile(`^[\pL\pN][\pL\pN _-]*$`)

// Change saves a definition under a name.
type Change struct {
	Name string `json:"-" path:"name" doc:"The schedule's name, such as 收盘复盘."`
	Definition
	RenameTo string `json:"rename_to,omitempty" doc:"A new name for a schedule that exists. Its runs go with it."`
	Version  string `json:"version,omitempty" max:"64" doc:"The schedule's version as you read it, or none for a new one. If it has changed since, the answer is 409."`
	Acceptance
	// MustBeNew refuses to replace a schedule.
	MustBeNew bool `json:"-"`
}

// Put creates or replaces a stored schedule. A paused one stays paused, and its warnings wait until it is resumed.
func (s *Service) Put(ctx context.Context, actor access.Actor, c Change) (Status, error) {
	if err := authoriseSending(actor, access.SaveSchedule); err != nil {
		return Status{}, err
	}
	c.Name, c.RenameTo = strings.TrimSpace(c.Name), strings.TrimSpace(c.RenameTo)
	name := cmp.Or(c.RenameTo, c.Name)
	wanted, err := s.accept(ctx, name, c.Definition)
	if err = cmp.Or(input.CheckFilled(c), err); err != nil {
		return Status{}, c.inOwnTerms(err)
	}
	compared, err := s.compareWith(ctx, wanted)
	if err != nil {
		return Status{}, err
	}
	encoded, _ := json.Marshal(wanted) // texts and a boolean always encode
	detail := string(encoded)
	if name != c.Name {
		detail = c.Name + " → " + name + " " + detail
	}
	err = s.write(ctx, actor, access.SaveSchedule, name, detail, func(tx *model.Tx, all []Schedule) error {
		old, missing := find(all, c.Name)
		switch {
		case missing != nil && name != c.Name:
			return missing
		case missing == nil && c.MustBeNew:
			return nameTaken(c.Name)
		case old.FromFile:
			return inFile(old)
		case old.Name == name && reflect.DeepEqual(old.Definition, wanted):
			return nil
		}
		if err := cmp.Or(old.checkSeen(c.Version), checkRoom(all, old, name)); err != nil {
			return err
		}
		if needed := wanted.NamedAudience(); needed != "" {
			if err := audience.Hold(tx, needed); err != nil {
				return err
			}
		}
		if !old.Paused {
			if err := s.checkWarnings(Schedule{Name: old.Name, Definition: wanted}, all, compared, c.Acceptance); err != nil {
				return err
			}
		}
		if missing == nil && name != old.Name {
			if err := rename(tx, old.Name, name); err != nil {
				return err
			}
		}
		return s.revise(tx, actor, name, func(row *model.Schedule) { row.Definition = string(encoded) })
	})
	if err != nil {
		return Status{}, c.inOwnTerms(err)
	}
	return s.get(ctx, name, compared)
}

// compareWith compares the audiences of a definition's topic, its own among them.
func (s *Service) compareWith(ctx context.Context, d Definition) (comparison, error) {
	all, err := s.File.All(s.DB.Read(ctx))
	if err != nil {
		return comparison{}, err
	}
	return s.compare(ctx, append(all, Schedule{Definition: d}), d.Topic())
}

// authoriseSending asks for the right to push as well, which a key's scope for the action does not imply.
func authoriseSending(actor access.Actor, action access.Action) error {
	return cmp.Or(actor.Authorise(action), actor.Authorise(access.StartPush))
}

// inOwnTerms names in err the field that gave the name.
func (c Change) inOwnTerms(err error) error {
	if c.RenameTo != "" {
		return fault.Rename(err, "name", "rename_to")
	}
	return err
}

// accept checks a definition as a configured one and as a push, and returns it as it is stored. That names
// its robot, so that reordering the configuration's robots cannot send it to another group.
func (s *Service) accept(ctx context.Context, name string, d Definition) (Definition, error) {
	d.RequestType, d.MsgType = lower(d.RequestType), lower(d.MsgType)
	if err := cmp.Or(input.CheckFilled(d), cmp.Or(d.Mistakes(name)...)); err != nil {
		return d, err
	}
	d = d.tidy()
	spec, err := s.Pushes.Check(ctx, d.Spec())
	d.Robot = spec.Robot
	return d, err
}

func lower(word string) string { return strings.ToLower(strings.TrimSpace(word)) }

// checkRoom refuses to give a name to old, which is zero for a new schedule.
func checkRoom(all []Schedule, old Schedule, name string) error {
	if name == old.Name {
		return nil
	}
	alike := slices.IndexFunc(all, func(other Schedule) bool {
		return other.Name != old.Name && audience.Canonical(other.Name) == audience.Canonical(name)
	})
	switch {
	case !storableName.MatchString(name):
		return fault.Invalid.New("bad_schedule_name", "name",
			"must be letters, Chinese characters, digits, spaces, - and _, and start with none of the last three")
	case alike >= 0:
		return nameTaken(all[alike].Name)
	case old.Name == "" && len(all) >= maxSchedules:
		return fault.Conflict.New("too_many_schedules", "", "there can be at most %d schedules", maxSchedules)
	}
	return nil
}

func nameTaken(name string) error {
	return fault.Conflict.New("schedule_exists", "name", "there is already a schedule %s", name)
}

func inFile(sc Schedule) error {
	return fault.Conflict.New("schedule_in_file", "",
		"%s is in the configuration file: change or remove it there, or pause it", sc.Name)
}

// checkSeen returns a conflict if the schedule, which may be zero, is not the one that was seen.
func (sc Schedule) checkSeen(seen string) error {
	if version.IsStale(seen, cmp.Or(sc.Version, version.None)) {
		return version.Change{By: sc.SetBy, At: sc.SetAt}.Conflict()
	}
	return nil
}

// rename replaces any pause that a configured schedule has left under the new name.
func rename(tx *model.Tx, from, to string) error {
	if err := tx.Delete(&model.Schedule{}, "name = ?", to).Error; err != nil {
		return err
	}
	if err := tx.Table("schedules").Where("name = ?", from).Update("name", to).Error; err != nil {
		return err
	}
	return tx.Table("schedule_runs").Where("schedule = ?", from).Update("schedule", to).Error
}

// Ref names a schedule, to act on it.
type Ref struct {
	Name    string `json:"-" path:"name" doc:"The schedule's name."`
	Version string `json:"version,omitempty" max:"64" doc:"The schedule's version as you read it. If it has changed since, the answer is 409."`
}

// Pause keeps a schedule from firing, on every replica. A push that it has started goes on.
// Pausing it again counts as a change, which a resumption begun before does not lift.
func (s *Service) Pause(ctx context.Context, actor access.Actor, r Ref) (Status, error) {
	err := s.write(ctx, actor, access.PauseSchedule, r.Name, "", func(tx *model.Tx, all []Schedule) error {
		sc, err := find(all, r.Name)
		if err != nil {
			return err
		}
		if err := sc.checkSeen(r.Version); err != nil && !sc.Paused {
			return err
		}
		return s.revise(tx, actor, sc.Name, func(row *model.Schedule) { row.Paused = true })
	})
	if err != nil {
		return Status{}, err
	}
	return s.Get(ctx, r.Name)
}

// Resumption names a schedule, to resume it.
type Resumption struct {
	Name    string `json:"-" path:"name" doc:"The schedule's name."`
	Version string `json:"version,omitempty" max:"64" doc:"The schedule's version as you read it. If it has changed since, the answer is 409."`
	Acceptance
}

// Resume lets a schedule fire again, from the next time that it falls due.
func (s *Service) Resume(ctx context.Context, actor access.Actor, r Resumption) (Status, error) {
	if err := authoriseSending(actor, access.ResumeSchedule); err != nil {
		return Status{}, err
	}
	before, paused, err := s.read(ctx, r.Name)
	if err != nil {
		return Status{}, err
	}
	compared, err := s.compare(ctx, before, paused.Topic())
	if err != nil {
		return Status{}, err
	}
	err = s.write(ctx, actor, access.ResumeSchedule, r.Name, "", func(tx *model.Tx, all []Schedule) error {
		sc, err := find(all, r.Name)
		if err != nil || !sc.Paused {
			return err
		}
		if err := cmp.Or(sc.checkSeen(r.Version), s.checkWarnings(sc, all, compared, r.Acceptance)); err != nil {
			return err
		}
		return s.revise(tx, actor, sc.Name, func(row *model.Schedule) { row.Paused = false })
	})
	if err != nil {
		return Status{}, err
	}
	return s.get(ctx, r.Name, compared)
}

// Delete removes a stored schedule, and keeps its runs. A configured one that has overridden it is left as it is.
func (s *Service) Delete(ctx context.Context, actor access.Actor, r Ref) error {
	return s.write(ctx, actor, access.DeleteSchedule, r.Name, "", func(tx *model.Tx, all []Schedule) error {
		sc, err := find(all, r.Name)
		switch err = cmp.Or(err, sc.checkSeen(r.Version)); {
		case err != nil:
			return err
		case sc.Overridden != nil:
			return tx.Table("schedules").Where("name = ?", sc.Name).Update("definition", "").Error
		case sc.FromFile:
			return inFile(sc)
		}
		return tx.Delete(&model.Schedule{}, "name = ?", sc.Name).Error
	})
}

// write authorises and audits a change, which is given the schedules as they stand under the lock.
func (s *Service) write(
	ctx context.Context, actor access.Actor, action access.Action, name, detail string,
	change func(tx *model.Tx, all []Schedule) error,
) error {
	return s.Audit.Write(ctx, actor, action, name, detail, func(tx *model.Tx) error {
		all, err := s.locked(tx)
		if err != nil {
			return err
		}
		return change(tx, all)
	})
}

func (s *Service) locked(tx *model.Tx) ([]Schedule, error) {
	if err := s.takeLock(tx); err != nil {
		return nil, err
	}
	return s.File.All(tx.DB)
}

// takeLock also settles any restore, so that no change and no firing comes before that.
func (s *Service) takeLock(tx *model.Tx) error {
	if _, err := lock.Lock(tx); err != nil {
		return err
	}
	return s.settleRestores(tx)
}

// revise edits a name's row, which it adds if there is none, as the next revision.
func (s *Service) revise(tx *model.Tx, actor access.Actor, name string, edit func(*model.Schedule)) error {
	row, err := model.First[model.Schedule](tx.Where("name = ?", name))
	if err != nil {
		return err
	}
	edit(&row)
	row.Name, row.Revision = name, row.Revision+1
	row.Actor, row.SetAt = actor.Name(), model.MillisOf(s.Audit.Wall.Now())
	return tx.Upsert(&row)
}
