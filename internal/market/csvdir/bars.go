package csvdir

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"

	"wxadvisor/internal/market"
	"wxadvisor/internal/tabular/table"
)

// maxVolume is far above any real day's, and within what float64 counts exactly.
const maxVolume = 1e15

// barFile is what an instrument's file says.
type barFile struct {
	bars    []market.Bar // the days that traded, oldest first, without Return
	through market.Date  // of the last row, which may be of a suspension
	// exDates are the days on which the file's own columns show a dividend or a split, by index in bars.
	exDates map[int]exDate
	// prevCloses are the previous closes that the rows state, by index in bars; 0 where one does not.
	prevCloses []float64
	// turnovers are an index's, in yuan.
	turnovers map[market.Date]float64
}

// day is a row of a day that traded. Its Bar has no Volume, whose unit is not yet known.
type day struct {
	market.Bar
	row     table.Row
	figures map[string]figure // by column
}

// parseBars reads the file of that name, and refuses one that may not hold its instrument's raw daily bars.
func parseBars(name string, rows []table.Row) (barFile, error) {
	symbol, _ := symbolOf(name)
	s, err := findSheet(rows)
	if err != nil {
		return barFile{}, err
	}
	if err := s.checkLabels(symbol); err != nil {
		return barFile{}, err
	}
	days, dates, err := s.readDays()
	if err != nil {
		return barFile{}, err
	}
	if err := cmp.Or(checkDaily(dates), s.checkTicks(symbol, days)); err != nil {
		return barFile{}, err
	}
	shares, err := s.volumeUnit(symbol, days)
	if err != nil {
		return barFile{}, err
	}
	file := barFile{through: dates[len(dates)-1], turnovers: s.exchangeTurnovers(symbol, days, shares)}
	for _, d := range days {
		volume := d.figures["volume"].value * shares
		if volume < 0 || volume > maxVolume {
			return barFile{}, d.row.Errorf("volume: %v is out of range", volume)
		}
		d.Volume = int64(math.Round(volume))
		file.bars = append(file.bars, d.Bar)
		file.prevCloses = append(file.prevCloses, d.figures[colPrevClose].value)
	}
	file.exDates, err = s.findExDates(symbol, days, dates)
	return file, err
}

// readDays returns the days that traded and the dates of all rows, both oldest first.
func (s sheet) readDays() ([]day, []market.Date, error) {
	columns := slices.DeleteFunc(slices.Clone(numberColumns), func(column string) bool { return !s.has(column) })
	read := newCells(s.Header, s.data, dateColumn.Name, columns...)
	byDate := make(map[market.Date]day, len(s.data))
	dates := make([]market.Date, 0, len(s.data))
	for _, row := range s.data {
		f := make(map[string]figure, len(columns))
		d := day{row: row, figures: f}
		d.Date = read.date(row, dateColumn.Name)
		for _, column := range columns {
			f[column] = read.figure(row, column)
		}
		if read.err != nil {
			return nil, nil, read.err
		}
		d.Open, d.High, d.Low, d.Close = f["open"].value, f["high"].value, f["low"].value, f["close"].value
		dates = append(dates, d.Date)
		if s.isFiller(d) {
			continue
		}
		for _, column := range slices.Concat(priceColumns, []string{"volume"}) {
			if f[column].isBlank() {
				return nil, nil, row.Errorf("%s: %q is not a number", column, s.Cell(row, column))
			}
		}
		if err := d.Check(); err != nil {
			return nil, nil, row.Errorf("%w", err)
		}
		earlier, seen := byDate[d.Date]
		if seen && (earlier.Bar != d.Bar || earlier.figures["volume"].value != f["volume"].value) {
			return nil, nil, row.Errorf("%s appears twice with different figures, so the bars are not daily", d.Date)
		}
		byDate[d.Date] = d
	}
	if len(byDate) == 0 {
		return nil, nil, errors.New("there are no bars under the header")
	}
	slices.Sort(dates)
	days := slices.SortedFunc(maps.Values(byDate), func(a, b day) int { return cmp.Compare(a.Date, b.Date) })
	return days, slices.Compact(dates), nil
}

// isFiller reports whether the row is a vendor's for a day without trades.
func (s sheet) isFiller(d day) bool {
	volume := d.figures["volume"]
	if volume.value != 0 || d.High != d.Low {
		return false
	}
	// One price and no volume at all may be a day at its limit, with a cell left out.
	status := s.Cell(d.row, colStatus)
	return !volume.isBlank() || d.High == 0 || status == "0" || status == "停牌" ||
		s.has(colTurnover) && d.figures[colTurnover].value == 0
}
