package table

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strings"

	"github.com/richardlehane/mscfb"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"

	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/spool"
)

// This file reads binary workbooks itself. The Go library for them, shakinm/xlsReader, is under the GPL,
// drops formula cells, and allocates without end on a damaged file.

// The versions of the binary format at which its records changed.
const excel2, excel95, excel97 = 2, 5, 8

const (
	big5CodePage = 950
	// maxEntryBytes allows about 2,000 entries in a compound file. mscfb's memory grows with their square.
	maxEntryBytes = 256 << 10
)

var (
	// bareXLS starts records that have no compound file around them, as Excel 2 to 4 and many report tools write.
	bareXLS = regexp.MustCompile(`^\x09[\x00\x02\x04\x08][\x04-\x14]\x00`)

	errPassword error = fault.Say("workbook_locked",
		"the workbook is password-protected: save it as xlsx or CSV, without a password")
)

// xlsBook reads a binary .xls as a stream.
type xlsBook struct {
	xlsRecords
	content  *io.SectionReader
	limits   Limits
	version  int
	codePage encoding.Encoding // of text before Excel 97
	texts    sharedTexts
	formats  numberFormats
}

type xlsSheet struct {
	name   string
	offset int64
}

// readCompound reads the workbook inside a compound file.
func readCompound(content *io.SectionReader, out *sink) error {
	var records spool.Buffer
	defer records.Close()
	if err := copyWorkbookStream(&records, content); err != nil {
		return damagedXLS(err)
	}
	return readXLS(records.Reader(), out)
}

func copyWorkbookStream(to io.Writer, content *io.SectionReader) (err error) {
	defer func() {
		if recover() != nil { // mscfb indexes by what the file says
			err = errUnreadable
		}
	}()
	if !sectorCountsFit(content) {
		return errUnreadable
	}
	source := &meteredReader{ReaderAt: content, left: maxEntryBytes}
	compound, err := mscfb.New(source)
	if err != nil {
		return err
	}
	var book *mscfb.File
	for _, stream := range compound.File {
		switch name := strings.ToLower(stream.Name); {
		case len(stream.Path) > 0: // part of an embedded object
		case name == "encryptedpackage":
			return errPassword
		case name == "workbook", name == "book" && book == nil:
			book = stream
		}
	}
	if book == nil || book.Size > content.Size() {
		return errUnreadable
	}
	source.left = math.MaxInt64
	_, err = io.CopyN(to, book, book.Size)
	return err
}

// sectorCountsFit checks the counts in a compound file's header, by which mscfb allocates memory.
func sectorCountsFit(content *io.SectionReader) bool {
	const sectorBytes = 512
	header, err := firstBytes(content, sectorBytes)
	if err != nil || len(header) < sectorBytes {
		return false
	}
	for _, at := range []int{40, 44, 64, 72} { // directory, FAT, mini FAT and DIFAT
		if int64(binary.LittleEndian.Uint32(header[at:])) > content.Size()/sectorBytes {
			return false
		}
	}
	return true
}

func damagedXLS(err error) error {
	if errors.Is(err, spool.ErrStorage) || errors.Is(err, errPassword) {
		return err
	}
	return errUnreadable
}

// readXLS reads the records of a binary workbook. It gives the same cells as readWorkbook.
func readXLS(content *io.SectionReader, out *sink) error {
	book := &xlsBook{content: content, limits: out.limits, codePage: simplifiedchinese.GB18030}
	defer book.texts.close()
	sheets, err := book.load()
	if err != nil {
		return err
	}
	for _, sheet := range sheets {
		if err := book.readSheet(sheet.offset, out); err != nil {
			return fmt.Errorf("sheet %.40q: %w", sheet.name, err)
		}
		out.endSheet(sheet.name)
	}
	return nil
}

// begin reads the record that starts the workbook or a sheet, and reports whether it is the workbook's.
func (b *xlsBook) begin(offset int64) (isWorkbook bool) {
	const excel97Mark, workbookMark = 0x0600, 5
	b.stream = bufio.NewReader(io.NewSectionReader(b.content, offset, b.content.Size()))
	// Sheets that overlap would have the file read many times over.
	if !b.next() || !isBOF(b.kind) || b.read > 2*b.content.Size() {
		b.err = cmp.Or(b.err, errUnreadable)
	}
	mark, part := b.uint16(), b.uint16()
	switch {
	case offset > 0:
	case b.kind != recBOF:
		b.version = excel2 + b.kind>>9
	case mark == excel97Mark:
		b.version = excel97
	default:
		b.version = excel95
	}
	return part == workbookMark
}

func isBOF(kind int) bool { return kind&0xF1FF == 0x0009 }

// load reads what the sheets share, and returns those that are visible.
func (b *xlsBook) load() (visible []xlsSheet, err error) {
	if !b.begin(0) {
		return []xlsSheet{{}}, nil // the file is one sheet
	}
	for err == nil && b.next() && b.kind != recEOF {
		if b.kind != recBoundSheet {
			err = b.readSetting()
			continue
		}
		offset, hidden, isWorksheet := b.uint32(), b.uint8()&3 != 0, b.uint8() == 0
		if name := b.text(b.uint8()); isWorksheet && !hidden {
			visible = append(visible, xlsSheet{name, int64(offset)})
		}
		if len(visible) > maxSheets {
			err = errManySheets
		}
	}
	if b.err != nil {
		return nil, damagedXLS(b.err)
	}
	return visible, err
}

// readSetting reads a record that bears on how cells are read. It ignores any other.
func (b *xlsBook) readSetting() error {
	switch b.kind {
	case recFilePass:
		return errPassword
	case recCodePage: // report tools write GBK under any other number
		if b.uint16() == big5CodePage {
			b.codePage = traditionalchinese.Big5
		}
	case recDate1904:
		b.formats.from1904 = b.uint16() == 1
	case recXF:
		b.skip(2)
		return b.formats.addStyle(b.uint16())
	case recFormat:
		switch b.version {
		case excel97:
			return b.formats.addFormat(b.uint16(), b.text(b.uint16()))
		case excel95:
			return b.formats.addFormat(b.uint16(), b.text(b.uint8()))
		}
	case recSST:
		b.skip(4)
		for count := b.uint32(); count > 0 && b.err == nil; count-- {
			if err := b.texts.add(b.unicodeText(b.uint16()), b.limits); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *xlsBook) text(length int) string {
	if b.version == excel97 {
		return b.unicodeText(length)
	}
	text, _ := b.codePage.NewDecoder().Bytes(b.take(length)) // it replaces what it cannot decode
	return strings.ReplaceAll(string(text), "\x00", "")
}
