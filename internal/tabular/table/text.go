package table

import (
	"bufio"
	"errors"
	"io"
	"unicode"

	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/spool"
	"wxadvisor/internal/tabular/textfile"
)

// sampleBytes of a text show whether it is markup or padded.
const sampleBytes = 16 << 10

func readText(content *io.SectionReader, out *sink) error {
	decoded, err := textfile.NewReader(content)
	undecodable := errors.Is(err, textfile.ErrNotText)
	if err != nil && !undecodable {
		return err
	}
	var plain spool.Buffer
	defer plain.Close()
	if err := copyLines(&plain, decoded, undecodable); err != nil {
		return err
	}
	text := plain.Reader()
	sample, err := firstBytes(text, sampleBytes)
	if err != nil {
		return err
	}
	defer out.endSheet("")
	if markupStart.Match(sample) {
		return readHTML(text, out)
	}
	delimiter, score := sniffDelimiter(text, sample)
	if paddingScore(sample) >= max(score, 1) {
		return splitPadded(text, out)
	}
	return split(text, delimiter, out)
}

// copyLines copies text, with a line feed for every kind of line break and a space for half a character.
// If text was undecodable, its replacement characters are our decoder's, and not an earlier program's.
func copyLines(to io.Writer, text io.Reader, undecodable bool) error {
	halves := cuts{longest: 2}
	damaged := func(line int) error { return Row{Line: line}.At(errLostCharacter) }
	if undecodable {
		halves.longest = 1
		damaged = func(line int) error {
			return fault.Say("save_as_utf8", "line %d is %w: save the file as UTF-8", line, textfile.ErrNotText)
		}
	}
	reader, writer := bufio.NewReader(text), bufio.NewWriter(to)
	for line, previous := 1, rune(0); ; {
		r, _, err := reader.ReadRune()
		switch {
		case errors.Is(err, io.EOF) && halves.firstLine > 0 && !halves.hasChinese:
			return damaged(halves.firstLine)
		case errors.Is(err, io.EOF):
			return writer.Flush()
		case err != nil:
		case !halves.see(r, line):
			err = damaged(line)
		case r == unicode.ReplacementChar:
			err = writer.WriteByte(' ')
		case r == '\n' && previous == '\r':
		case r == '\n' || r == '\r':
			line, err = line+1, writer.WriteByte('\n')
		default:
			_, err = writer.WriteRune(r)
		}
		if previous = r; err != nil {
			return err
		}
	}
}
