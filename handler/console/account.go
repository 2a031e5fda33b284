package console

import "strings"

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
		return r.showForm("login", nil, err)
	}
	return r.redirect(pathOr(r.value("next"), "/overview"), "")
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
	if err != nil {
		return r.showForm("account", nil, err)
	}
	return r.redirect("/account", r.t("密码已修改，其他设备均已退出。", "Password changed. Your other sessions have ended."))
}

func newPassword(r *request) (string, error) {
	password := r.gin.PostForm("password")
	if password != r.gin.PostForm("again") {
		return "", r.invalid("again", "两次输入的密码不一致。", "The two passwords differ.")
	}
	return password, nil
}
