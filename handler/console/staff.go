package console

import (
	"wxadvisor/internal/access"
	"wxadvisor/internal/access/staff"
)

type staffData struct {
	Members []memberForm
	Roles   []access.Role
}

// memberForm is a login, and the basis of the form that edits it.
type memberForm struct {
	staff.Member
	Basis basis
}

func memberFields(r *request, m staff.Member) []storedField {
	var disabled string
	if m.Disabled {
		disabled = tickedValue
	}
	return []storedField{
		{"role", r.t("角色", "Role"), string(m.Role)},
		{"user_id", r.t("试发接收人", "Test sends"), m.UserID},
		{"name", r.t("姓名", "Name"), m.Byline.Name},
		{"licence", r.t("登记编号", "Licence"), m.Byline.Licence},
		{"disabled", r.t("停用", "Disabled"), disabled},
	}
}

func (c *console) staffPage(r *request) error {
	members, err := c.Staff.List(r.ctx)
	data := staffData{Roles: access.Roles()}
	for _, m := range members {
		data.Members = append(data.Members, memberForm{m, r.basisOf(m.Version(), memberFields(r, m))})
	}
	return r.show("staff", data, err)
}

func submittedMember(r *request, login string) staff.Member {
	return staff.Member{
		Login: access.CanonicalLogin(login), Role: access.Role(r.value("role")),
		UserID: r.value("user_id"), Disabled: r.value("disabled") != "", Byline: submittedByline(r),
	}
}

func submittedByline(r *request) staff.Byline {
	return staff.Byline{Name: r.value("name"), Licence: r.value("licence")}
}

func (c *console) addMember(r *request) error {
	err := c.Staff.Add(r.ctx, r.actor(), submittedMember(r, r.value("login")), r.gin.PostForm("password"))
	return r.finish(err, "/staff", r.t("已添加。", "Added."))
}

func (c *console) updateMember(r *request) error {
	m := submittedMember(r, r.param("login"))
	edit := staff.Edit{
		Login: m.Login, Role: m.Role, UserID: m.UserID, Disabled: m.Disabled,
		Password: r.gin.PostForm("password"), Version: r.value("version"),
	}
	if r.given("name") != nil {
		edit.Byline = &m.Byline
	}
	if err := c.Staff.Update(r.ctx, r.actor(), edit); err != nil {
		return err
	}
	next, message := "/staff", r.t("已保存。", "Saved.")
	if m.Login == r.member.Login && m.Role != access.Admin {
		next = "/overview"
	}
	if edit.Password != "" {
		message = r.t("已保存。密码已重置，该账号已在所有设备退出。", "Saved, with the new password. That login's sessions have ended.")
	}
	return r.redirect(next, message)
}
