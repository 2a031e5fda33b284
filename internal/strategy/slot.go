package strategy

// Slot names one edition of the views: a close, "2026-06-30", or the half hour
// that starts at a time of day, "2026-06-30T10:30".
type Slot string
