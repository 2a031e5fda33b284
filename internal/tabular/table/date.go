package table

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/width"

	"wxadvisor/internal/platform/fault"
)

const (
	dayFirst   = "2-1-2006"
	monthFirst = "1-2-2006"

	// Spreadsheet day numbers are accepted from 1982 to 2064.
	minSerial, maxSerial = 30_000, 60_000
)

var (
	timeOfDay     = regexp.MustCompile(`(?i)[ T]+\d{1,2}:\d\d(:\d\d(\.\d+)?)?( ?[AP]M)?$`)
	dateSeparator = regexp.MustCompile(`[-/., 年月日]+`)
	plainLayouts  = []string{
		"2006-1-2", "20060102", "2-Jan-2006", "2-Jan-06", "Jan-2-2006", "2-January-2006", "January-2-2006",
	}
)

// DateStyle is the way one file writes dates that end in the year: whether 01/02/2026
// starts with the day or the month. It must See all of the file's dates before it parses one.
type DateStyle struct{ onlyDayFirst, onlyMonthFirst bool }

// DetectDates returns the style that has seen cells.
func DetectDates(cells []string) (style DateStyle) {
	for _, cell := range cells {
		style.See(cell)
	}
	return style
}

// See takes a cell as evidence.
func (s *DateStyle) See(cell string) {
	if cell == "" || len(cell) > 2 && isDigit(rune(cell[1])) && isDigit(rune(cell[2])) { // it starts with the year
		return
	}
	text := plainDate(cell)
	_, dayErr := time.Parse(dayFirst, text)
	_, monthErr := time.Parse(monthFirst, text)
	s.onlyDayFirst = s.onlyDayFirst || dayErr == nil && monthErr != nil
	s.onlyMonthFirst = s.onlyMonthFirst || monthErr == nil && dayErr != nil
}

// layout is empty when the file does not show the order.
func (s DateStyle) layout() string {
	switch {
	case s.onlyDayFirst == s.onlyMonthFirst:
		return ""
	case s.onlyDayFirst:
		return dayFirst
	}
	return monthFirst
}

// Parse reads a date and returns a time on that day in zone.
func (s DateStyle) Parse(cell string, zone *time.Location) (time.Time, error) {
	if t, err := time.ParseInLocation(time.DateOnly, cell, zone); err == nil {
		return t, nil
	}
	if t, err := time.Parse(time.RFC3339, strings.Replace(cell, " ", "T", 1)); err == nil {
		if t = t.In(zone); t.Year() < 0 || t.Year() > 9999 { // the change of zone has taken it past four digits
			return time.Time{}, fault.Say("date_out_of_range", "%.40q is out of range", cell)
		}
		return t, nil
	}
	text := plainDate(cell)
	if serial, err := strconv.Atoi(text); err == nil && minSerial <= serial && serial <= maxSerial {
		return time.Date(1899, time.December, 30+serial, 0, 0, 0, 0, zone), nil
	}
	for _, layout := range plainLayouts {
		if t, err := time.ParseInLocation(layout, text, zone); err == nil {
			return t, nil
		}
	}
	for _, layout := range []string{dayFirst, monthFirst} {
		t, err := time.ParseInLocation(layout, text, zone)
		switch {
		case err == nil && s.layout() == layout:
			return t, nil
		case err == nil && s.layout() == "":
			return time.Time{}, fault.Say("date_ambiguous",
				"%.40q could start with the day or the month: write dates like 2026-06-30", cell)
		}
	}
	return time.Time{}, fault.Say("not_a_date", "%.40q is not a date: write it like 2026-06-30", cell)
}

func plainDate(cell string) string {
	text := timeOfDay.ReplaceAllString(width.Fold.String(cell), "")
	return strings.TrimSuffix(dateSeparator.ReplaceAllString(text, "-"), "-")
}
