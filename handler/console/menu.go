package console

import (
	"cmp"
	"slices"
	"time"

	"wxadvisor/internal/account"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/platform/version"
)

type menuData struct {
	Import     jobs.Run[account.Report]
	ImportedAt time.Time
	HasOurMenu bool
}

func (c *console) menuPage(r *request) (err error) {
	var data menuData
	if data.Import, err = account.ImportJob.Last(r.ctx, c.Jobs); err != nil {
		return err
	}
	if data.ImportedAt, err = c.Account.ImportedAt(r.ctx); err != nil {
		return err
	}
	data.HasOurMenu, err = c.Account.HasOurMenu(r.ctx)
	return r.show("menu", data, err)
}

func (c *console) startAccountImport(r *request) error {
	return r.finish(account.ImportJob.Start(r.ctx, c.Jobs, r.actor(), struct{}{}), "/replies/menu", "")
}

type menuPreview struct {
	account.MenuResult
	IsRestore bool
	// IsMakeable is false if the request was refused.
	IsMakeable bool
	dropped    []string
}

// IsDropped reports whether the request leaves out the button with the path.
func (p menuPreview) IsDropped(path string) bool { return slices.Contains(p.dropped, path) }

// menuChange is a dry run, unless the form confirms one. A confirmation without its version is stale.
func menuChange(r *request) account.MenuChange {
	return account.MenuChange{DryRun: r.value("confirm") == "", Version: cmp.Or(r.value("version"), version.None)}
}

func (c *console) pushMenu(r *request) error {
	request := account.MenuRequest{MenuChange: menuChange(r), Drop: r.values("drop"), Reopen: r.value("reopen") != ""}
	result, err := c.Account.PushMenu(r.ctx, r.actor(), request)
	return finishMenu(r, request.MenuChange, menuPreview{MenuResult: result, dropped: request.Drop}, err)
}

func (c *console) restoreMenu(r *request) error {
	change := menuChange(r)
	result, err := c.Account.RestoreMenu(r.ctx, r.actor(), change)
	return finishMenu(r, change, menuPreview{MenuResult: result, IsRestore: true}, err)
}

// finishMenu shows a dry run, or a refusal with the choices that may mend it.
func finishMenu(r *request, change account.MenuChange, preview menuPreview, err error) error {
	switch err = blameWeChat(err); {
	case err != nil || change.DryRun:
		preview.IsMakeable = len(preview.Buttons) > 0
		return r.showForm("menu_preview", preview, err)
	case !preview.IsChanged:
		return r.redirect("/replies/menu", r.t("公众号已经是这个菜单。", "The account has this menu already."))
	}
	return r.redirect("/replies/menu",
		r.t("菜单已生效，微信最多需要五分钟才会显示。", "The menu is made. WeChat may take five minutes to show it."))
}
