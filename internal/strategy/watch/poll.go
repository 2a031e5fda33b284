package watch

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/strategy"
	"wxadvisor/model"
)

const (
	// PollEvery is how often to call Poll. The feeds see far less: quotes are cached for 30 s.
	PollEvery = 2 * time.Second
	// pollerLease is how long the one replica that polls keeps the task without renewing it.
	pollerLease = 20 * time.Second
	// symbolsLife is how long a new holding or opt-in may go unwatched.
	symbolsLife = 30 * time.Second
)

type poller struct {
	Replica string    `json:"replica"`
	Until   time.Time `json:"until"`
}

const currentPoller model.State[poller] = "alert_poller"

// selectConcerned returns the distinct values of a column over the holdings and watchlists (h) of the
// followers (f) who have opted in to alerts. A book is kept under either of its owner's ids.
func selectConcerned[T any](db *gorm.DB, column string, condition clause.Expr) ([]T, error) {
	ownedBy := func(id string) string {
		return "SELECT " + column + " FROM holdings h JOIN followers f ON f." + id + ` = h.owner
			JOIN consents c ON c.topic = 'intraday' AND c.openid = f.openid AND c.granted
			WHERE ? AND ` + model.HoldingInForce
	}
	return model.Find[T](db.Raw(ownedBy("openid")+" UNION "+ownedBy("customer_id"), condition, condition))
}

// Poll looks once at the quotes of everything that opted-in followers hold or
// watch, and queues an alert for each new move. One replica does the work.
func (w *Watcher) Poll(ctx context.Context) error {
	session, err := w.Market.Session(ctx)
	if err != nil || !session.Open || w.Market.StatusSoFar(session.Today) != market.DayTrades {
		return err
	}
	if mine, err := w.claimPolling(ctx); err != nil || !mine {
		return err
	}
	if err := w.refreshSymbols(ctx); err != nil || len(w.symbols) == 0 {
		return err
	}
	quotes, err := w.Market.Quotes(ctx, w.symbols)
	if err != nil {
		return err
	}
	moves, err := w.newMoves(ctx, session.Today, quotes)
	if err != nil || len(moves) == 0 {
		return err
	}
	slot, err := w.Strategies.CurrentSlot(ctx, strategy.Intraday)
	if err != nil || slot.IsClose() {
		return err
	}
	return w.DB.Write(ctx, func(tx *model.Tx) error {
		var fresh []move
		for _, m := range moves {
			inserted, err := tx.InsertMissing(&model.PriceAlert{
				Day: string(m.Day), Symbol: string(m.Symbol), Level: m.Level,
				ChangePct: m.ChangePct, SeenAt: model.MillisOf(w.Wall.Now()),
			})
			if err == nil && inserted == 1 {
				fresh, err = append(fresh, m), strategy.Reopen(tx, slot, m.Symbol)
			}
			if err != nil {
				return err
			}
		}
		if len(fresh) == 0 {
			return nil
		}
		return w.Jobs.Add(tx, alertJob.New(model.NewID(), fresh))
	})
}

func (w *Watcher) claimPolling(ctx context.Context) (mine bool, err error) {
	now := w.Wall.Now()
	current, err := currentPoller.Read(w.DB.Read(ctx))
	mine = current.Replica == w.replica
	if left := current.Until.Sub(now); err != nil || left > pollerLease/2 || left > 0 && !mine {
		return mine, err
	}
	err = w.DB.Write(ctx, func(tx *model.Tx) error {
		current, err := currentPoller.Lock(tx)
		if mine = current.Replica == w.replica || !current.Until.After(now); err != nil || !mine {
			return err
		}
		return currentPoller.Save(tx, poller{Replica: w.replica, Until: now.Add(pollerLease)})
	})
	return mine, err
}

func (w *Watcher) refreshSymbols(ctx context.Context) error {
	if w.Wall.Now().Before(w.symbolsUntil) {
		return nil
	}
	symbols, err := selectConcerned[market.Symbol](w.DB.Read(ctx), "h.symbol", gorm.Expr("true"))
	if err != nil {
		return err
	}
	w.symbols, w.symbolsUntil = symbols, w.Wall.Now().Add(symbolsLife)
	return nil
}

// newMoves returns, largest first, the moves that go further than any alerted today in their direction.
func (w *Watcher) newMoves(ctx context.Context, today market.Date, quotes []market.Quote) ([]move, error) {
	var moves []move
	for _, quote := range quotes {
		// The epsilon keeps 0.3 from falling short of three times 0.1.
		level := int(math.Trunc(quote.ChangePct/w.Rules.MovePercent + math.Copysign(1e-9, quote.ChangePct)))
		if level != 0 && quote.State == market.StateTrading {
			moves = append(moves, move{Day: today, Symbol: quote.Symbol, Level: level, ChangePct: quote.ChangePct})
		}
	}
	if len(moves) == 0 {
		return nil, nil
	}
	alerted, err := model.Find[model.PriceAlert](w.DB.Read(ctx).Where("day = ?", today))
	bySymbol := collect.Groups(alerted, func(a model.PriceAlert) market.Symbol { return market.Symbol(a.Symbol) })
	moves = slices.DeleteFunc(moves, func(m move) bool {
		return slices.ContainsFunc(bySymbol[m.Symbol], func(a model.PriceAlert) bool {
			return min(a.Level, 0) <= m.Level && m.Level <= max(a.Level, 0)
		})
	})
	slices.SortFunc(moves, func(a, b move) int { return cmp.Compare(math.Abs(b.ChangePct), math.Abs(a.ChangePct)) })
	return moves, err
}
