package staff

import (
	"cmp"
	"context"
	"slices"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/platform/version"
	"wxadvisor/model"
)

// Version is that of what an Edit can change, apart from the password.
func (m Member) Version() string { return version.Of(m.Role, m.UserID, m.Disabled, m.Byline) }

// Edit changes a login.
type Edit struct {
	Login    string
	Role     access.Role
	UserID   string
	Disabled bool
	// A nil Byline and an empty Password stay as they are.
	Byline   *Byline
	Password string
	// Version, if it is set, is the Member's that was edited.
	Version string
}

// applyTo returns m as the edit leaves it.
func (e Edit) applyTo(m Member) (_ Member, err error) {
	m.Login, m.Role, m.UserID, m.Disabled = e.Login, e.Role, e.UserID, e.Disabled
	if e.Byline != nil {
		m.Byline, err = e.Byline.checked()
	}
	return m, cmp.Or(m.check(), err)
}

// Update applies an edit whole, or not at all. Disabling a login, or setting its password, ends its sessions.
func (d *Directory) Update(ctx context.Context, actor access.Actor, e Edit) error {
	e.Login = access.CanonicalLogin(e.Login)
	wanted, err := e.applyTo(Member{})
	if err = cmp.Or(actor.Authorise(access.UpdateStaff), err); err != nil {
		return err
	}
	var hash string
	if e.Password != "" {
		if hash, err = d.hash(ctx, e.Login, e.Password); err != nil {
			return err
		}
	}
	return d.audit.Write(ctx, actor, access.UpdateStaff, e.Login, wanted.auditDetail(), func(tx *model.Tx) error {
		before, after, err := e.admit(tx)
		if err != nil {
			return err
		}
		if err := store(tx, after); err != nil {
			return err
		}
		if after.Byline != before.Byline {
			err = d.audit.Add(tx, actor, access.SetByline, e.Login, after.Byline.auditDetail())
		}
		if err != nil || hash == "" {
			return err
		}
		if err := storePassword(tx, e.Login, hash); err != nil {
			return err
		}
		return d.audit.Add(tx, actor, access.ResetPassword, e.Login, "")
	})
}

// admit locks the login, and returns it before and after the edit, or why the edit may not be made.
func (e Edit) admit(tx *model.Tx) (before, after Member, err error) {
	admins, err := lockAdmins(tx)
	if err != nil {
		return before, after, err
	}
	row, err := model.First[model.StaffMember](tx.ForUpdate().Where("login = ?", e.Login))
	if err != nil || row.Login == "" {
		return before, after, cmp.Or(err, ErrUnknown)
	}
	before = memberOf(row)
	switch after, err = e.applyTo(before); {
	case version.IsStale(e.Version, before.Version()) && after.Version() != before.Version():
		last, unread := audit.LastChange(tx.DB, e.Login, access.UpdateStaff, access.SetByline)
		err = cmp.Or(unread, last.Conflict())
	case slices.Equal(admins, []string{e.Login}) && (e.Disabled || e.Role != access.Admin):
		err = ErrLastAdmin
	}
	return before, after, err
}

func store(tx *model.Tx, m Member) error {
	err := change(tx, m.Login, model.Change{Column: "role", To: m.Role},
		model.Change{Column: "user_id", To: m.UserID}, model.Change{Column: "disabled", To: m.Disabled},
		model.Change{Column: "name", To: m.Byline.Name}, model.Change{Column: "licence", To: m.Byline.Licence})
	if err != nil || !m.Disabled {
		return err
	}
	return endSessions(tx, m.Login)
}
