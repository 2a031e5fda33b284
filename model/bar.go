package model

// DailyBar is a settled day fetched from a market feed, at unadjusted prices.
type DailyBar struct {
	Symbol string `gorm:"primaryKey"`
	Day    string `gorm:"primaryKey"`
	// PreviousDay is the day of the bar before, which tells a missing row from a
	// suspension. It is empty when the feed had nothing earlier.
	PreviousDay string
	OpenPrice   float64
	HighPrice   float64
	LowPrice    float64
	ClosePrice  float64
	Volume      int64
	TotalReturn float64
	// Units is 0 where it is not known, as in market.Bar.
	Units     float64
	Source    string
	FetchedAt Millis
}

// InstrumentName is what a market feed last called an instrument.
type InstrumentName struct {
	Symbol string `gorm:"primaryKey"`
	Name   string
	// Folded is Name as it is searched: half width, lower case, without spaces.
	Folded string
	// FormerNames are folded too, the latest first, with a space between each.
	FormerNames string
}
