package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"wxadvisor/internal/access"
	"wxadvisor/internal/account"
	"wxadvisor/internal/inbox"
	"wxadvisor/wechat"
)

// menuReport is an account.MenuResult with its notes in English.
type menuReport struct {
	account.MenuResult
	Notes []string `json:"notes"`
}

func (p *Process) menuCommand() *cobra.Command {
	var request account.MenuRequest
	showMenu := func(result account.MenuResult, err error) error {
		return show(p, menuReport{result, inEnglish(result.Notes)}, err, func(m menuReport) { p.printMenu(m, request.DryRun) })
	}
	push := newCommand("push", "Add the configured buttons to the account's own menu",
		func(ctx context.Context, _ []string) error {
			p.warnOfUnknownKeys(p.Config.WeChat.Menu)
			return showMenu(p.pushMenu(ctx, request))
		})
	push.Flags().StringArrayVar(&request.Drop, "drop", nil,
		"leave out the account's button or group `NAME`, or GROUP/NAME; may be repeated")
	push.Flags().BoolVar(&request.Reopen, "reopen", false, "keep the buttons of a menu that is switched off in WeChat")
	restore := p.appCommand("restore", "Put back the account's own menu, without our buttons", func(c call) error {
		return showMenu(c.Account.RestoreMenu(c.ctx, c.actor, request.MenuChange))
	})
	for _, command := range []*cobra.Command{push, restore} {
		command.Flags().BoolVar(&request.DryRun, "dry-run", false, "show the menu and change nothing")
		checkFirst(p.withJSON(command, "print the menu as JSON"), p.requireAccount)
	}
	return group("menu", "Manage the account's menu", push, restore)
}

// pushMenu needs no installation, and starts one only to keep a menu that the account has of its own.
func (p *Process) pushMenu(ctx context.Context, request account.MenuRequest) (result account.MenuResult, err error) {
	if p.login == "" && p.RequireInstallation(ctx) != nil {
		client, err := p.WeChatClient()
		if err != nil {
			return result, err
		}
		result, err = account.New(p.AccountOptions(client)).PushMenu(ctx, access.Actor{Door: access.CommandLine}, request)
		if !errors.Is(err, account.ErrNeedsDatabase) {
			return result, err
		}
		p.sayf("There is no installation yet. Starting one, to keep the account's own menu in.")
		p.MayCreate = true
	}
	err = p.withApp(ctx, nil, func(c call) (err error) {
		result, err = c.Account.PushMenu(ctx, c.actor, request)
		return err
	})
	return result, err
}

func (p *Process) printMenu(result menuReport, dryRun bool) {
	p.printButtons("", result.Buttons)
	p.printNotes(result.Notes)
	switch {
	case dryRun:
		p.printf("This was a dry run: nothing was changed.")
	case result.IsChanged:
		p.printf("The menu is created. WeChat may take five minutes to show it.")
	default:
		p.printf("The account has this menu already.")
	}
}

func (p *Process) printButtons(indent string, buttons []wechat.Button) {
	for _, b := range buttons {
		if len(b.Children) > 0 {
			p.printf("%s", b.Name)
			p.printButtons("  ", b.Children)
		} else {
			p.printf("%s%s  (%s %s)", indent, b.Name, b.Type, cmp.Or(b.Key, b.AppID, b.URL, b.MediaID, b.ArticleID))
		}
	}
}

func (p *Process) warnOfUnknownKeys(buttons []wechat.Button) {
	for _, button := range buttons {
		if button.Key != "" && !slices.Contains(inbox.MenuKeys(), button.Key) {
			p.sayf("Button %s will be answered with help: its key %s is none of %s.",
				button.Name, button.Key, strings.Join(inbox.MenuKeys(), ", "))
		}
		p.warnOfUnknownKeys(button.Children)
	}
}
