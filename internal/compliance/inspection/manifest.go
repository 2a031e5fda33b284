package inspection

import (
	_ "embed"
	"encoding/json"
	"io"
	"time"

	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/market"
)

const (
	// format names the set of files and the form of the chain. Verify must go on reading each that was released.
	format = "wxadvisor-inspection-1"

	manifestFile = "manifest.json"
	auditFile    = "audit.jsonl"
)

// Manifest describes an export.
type Manifest struct {
	Format string `json:"format"`
	// ID is the subject of the export's entries in the audit log.
	ID      string `json:"id"`
	Firm    string `json:"firm"`
	Version string `json:"version"`
	// From is empty for the beginning.
	From       market.Date `json:"from"`
	To         market.Date `json:"to"`
	ExportedAt time.Time   `json:"exported_at"`
	ExportedBy string      `json:"exported_by"`
	AINotice   string      `json:"ai_notice"`
	// Chain is the part of the audit log that the export holds.
	Chain audit.Span `json:"chain"`
	Files []File     `json:"files"`
}

// File is a file of an export.
type File struct {
	Name string `json:"name"`
	// Rows counts its lines or, in a tar file, its members.
	Rows   int64  `json:"rows"`
	SHA256 string `json:"sha256"`
}

func (m Manifest) write(w io.Writer) (rows int64, err error) {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return 0, encoder.Encode(m)
}

// manifestDetail is how the audit log records a manifest's checksum.
func manifestDetail(sha256 string) string { return manifestFile + " sha256:" + sha256 }

//go:embed readme.txt
var readme []byte

func writeReadme(w io.Writer) (rows int64, err error) {
	var counter lineCounter
	_, err = io.MultiWriter(w, &counter).Write(readme)
	return int64(counter), err
}
