package app

import (
	"slices"

	"wxadvisor/internal/account"
	"wxadvisor/internal/inbox"
	"wxadvisor/wechat"
)

// AccountOptions returns what the account's service needs besides a database and the gate.
func (e *Env) AccountOptions(client *wechat.Client) account.Options {
	isCommand := func(text string) bool {
		return slices.Contains(inbox.MenuKeys(), text)
	}
	return account.Options{
		WeChat: client, Menu: e.Config.WeChat.Menu, MenuKeys: inbox.MenuKeys(), IsCommand: isCommand, Wall: e.Wall,
	}
}

func (a *App) newAccount() *account.Service {
	options := a.AccountOptions(a.WeChat)
	options.DB, options.Gate = a.DB, a.Gate
	return account.New(options)
}
