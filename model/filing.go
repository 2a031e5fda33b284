package model

import "wxadvisor/internal/platform/fault"

// Filing is a company's document. Its pages are stored first, under a version
// of their own, so changing this one row replaces the document atomically.
type Filing struct {
	Name string `gorm:"primaryKey"`
	// Version is unique, and sorts by the time at which it was begun.
	Version string
	// Digest identifies the file and the edition of the reader that made the pages.
	Digest  string
	Company string
	// Aliases are the names and tickers on the cover, one a line.
	Aliases    string
	FiscalYear int
	Type       string
	Language   string
	Pages      int
}

// FilingPage is one page of a version of a filing. It never changes.
type FilingPage struct {
	Version string `gorm:"primaryKey"`
	Page    int    `gorm:"primaryKey;autoIncrement:false"`
	Body    string
}

// FilingVector is a page's embedding by one model.
type FilingVector struct {
	Version string `gorm:"primaryKey"`
	Model   string `gorm:"primaryKey"`
	Page    int    `gorm:"primaryKey;autoIncrement:false"`
	// Embedding is a unit vector: little-endian float32s in base64.
	Embedding string
}

// FilingUpload is a file that staff sent to the library, and what became of it.
type FilingUpload struct {
	// ID is that of the Upload, which is deleted once the file has been read.
	ID string `gorm:"primaryKey"`
	// Batch is shared by the files sent together, and Ordinal orders them.
	Batch     string
	Ordinal   int
	Filename  string
	Actor     string
	CreatedAt Millis
	// PagesRead of Pages have been read. Both are zero until the number of pages is known.
	PagesRead, Pages int
	// Outcome is empty until the file has been dealt with.
	Outcome string
	// Problem says why the file was skipped.
	Problem *fault.Text `gorm:"serializer:json"`
}
