package app

import (
	"context"

	"wxadvisor/internal/account"
	"wxadvisor/internal/inbox"
	"wxadvisor/internal/ops/doctor"
	"wxadvisor/wechat"
)

// AccountOptions returns what the account's service needs besides a database and the gate.
func (e *Env) AccountOptions(client *wechat.Client) account.Options {
	menu, keys := e.Config.WeChat.Menu, inbox.MenuKeys()
	return account.Options{
		WeChat: client, Menu: menu, MenuKeys: keys, IsCommand: inbox.IsCommand(menu), Wall: e.Wall,
	}
}

func (a *App) newAccount() *account.Service {
	options := a.AccountOptions(a.WeChat)
	options.DB, options.Gate = a.DB, a.Gate
	return account.New(options)
}

func (e *Env) takeoverCheck(wx *doctor.Account, database doctor.Database) doctor.Check {
	return wx.Takeover(
		func(ctx context.Context) bool { return database.Setting(ctx, account.ImportSetting) != "" },
		account.New(e.AccountOptions(wx.Client)).Importable,
	)
}
