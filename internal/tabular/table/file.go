package table

import (
	"bytes"
	"errors"
	"io"

	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/spool"
)

const (
	zipMagic = "PK\x03\x04"
	// oleMagic starts both the binary .xls and an encrypted xlsx.
	oleMagic = "\xd0\xcf\x11\xe0"
)

// File is a file that has been read to its end and found within its limits.
// Its rows wait in temporary storage, so its size does not decide the memory used.
type File struct {
	// Sheets are those that are visible and hold data.
	Sheets []Sheet

	stored spool.List[storedRow]
}

// Sheet is one table of a file. Only a workbook has several, or names them.
type Sheet struct {
	Name string
	// Rows include the titles. They can be read until the file is closed.
	Rows spool.Seq[Row]
}

// storedRow is a Row with every field exported, for a spool.List.
type storedRow struct {
	Line           int
	Cells          []string
	Width          int
	Spans          []span
	LooksTruncated bool
}

// Open reads an xlsx or xls workbook, or text in UTF-8, UTF-16 or GBK: an HTML table,
// or cells separated by commas, tabs, semicolons, pipes or padding.
func Open(r io.Reader, limits Limits) (*File, error) {
	limits = limits.withDefaults()
	var content spool.Buffer
	defer content.Close()
	if size, err := io.Copy(&content, io.LimitReader(r, limits.MaxBytes+1)); err != nil {
		return nil, err
	} else if size > limits.MaxBytes {
		return nil, fault.Say("file_over_bytes", "the file is larger than %d bytes", limits.MaxBytes)
	}
	file := &File{}
	out := &sink{usage: usage{limits: limits}, file: file}
	if err := readAnyFormat(content.Reader(), out); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

// readAnyFormat chooses a format's reader. Each gives its rows to out one at a time, and ends every sheet.
func readAnyFormat(content *io.SectionReader, out *sink) error {
	start, err := firstBytes(content, len(zipMagic))
	switch {
	case err != nil:
		return err
	case bytes.HasPrefix(start, []byte(zipMagic)):
		return readWorkbook(content, out)
	case bytes.HasPrefix(start, []byte(oleMagic)):
		return readCompound(content, out)
	case bareXLS.Match(start):
		return readXLS(content, out)
	}
	return readText(content, out)
}

// Close discards the rows.
func (f *File) Close() { f.stored.Close() }

// Read returns the rows of a file's first sheet, if it has one. It suits files that are small enough for memory.
func Read(r io.Reader, limits Limits) (rows []Row, err error) {
	file, err := Open(r, limits)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if len(file.Sheets) == 0 {
		return nil, nil
	}
	err = file.Sheets[0].Rows(func(row Row) error {
		rows = append(rows, row)
		return nil
	})
	return rows, err
}

// Unreadable makes an error of this package the sender's mistake, unless it is a failure of our storage.
func Unreadable(err error) error {
	if errors.Is(err, spool.ErrStorage) {
		return err
	}
	return fault.Invalid.New("unreadable_file", "", "%v", err)
}

// sink takes the rows that a format's reader finds, and holds them to the limits.
type sink struct {
	usage
	// file is nil in a trial reading, which only counts.
	file    *File
	hasRows bool        // in the current sheet
	widths  map[int]int // how many rows of a trial have each number of cells
}

func newTrial(limits Limits) *sink { return &sink{usage: usage{limits: limits}, widths: map[int]int{}} }

// add takes a row, blank or not, that was width cells wide before trimming.
func (s *sink) add(row Row, width int) error {
	if err := s.count(row, width); err != nil || len(row.Cells) == 0 {
		return err
	}
	if s.hasRows = true; s.file == nil {
		s.widths[len(row.Cells)]++
		return nil
	}
	return s.file.stored.Add(storedRow{row.Line, row.Cells, row.width, row.spans, row.looksTruncated})
}

func (s *sink) endSheet(name string) {
	if !s.hasRows {
		return
	}
	stored := s.file.stored.Cut()
	s.hasRows = false
	s.file.Sheets = append(s.file.Sheets, Sheet{Name: name, Rows: func(visit func(Row) error) error {
		return stored(func(r storedRow) error { return visit(Row{r.Line, r.Cells, r.Width, r.Spans, r.LooksTruncated}) })
	}})
}

// commonestWidth counts the most rows of a trial that share one width above a single cell.
func (s *sink) commonestWidth() (count int) {
	for width, rows := range s.widths {
		if width > 1 {
			count = max(count, rows)
		}
	}
	return count
}

func fromStart(content *io.SectionReader) io.Reader {
	return io.NewSectionReader(content, 0, content.Size())
}

func firstBytes(content *io.SectionReader, n int) ([]byte, error) {
	return io.ReadAll(io.NewSectionReader(content, 0, int64(n)))
}
