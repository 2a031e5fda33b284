package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"wxadvisor/handler"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/jobs"
	"wxadvisor/model"
	"wxadvisor/tasks"
	"wxadvisor/wechat"
)

const (
	// drainTimeout is how long requests in progress get to finish at shutdown.
	drainTimeout = 10 * time.Second
	// keepDoneJobs is far longer than WeChat resends a callback or accepts its timestamp.
	keepDoneJobs = 24 * time.Hour
)

func (p *process) serveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "serve",
		Short: "Receive WeChat's callbacks, run the jobs and send the messages",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := p.config.RequireAccount(); err != nil {
				return err
			}
			return p.withApp(command.Context(), func(a *app) error {
				if err := a.lockEmbedded(); err != nil {
					return err
				}
				listener, err := net.Listen("tcp", p.config.Listen)
				if err != nil {
					return err
				}
				return a.serve(command.Context(), listener)
			})
		},
	}
}

// lockEmbedded allows one server on a SQLite database.
func (a *app) lockEmbedded() error {
	if a.db.Dialect() != model.SQLite {
		return nil
	}
	lock := flock.New(filepath.Join(a.config.DataDir, "serve.lock"))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		err = fmt.Errorf("another `wxadvisor serve` is using %s; several replicas need PostgreSQL or MySQL", a.config.DataDir)
	}
	a.closers = append(a.closers, lock.Close)
	return err
}

// serve runs the service on listener until ctx ends, then shuts it down in order.
func (a *app) serve(ctx context.Context, listener net.Listener) error {
	defer listener.Close()
	redis, err := tasks.OpenRedis(a.config.Redis)
	if err != nil {
		return err
	}
	defer redis.Close()
	routes, err := a.routes(redis)
	if err != nil {
		return err
	}
	namespace, err := a.db.Setting(ctx, "installation", model.NewID()[:12])
	if err != nil {
		return err
	}
	workers := tasks.Workers{
		Redis: redis, Store: a.jobs, Namespace: namespace, Logger: a.log,
		Runner: jobs.NewRunner(a.jobs, a.inbox.Handlers(), a.redactor, a.log),
	}

	parts, ctx := errgroup.WithContext(ctx)
	parts.Go(func() error { return serveHTTP(ctx, listener, routes, a.log) })
	// The throttle outlives ctx, because jobs that are finishing still send.
	sending, stopSending := context.WithCancel(context.WithoutCancel(ctx))
	parts.Go(func() error { a.throttle.Run(sending, a.log); return nil })
	parts.Go(func() error { defer stopSending(); return workers.Run(ctx) })
	for _, routine := range a.routines() {
		parts.Go(func() error { routine.Run(ctx, a.log); return nil })
	}
	a.log.Info("serving", "listen", listener.Addr().String(), "database", a.db.Dialect(), "engine", a.config.Engine(), "version", version)
	defer a.log.Info("stopped")
	return parts.Wait()
}

func (a *app) routes(redis *tasks.Redis) (http.Handler, error) {
	account := a.config.WeChat
	receiver, err := wechat.NewReceiver(wechat.ReceiverOptions{
		AppID: account.AppID, Token: account.Token, AESKey: account.AESKey,
		Mode: wechat.Mode(account.Mode), AccountID: account.AccountID, Clock: a.wall,
	})
	if err != nil {
		return nil, err
	}
	return handler.New(handler.Deps{
		Receiver: receiver, Inbox: a.inbox, Delivery: a.delivery, Firm: delivery.Firm(a.config.Firm), Files: a.files,
		Checks: []handler.Check{{Name: "database", Ping: a.db.Ping}, {Name: "redis", Ping: redis.Ping}},
		Logger: a.log,
	})
}

func (a *app) routines() []tasks.Routine {
	return []tasks.Routine{
		{Name: "apply receipts", Every: 200 * time.Millisecond, Do: a.delivery.ApplyReceipts},
		{Name: "give up on receipts", Every: time.Hour, Do: a.delivery.GiveUpOnReceipts},
		{Name: "prune jobs", Every: time.Hour, Do: func(ctx context.Context) error { return a.jobs.Prune(ctx, keepDoneJobs) }},
	}
}

// serveHTTP serves until ctx ends, and then lets requests in progress finish.
func serveHTTP(ctx context.Context, listener net.Listener, routes http.Handler, log *slog.Logger) error {
	server := &http.Server{
		Handler:           routes,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    32 << 10,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	if err := server.Shutdown(ctx); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}
