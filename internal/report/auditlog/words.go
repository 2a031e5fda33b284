package auditlog

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gorm.io/gorm"

	"wxadvisor/internal/access"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/portfolio/modelportfolio"
	"wxadvisor/internal/tabular/importing"
	"wxadvisor/model"
)

var (
	replacement = regexp.MustCompile(`^replaced by [0-9a-f]{32}$`)
	symbol      = regexp.MustCompile(`\b[a-z]{2}\d{6}\b`)
	// rebalance is an id and the target weights, as fmt prints a map.
	rebalance = regexp.MustCompile(`^\w+ map\[(.*)\]$`)

	englishDoors = map[access.Door]string{
		access.Console: "Console", access.CommandLine: "Command line", access.Internal: "The service",
	}
)

// wordActor words an entry's actor or its door.
func wordActor(l fault.Language, name string) string {
	if door := englishDoors[access.Door(name)]; door != "" && l == fault.English {
		return door
	}
	return l.Actor(name)
}

// wording words the details of some entries. They are hashed as they were written, so it reads every form they have had.
type wording struct {
	fault.Language
	// portfolios and instruments hold what each is called, by the id that details give it.
	portfolios, instruments map[string]string
}

func newWording(db *gorm.DB, l fault.Language, rows []model.AuditEntry) (wording, error) {
	var symbols []string
	for _, row := range rows {
		symbols = append(symbols, symbol.FindAllString(row.Detail, -1)...)
	}
	slices.Sort(symbols)
	type instrument struct{ Symbol, Name string }
	found, namesErr := model.FindIn[instrument](
		db.Table("instrument_names").Select("symbol", "name"), "symbol", slices.Compact(symbols))
	titles, titlesErr := modelportfolio.Titles(db)
	w := wording{l, titles, map[string]string{}}
	for _, i := range found {
		w.instruments[i.Symbol] = i.Name
	}
	return w, cmp.Or(namesErr, titlesErr)
}

// detail words an entry's detail, unless that is what a person wrote.
func (w wording) detail(l Line) string {
	text := l.Detail
	switch {
	case l.IsRefusal():
		return w.Reword(text)
	case replacement.MatchString(text):
		return w.label("replaced_by_new_words")
	}
	switch l.Action {
	case access.ReopenReview.Name: // the subject links to the push's copy
		text, _, _ = strings.Cut(text, "; push ")
	case access.StopSending.Name, access.RejectReview.Name, access.WithdrawView.Name:
		return text
	case access.SetClient.Name, access.SetRating.Name:
		var fields []importing.Field
		if json.Unmarshal([]byte(text), &fields) == nil {
			return w.join(collect.Map(fields, w.change))
		}
	case access.SaveAudience.Name, access.SaveReply.Name, access.SaveSchedule.Name:
		if at := strings.Index(text, `{"`); at >= 0 { // a schedule's new name comes before it
			return text[:at] + w.document(text[at:])
		}
	case access.SetPortfolio.Name:
		if before, rule, hasRule := strings.Cut(text, ", rule {"); hasRule {
			text = before + ", rule " + w.document("{"+rule)
		}
	case access.PublishRebalance.Name:
		if found := rebalance.FindStringSubmatch(text); found != nil {
			return w.pair("weights", cmp.Or(w.list(collect.Map(strings.Fields(found[1]), w.target)), w.label("none")))
		}
	case access.AddSubscription.Name, access.EndSubscription.Name:
		return cmp.Or(w.portfolios[text], text)
	case access.ExportInspection.Name:
		text = "zip " + text // as other exports give their format
	}
	if model.IsID(text) {
		return w.pair("id", text[:8])
	}
	return w.Reword(text)
}

// change words one field of an edit. One that has no values is private.
func (w wording) change(f importing.Field) string {
	if f.Name == "name" {
		f.Name = "client_name"
	}
	if f.Before == "" && f.After == "" {
		return w.pair(f.Name, w.label("changed"))
	}
	return w.pair(f.Name, cmp.Or(f.Before, w.label("none"))+" → "+cmp.Or(f.After, w.label("none")))
}

// target words "sh510300:0.4".
func (w wording) target(text string) string {
	code, weight, _ := strings.Cut(text, ":")
	return w.instrument(code) + " " + percent(weight)
}

func (w wording) instrument(code string) string { return cmp.Or(w.instruments[code], code) }

func percent(fraction string) string {
	n, err := strconv.ParseFloat(fraction, 64)
	if err != nil {
		return fraction
	}
	return strconv.FormatFloat(n*100, 'g', 6, 64) + "%"
}

// document words JSON as labels and values, in its own order. Of one that was cut to fit the log, it words what is there.
func (w wording) document(text string) string {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	words, _ := w.value(decoder, "")
	return words
}

// value words the decoder's next value, which is that of key. It reports whether the value was whole.
func (w wording) value(decoder *json.Decoder, key string) (words string, whole bool) {
	token, _ := decoder.Token() // which is nil after an error
	switch token := token.(type) {
	case json.Delim:
		return w.members(decoder, key, token == '{')
	case string:
		return w.text(key, token), true
	case json.Number:
		if key == "weights" || key == "band" || key == "target" {
			return percent(token.String()), true
		}
		return token.String(), true
	case bool:
		if token {
			return w.label("yes"), true
		}
		return w.label("no"), true
	}
	return "…", false
}

// members is value for an object or an array that has been opened.
func (w wording) members(decoder *json.Decoder, key string, isObject bool) (words string, whole bool) {
	var parts []string
	for whole = true; whole && decoder.More(); parts = append(parts, words) {
		if !isObject {
			words, whole = w.value(decoder, key)
			continue
		}
		token, _ := decoder.Token() // the value fails too
		switch name, isName := token.(string); {
		case !isName:
			words, whole = "…", false
		case key == "weights":
			words, whole = w.value(decoder, key)
			words = w.instrument(name) + " " + words
		default:
			words, whole = w.value(decoder, name)
			words = w.pair(name, words)
		}
	}
	_, err := decoder.Token()
	if isObject && key != "weights" {
		return w.join(parts), whole && err == nil
	}
	return w.list(parts), whole && err == nil
}

func (w wording) text(key, value string) string {
	switch {
	case key == "kind", key == "request_type", key == "msg_type", key == "audience" && value == "subscribers":
		return w.Term(value)
	case key == "portfolios":
		return cmp.Or(w.portfolios[value], value)
	case key == "holders", key == "symbols", key == "target_codes":
		return w.instrument(value)
	}
	return value
}

func (w wording) label(key string) string {
	return strings.ReplaceAll(w.TermOf("detail", key), "_", " ")
}

func (w wording) pair(key, value string) string { return w.label(key) + w.mark("：", ": ") + value }

func (w wording) join(parts []string) string { return strings.Join(parts, w.mark("；", "; ")) }

func (w wording) list(items []string) string { return strings.Join(items, w.mark("、", ", ")) }

func (w wording) mark(chinese, english string) string {
	if w.Language == fault.English {
		return english
	}
	return chinese
}
