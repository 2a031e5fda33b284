package staff

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

const (
	password    = "a long enough password"
	newPassword = "另一个足够长的新密码"
	office      = "192.0.2.1"
)

var admin = Member{Login: "root", Role: access.Admin}.Actor()

type fixture struct {
	*Directory
	t     *testing.T
	clock *clock.Shifted
	// seen is the id of the last audit entry that logged has returned.
	seen int64
}

// newFixture stores the members with a hash that is cheap to check, since each hash records its own cost.
func newFixture(t *testing.T, db *model.DB, members ...Member) *fixture {
	wall := clock.Frozen(time.Unix(1_800_000_000, 0))
	f := &fixture{Directory: New(db, wall), t: t, clock: wall}
	key, err := f.derive(t.Context(), password, "salt", 8, 1)
	require.NoError(t, err)
	for _, m := range members {
		row := model.StaffMember{Login: m.Login, Role: string(m.Role), PasswordHash: fmt.Sprintf(hashFormat, 8, 1, "salt", key)}
		require.NoError(t, db.Write(t.Context(), func(tx *model.Tx) error { return insert(tx, row) }))
	}
	return f
}

// each runs test on every database, with the admin root and the adviser li.
func each(t *testing.T, test func(t *testing.T, f *fixture)) {
	t.Parallel()
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		test(t, newFixture(t, db, Member{Login: "root", Role: access.Admin}, Member{Login: "li", Role: access.Adviser}))
	})
}

// logged returns the audit entries written since its last call.
func (f *fixture) logged() []string {
	entries, err := model.Find[model.AuditEntry](f.db.Read(f.t.Context()).Where("id > ?", f.seen).Order("id"))
	require.NoError(f.t, err)
	return collect.Map(entries, func(e model.AuditEntry) string {
		f.seen = e.ID
		return strings.Join(strings.Fields(e.Actor+" "+e.Action+" "+e.Subject+" "+e.Detail), " ")
	})
}

func (f *fixture) try(login, password, address string) error {
	_, err := f.LogIn(f.t.Context(), login, password, address)
	return err
}

func (f *fixture) logIn(login, password string) string {
	token, err := f.LogIn(f.t.Context(), login, password, office)
	require.NoError(f.t, err)
	return token
}

func (f *fixture) isLive(token string) bool {
	_, err := f.Session(f.t.Context(), token)
	if err != nil {
		require.ErrorIs(f.t, err, access.ErrNoLogin)
	}
	return err == nil
}

func (f *fixture) guess(times int, login, address string) {
	for range times {
		require.ErrorIs(f.t, f.try(login, "a wrong guess", address), ErrWrongPassword)
	}
}

func TestAdd(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		require.NoError(t, f.Add(t.Context(), admin, Member{Login: " Wang ", Role: access.Operator, UserID: "u_1"}, password))
		assert.Equal(t, []string{"staff:root staff.add wang role=operator user_id=u_1 disabled=false"}, f.logged())

		for _, refused := range []struct {
			member   Member
			password string
			want     error
		}{
			{Member{Login: "WANG", Role: access.Auditor}, password, ErrTaken},
			{Member{Login: "王", Role: access.Auditor}, password, ErrBadLogin},
			{Member{Login: "zhao", Role: "boss"}, password, ErrBadRole},
			{Member{Login: "zhao", Role: access.Auditor, UserID: "u 1"}, password, ErrBadUserID},
			{Member{Login: "zhao", Role: access.Auditor}, "九个字的密码不够长", ErrBadPassword},
			{Member{Login: "zhao", Role: access.Auditor}, strings.Repeat("x", maxPassword+1), ErrBadPassword},
			{Member{Login: "zhao.xiaoming", Role: access.Auditor}, "Zhao.Xiaoming", ErrBadPassword},
		} {
			assert.ErrorIs(t, f.Add(t.Context(), admin, refused.member, refused.password), refused.want)
		}
		assert.Empty(t, f.logged())

		f.logIn("WANG", password)
		members, err := f.List(t.Context())
		require.NoError(t, err)
		require.Len(t, members, 3)
		assert.Equal(t, Member{Login: "wang", Role: access.Operator, UserID: "u_1", LastLogin: f.clock.Now()}, members[2])
	})
}

