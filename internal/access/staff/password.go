package staff

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"

	"wxadvisor/internal/access"
	"wxadvisor/model"
)

// A password's length, in characters.
const (
	minPassword = 10
	maxPassword = 128
)

// The cost of argon2id, as OWASP recommends. Each hash records its own, so these can rise.
const (
	hashKiB    = 19 << 10
	hashPasses = 2
	hashFormat = "argon2id %d %d %s %x" // KiB, passes, salt, key
)

// ResetPassword sets a login's password, ends its sessions and lifts its throttle.
func (d *Directory) ResetPassword(ctx context.Context, actor access.Actor, login, password string) error {
	return d.setPassword(ctx, actor, access.ResetPassword, login, password)
}

func (d *Directory) setPassword(
	ctx context.Context, actor access.Actor, action access.Action, login, password string,
) error {
	if login = access.CanonicalLogin(login); !loginPattern.MatchString(login) {
		return ErrUnknown
	}
	hash, err := d.hash(ctx, login, password)
	if err != nil {
		return err
	}
	return d.audit.Write(ctx, actor, action, login, "", func(tx *model.Tx) error {
		return storePassword(tx, login, hash)
	})
}

func storePassword(tx *model.Tx, login, hash string) error {
	if err := change(tx, login, model.Change{Column: "password_hash", To: hash}); err != nil {
		return err
	}
	return endSessions(tx, login)
}

// ChangePassword is ResetPassword of the actor's own, who must know the current one.
// Guesses are throttled as in LogIn.
func (d *Directory) ChangePassword(ctx context.Context, actor access.Actor, current, password, address string) error {
	if _, err := d.authenticate(ctx, actor.Login, current, address); err != nil {
		return err
	}
	return d.setPassword(ctx, actor, access.ChangePassword, actor.Login, password)
}

func (d *Directory) hash(ctx context.Context, login, password string) (string, error) {
	n := utf8.RuneCountInString(password)
	if n < minPassword || n > maxPassword || strings.EqualFold(password, login) {
		return "", ErrBadPassword
	}
	salt := rand.Text()
	key, err := d.derive(ctx, password, salt, hashKiB, hashPasses)
	return fmt.Sprintf(hashFormat, hashKiB, hashPasses, salt, key), err
}

// matches takes as long for the empty hash of an unknown login as for a real one.
func (d *Directory) matches(ctx context.Context, hash, password string) (bool, error) {
	var (
		kib, passes uint32 = hashKiB, hashPasses
		salt        string
		want        []byte
	)
	if hash != "" {
		if _, err := fmt.Sscanf(hash, hashFormat, &kib, &passes, &salt, &want); err != nil {
			return false, fmt.Errorf("read a password hash: %w", err)
		}
	}
	key, err := d.derive(ctx, password, salt, kib, passes)
	return err == nil && subtle.ConstantTimeCompare(key, want) == 1, err
}

func (d *Directory) derive(ctx context.Context, password, salt string, kib, passes uint32) ([]byte, error) {
	select {
	case d.hashing <- struct{}{}:
		defer func() { <-d.hashing }()
		return argon2.IDKey([]byte(password), []byte(salt), passes, kib, 1, 32), nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
