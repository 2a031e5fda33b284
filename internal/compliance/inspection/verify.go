package inspection

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
)

const (
	// maxJSONBytes bounds the manifest, and a line of the audit log.
	maxJSONBytes = 1 << 20
	maxProblems  = 200
)

// Report is the result of verifying an export.
type Report struct {
	Manifest       Manifest `json:"manifest"`
	ManifestSHA256 string   `json:"manifest_sha256"`
	// Problems is empty if the export is sound.
	Problems []Problem `json:"problems"`
}

// Problem is something wrong with an export. In JSON it is its English wording.
type Problem struct{ *fault.Text }

// MarshalText implements encoding.TextMarshaler.
func (p Problem) MarshalText() ([]byte, error) { return []byte(p.Message), nil }

func (r *Report) note(problem *fault.Text) {
	if len(r.Problems) < maxProblems {
		r.Problems = append(r.Problems, Problem{problem})
	}
}

// Verify checks an export's files against its manifest, and its audit log against the chain's hashes.
// That shows it to be consistent. Only Service.Vouch, or a copy of the manifest's checksum, shows it to be genuine.
// The error is a fault if the file cannot be checked at all.
func Verify(ctx context.Context, file io.ReaderAt, size int64) (Report, error) {
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return Report{}, fault.Invalid.New("not_an_export.zip", "", "it is incomplete, or not an inspection export (%v)", err)
	}
	report, err := readManifest(archive)
	if err != nil {
		return Report{}, err
	}
	listed := collect.By(report.Manifest.Files, func(f File) string { return f.Name })
	seen := map[string]bool{}
	for _, member := range archive.File {
		want, isListed := listed[member.Name]
		switch {
		case seen[member.Name]:
			report.note(fault.Say("export_added.twice", "%q was added: there are two files of that name", member.Name))
		case isListed:
			report.checkFile(ctx, member, want)
		case member.Name != manifestFile:
			report.note(fault.Say("export_added.unlisted", "%q was added: the manifest does not list it", member.Name))
		}
		seen[member.Name] = true
	}
	report.checkNames(seen)
	return report, ctx.Err()
}

// checkNames holds the files against those that every export has, so that a recomputed manifest hides none.
func (r *Report) checkNames(present map[string]bool) {
	name := func(p part) string { return p.name }
	required := append(collect.Map(new(export).parts(), name), auditFile)
	listed := collect.Map(r.Manifest.Files, func(f File) string { return f.Name })
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(required, listed)))) {
		if !present[name] {
			r.note(fault.Say("export_missing", "%q is missing", name))
		} else if !slices.Contains(required, name) {
			r.note(fault.Say("export_added.unknown", "%q was added: no export has such a file", name))
		}
	}
}

func readManifest(archive *zip.Reader) (Report, error) {
	at := slices.IndexFunc(archive.File, func(member *zip.File) bool { return member.Name == manifestFile })
	if at < 0 {
		return Report{}, fault.Invalid.New("not_an_export.no_manifest", "", "%s is missing", manifestFile)
	}
	member, err := archive.File[at].Open()
	if err != nil {
		return Report{}, unreadableManifest(err)
	}
	defer member.Close()
	text, err := io.ReadAll(io.LimitReader(member, maxJSONBytes))
	sum := sha256.Sum256(text)
	report := Report{ManifestSHA256: hex.EncodeToString(sum[:]), Problems: []Problem{}}
	switch {
	case err != nil:
	case len(text) == maxJSONBytes:
		err = errors.New("it is too large")
	default:
		err = json.Unmarshal(text, &report.Manifest)
	}
	if err != nil {
		return Report{}, unreadableManifest(err)
	}
	if report.Manifest.Format != format {
		return Report{}, fault.Invalid.New("not_an_export.format", "",
			"its format is %.40q, and this release reads %s", report.Manifest.Format, format)
	}
	return report, nil
}

func unreadableManifest(cause error) error {
	return fault.Invalid.New("not_an_export.manifest", "", "%s cannot be read (%v)", manifestFile, cause)
}

func (r *Report) checkFile(ctx context.Context, member *zip.File, want File) {
	hash, rows := sha256.New(), lineCounter(0)
	opened, err := member.Open()
	if err == nil {
		defer opened.Close()
		content := io.TeeReader(interruptible{ctx, opened}, io.MultiWriter(hash, &rows))
		if want.Name == auditFile {
			err = r.checkChain(content)
		} else {
			_, err = io.Copy(io.Discard, content)
		}
	}
	switch {
	case err != nil:
		r.note(fault.Say("export_unreadable", "%q cannot be read: %v", want.Name, err))
	case hex.EncodeToString(hash.Sum(nil)) != want.SHA256:
		r.note(fault.Say("export_changed.checksum", "%q was changed: its checksum is not the manifest's", want.Name))
	case strings.HasSuffix(want.Name, ".jsonl") && int64(rows) != want.Rows:
		r.note(fault.Say("export_changed.rows", "%q was changed: it has %d rows, and the manifest says %d", want.Name, rows, want.Rows))
	}
}

func (r *Report) checkChain(content io.Reader) error {
	checker, scanner := audit.NewChecker(r.Manifest.Chain), bufio.NewScanner(content)
	scanner.Buffer(nil, maxJSONBytes)
	for line := 1; scanner.Scan(); line++ {
		var entry audit.Entry
		decoder := json.NewDecoder(bytes.NewReader(scanner.Bytes()))
		decoder.DisallowUnknownFields()
		if decoder.Decode(&entry) != nil || decoder.More() {
			r.note(fault.Say("export_log.line", "%s: line %d is not an entry", auditFile, line))
			continue
		}
		checker.Add(entry)
	}
	for _, found := range checker.Verdict().Breaks {
		r.note(fault.Say("export_log.break", "%s: %v", auditFile, found.Text()))
	}
	return scanner.Err()
}

// interruptible is a reader that fails once its context has ended.
type interruptible struct {
	ctx context.Context
	io.Reader
}

func (r interruptible) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.Reader.Read(p)
}
