package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"wxadvisor/cmd/internal/app"
	"wxadvisor/configs"
	"wxadvisor/internal/market"
	"wxadvisor/internal/market/csvdir"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/sim/demo"
	"wxadvisor/internal/sim/simulator"
)

// onceTimeout allows a slow local model its two tries.
const onceTimeout = 3 * time.Minute

func (p *Process) demoCommand() *cobra.Command {
	var once bool
	var marketDir string
	command := newCommand("demo", "Try everything on this machine, with a simulated WeChat",
		func(ctx context.Context, _ []string) error { return p.runDemo(ctx, marketDir, once) })
	command.Long = "Needs no account, key, Redis or network, and keeps nothing when it ends.\n" +
		"It reads a configuration only if --config or WXADVISOR_CONFIG names one, and takes\n" +
		"from it only the model, strategy, firm, menu and templates."
	// A config.yaml that merely is in this folder may be broken, or name a paid model or a live workflow.
	command.PersistentPreRunE = func(*cobra.Command, []string) error { return p.loadConfig(p.namedConfig()) }
	command.Flags().BoolVar(&once, "once", false, "tap 收盘复盘 once, print the message received and exit")
	command.Flags().StringVar(&marketDir, "market-dir", "", "use the real daily bars in `DIR` instead of simulated prices")
	return command
}

