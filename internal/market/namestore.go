package market

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"gorm.io/gorm/clause"

	"wxadvisor/internal/platform/collect"
	"wxadvisor/model"
)

const (
	maxNameBytes = 200
	// maxStoredMatches bounds a search for something as common as "ETF".
	maxStoredMatches = 200
	namesPerInsert   = 100
	maxFormerNames   = 4
)

// rememberNames stores the names that this process has not stored before.
func (s *Service) rememberNames(ctx context.Context, seen []Instrument) {
	seen = slices.DeleteFunc(slices.Clone(seen), func(in Instrument) bool {
		known, _ := s.storedNames.Get(in.Symbol)
		return in.Name == "" || in.Name == known
	})
	if s.db == nil || len(seen) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	if err := s.db.Write(ctx, func(tx *model.Tx) error { return storeNames(tx, seen) }); err != nil {
		s.log.Warn("instrument names cannot be stored", "error", err)
		return
	}
	for _, in := range seen {
		s.storedNames.Add(in.Symbol, in.Name)
	}
}

// storeNames writes the names that have changed, and keeps those they replace as former names.
func storeNames(tx *model.Tx, seen []Instrument) error {
	symbols := collect.Map(seen, func(in Instrument) string { return string(in.Symbol) })
	stored, err := model.Find[model.InstrumentName](tx.Where("symbol IN ?", symbols))
	if err != nil {
		return err
	}
	old, changed := map[string]model.InstrumentName{}, map[string]model.InstrumentName{}
	for _, row := range stored {
		old[row.Symbol] = row
	}
	for _, in := range seen {
		if row, ok := renamed(old[string(in.Symbol)], in); ok {
			changed[row.Symbol] = row
		}
	}
	// In one order, so that replicas do not deadlock.
	rows := collect.Map(slices.Sorted(maps.Keys(changed)), func(s string) model.InstrumentName { return changed[s] })
	if len(rows) == 0 {
		return nil
	}
	return tx.Clauses(clause.OnConflict{UpdateAll: true}).CreateInBatches(rows, namesPerInsert).Error
}

// renamed returns the row that replaces old, or false if old stands. The name of an ex-dividend day, such as
// XD贵州茅, is cut short and replaces none.
func renamed(old model.InstrumentName, in Instrument) (model.InstrumentName, bool) {
	row := model.InstrumentName{Symbol: string(in.Symbol), Name: in.Name, Folded: fold(in.Name)}
	if row.Folded == "" || row.Folded == old.Folded || len(in.Name) > maxNameBytes || !utf8.ValidString(in.Name) ||
		old.Name != "" && hasAnyPrefix(in.Name, exDateMarks) {
		return row, false
	}
	former := slices.DeleteFunc(strings.Fields(old.Folded+" "+old.FormerNames), func(name string) bool {
		return name == row.Folded
	})
	row.FormerNames = strings.Join(former[:min(len(former), maxFormerNames)], " ")
	return row, true
}

// Instruments returns every instrument that has a name, without asking a feed. One with several names, former ones
// included, comes again for each, after its current one. Beside an error it returns what it could read.
func (s *Service) Instruments(ctx context.Context) (all []Instrument, failures error) {
	for _, source := range s.sources {
		if directory, ok := source.(Directory); ok {
			listed, err := tryOnce(ctx, s.timeout, directory.Instruments)
			all, failures = append(all, listed...), errors.Join(failures, err)
		}
	}
	if s.db != nil {
		rows, err := model.Find[model.InstrumentName](s.db.Read(ctx))
		failures = errors.Join(failures, err)
		for _, row := range rows {
			for _, name := range append([]string{row.Name}, strings.Fields(row.FormerNames)...) {
				all = append(all, Instrument{Symbol(row.Symbol), name})
			}
		}
	}
	for symbol, name := range wellKnownNames {
		all = append(all, Instrument{symbol, name})
	}
	slices.SortStableFunc(all, func(a, b Instrument) int { return cmp.Compare(a.Symbol, b.Symbol) })
	return all, failures
}

func (s *Service) storedName(ctx context.Context, symbol Symbol) string {
	if found := s.readNames(ctx, "symbol = ?", string(symbol)); len(found) > 0 {
		return found[0].Name
	}
	return ""
}

func (s *Service) storedMatches(ctx context.Context, folded string) []Instrument {
	literal := strings.NewReplacer("!", "!!", "%", "!%", "_", "!_").Replace(folded)
	return s.readNames(ctx, "folded LIKE ? ESCAPE '!'", "%"+literal+"%")
}

func (s *Service) readNames(ctx context.Context, condition string, value any) []Instrument {
	if s.db == nil {
		return nil
	}
	var found []Instrument
	err := s.db.Read(ctx).Model(&model.InstrumentName{}).Where(condition, value).
		Order("LENGTH(folded), symbol").Limit(maxStoredMatches).Find(&found).Error
	if err != nil && ctx.Err() == nil {
		s.log.Warn("instrument names cannot be read", "error", err)
	}
	return found
}
