package importing

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
)

// Verb says what an import does to one client, follower, position or rating.
type Verb string

// The verbs.
const (
	Keep   Verb = "keep"
	Add    Verb = "add"
	Update Verb = "update"
	Remove Verb = "remove"
)

// Change is what an import does to one thing.
type Change struct {
	Verb Verb `json:"verb"`
	// Subject is a customer id, an openid or an instrument's code.
	Subject string `json:"subject"`
	// Code and Name are the instrument's, if the thing is one of Subject's positions.
	Code string `json:"code,omitempty"`
	Name string `json:"name,omitempty"`
	// Fields are those that differ.
	Fields []Field `json:"fields,omitempty"`
}

// Field is a value before and after an import. Its Name is a column's, or a topic's.
type Field struct {
	Name   string `json:"name"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

// Set adds a field, if it differs.
func (c *Change) Set(name, before, after string) {
	if before != after {
		c.Fields = append(c.Fields, Field{name, before, after})
	}
}

func (c Change) clearsAField() bool {
	return slices.ContainsFunc(c.Fields, func(f Field) bool { return f.After == "" })
}

// key leaves out the verb: a follower who arrives after the preview has lost nothing by being imported.
func (c Change) key() uint64 {
	text := make([]byte, 0, 256)
	add := func(parts ...string) {
		for _, part := range parts {
			text = append(binary.AppendUvarint(text, uint64(len(part))), part...)
		}
	}
	add(c.Subject, c.Code)
	for _, field := range c.Fields {
		add(field.Name, field.Before, field.After)
	}
	sum := sha256.Sum256(text)
	return binary.LittleEndian.Uint64(sum[:])
}

const keySize = 8

// Plan is a set of changes, at eight bytes each.
type Plan struct{ keys []uint64 }

// DecodePlan reads what Encode wrote.
func DecodePlan(encoded []byte) *Plan {
	p := &Plan{keys: make([]uint64, len(encoded)/keySize)}
	for i := range p.keys {
		p.keys[i] = binary.LittleEndian.Uint64(encoded[i*keySize:])
	}
	return p
}

// Encode returns the plan for storing.
func (p *Plan) Encode() []byte {
	slices.Sort(p.keys)
	encoded := make([]byte, 0, len(p.keys)*keySize)
	for _, key := range p.keys {
		encoded = binary.LittleEndian.AppendUint64(encoded, key)
	}
	return encoded
}

func (p *Plan) add(key uint64) { p.keys = append(p.keys, key) }

// has needs a plan from DecodePlan, which is sorted.
func (p *Plan) has(key uint64) bool {
	_, found := slices.BinarySearch(p.keys, key)
	return found
}