// runDemo runs the service and the simulator until ctx ends, or for one tap.
func (p *Process) runDemo(ctx context.Context, marketDir string, once bool) error {
	dataDir, err := os.MkdirTemp("", "wxadvisor-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dataDir)
	service, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer service.Close()
	phone, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer phone.Close()

	config := demoConfig(p.Config, dataDir, service.Addr(), phone.Addr())
	if marketDir != "" {
		if err := p.useBars(ctx, &config, marketDir); err != nil {
			return fmt.Errorf("--market-dir: %w", err)
		}
	} else if !once {
		if config.ReplayAt, err = replayIfClosed(config, market.DateOf(p.Wall.Now())); err != nil {
			return err
		}
	}
	// The whole demo moves to the replayed time, or its history would show two times for one event.
	if start, err := time.Parse(time.RFC3339, config.ReplayAt); err == nil {
		p.Wall = clock.Shift(p.Wall, start.Sub(p.Wall.Now()))
	}
	p.Configure(config, p.Stderr)
	p.MayCreate = true
	wx, err := p.NewSimulator(simulator.Options{BackOffice: demo.BackOffice()})
	if err != nil {
		return err
	}
	defer wx.Close()

	return p.WithApp(ctx, func(a *app.App) error {
		if err := a.StockDemoLibrary(ctx); err != nil {
			return fmt.Errorf("the demo's company: %w", err)
		}
		password := rand.Text()
		if a.IsDemo = !once; a.IsDemo {
			if err := a.StockDemoConsole(ctx, wx, password); err != nil {
				return fmt.Errorf("the demo's history: %w", err)
			}
		}
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		parts, ctx := errgroup.WithContext(ctx)
		parts.Go(func() error { return p.ServeSimulator(ctx, phone, wx) })
		parts.Go(func() error { return a.Serve(ctx, service) })
		parts.Go(func() error {
			defer stop()
			if err := a.TakeOverDemoAccount(ctx); err != nil {
				return err
			}
			if err := wx.VerifyURL(ctx); err != nil {
				return err
			}
			if once {
				return p.tapOnce(ctx, wx)
			}
			if err := a.StartDemoChecklist(ctx); err != nil {
				return err
			}
			p.introduceDemo(password)
			<-ctx.Done()
			return nil
		})
		return parts.Wait()
	})
}

// demoConfig starts from the defaults, so that nothing the user has configured
// for a real account, database or robot can be touched.
func demoConfig(user configs.Config, dataDir string, service, phone net.Addr) configs.Config {
	c := configs.Default()
	c.LLM, c.Dify, c.Strategy = user.LLM, user.Dify, user.Strategy
	c.Firm, c.TemplatesDir, c.Log = user.Firm, user.TemplatesDir, user.Log
	c.Market.Calendar, c.WeChat.Menu = user.Market.Calendar, user.WeChat.Menu
	if c.Log.Level == slog.LevelInfo {
		c.Log.Level = slog.LevelWarn
	}
	if c.Firm.Name == "" {
		c.Firm.Name = "wxadvisor 演示号"
	}
	c.DataDir, c.Listen, c.PublicURL = dataDir, service.String(), "http://"+service.String()
	c.Market.Sources = []string{"simulated"}
	c.WeChat.SendRate, c.Push.QuietHours = 100, "" // a push from the console takes seconds, at any hour
	c.WeChat.APIBase = "http://" + phone.String()
	c.WeChat.AppID, c.WeChat.AppSecret, c.WeChat.Token = "wxdemo", rand.Text(), rand.Text()
	c.WeChat.AESKey = (rand.Text() + rand.Text())[:43]
	c.WeChat.Templates.Strategy = configs.Template{ID: "demo-template", Fields: usualTemplateFields()}
	return c
}

// useBars switches to the bars in dir, and replays their last day, or the
// user's replay_at, since such files rarely end today.
func (p *Process) useBars(ctx context.Context, config *configs.Config, dir string) error {
	config.Market.Sources, config.Market.CSVDir, config.ReplayAt = []string{"csv"}, dir, p.Config.ReplayAt
	source, err := csvdir.New(dir)
	if err != nil || config.ReplayAt != "" {
		return err
	}
	watchlist, err := config.Strategy.Symbols()
	if err != nil {
		return err
	}
	last := market.DateOf(p.Wall.Now())
	for _, symbol := range watchlist {
		history, err := source.Bars(ctx, symbol, last, 1)
		if err != nil || len(history.Bars) == 0 {
			return fmt.Errorf("cannot read %s.csv, which strategy.watchlist needs: %w",
				symbol, cmp.Or(err, market.ErrUnknownSymbol))
		}
		last = history.Bars[0].Date
	}
	config.ReplayAt = last.At(15, 40).Format(time.RFC3339)
	return nil
}

// replayIfClosed returns the last trading day's evening unless today is known to be one, since a
// push to the subscribers would be skipped or held.
func replayIfClosed(config configs.Config, today market.Date) (replayAt string, err error) {
	calendar, err := config.Market.Calendar.Build()
	if err != nil || calendar.IsTradingDay(today) && calendar.Knows(today) {
		return "", err
	}
	return calendar.TradingDayBefore(today).At(15, 40).Format(time.RFC3339), nil
}

func (p *Process) introduceDemo(password string) {
	p.printf("Open the phone at %s/ and follow the account, then tap 收盘复盘.", p.Config.WeChat.APIBase)
	p.printf("Send 组合 for the model portfolios, and subscribe to one.")
	p.printf("Send 简报 %s for the cited fact sheet of an invented company.", app.DemoCompany)
	p.printf("Send 地址 for a reply imported from the account's back office.")
	p.printf("The console is at %s/console (login %s, password %s).", p.Config.PublicURL, app.DemoLogin, password)
	p.printf("The login %s, with the same password, writes views and rebalances.", demo.Adviser().Login)
	p.printf("Its %d followers and their weeks of activity are simulated.", demo.Followers)
	if p.Config.ReplayAt != "" {
		p.printf("The market is replayed from %s.", p.Config.ReplayAt)
	}
	if p.Config.Market.IsSimulated() {
		p.printf("WeChat and the prices are simulated. Ctrl-C stops the demo.")
	} else {
		p.printf("WeChat is simulated. Ctrl-C stops the demo.")
	}
}

func (p *Process) tapOnce(ctx context.Context, wx *simulator.Server) error {
	const openid = "oDemoFollower"
	ctx, cancel := context.WithTimeout(ctx, onceTimeout)
	defer cancel()
	wx.AddUsers(simulator.User{OpenID: openid, Following: true})
	start := time.Now()
	if err := wx.Tap(ctx, openid, "STRATEGY_CLOSING"); err != nil {
		return err
	}
	for n := 1; ; n++ {
		messages, err := wx.WaitMessages(ctx, openid, n)
		if err != nil {
			return fmt.Errorf("no strategy arrived: %w", err)
		}
		message := messages[n-1]
		// The link dies with this process, so it is not worth printing.
		text, _, linked := strings.Cut(message.Text, "\n\n<a href=")
		if linked || message.URL != "" {
			p.sayf("Tapped 收盘复盘. After %s the follower received:\n", time.Since(start).Round(time.Millisecond))
			p.printf("%s", text)
			return nil
		}
		p.sayf("%s", text)
	}
}
