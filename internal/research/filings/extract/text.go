// Package extract turns files into pages of text. What is wrong with a file is
// reported as a fault.Invalid.
package extract

import (
	"strings"
	"unicode/utf8"

	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/tabular/textfile"
)

// The limits of one document.
const (
	MaxFileBytes = 100 << 20
	MaxPages     = 5000
	maxPageBytes = 256 << 10
)

// sheetBytes is about how long the pages made for text without page breaks are.
const sheetBytes = 5000

// Text reads plain text or Markdown in UTF-8, UTF-16 or GBK. A form feed ends a
// page; text without any is cut into pages between paragraphs.
func Text(data []byte) ([]string, error) {
	text, err := decode(data)
	if err != nil {
		return nil, err
	}
	return paginate(text)
}

// CheckSize refuses a file of more than MaxFileBytes.
func CheckSize(size int64) error {
	if size > MaxFileBytes {
		return fault.Invalid.New("file_too_large", "", "it is larger than %d MiB", MaxFileBytes>>20)
	}
	return nil
}

func decode(data []byte) (string, error) {
	if err := CheckSize(int64(len(data))); err != nil {
		return "", err
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return "", fault.Invalid.New("not_text", "", "%v", err)
	}
	return string(text), nil
}

func paginate(text string) ([]string, error) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(text)
	if strings.TrimSpace(text) == "" {
		return nil, fault.Invalid.New("no_text", "", "it has no text")
	}
	if !strings.Contains(text, "\f") {
		return checked(cut(text))
	}
	pages := strings.SplitN(text, "\f", MaxPages+2)
	if last := len(pages) - 1; strings.TrimSpace(pages[last]) == "" {
		pages = pages[:last]
	}
	return checked(pages)
}

// cut makes pages that end before a heading, or failing that a paragraph, a line or a word.
func cut(text string) (pages []string) {
	for len(text) > sheetBytes {
		end := sheetBytes
		for !utf8.RuneStart(text[end]) {
			end--
		}
		for _, boundary := range []string{"\n#", "\n\n", "\n", " "} {
			if at := strings.LastIndex(text[:end], boundary); at > sheetBytes/3 {
				end = at + 1
				break
			}
		}
		pages, text = append(pages, text[:end]), text[end:]
	}
	return append(pages, text)
}

func checked(pages []string) ([]string, error) {
	if len(pages) > MaxPages {
		return nil, fault.Invalid.New("too_many_pages", "", "it has more than %d pages", MaxPages)
	}
	for i, page := range pages {
		if len(page) > maxPageBytes {
			return nil, fault.Invalid.New("page_too_long", "", "page %d has more than %d KiB of text", i+1, maxPageBytes>>10)
		}
	}
	return pages, nil
}
