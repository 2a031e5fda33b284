// Package link makes the private addresses that followers are sent. A link is
// signed rather than stored, so a push to a million people writes none.
package link

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"strings"
	"time"

	"wxadvisor/internal/platform/clock"
)

// Page is the path, under the public URL, of a kind of private page. A token
// opens only the kind it was made for.
type Page string

// Strategy is the page of one sent strategy or bulletin. Its subject is the ledger row's id.
const Strategy Page = "/s/"

// Portfolio is the page where a follower sees and edits their holdings. Its
// link comes from PortfolioURL, and lasts portfolioLifetime at most.
const Portfolio Page = "/p/"

// ModelPortfolio is a follower's page of one model portfolio, or their list of them. Its token comes from ModelPortfolioToken.
const ModelPortfolio Page = "/m/"

// Brief is the page of a published investment brief. Its subject is the brief's id, a colon, and
// the origin of the reply that carried it, which finds its reader without showing their openid.
const Brief Page = "/b/"

// Visitor is no page: its token is the cookie of someone who has signed in. Its subject is their openid.
const Visitor Page = "visitor"

const portfolioLifetime = 2 * time.Hour

// Errors of Open.
var (
	ErrInvalid = errors.New("the link is not valid")
	ErrExpired = errors.New("the link has expired")
)

// A token is base64url of: signature, expiry in Unix seconds, subject.
const (
	signatureBytes = 16
	expiryBytes    = 8
)

// Signer makes and opens links.
type Signer struct {
	PublicURL string
	// Key is the secret that all replicas share.
	Key string
	// Lifetime is how long a link works after it is made.
	Lifetime time.Duration
	Wall     clock.Clock
}

// At returns a signer that makes links as they were made at t.
func (s Signer) At(t time.Time) Signer {
	s.Wall = clock.Frozen(t)
	return s
}

// URL returns the address of page for subject.
func (s Signer) URL(page Page, subject string) string {
	lifetime := s.Lifetime
	if page == Portfolio {
		lifetime = min(lifetime, portfolioLifetime)
	}
	return s.Address(page, s.Token(page, subject, lifetime))
}

// Address returns the link that carries a token.
func (s Signer) Address(page Page, token string) string {
	return strings.TrimSuffix(s.PublicURL, "/") + string(page) + token
}

// Token returns what Open turns back into subject, for as long as lifetime.
func (s Signer) Token(page Page, subject string, lifetime time.Duration) string {
	claim := binary.BigEndian.AppendUint64(nil, uint64(s.Wall.Now().Add(lifetime).Unix()))
	claim = append(claim, subject...)
	return base64.RawURLEncoding.EncodeToString(append(s.sign(page, claim), claim...))
}

// Open returns the subject of a token, the last segment of a link to page.
func (s Signer) Open(page Page, token string) (subject string, err error) {
	raw, err := base64.RawURLEncoding.Strict().DecodeString(token)
	// The decoder skips line ends.
	if err != nil || len(raw) < signatureBytes+expiryBytes || strings.ContainsAny(token, "\r\n") {
		return "", ErrInvalid
	}
	signature, claim := raw[:signatureBytes], raw[signatureBytes:]
	if !hmac.Equal(signature, s.sign(page, claim)) {
		return "", ErrInvalid
	}
	if s.Wall.Now().Unix() > int64(binary.BigEndian.Uint64(claim)) {
		return "", ErrExpired
	}
	return string(claim[expiryBytes:]), nil
}

func (s Signer) sign(page Page, claim []byte) []byte {
	mac := hmac.New(sha256.New, []byte(s.Key))
	mac.Write([]byte(page))
	mac.Write(claim)
	return mac.Sum(nil)[:signatureBytes]
}
