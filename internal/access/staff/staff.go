// Package staff keeps the console's logins: their roles, passwords and sessions.
package staff

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"time"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

// The mistakes that a caller can make. Each is a fault.
var (
	ErrBadLogin = fault.Invalid.New("bad_login", "login",
		"use 2 to 32 letters, digits, dots, dashes or underscores, starting with a letter or digit")
	ErrBadRole   = fault.Invalid.New("bad_role", "role", "must be admin, operator, adviser or auditor")
	ErrBadUserID = fault.Invalid.New("bad_user_id", "user_id",
		"a customer id or openid has at most 64 bytes and no spaces")
	ErrBadPassword = fault.Invalid.New("bad_password", "password",
		"use %d to %d characters, and not the login itself", minPassword, maxPassword)
	ErrTaken         = fault.Conflict.New("login_taken", "login", "is already taken")
	ErrUnknown       = fault.NotFound.New("no_such_login", "login", "there is no such login")
	ErrLastAdmin     = fault.Conflict.New("last_admin", "", "at least one admin must stay enabled")
	ErrWrongPassword = fault.Refused.New("wrong_password", "", "wrong login or password")
	ErrThrottled     = fault.Refused.New("login_throttled", "",
		"too many wrong passwords: try again in %.0f minutes", throttleWindow.Minutes())
	ErrSetupLink = fault.NotFound.New("setup_link_spent", "", "this set-up link has been used or has expired")
)

var loginPattern = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{1,31}$`)

// adminsLock is taken by changes that depend on which admins there are.
const adminsLock model.State[struct{}] = "staff_roster"

// Member is a login. Logins are not case-sensitive, and are kept in lower case.
type Member struct {
	Login string
	Role  access.Role
	// UserID is their own customer id or openid, for test sends. It may be empty.
	UserID    string
	Disabled  bool
	LastLogin time.Time
	Byline    Byline
}

func memberOf(row model.StaffMember) Member {
	return Member{
		row.Login, access.Role(row.Role), row.UserID, row.Disabled, row.LastLoginAt.Time(), Byline{row.Name, row.Licence},
	}
}

// Actor returns the member as they act in the console.
func (m Member) Actor() access.Actor {
	return access.Actor{Door: access.Console, Login: m.Login, Role: m.Role}
}

func (m Member) auditDetail() string {
	return fmt.Sprintf("role=%s user_id=%s disabled=%t", m.Role, m.UserID, m.Disabled)
}

func (m Member) check() error {
	switch {
	case !loginPattern.MatchString(m.Login):
		return ErrBadLogin
	case !slices.Contains(access.Roles(), m.Role):
		return ErrBadRole
	case m.UserID != "" && !follower.ValidUserID(m.UserID):
		return ErrBadUserID
	}
	return nil
}

// Directory holds the logins. It is safe for concurrent use.
type Directory struct {
	db    *model.DB
	wall  clock.Clock
	audit audit.Log
	// hashing bounds the memory and processors that a flood of logins can take.
	hashing chan struct{}
}

// New returns the directory kept in db.
func New(db *model.DB, wall clock.Clock) *Directory {
	return &Directory{db: db, wall: wall, audit: audit.Log{DB: db, Wall: wall}, hashing: make(chan struct{}, 2)}
}

func (d *Directory) after(wait time.Duration) model.Millis {
	return model.MillisOf(d.wall.Now().Add(wait))
}

// List returns every login, in order.
func (d *Directory) List(ctx context.Context) ([]Member, error) {
	rows, err := model.Find[model.StaffMember](d.db.Read(ctx).Order("login"))
	return collect.Map(rows, memberOf), err
}

// Add creates a login.
func (d *Directory) Add(ctx context.Context, actor access.Actor, m Member, password string) error {
	row, err := d.newRow(ctx, m, password)
	if err != nil {
		return err
	}
	return d.audit.Write(ctx, actor, access.AddStaff, row.Login, m.auditDetail(), func(tx *model.Tx) error {
		return insert(tx, row)
	})
}

func (d *Directory) newRow(ctx context.Context, m Member, password string) (model.StaffMember, error) {
	m.Login = access.CanonicalLogin(m.Login)
	byline, err := m.Byline.checked()
	if err := cmp.Or(m.check(), err); err != nil {
		return model.StaffMember{}, err
	}
	hash, err := d.hash(ctx, m.Login, password)
	return model.StaffMember{
		Login: m.Login, Role: string(m.Role), UserID: m.UserID, PasswordHash: hash, CreatedAt: d.after(0),
		Name: byline.Name, Licence: byline.Licence,
	}, err
}

func insert(tx *model.Tx, row model.StaffMember) error {
	added, err := tx.InsertMissing(&row)
	if err == nil && added == 0 {
		return ErrTaken
	}
	return err
}

// lockAdmins returns the enabled admins, whom no other transaction can disable until tx ends.
func lockAdmins(tx *model.Tx) ([]string, error) {
	if _, err := adminsLock.Lock(tx); err != nil {
		return nil, err
	}
	admins := tx.Table("staff_members").Where("role = ? AND disabled = ?", access.Admin, false)
	return model.Find[string](admins.Select("login"))
}

func change(tx *model.Tx, login string, changes ...model.Change) error {
	return model.RequireRow(model.Update(tx.Table("staff_members").Where("login = ?", login), changes...), ErrUnknown)
}

// KeepChanges gives a restored database's logins the password, role and state that they have in later.
func KeepChanges(tx *model.Tx, later []model.StaffMember) error {
	for _, row := range later {
		same := tx.Model(&row).Where("created_at = ?", row.CreatedAt)
		if err := same.Select("password_hash", "role", "disabled").Updates(&row).Error; err != nil {
			return err
		}
	}
	return nil
}