func TestOnlyAnAdminManagesLogins(t *testing.T) {
	t.Parallel()
	f := newFixture(t, modeltest.Open(t), Member{Login: "li", Role: access.Adviser})
	for _, actor := range []access.Actor{
		Member{Login: "li", Role: access.Adviser}.Actor(),
		Member{Login: "wang", Role: access.Operator}.Actor(),
		Member{Login: "zhao", Role: access.Auditor}.Actor(),
		{Door: access.API, Program: "dify", Scopes: []access.Scope{access.Read, access.Push, access.Clients, access.Control}},
		{},
	} {
		for _, err := range []error{
			f.Add(t.Context(), actor, Member{Login: "new", Role: access.Admin}, password),
			f.Update(t.Context(), actor, Edit{Login: "li", Role: access.Admin}),
			f.ResetPassword(t.Context(), actor, "li", newPassword),
		} {
			assert.True(t, fault.Forbidden.Is(err), "%+v: %v", actor, err)
		}
	}
	assert.Empty(t, f.logged())
	members, err := f.List(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []Member{{Login: "li", Role: access.Adviser}}, members)
	f.logIn("li", password)
}

func TestOneAdminAlwaysStays(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		update := func(e Edit) error { return f.Update(t.Context(), admin, e) }
		assert.ErrorIs(t, update(Edit{Login: "root", Role: access.Operator}), ErrLastAdmin)
		assert.ErrorIs(t, update(Edit{Login: "root", Role: access.Admin, Disabled: true}), ErrLastAdmin)
		assert.ErrorIs(t, update(Edit{Login: "nobody", Role: access.Admin}), ErrUnknown)
		assert.Empty(t, f.logged())

		require.NoError(t, update(Edit{Login: "li", Role: access.Admin}))
		assert.Equal(t, []string{"staff:root staff.update li role=admin user_id= disabled=false"}, f.logged())

		var both sync.WaitGroup
		results := make([]error, 2)
		for i, login := range []string{"root", "li"} {
			both.Go(func() { results[i] = update(Edit{Login: login, Role: access.Admin, Disabled: true}) })
		}
		both.Wait()
		assert.ElementsMatch(t, []error{nil, ErrLastAdmin}, results, "two admins disabled at once")
	})
}

func TestSessions(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		first, second := f.logIn("li", password), f.logIn("li", password)
		li, err := f.Session(t.Context(), first)
		require.NoError(t, err)
		require.NoError(t, f.LogOut(t.Context(), li.Actor(), first))
		assert.False(t, f.isLive(first))
		assert.False(t, f.isLive(""))
		const loggedIn = "staff:li staff.login li from " + office
		assert.Equal(t, []string{loggedIn, loggedIn, "staff:li staff.logout"}, f.logged())

		require.NoError(t, f.Update(t.Context(), admin, Edit{Login: "li", Role: access.Auditor}))
		li, err = f.Session(t.Context(), second)
		require.NoError(t, err)
		assert.Equal(t, access.Auditor, li.Role, "a new role applies to a running session")

		f.clock.Advance(sessionLifetime - time.Second)
		assert.True(t, f.isLive(second))
		f.clock.Advance(time.Second)
		assert.False(t, f.isLive(second))
	})
}

func TestDisablingEndsSessionsForGood(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		theirs, others := f.logIn("li", password), f.logIn("root", password)
		require.NoError(t, f.Update(t.Context(), admin, Edit{Login: "li", Role: access.Adviser, Disabled: true}))
		assert.False(t, f.isLive(theirs))
		assert.True(t, f.isLive(others))
		assert.ErrorIs(t, f.try("li", password, office), ErrWrongPassword)

		require.NoError(t, f.Update(t.Context(), admin, Edit{Login: "li", Role: access.Adviser}))
		assert.False(t, f.isLive(theirs))
		f.logIn("li", password)
	})
}

func TestARefusedLoginIsLoggedWithoutWhatWasTyped(t *testing.T) {
	t.Parallel()
	f := newFixture(t, modeltest.Open(t), Member{Login: "li", Role: access.Adviser})
	f.guess(1, "li", office)
	f.guess(1, "my-password-in-the-wrong-field", office)
	assert.Equal(t, []string{
		"visitor staff.login li refused; from " + office, "visitor staff.login unknown login refused; from " + office,
	}, f.logged())
}

func TestThrottlingByLoginAndAddressTogether(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		f.guess(4, "li", office)
		f.logIn("li", password) // a right password does not count
		f.guess(1, "li", office)
		assert.ErrorIs(t, f.try("li", password, office), ErrThrottled)
		assert.NoError(t, f.try("li", password, "192.0.2.2"))
		assert.NoError(t, f.try("root", password, office))

		f.clock.Advance(throttleWindow - time.Second)
		assert.ErrorIs(t, f.try("li", password, office), ErrThrottled)
		f.clock.Advance(time.Second)
		assert.NoError(t, f.try("li", password, office))

		f.guess(5, "li", "2001:db8::1")
		assert.ErrorIs(t, f.try("li", password, "2001:db8::2"), ErrThrottled, "a /64 network is one address")
		assert.NoError(t, f.try("li", password, "2001:db8:0:1::1"))
	})
}

