package console

import (
	"net/http"
	"strings"
)

// SetupURL is the address at which a set-up token creates the first admin.
func SetupURL(publicURL, token string) string {
	return strings.TrimSuffix(publicURL, "/") + root + "/setup?token=" + token
}

func (c *console) loginPage(r *request) error {
	if r.member.Login != "" {
		return r.redirect("/overview", "")
	}
	return r.render("login", nil)
}

func (c *console) logIn(r *request) error {
	if err := c.startSession(r, r.value("login")); err != nil {
		return r.showForm("login", r.value(heldField), err)
	}
	if _, found := r.held(); found {
		r.offerAgain(http.StatusOK)
		return nil
	}
	return r.redirect(pathOr(r.value("next"), "/overview"), "")
}

// holdForLogin answers with a login form that carries what was typed or, if that is too much for it,
// shows it to be copied. It reports false, unanswered, if nothing was typed.
func (r *request) holdForLogin() bool {
	const maxHeld = defaultMaxBody - 8<<10
	f := refusal{submission: r.submission(), status: http.StatusUnauthorized}
	if len(f.typed(nil)) == 0 {
		return false
	}
	if held := f.encode(); len(held) <= maxHeld && !f.isCut {
		f.text = r.t("登录已过期，内容尚未提交。重新登录后，您填写的内容仍在。",
			"Your session has ended, so nothing was submitted. Log in, and what you typed will be there.")
		return r.write(f.status, "login", held, f.notice()) == nil
	}
	f.text = r.t("登录已过期，内容尚未提交。您填写的内容较长，请先复制，再重新登录。",
		"Your session has ended, so nothing was submitted. What you typed is too long to keep: copy it before you log in.")
	r.refuseOn("login", f)
	return true
}

// offerAgain shows a form that was filled in during an earlier session. It is never carried out unseen.
func (r *request) offerAgain(status int) {
	s, found := r.held()
	if !found {
		s = r.submission()
	}
	r.refuse(refusal{submission: s, status: status, text: r.t("页面已过期，内容尚未提交。请核对后再提交一次。",
		"The page had expired, so nothing was submitted. Check it, and submit it again.")})
}

func (c *console) startSession(r *request, login string) error {
	token, err := c.Staff.LogIn(r.ctx, login, r.gin.PostForm("password"), r.gin.ClientIP())
	if err != nil {
		return err
	}
	r.setSession(token)
	r.member, err = c.Staff.Session(r.ctx, token)
	return err
}

func (c *console) logOut(r *request) error {
	if err := c.Staff.LogOut(r.ctx, r.actor(), r.token); err != nil {
		return err
	}
	r.setCookie(sessionCookie, "", -1)
	return r.redirect("/login", "")
}

func (c *console) setupPage(r *request) error {
	err := c.Staff.CheckSetupToken(r.ctx, r.value("token"))
	return r.show("setup", nil, err)
}

func (c *console) setUp(r *request) error {
	password, err := newPassword(r)
	if err == nil {
		err = c.Staff.SetUp(r.ctx, r.value("token"), r.value("login"), password)
	}
	if err == nil {
		err = c.startSession(r, r.value("login"))
	}
	if err != nil {
		return r.showForm("setup", nil, err)
	}
	return r.redirect("/checklist", r.t("管理员已创建。请按下面的步骤完成上线准备。", "You are the admin. These steps make the desk ready."))
}

func (c *console) changePassword(r *request) error {
	password, err := newPassword(r)
	if err == nil {
		err = c.Staff.ChangePassword(r.ctx, r.actor(), r.gin.PostForm("current"), password, r.gin.ClientIP())
	}
	if err == nil {
		err = c.startSession(r, r.member.Login)
	}
	return r.finish(inputs{"wrong_password": "current"}.blame(err), "/account",
		r.t("密码已修改，其他设备均已退出。", "Password changed. Your other sessions have ended."))
}

func newPassword(r *request) (string, error) {
	password := r.gin.PostForm("password")
	if password != r.gin.PostForm("again") {
		return "", r.invalid("again", "两次输入的密码不一致。", "The two passwords differ.")
	}
	return password, nil
}
