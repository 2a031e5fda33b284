package console

import (
	"wxadvisor/internal/access"
	"wxadvisor/internal/access/staff"
)

type staffData struct {
	Members []staff.Member
	Roles   []access.Role
}

func (c *console) staffPage(r *request) error {
	members, err := c.Staff.List(r.ctx)
	return r.show("staff", staffData{members, access.Roles()}, err)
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
	member := submittedMember(r, r.param("login"))
	next := "/staff"
	if member.Login == r.member.Login && member.Role != access.Admin {
		next = "/overview"
	}
	return r.finish(c.Staff.Update(r.ctx, r.actor(), member), next, r.t("已保存。", "Saved."))
}

func (c *console) setByline(r *request) error {
	err := c.Staff.SetByline(r.ctx, r.actor(), r.param("login"), submittedByline(r))
	return r.finish(err, "/staff", r.t("已保存。", "Saved."))
}

func (c *console) resetPassword(r *request) error {
	err := c.Staff.ResetPassword(r.ctx, r.actor(), r.param("login"), r.gin.PostForm("password"))
	return r.finish(err, "/staff", r.t("密码已重置，该账号已在所有设备退出。", "Password reset. That login's sessions have ended."))
}
