package client

import (
	"fmt"

	"wxadvisor/internal/platform/fault"
)

// maxMistakes is how many wrong rows an error names.
const maxMistakes = 20

// mistakes collects a file's wrong rows, so that they can be mended in one go.
type mistakes struct {
	first []error
	count int
}

func (m *mistakes) add(err error) {
	if m.count++; m.count <= maxMistakes {
		m.first = append(m.first, err)
	}
}

// err returns nil, or the first mistake with the others listed under it.
func (m *mistakes) err() error {
	if m.count == 0 {
		return nil
	}
	first := fault.Of(m.first[0])
	if first == nil {
		return m.first[0]
	}
	all := *first
	for _, other := range m.first[1:] {
		all.Message += "\n  " + other.Error()
	}
	if more := m.count - maxMistakes; more > 0 {
		all.Message += fmt.Sprintf("\n  and %d more", more)
	}
	return &all
}
