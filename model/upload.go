package model

// Upload is a user's file that waits for a job. It is stored after its last chunk, so it is always whole.
type Upload struct {
	ID        string `gorm:"primaryKey"`
	Name      string
	Size      int64
	SHA256    string `gorm:"column:sha256"`
	ExpiresAt Millis
}

// UploadChunk is a part of an Upload.
type UploadChunk struct {
	// ID is the upload's, a colon and the chunk's number.
	ID        string `gorm:"primaryKey"`
	ExpiresAt Millis
	Data      []byte
}

// Import is a file of clients, followers, holdings or ratings that was brought to the console. It holds no
// personal data: that is in the three uploads which it names, and which are deleted when it ends.
type Import struct {
	ID      string `gorm:"primaryKey"`
	Kind    string
	IsMerge bool
	Size    int64
	SHA256  string `gorm:"column:sha256"`
	// FileID names the file, ReportID what its last check found, and PlanID the changes which that check showed.
	FileID, ReportID, PlanID string
	State                    string
	// Step counts its jobs.
	Step int
	// Progress and Counts are JSON.
	Progress, Counts string
	// HasWritten is set before its first change is stored.
	HasWritten  bool
	CreatedBy   string
	CreatedAt   Millis
	ConfirmedBy string
	EndedAt     Millis
	ExpiresAt   Millis
}