func TestThrottlingByLogin(t *testing.T) {
	t.Parallel()
	f := newFixture(t, modeltest.Open(t), Member{Login: "li", Role: access.Adviser}, Member{Login: "root", Role: access.Admin})
	const usual = "192.0.2.77"
	require.NoError(t, f.try("li", password, usual))
	for n := range 6 {
		f.guess(5, "li", fmt.Sprint("198.51.100.", n))
	}
	assert.ErrorIs(t, f.try("li", password, office), ErrThrottled)
	assert.NoError(t, f.try("root", password, office))
	assert.NoError(t, f.try("li", password, usual), "strangers cannot lock out an address that has logged in before")

	require.NoError(t, f.ResetPassword(t.Context(), admin, "li", newPassword))
	assert.NoError(t, f.try("li", newPassword, "198.51.100.0"), "a reset lifts the throttle")
}

func TestThrottlingByAddress(t *testing.T) {
	t.Parallel()
	members := make([]Member, 21)
	for n := range members {
		members[n] = Member{Login: fmt.Sprint("user", n), Role: access.Auditor}
	}
	f := newFixture(t, modeltest.Open(t), members...)
	for _, m := range members[1:] {
		f.guess(5, m.Login, office)
	}
	assert.ErrorIs(t, f.try("user0", password, office), ErrThrottled)
	assert.NoError(t, f.try("user0", password, "192.0.2.2"))
}

func TestChangingAPassword(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		li, session := Member{Login: "li", Role: access.Adviser}.Actor(), f.logIn("li", password)
		f.logged()
		assert.ErrorIs(t, f.ChangePassword(t.Context(), li, "not the password", newPassword, office), ErrWrongPassword)
		assert.ErrorIs(t, f.ChangePassword(t.Context(), li, password, "short", office), ErrBadPassword)
		assert.True(t, f.isLive(session))

		require.NoError(t, f.ChangePassword(t.Context(), li, password, newPassword, office))
		assert.Equal(t, []string{"staff:li staff.change_password li"}, f.logged())
		assert.False(t, f.isLive(session))
		assert.ErrorIs(t, f.try("li", password, office), ErrWrongPassword)

		session = f.logIn("li", newPassword)
		f.logged()
		assert.ErrorIs(t, f.ResetPassword(t.Context(), admin, "nobody", password), ErrUnknown)
		require.NoError(t, f.ResetPassword(t.Context(), admin, "LI", password))
		assert.Equal(t, []string{"staff:root staff.reset_password li"}, f.logged())
		assert.False(t, f.isLive(session))

		root := f.logIn("root", password)
		f.guess(5, "root", office)
		assert.ErrorIs(t, f.ChangePassword(t.Context(), admin, password, newPassword, office), ErrThrottled)
		assert.True(t, f.isLive(root))
	})
}

func TestSetUp(t *testing.T) {
	t.Parallel()
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		f := newFixture(t, db, Member{Login: "li", Role: access.Adviser})
		newToken := func() string {
			token, err := f.SetupToken(t.Context())
			require.NoError(t, err)
			return token
		}
		expired := newToken()
		f.clock.Advance(setupLifetime)
		assert.ErrorIs(t, f.CheckSetupToken(t.Context(), expired), ErrSetupLink)
		used, spare := newToken(), newToken()
		assert.False(t, f.isLive(used), "a set-up token is not a session")
		for _, token := range []string{"", expired, f.logIn("li", password)} {
			assert.ErrorIs(t, f.SetUp(t.Context(), token, "root", password), ErrSetupLink)
		}
		f.logged()

		assert.ErrorIs(t, f.SetUp(t.Context(), used, "root", "short"), ErrBadPassword)
		require.NoError(t, f.SetUp(t.Context(), used, "Root", password))
		assert.Equal(t, []string{"staff:root staff.setup root"}, f.logged())
		root, err := f.Session(t.Context(), f.logIn("root", password))
		require.NoError(t, err)
		assert.Equal(t, access.Admin, root.Role)

		assert.ErrorIs(t, f.SetUp(t.Context(), used, "second", password), ErrSetupLink)
		assert.ErrorIs(t, f.CheckSetupToken(t.Context(), spare), ErrSetupLink)
		assert.Empty(t, newToken())
	})
}
