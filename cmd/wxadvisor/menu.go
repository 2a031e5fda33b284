package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"wxadvisor/internal/inbox"
	"wxadvisor/wechat"
)

func (p *process) menuCommand() *cobra.Command {
	return group("menu", "Manage the account's menu", &cobra.Command{
		Use:   "push",
		Short: "Check the configured menu and replace the account's with it",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := p.config.RequireAccount(); err != nil {
				return err
			}
			if err := p.pushMenu(command.Context()); err != nil {
				return err
			}
			p.printf("The menu is created. WeChat may take five minutes to show it.")
			return nil
		},
	})
}

func (p *process) pushMenu(ctx context.Context) error {
	p.warnOfUnknownKeys(p.config.WeChat.Menu)
	client, err := p.wechatClient()
	if err != nil {
		return err
	}
	if err := client.CreateMenu(ctx, p.config.WeChat.Menu); err != nil {
		return fmt.Errorf("create the menu: %w", err)
	}
	return nil
}

func (p *process) warnOfUnknownKeys(buttons []wechat.Button) {
	for _, button := range buttons {
		if button.Key != "" && !slices.Contains(inbox.MenuKeys(), button.Key) {
			p.sayf("Button %s will be answered with help: its key %s is none of %s.", button.Name, button.Key, strings.Join(inbox.MenuKeys(), ", "))
		}
		p.warnOfUnknownKeys(button.Children)
	}
}
