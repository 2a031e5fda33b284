// Package textfile turns the bytes of a file or a reply into UTF-8 text.
package textfile

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"wxadvisor/internal/platform/fault"
)

// ErrNotText is wrapped by Decode's error.
var ErrNotText error = fault.Say("unknown_encoding", "not text in UTF-8, GBK, or UTF-16 with a byte-order mark")

// Decode returns data as UTF-8 without a byte-order mark. A mark means UTF-8 or
// UTF-16; otherwise valid UTF-8 is UTF-8, and the rest is GB18030, which includes
// GBK. A NUL, or bytes that do not decode, give an error that names the line. The
// text is returned even then, with U+FFFD for those bytes.
func Decode(data []byte) ([]byte, error) {
	if utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 {
		return bytes.TrimPrefix(data, []byte("\uFEFF")), nil
	}
	reader, notText := NewReader(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
	text, err := io.ReadAll(reader)
	return text, cmp.Or(notText, err)
}

// NewReader is Decode for content that may not fit in memory. It reads all of it to choose the encoding.
func NewReader(content *io.SectionReader) (io.Reader, error) {
	raw := func() io.Reader { return io.NewSectionReader(content, 0, content.Size()) }
	var decoder transform.Transformer = unicode.UTF8BOM.NewDecoder()
	found, err := survey(raw(), false)
	// GBK read as UTF-8 gives few Chinese characters, and much damage between them.
	if err == nil && found.bad > 0 && found.chinese <= found.bad {
		other := transform.Chain(unicode.BOMOverride(simplifiedchinese.GB18030.NewDecoder()), unicode.UTF8.NewDecoder())
		var asOther damage
		// UTF-8 with one cut character fails as GB18030 on almost every line.
		if asOther, err = survey(transform.NewReader(raw(), other), true); asOther.bad <= found.bad {
			decoder, found = other, asOther
		}
	}
	if err == nil && found.firstLine > 0 {
		err = fault.Say("line_not_text", "line %d is %w", found.firstLine, ErrNotText)
	}
	return transform.NewReader(raw(), decoder), err
}

// damage is what is wrong with a text in one encoding.
type damage struct {
	bad       int // runs of bytes that do not decode
	chinese   int // characters that do
	firstLine int // of those or a NUL; zero if there is none
}

// survey reads UTF-8. If it was converted from another encoding, U+FFFD stands for bytes that did not decode.
func survey(text io.Reader, converted bool) (found damage, err error) {
	reader := bufio.NewReader(text)
	for line, wasBad := 1, false; ; {
		r, size, err := reader.ReadRune()
		if errors.Is(err, io.EOF) {
			return found, nil
		} else if err != nil {
			return found, err
		}
		isBad := r == utf8.RuneError && (converted || size == 1)
		if isBad && (converted || !wasBad) {
			found.bad++
		}
		if '一' <= r && r <= '龥' {
			found.chinese++
		}
		if wasBad = isBad; isBad || r == 0 {
			found.firstLine = cmp.Or(found.firstLine, line)
		} else if r == '\n' {
			line++
		}
	}
}

// ReadAll decodes all that r holds, which may be at most maxMiB.
func ReadAll(r io.Reader, maxMiB int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(maxMiB)<<20+1))
	if err != nil {
		return nil, withoutPath(err)
	}
	if len(data) > maxMiB<<20 {
		return nil, fault.Say("file_too_large", "the file is larger than %d MiB", maxMiB)
	}
	return Decode(data)
}

// Read decodes a file of at most maxMiB. Its errors leave out the path, which
// may be a secret put under the wrong key.
func Read(path string, maxMiB int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, withoutPath(err)
	}
	defer file.Close()
	return ReadAll(file, maxMiB)
}

func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*os.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
