package lexicon

// Sections is a set of the parts of a filing.
type Sections uint32

// Classify says which sections each page belongs to.
func Classify(pages []string) []Sections { return make([]Sections, len(pages)) }

// Headings returns a page's titles.
func Headings(string) string { return "" }

// Question is what a question asks for.
type Question struct{ Words, Related []string }

// Understand reads a question.
func Understand(text string, _ map[string][]string) Question { return Question{Words: Terms(text)} }
