package table

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/spool"
)

// bytesPerText sets how many distinct texts a workbook may have. Each takes four bytes of memory.
const bytesPerText = 32

// escapedCharacter is how a workbook writes what XML cannot hold.
var escapedCharacter = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

// richText gathers a value, which may come in runs of different styles.
type richText struct{ runs []byte }

func (t *richText) see(e element) error {
	if e.name == "v" && e.parent == "c" || e.name == "t" && e.parent != "rPh" { // rPh is a pronunciation guide
		t.runs = append(t.runs, e.text...)
	}
	if len(t.runs) > maxRowBytes {
		return errUnreadable
	}
	return nil
}

// take returns the value, and starts the next.
func (t *richText) take() string {
	text := string(t.runs)
	if t.runs = t.runs[:0]; !strings.Contains(text, "_x") {
		return text
	}
	return escapedCharacter.ReplaceAllStringFunc(text, func(escape string) string {
		code, _ := strconv.ParseUint(escape[2:6], 16, 16)
		return strings.Trim(string(rune(code)), "\x00") // PostgreSQL cannot store a NUL
	})
}

// sharedTexts are the texts that a workbook's cells name by number.
type sharedTexts struct {
	all spool.Buffer
	// bounds holds where each text starts, and where the last ends.
	bounds []uint32
}

func (s *sharedTexts) load(parts archive, part string, limits Limits) error {
	var text richText
	return parts.walk(part, func(e element) error {
		if e.name != "si" {
			return text.see(e)
		}
		return s.add(text.take(), limits)
	})
}

func (s *sharedTexts) add(text string, limits Limits) error {
	if s.bounds == nil {
		s.bounds = []uint32{0}
	}
	_, err := s.all.Write([]byte(text))
	if most := limits.MaxBytes / bytesPerText; int64(len(s.bounds)) > most || s.all.Size() > math.MaxUint32 {
		return fault.Say("too_many_texts", "the workbook has more than %d distinct texts: save it as CSV", most)
	}
	s.bounds = append(s.bounds, uint32(s.all.Size()))
	return err
}

func (s *sharedTexts) at(i int) (string, error) {
	if i < 0 || i >= len(s.bounds)-1 {
		return "", errUnreadable
	}
	text := make([]byte, s.bounds[i+1]-s.bounds[i])
	_, err := s.all.ReadAt(text, int64(s.bounds[i]))
	return string(text), err
}

func (s *sharedTexts) close() { s.all.Close() }
