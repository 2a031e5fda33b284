package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"wxadvisor/internal/clock"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/inbox"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/link"
	"wxadvisor/internal/market"
	"wxadvisor/internal/portfolio"
	"wxadvisor/internal/strategy"
	"wxadvisor/internal/throttle"
	"wxadvisor/mcp"
	"wxadvisor/model"
	"wxadvisor/templates"
	"wxadvisor/wechat"
)

// app is the domain, wired from the configuration. Opening it starts no work.
type app struct {
	*process
	closers []func() error

	db         *model.DB
	business   clock.Clock
	files      fs.FS
	jobs       *jobs.Store
	market     *market.Service
	holdings   *portfolio.Store
	tools      *mcp.Server
	strategies *strategy.Service
	throttle   *throttle.Throttle
	delivery   *delivery.Service
	inbox      *inbox.Inbox
}

// withApp opens the app for the length of use.
func (p *process) withApp(ctx context.Context, use func(a *app) error) (err error) {
	a := &app{process: p}
	defer func() {
		for _, closer := range slices.Backward(a.closers) {
			err = errors.Join(err, closer())
		}
	}()
	for _, wire := range []func(context.Context) error{a.wireStorage, a.wireMarket, a.wireStrategy, a.wireDelivery} {
		if err := wire(ctx); err != nil {
			return err
		}
	}
	return use(a)
}

func (a *app) wireStorage(ctx context.Context) (err error) {
	if a.files, err = templates.Open(a.config.TemplatesDir); err != nil {
		return fmt.Errorf("templates_dir: %w", err)
	}
	if a.db, err = model.Open(ctx, a.config.Database, a.config.DataDir); err != nil {
		return err
	}
	a.closers = append(a.closers, a.db.Close)
	a.jobs = jobs.NewStore(a.db, a.wall)
	a.business, err = a.businessClock(ctx)
	return err
}

// businessClock shifts the wall clock to replay_at. The offset is kept in the
// database, so that a replay runs on through restarts and alike in every process.
func (a *app) businessClock(ctx context.Context) (clock.Clock, error) {
	if a.config.ReplayAt == "" {
		return a.wall, nil
	}
	start, err := time.Parse(time.RFC3339, a.config.ReplayAt)
	if err != nil {
		return nil, err
	}
	stored, err := a.db.Setting(ctx, "replay_offset:"+start.UTC().Format(time.RFC3339), start.Sub(a.wall.Now()).String())
	if err != nil {
		return nil, err
	}
	offset, err := time.ParseDuration(stored)
	return clock.Shift(a.wall, offset), err
}

func (a *app) wireDelivery(ctx context.Context) error {
	account := a.config.WeChat
	key, err := a.db.Setting(ctx, "link_key", rand.Text())
	if err != nil {
		return err
	}
	composer, err := delivery.NewComposer(a.files, delivery.Template(account.Templates.Strategy),
		delivery.Firm(a.config.Firm), a.config.PublicURL, a.business)
	if err != nil {
		return err
	}
	var client *wechat.Client // commands that only read or write rows work without an account
	if a.config.RequireAccount() == nil {
		if client, err = a.wechatClient(); err != nil {
			return err
		}
	}
	a.throttle = throttle.New(a.db, account.SendRate)
	a.delivery = delivery.New(delivery.Options{
		DB: a.db, Jobs: a.jobs, WeChat: client, Throttle: a.throttle, Composer: composer,
		Links: link.Signer{PublicURL: a.config.PublicURL, Key: key, Lifetime: a.config.LinkLifetime, Wall: a.wall},
		Quota: delivery.Quota{Daily: account.DailyQuota, Reserve: account.DailyQuota * account.QuotaReservePercent / 100},
		Wall:  a.wall, Logger: a.log,
	})
	a.inbox = inbox.New(inbox.Options{
		DB: a.db, Jobs: a.jobs, Delivery: a.delivery, Strategies: a.strategies, Holdings: a.holdings,
		Menu: account.Menu, Wall: a.wall,
	})
	return nil
}

func (p *process) wechatClient() (*wechat.Client, error) {
	account := p.config.WeChat
	return wechat.NewClient(wechat.ClientOptions{
		AppID: account.AppID, AppSecret: account.AppSecret, BaseURL: account.APIBase, Timeout: account.Timeout, Clock: p.wall,
	})
}
