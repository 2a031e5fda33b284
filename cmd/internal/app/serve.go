package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"wxadvisor/handler"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/market/names"
	"wxadvisor/internal/push"
	"wxadvisor/model"
	"wxadvisor/tasks"
)

// Role is the part of the service that one process runs. It is a pflag.Value.
type Role string

// The roles.
const (
	RoleAll    Role = "all"
	RoleWeb    Role = "web"
	RoleWorker Role = "worker"
)

// Set takes the flag's value.
func (r *Role) Set(name string) error {
	switch Role(name) {
	case RoleAll, RoleWeb, RoleWorker:
		*r = Role(name)
		return nil
	}
	return errors.New("it must be all, web or worker")
}

func (r *Role) String() string { return string(*r) }

// Type names the flag's value in the help.
func (*Role) Type() string { return "ROLE" }

// drainTimeout is how long requests in progress get to finish at shutdown.
const drainTimeout = 10 * time.Second

// TuneGC lets the heap triple between collections, since a small one is otherwise
// collected dozens of times a second in a push. It leaves GOGC or GOMEMLIMIT in charge if set.
func TuneGC() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(200)
	}
}

// LockEmbedded allows one server on a SQLite database.
func (a *App) LockEmbedded() error {
	if a.DB.Dialect() != model.SQLite {
		return nil
	}
	lock := flock.New(filepath.Join(a.Config.DataDir, "serve.lock"))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		err = fmt.Errorf("another `wxadvisor serve` is using %s; several replicas need PostgreSQL or MySQL", a.Config.DataDir)
	}
	a.closers = append(a.closers, lock.Close)
	return err
}

// Serve runs the app's role on listener until ctx ends, then shuts down in order.
func (a *App) Serve(ctx context.Context, listener net.Listener) error {
	defer listener.Close()
	redis, err := tasks.OpenRedis(a.Config.Redis)
	if err != nil {
		return err
	}
	defer redis.Close()
	routes, err := a.Routes(ctx, redis)
	if err != nil {
		return err
	}
	namespace, err := a.DB.Setting(ctx, "installation", model.NewID()[:12])
	if err != nil {
		return err
	}
	a.Names.Index(ctx) // so that no follower waits for it
	parts, ctx := errgroup.WithContext(ctx)
	if a.Role == RoleWeb {
		parts.Go(func() error { tasks.Announce(ctx, redis, a.Jobs, namespace); return nil })
	} else if err := a.startWork(ctx, parts, redis, namespace); err != nil {
		return err
	}
	parts.Go(func() error { a.reloadCalendar().Run(ctx, a.Log); return nil })
	reloadNames := tasks.Routine{Name: "reload names", Every: names.RefreshEvery, Do: a.Names.Refresh}
	parts.Go(func() error { reloadNames.Run(ctx, a.Log); return nil })
	parts.Go(func() error { return ServeHTTP(ctx, listener, routes, a.Log) })
	a.Log.Info("serving", "listen", listener.Addr().String(), "role", string(a.Role),
		"database", a.DB.Dialect(), "engine", a.Config.Engine(), "version", Version)
	defer a.Log.Info("stopped")
	defer a.Outbox.Passive.Wait()
	return parts.Wait()
}

// startWork adds the workers and the routines to parts. On an error it has started none.
func (a *App) startWork(ctx context.Context, parts *errgroup.Group, redis *tasks.Redis, namespace string) error {
	routines, err := a.routines()
	if err != nil {
		return err
	}
	if err := a.Jobs.Beat(ctx); err != nil {
		return err
	}
	handlers := slices.Concat(
		a.Inbox.Handlers(), push.NewWorker(a.Pushes.Options).Handlers(), a.Outbox.Alerts.Handlers(),
		a.Rehearsals.Handlers(), a.Reviews.Handlers(), a.Watcher.Handlers(), a.Briefs.Handlers(),
		a.FilingUploads.Handlers(),
		a.preloader.Handlers(), a.Conversations.Handlers(), a.Subscriptions.Handlers(),
		a.Checklist.Handlers(), a.Account.Handlers(), []jobs.Handler{follower.SyncHandler(a.DB, a.WeChat, a.Wall)},
		a.Imports.Handlers(),
	)
	workers := tasks.Workers{
		Redis: redis, Store: a.Jobs, Namespace: namespace, Logger: a.Log,
		Runner: jobs.NewRunner(a.Jobs, handlers, a.Redactor, a.Log, a.Metrics),
	}

	// The throttle outlives ctx, because jobs that are finishing still send.
	sending, stopSending := context.WithCancel(context.WithoutCancel(ctx))
	parts.Go(func() error { a.Throttle.Run(sending, a.Log); return nil })
	parts.Go(func() error { defer stopSending(); return workers.Run(ctx) })
	for _, routine := range routines {
		parts.Go(func() error { routine.Run(ctx, a.Log); return nil })
	}
	return nil
}

// ServeHTTP serves until ctx ends, and then lets requests in progress finish.
func ServeHTTP(ctx context.Context, listener net.Listener, routes http.Handler, log *slog.Logger) error {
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

// Routes returns the HTTP routes of the app's role. SSE sessions end with ctx.
func (a *App) Routes(ctx context.Context, redis *tasks.Redis) (http.Handler, error) {
	checks := []handler.Check{{Name: "database", Ping: a.Jobs.Probe()}}
	if a.Role != RoleWeb { // a request needs only the database
		checks = append(checks, handler.Check{Name: "redis", Ping: redis.Ping})
	}
	a.Metrics.Watch(a.gauges(checks)...)
	startAlertedSeries(a.Metrics)
	probes := handler.Probes{Checks: checks, Metrics: a.Metrics, Logger: a.Log}
	if a.Role == RoleWorker {
		return probes.Router(), nil
	}

	receiver, err := a.receiver()
	if err != nil {
		return nil, err
	}
	return handler.New(&a.Services, handler.Options{
		Receiver: receiver, RelayURL: a.Config.WeChat.RelayURL, Probes: probes, TrustedProxies: a.Config.TrustedProxies,
		MCP: handler.MCP{
			Tools: a.Tools.Streamable(), Gateway: a.Gateway.Streamable(), Hosts: a.Config.MCP.AllowedHosts,
			SSE: func(messagePath string) (stream, messages http.Handler) { return a.Tools.SSE(ctx, messagePath) },
		},
	})
}
