// Package templates embeds the messages, prompts and pages. It serves the
// wxadvisor binary and is not offered as a library.
package templates

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
)

//go:embed */*
var builtIn embed.FS

// Open returns the built-in files. A file under overrideDir replaces the one
// with the same path; a file that replaces nothing is refused, since a misspelt
// name would otherwise go unnoticed.
func Open(overrideDir string) (fs.FS, error) {
	if overrideDir == "" {
		return builtIn, nil
	}
	own := os.DirFS(overrideDir)
	err := fs.WalkDir(own, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name != "." && strings.HasPrefix(entry.Name(), "."):
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		if _, err := fs.Stat(builtIn, name); err != nil {
			return fmt.Errorf("%s replaces no built-in template", name)
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("templates in %s: %w", overrideDir, err)
	}
	return overlay{own: own}, nil
}

type overlay struct{ own fs.FS }

func (o overlay) Open(name string) (fs.File, error) {
	info, err := fs.Stat(o.own, name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir() {
		return builtIn.Open(name)
	}
	return o.own.Open(name)
}
