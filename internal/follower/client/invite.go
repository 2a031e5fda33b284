package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"wxadvisor/internal/access"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
	"wxadvisor/wechat"
)

const (
	// DefaultLifetime is how long an invitation lasts unless the firm says otherwise.
	DefaultLifetime = 72 * time.Hour
	maxLifetime     = 30 * 24 * time.Hour

	// ScenePrefix starts the scene of a QR code that carries a binding code.
	ScenePrefix = "wxadvisor_bind_"

	// codeAlphabet is Crockford's base 32, so a code has 60 bits and no lookalikes.
	codeAlphabet = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
	codeLength   = 12

	maxWrongCodes = 5
	attemptWindow = time.Hour
)

// Invitation lets one follower become the customer. Its code cannot be shown again.
type Invitation struct {
	CustomerID string         `json:"customer_id"`
	Code       string         `json:"code"`
	ExpiresAt  time.Time      `json:"expires_at"`
	QR         *wechat.QRCode `json:"qr,omitempty"`
}

// InvitationRequest asks for a customer's binding code.
type InvitationRequest struct {
	CustomerID string `json:"-" path:"user_id" doc:"The customer id, such as u_001."`
	Lifetime   string `json:"lifetime,omitempty" doc:"How long the code lasts, from 1m to 720h. The default is 72h."`
	QR         bool   `json:"qr,omitempty" doc:"Also ask WeChat for a QR code that carries it."`
}

// Invite makes a customer's binding code, which replaces any unused one.
func (s *Service) Invite(ctx context.Context, actor access.Actor, r InvitationRequest) (Invitation, error) {
	customerID := r.CustomerID
	lifetime, badLifetime := parseLifetime(r.Lifetime)
	switch err := actor.Authorise(access.InviteClient); {
	case err != nil:
		return Invitation{}, err
	case badLifetime != nil:
		return Invitation{}, badLifetime
	case r.QR && s.WeChat == nil:
		return Invitation{}, fault.Invalid.New("no_account", "qr", "needs the WeChat account to be configured")
	}
	who, err := Identify(ctx, s.DB, customerID)
	if err != nil {
		return Invitation{}, err
	}
	if who.CustomerID != customerID {
		return Invitation{}, fault.Invalid.New("not_a_client", "customer_id",
			"%s is not a client's customer id", customerID)
	}
	code, expiry := newCode(), model.MillisOf(s.Wall.Now().Add(lifetime))
	invitation := Invitation{CustomerID: customerID, Code: inGroups(code), ExpiresAt: expiry.InShanghai()}
	if r.QR {
		qr, err := s.WeChat.CreateQRCode(ctx, ScenePrefix+code, lifetime)
		if err != nil {
			return Invitation{}, fmt.Errorf("create the QR code: %w", err)
		}
		invitation.QR = &qr
	}
	return invitation, s.audit().Write(ctx, actor, access.InviteClient, customerID, "", func(tx *model.Tx) error {
		if _, err := bindingsLock.Lock(tx); err != nil { // so that a batch sees this code, and keeps it
			return err
		}
		return tx.Upsert(&model.Invitation{
			CustomerID: customerID, CodeHash: hashCode(code), ExpiresAt: expiry, IssuedBy: actor.Name(), IssuedAt: s.now(),
		})
	})
}

func parseLifetime(text string) (time.Duration, error) {
	lifetime, err := time.ParseDuration(cmp.Or(text, DefaultLifetime.String()))
	if err != nil || lifetime < time.Minute || lifetime > maxLifetime {
		return 0, fault.Invalid.New("bad_lifetime", "lifetime", "must be from a minute to 30 days, as in 30m or 72h")
	}
	return lifetime, nil
}

func newCode() string {
	random := make([]byte, codeLength)
	_, _ = rand.Read(random) // never fails
	return codeFrom(random)
}

// codeFrom makes a code of the first of some unguessable bytes.
func codeFrom(secret []byte) string {
	code := make([]byte, codeLength)
	for i := range code {
		code[i] = codeAlphabet[int(secret[i])%len(codeAlphabet)]
	}
	return string(code)
}

func inGroups(code string) string { return code[:4] + "-" + code[4:8] + "-" + code[8:] }

// hashCode ignores case, width and separators, and reads O, I and L as digits.
func hashCode(typed string) string {
	return model.HashID("binding code", strings.Map(func(r rune) rune {
		switch {
		case r == 'O':
			return '0'
		case r == 'I', r == 'L':
			return '1'
		case strings.ContainsRune(codeAlphabet, r):
			return r
		}
		return -1
	}, strings.ToUpper(norm.NFKC.String(typed))))
}

// Redeem binds the follower to the customer whose code they typed or scanned.
// The outcome is Bound, WrongCode or TooManyAttempts.
func (s *Service) Redeem(tx *model.Tx, r Request, code string, scanned bool) (Outcome, error) {
	return s.once(tx, r, func() (Outcome, error) {
		wrong, err := s.countSince(tx, r.OpenID, WrongCode, attemptWindow)
		if err != nil || wrong >= maxWrongCodes {
			return TooManyAttempts, err
		}
		if _, err := bindingsLock.Lock(tx); err != nil {
			return "", err
		}
		live := tx.ForUpdate().Where("code_hash = ? AND expires_at > ?", hashCode(code), s.now())
		invitation, err := model.First[model.Invitation](live)
		if invitation.CustomerID == "" {
			return WrongCode, err
		}
		if err := tx.Delete(&invitation).Error; err != nil {
			return "", err
		}
		// Binding anew is the person's own wish to be a client again.
		ids := []string{r.OpenID, invitation.CustomerID}
		if err := tx.Delete(&model.Erasure{}, "user_id IN ?", ids).Error; err != nil {
			return "", err
		}
		source := "code"
		if scanned {
			source = "qr"
		}
		return Bound, bind(tx, invitation.CustomerID, r.OpenID, source, s.now())
	})
}

// VoidInvitations deletes every unused code.
func VoidInvitations(tx *model.Tx) error { return tx.Exec("DELETE FROM invitations").Error }
