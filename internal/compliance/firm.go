package compliance

import (
	"cmp"
	"strings"
)

// Firm is who gives the advice, as clients must be told.
type Firm struct {
	Name, Licence, Adviser, AdviserID, Phone string
	// Contacts are the numbers, ids and groups, besides Phone, that a message may give.
	Contacts []string
	// Signatures are how followers are told of a login or an API key, by its name.
	Signatures map[string]string
}

// Signature returns the configured signature of an actor, on which Gate.Signature falls back.
// One without a signature signs as the firm: a login or a key's name is not for followers.
func (f Firm) Signature(actor string) string {
	return cmp.Or(f.Signatures[strings.TrimPrefix(actor, "staff:")], f.Name, "本机构")
}

// Unsigned returns the firm without its default adviser, for content that names its own.
func (f Firm) Unsigned() Firm {
	f.Adviser, f.AdviserID = "", ""
	return f
}
