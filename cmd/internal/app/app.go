// Package app wires the service from its configuration. It is the only package that knows every other.
package app

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"slices"
	"strings"
	"time"

	"wxadvisor/configs"
	"wxadvisor/handler/web"
	"wxadvisor/internal/budget"
	"wxadvisor/internal/bulletin/morning"
	"wxadvisor/internal/compliance"
	"wxadvisor/internal/delivery/throttle"
	"wxadvisor/internal/market"
	"wxadvisor/internal/market/names"
	"wxadvisor/internal/ops/metrics"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/logging"
	"wxadvisor/internal/portfolio/preload"
	"wxadvisor/internal/strategy"
	"wxadvisor/internal/strategy/advice"
	"wxadvisor/internal/strategy/watch"
	"wxadvisor/mcp"
	"wxadvisor/wechat"
)

// Version names this build. The command line sets it before it runs anything.
var Version = "dev"

// Env is what every part of the service is given from outside.
type Env struct {
	Config   configs.Config
	Wall     clock.Clock
	Redactor *logging.Redactor
	Log      *slog.Logger

	// ConfigPath is the file that Config was read from, if any.
	ConfigPath string
	// MayCreate lets WithApp and WithDB create the database. Otherwise they need an installation.
	MayCreate bool
}

// Configure adopts config, and sends a log that hides its secrets to logs.
func (e *Env) Configure(config configs.Config, logs io.Writer) {
	e.Config = config
	e.Redactor = logging.NewRedactor(config.Secrets()...)
	e.Log = logging.New(logs, config.Log.Level, config.Log.Format == "json", e.Redactor)
}

// App is the domain, wired from the configuration. Opening it starts no work.
type App struct {
	Env
	web.Services

	Role       Role
	Metrics    *metrics.Set
	Business   clock.Clock
	WeChat     *wechat.Client // nil without an account: commands that only read or write rows need none
	Tools      *mcp.Server
	Gateway    *mcp.Server
	Names      *names.Directory
	Strategies *strategy.Service
	Throttle   *throttle.Throttle
	Gate       *compliance.Gate
	Advice     *advice.Desk
	Watcher    *watch.Watcher

	budget     *budget.Budget // nil until the database is open
	calendar   *market.Calendar
	preloader  *preload.Loader
	morning    *morning.Writer
	watchlist  []market.Symbol
	localTools *mcp.Client
	closers    []func() error
}

// newApp returns an App that has its settings and no services.
func (e *Env) newApp() (*App, error) {
	c := e.Config
	calendar, badCalendar := c.Market.Calendar.Build()
	watchlist, badWatchlist := c.Strategy.Symbols()
	return &App{
		Env: *e, Role: RoleAll, calendar: calendar, watchlist: watchlist,
		Services: web.Services{Firm: compliance.Firm(c.Firm), PublicURL: c.PublicURL, Version: Version, Logger: e.Log},
	}, errors.Join(badCalendar, badWatchlist)
}

// WithApp opens the app for the length of use.
func (e *Env) WithApp(ctx context.Context, use func(a *App) error) (err error) {
	a, err := e.newApp()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, a.close()) }()
	for _, wire := range []func(context.Context) error{
		a.wireStorage, a.wireSources, a.wireEngines, a.wireDelivery, a.wirePushes, a.wireChecklist,
	} {
		if err := wire(ctx); err != nil {
			return err
		}
	}
	return use(a)
}

func (a *App) close() (err error) {
	for _, closer := range slices.Backward(a.closers) {
		err = errors.Join(err, closer())
	}
	return err
}

// businessClock shifts the wall clock to replay_at. The offset is a setting in the
// database, so that a replay runs on through restarts and alike in every process.
func (e *Env) businessClock(
	ctx context.Context, setting func(ctx context.Context, name, initial string) (string, error),
) (clock.Clock, error) {
	if e.Config.ReplayAt == "" {
		return e.Wall, nil
	}
	start, err := time.Parse(time.RFC3339, e.Config.ReplayAt)
	if err != nil {
		return e.Wall, err
	}
	stored, err := setting(ctx, "replay_offset:"+start.UTC().Format(time.RFC3339), start.Sub(e.Wall.Now()).String())
	if err != nil {
		return e.Wall, err
	}
	offset, err := time.ParseDuration(stored)
	return clock.Shift(e.Wall, offset), err
}

// publicURL returns the address at which the outside reaches path.
func (e *Env) publicURL(path string) string {
	return strings.TrimSuffix(e.Config.PublicURL, "/") + path
}
