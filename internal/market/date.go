package market

import (
	"cmp"
	"math"
	"strings"
	"time"

	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/fault"
)

// Date is a day in Shanghai, written "2026-06-30". Dates order as strings do.
type Date string

// DateOf returns the day on which t falls in Shanghai.
func DateOf(t time.Time) Date { return Date(t.In(clock.Shanghai).Format(time.DateOnly)) }

// ParseDate reads a date written as YYYY-MM-DD.
func ParseDate(text string) (Date, error) {
	if _, err := time.Parse(time.DateOnly, text); err != nil {
		return "", fault.Say("not_a_date", "%.40q is not a date like 2026-06-30", text)
	}
	return Date(text), nil
}

// ParseBound reads a caller's argument that bounds a period, and may be empty
// for no bound. Its error is a fault.Invalid that names the field.
func ParseBound(field, text string) (Date, error) {
	if text = strings.TrimSpace(text); text == "" {
		return "", nil
	}
	day, err := ParseDate(text)
	if err != nil {
		return "", fault.Invalid.New("bad_date", field, "%v", err)
	}
	return day, nil
}

// ParsePeriod reads the arguments "from" and "to", either of which may be empty.
func ParsePeriod(from, to string) (first, last Date, err error) {
	first, badFirst := ParseBound("from", from)
	last, badLast := ParseBound("to", to)
	if err = cmp.Or(badFirst, badLast); err == nil && last != "" && last < first {
		err = fault.Invalid.New("end_before_start", "to", "%s is before the first day, %s", last, first)
	}
	return first, last, err
}

// PeriodMillis returns the first and last Unix millisecond of the days. An empty day
// leaves its end open. The period never includes zero, which is stored for "never".
func PeriodMillis(from, to Date) (first, last int64) {
	first, last = max(1, from.At(0, 0).UnixMilli()), math.MaxInt64
	if to != "" {
		last = to.At(24, 0).UnixMilli() - 1
	}
	return first, last
}

// At returns that time of day in Shanghai, or the zero time for an invalid Date.
func (d Date) At(hour, minute int) time.Time {
	midnight, err := time.ParseInLocation(time.DateOnly, string(d), clock.Shanghai)
	if err != nil {
		return time.Time{}
	}
	return midnight.Add(time.Duration(hour)*time.Hour + time.Duration(minute)*time.Minute)
}

// AddDays returns the date n calendar days later, or earlier if n is negative.
func (d Date) AddDays(n int) Date { return DateOf(d.At(0, 0).AddDate(0, 0, n)) }

// DaysSince returns the number of calendar days from earlier to d.
func (d Date) DaysSince(earlier Date) int { return int(d.At(0, 0).Sub(earlier.At(0, 0)).Hours() / 24) }

// OpenTime returns 09:30 on that day, when continuous trading starts.
func (d Date) OpenTime() time.Time { return d.At(9, 30) }

// CloseTime returns 15:00 on that day, when the closing price is set.
func (d Date) CloseTime() time.Time { return d.At(15, 0) }

// SettleTime returns 15:30 on that day, when trading at the closing price ends and the volume is final.
func (d Date) SettleTime() time.Time { return d.CloseTime().Add(afterHours) }

func (d Date) isWeekend() bool {
	day := d.At(0, 0).Weekday()
	return day == time.Saturday || day == time.Sunday
}

// Month is written "2026-06".
type Month string

// Month returns the month in which d lies.
func (d Date) Month() Month { return Month(d[:min(len(d), len("2006-01"))]) }

// First returns the month's first day.
func (m Month) First() Date { return Date(m + "-01") }

// Add returns the month n later, or earlier if n is negative.
func (m Month) Add(n int) Month { return DateOf(m.First().At(0, 0).AddDate(0, n, 0)).Month() }
