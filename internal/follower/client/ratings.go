package client

import (
	"context"
	"strings"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/access"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/tabular/importing"
	"wxadvisor/internal/tabular/table"
	"wxadvisor/model"
)

const ratingsLock model.State[struct{}] = "ratings_lock"

// Rating is the risk that the firm sees in an instrument.
type Rating struct {
	Code  market.Symbol `json:"code"`
	Risk  Risk          `json:"rating"`
	SetBy string        `json:"set_by"`
	SetAt time.Time     `json:"set_at"`
	// Version is absent from a history.
	Version string `json:"version,omitempty"`
}

// RatingOf returns a stored rating as it is shown.
func RatingOf(row model.Rating) Rating {
	return Rating{
		Code: market.Symbol(row.Symbol), Risk: Risk(levelName("R", row.Risk)), SetBy: row.Actor, SetAt: row.SetAt.InShanghai(),
	}
}

// ratingInForce is RatingOf with the version that a change may name.
func ratingInForce(row model.Rating) Rating {
	rating := RatingOf(row)
	rating.Version = ratingVersion(row)
	return rating
}

// Ratings lists the rated instruments in the order of their codes.
func (s *Service) Ratings(ctx context.Context) ([]Rating, error) {
	rows, err := model.Find[model.Rating](s.DB.Read(ctx).Where("replaced_at = 0 AND risk > 0").Order("symbol"))
	return collect.Map(rows, ratingInForce), err
}

// RatingSearch selects rated instruments.
type RatingSearch struct {
	// Text is a part of a code or of a name.
	Text string
	// Risk is empty for any.
	Risk Risk
	// After is the code behind which to start.
	After string
	Limit int
}

// NamedRating is a rating with its instrument's name, if that is known.
type NamedRating struct {
	Rating
	Name string
}

// FindRatings lists the rated instruments that a search selects, in the order of their codes.
func (s *Service) FindRatings(ctx context.Context, search RatingSearch) ([]NamedRating, error) {
	type namedRow struct {
		model.Rating
		Name string
	}
	query := s.DB.Read(ctx).Table("ratings r").Select("r.*, COALESCE(n.name, '') AS name").
		Joins("LEFT JOIN instrument_names n ON n.symbol = r.symbol").
		Where("r.replaced_at = 0 AND r.risk > 0 AND r.symbol > ?", search.After)
	if text := search.Text; text != "" {
		if symbol, err := market.ParseSymbol(text); err == nil && !bareCode.MatchString(text) {
			text = string(symbol) // as 510300.SH is stored
		}
		part := "%" + strings.NewReplacer("!", "!!", "%", "!%", "_", "!_").Replace(strings.ToLower(text)) + "%"
		query = query.Where("r.symbol LIKE ? ESCAPE '!' OR LOWER(n.name) LIKE ? ESCAPE '!'", part, part)
	}
	if search.Risk != "" {
		query = query.Where("r.risk = ?", search.Risk.Level())
	}
	rows, err := model.Find[namedRow](query.Order("r.symbol").Limit(search.Limit))
	return collect.Map(rows, func(row namedRow) NamedRating { return NamedRating{ratingInForce(row.Rating), row.Name} }), err
}

// RatingHistory returns every rating that the instruments have had, oldest first.
func RatingHistory(db *gorm.DB, symbols []market.Symbol) ([]Rating, error) {
	rows, err := model.FindIn[model.Rating](db.Order("id"), "symbol", symbols)
	return collect.Map(rows, RatingOf), err
}

// RiskLevels returns 1 to 5 for each of the instruments that is rated.
func RiskLevels(db *gorm.DB, symbols []market.Symbol) (map[market.Symbol]int, error) {
	ratings, err := currentRatings(db, symbols)
	levels := make(map[market.Symbol]int, len(ratings))
	for symbol, rating := range ratings {
		levels[market.Symbol(symbol)] = rating.Risk
	}
	return levels, err
}

// RatingChange asks for an instrument to be rated.
type RatingChange struct {
	Code    string `json:"-" path:"code" doc:"The instrument, such as 510300."`
	Rating  string `json:"rating" doc:"R1 to R5, or none to make it unrated."`
	Version string `json:"version,omitempty" max:"64" doc:"The rating's version as you read it, or none if it was unrated. If it has changed since, the answer is 409."`
}

// Rate gives an instrument its rating. Earlier ones are kept as history.
func (s *Service) Rate(ctx context.Context, actor access.Actor, change RatingChange) (Rating, error) {
	if strings.TrimSpace(change.Rating) == "" {
		return Rating{}, fault.Invalid.New("required.rating", "rating", "is required: R1 to R5, or none")
	}
	row, err := parseRating(change.Code, change.Rating)
	if err != nil {
		return Rating{}, err
	}
	checkSeen := func(db *gorm.DB) error { return checkRatingSeen(db, row.Symbol, change.Version) }
	if err := ratingsHistory.set(ctx, s, actor, access.SetRating, row.Symbol, row, checkSeen); err != nil {
		return Rating{}, err
	}
	err = s.DB.Read(ctx).Where("symbol = ? AND replaced_at = 0", row.Symbol).Find(&row).Error
	return ratingInForce(row), err
}

func parseRating(code, rating string) (model.Rating, error) {
	symbol, err := market.ParseSymbol(code)
	if err != nil {
		return model.Rating{}, fault.Invalid.New("bad_code", "code", "%v", err)
	}
	risk, err := parseLevel("R", rating)
	if err != nil {
		return model.Rating{}, fault.Invalid.New("bad_rating.spelling", "rating", "%v", err)
	}
	return model.Rating{Symbol: string(symbol), Risk: risk}, nil
}

var ratingsHistory = history[model.Rating, model.Rating]{
	table: "ratings", lock: ratingsLock, plan: planRatings,
	insert: func(tx *model.Tx, rows []model.Rating) error { return tx.Create(rows).Error },
}

func planRatings(
	db *gorm.DB, ratings []model.Rating, actor string, now model.Millis, _ *table.Remarks,
) (v versions[model.Rating], _ error) {
	current, err := currentRatings(db, collect.Map(ratings, symbolOf))
	for _, rating := range ratings {
		if before := current[rating.Symbol]; before.Risk != rating.Risk {
			rating.Actor, rating.SetAt = actor, now
			v.added, v.replaced = append(v.added, rating), append(v.replaced, before.ID)
		}
	}
	v.shown = func() []importing.Change {
		return collect.Map(ratings, func(r model.Rating) importing.Change { return ratingShown(current[r.Symbol], r) })
	}
	return v, err
}

func ratingShown(before, after model.Rating) importing.Change {
	c := importing.Change{Verb: importing.Update, Subject: after.Symbol}
	c.Set("rating", levelName("R", before.Risk), levelName("R", after.Risk))
	switch {
	case before.Risk == after.Risk:
		c.Verb = importing.Keep
	case before.Risk == 0:
		c.Verb = importing.Add
	case after.Risk == 0:
		c.Verb = importing.Remove
	}
	return c
}

func currentRatings[S ~string](db *gorm.DB, symbols []S) (map[string]model.Rating, error) {
	rows, err := model.FindIn[model.Rating](db.Where("replaced_at = 0"), "symbol", symbols)
	return collect.By(rows, symbolOf), err
}

func symbolOf(row model.Rating) string { return row.Symbol }
