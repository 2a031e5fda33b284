package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"wxadvisor/internal/follower"
	"wxadvisor/model"
)

func (p *process) followersCommand() *cobra.Command {
	return group("followers", "Keep the list of followers, their customer ids and their opt-ins", p.followersSyncCommand())
}

func (p *process) followersSyncCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "sync",
		Short: "Fetch the account's whole list of followers from WeChat",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := p.config.RequireAccount(); err != nil {
				return err
			}
			return p.withFollowers(command.Context(), func(db *model.DB) error { return p.syncFollowers(command.Context(), db) })
		},
	}
}

// withFollowers opens only the database, which is all that these commands need.
func (p *process) withFollowers(ctx context.Context, use func(db *model.DB) error) error {
	db, err := model.Open(ctx, p.config.Database, p.config.DataDir)
	if err != nil {
		return err
	}
	return errors.Join(use(db), db.Close())
}

func (p *process) syncFollowers(ctx context.Context, db *model.DB) error {
	client, err := p.wechatClient()
	if err != nil {
		return err
	}
	found, err := follower.Sync(ctx, db, client, p.wall, func(so follower.SyncResult) {
		p.sayf("Fetched %d of %d.", so.Listed, so.Total)
	})
	if err != nil {
		return err
	}
	p.printf("Following: %d (%d new)", found.Listed, found.Added)
	if found.Complete() {
		p.printf("No longer following: %d", found.Left)
	} else {
		p.printf("WeChat counts %d followers but listed fewer, so nobody was marked as having left.", found.Total)
	}
	return nil
}
