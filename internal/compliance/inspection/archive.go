package inspection

import (
	"archive/zip"
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io"
	"time"
)

// part is a file that is yet to be written.
type part struct {
	name  string
	write func(io.Writer) (rows int64, err error)
}

// put writes a row as a line of JSON.
type put func(row any) error

// lines returns the writing of a part that holds what fill puts.
func lines(fill func(put) error) func(io.Writer) (int64, error) {
	return func(w io.Writer) (rows int64, err error) {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		err = fill(func(row any) error {
			rows++
			return encoder.Encode(row)
		})
		return rows, err
	}
}

type archive struct {
	zip      *zip.Writer
	modified time.Time
}

func newArchive(w io.Writer, modified time.Time) archive { return archive{zip.NewWriter(w), modified} }

func (a archive) add(p part) (File, error) {
	member, err := a.zip.CreateHeader(&zip.FileHeader{Name: p.name, Method: zip.Deflate, Modified: a.modified})
	if err != nil {
		return File{}, err
	}
	hash := sha256.New()
	buffer := bufio.NewWriterSize(io.MultiWriter(member, hash), 64<<10)
	rows, err := p.write(buffer)
	if err == nil {
		err = buffer.Flush()
	}
	return File{Name: p.name, Rows: rows, SHA256: hex.EncodeToString(hash.Sum(nil))}, err
}

// lineCounter counts the line ends written to it.
type lineCounter int64

func (c *lineCounter) Write(p []byte) (int, error) {
	*c += lineCounter(bytes.Count(p, []byte{'\n'}))
	return len(p), nil
}

// storedJSON is text that was stored as JSON. It is exported as it is or, if it is not valid, as a string.
type storedJSON string

func (s storedJSON) MarshalJSON() ([]byte, error) {
	if json.Valid([]byte(s)) {
		return []byte(s), nil
	}
	return json.Marshal(string(s))
}
