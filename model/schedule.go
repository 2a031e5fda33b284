package model

// Schedule is what staff have said of the schedule with a name.
type Schedule struct {
	Name string `gorm:"primaryKey"`
	// Definition is JSON. It is empty if the row only says whether a configured schedule is paused.
	Definition string
	Paused     bool
	// Revision counts the changes, of which Actor made the last at SetAt, in wall time.
	Revision int64
	Actor    string
	SetAt    Millis
}

// ScheduleRun is what became of a schedule on a trading day.
type ScheduleRun struct {
	ID string `gorm:"primaryKey"`
	// Schedule is its name, which follows a renaming and outlasts a deletion.
	Schedule string
	Day      string
	// DueAt is on the business clock.
	DueAt Millis
	// Target is a hash of its topic and its recipients.
	Target  string
	Outcome string
	Reason  string
	PushID  string
}
