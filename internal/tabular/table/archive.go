package table

import (
	"archive/zip"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"math"
	"path"
	"strings"

	"golang.org/x/net/html/charset"

	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/spool"
)

const (
	maxParts = 10_000
	// maxDirectoryBytes is ample for maxParts. Package zip loads the whole directory before it can be counted.
	maxDirectoryBytes = 4 << 20
	// maxDepth is several times the nesting of any real part.
	maxDepth = 64
)

var errUnreadable error = fault.Say("workbook_damaged",
	"the workbook is damaged, password-protected or not Excel's: save it as xlsx or CSV")

// archive is the parts of a workbook, by partName.
type archive map[string]*zip.File

func partName(name string) string {
	return strings.ToLower(path.Join("/", strings.ReplaceAll(name, `\`, "/")))
}

func openArchive(content *io.SectionReader, limits Limits) (archive, error) {
	source := &meteredReader{ReaderAt: content, left: maxDirectoryBytes}
	directory, err := zip.NewReader(source, content.Size())
	switch {
	case source.left < 0, err == nil && len(directory.File) > maxParts:
		return nil, fault.Say("workbook_many_parts", "the workbook has more than %d parts", maxParts)
	case err != nil:
		return nil, damaged(err)
	}
	source.left = math.MaxInt64
	parts, room := archive{}, uint64(limits.maxUnpacked())
	for _, part := range directory.File {
		if part.UncompressedSize64 > room { // package zip refuses a part that is larger than it declares
			return nil, fault.Say("workbook_too_large",
				"the workbook is over %d bytes unpacked: save it as CSV", limits.maxUnpacked())
		}
		parts[partName(part.Name)], room = part, room-part.UncompressedSize64
	}
	return parts, nil
}

// meteredReader fails once it has been asked for more bytes than are left.
type meteredReader struct {
	io.ReaderAt
	left int64
}

func (m *meteredReader) ReadAt(p []byte, offset int64) (int, error) {
	if m.left -= int64(len(p)); m.left < 0 {
		return 0, errUnreadable
	}
	return m.ReaderAt.ReadAt(p, offset)
}

func damaged(cause error) error {
	if errors.Is(cause, spool.ErrStorage) {
		return cause
	}
	return errUnreadable
}

// element is an XML element, named without its namespace.
type element struct {
	name, parent string
	attributes   []xml.Attr
	// text is known once the element has ended, if it has no children.
	text []byte
}

func (e element) attribute(name string) string {
	for _, a := range e.attributes {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// walk gives visit each element of a part as it ends, so children come before their parent. A part that is
// absent has none. It reads to the checksum, so that a damaged sheet is never taken for a shorter one.
func (a archive) walk(name string, visit func(element) error) error {
	part := a[partName(name)]
	if part == nil {
		return nil
	}
	content, err := part.Open()
	if err != nil {
		return damaged(err)
	}
	defer content.Close()
	source := &io.LimitedReader{R: content}
	decoder := xml.NewDecoder(source)
	decoder.CharsetReader = charset.NewReaderLabel

	open := []element{{}} // the document, then each element that has yet to end
	var text []byte
	for {
		source.N = maxRowBytes // the decoder holds a whole token in memory
		token, err := decoder.Token()
		switch {
		case source.N == 0, len(text) > maxRowBytes, len(open) > maxDepth:
			return errUnreadable
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return damaged(err)
		}
		switch innermost := open[len(open)-1]; token := token.(type) {
		case xml.StartElement:
			open = append(open, element{name: token.Name.Local, parent: innermost.name, attributes: token.Attr})
			text = text[:0]
		case xml.CharData:
			text = append(text, token...)
		case xml.EndElement:
			innermost.text = text
			if err := visit(innermost); err != nil {
				return err
			}
			open, text = open[:len(open)-1], text[:0]
		}
	}
}

// relation is a link from one part to another.
type relation struct{ kind, target string }

// relations returns a part's links by their ids. The archive's own are those of the part "".
func (a archive) relations(part string) (map[string]relation, error) {
	folder, name := path.Split(part)
	links, size := map[string]relation{}, 0
	err := a.walk(folder+"_rels/"+name+".rels", func(e element) error {
		id, kind, target := e.attribute("Id"), e.attribute("Type"), e.attribute("Target")
		if !path.IsAbs(target) {
			target = folder + target
		}
		if size += len(id) + len(kind) + len(target); size > maxDirectoryBytes || len(links) > maxParts {
			return errUnreadable
		}
		links[id] = relation{path.Base(kind), target}
		return nil
	})
	return links, err
}

// linked returns the part of a kind among links, or else the one that usually is.
func linked(links map[string]relation, kind, usual string) (part string) {
	for _, link := range links {
		if link.kind == kind {
			part = link.target
		}
	}
	return cmp.Or(part, usual)
}
