package advice

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/strategy"
)

const (
	// maxFigures leaves room in one text message for the words on becoming a client.
	maxFigures = 15
	// quoteWait bounds the wait for prices, after which commentary does without.
	quoteWait = 2 * time.Second
)

// commentator writes market commentary, once for all the readers of a batch who get the same.
type commentator struct {
	desk    *Desk
	written map[commentKey]*Advice
	quoted  *figures
}

func (d *Desk) newCommentator() *commentator {
	return &commentator{desk: d, written: map[commentKey]*Advice{}}
}

type commentKey struct {
	requestType strategy.RequestType
	slot        strategy.Slot
	summary     string
	dataTime    int64
	hasReview   bool
}

// figures are prices in words, a line an instrument.
type figures struct {
	lines     []string
	at        time.Time
	simulated bool
}

func (f *figures) add(name string, code market.Symbol, price, changePct float64) {
	if price > 0 && len(f.lines) < maxFigures {
		line := fmt.Sprintf("%s %s  %v  %+.2f%%", name, code.Code(), math.Round(price*1e4)/1e4, changePct)
		f.lines = append(f.lines, line)
	}
}

// on returns the day's figures in place of advice, and nothing else of it.
func (c *commentator) on(ctx context.Context, advice *strategy.Strategy, standing client.Standing) (*Advice, error) {
	shown := figures{at: advice.DataTime, simulated: advice.Simulated}
	for _, s := range advice.Suggestions {
		if !advice.Personal || slices.Contains(c.desk.Watchlist, s.Code) {
			shown.add(s.Name, s.Code, s.Price, s.ChangePct)
		}
	}
	if len(shown.lines) == 0 {
		if err := c.quoteWatchlist(ctx); err != nil {
			return nil, err
		}
		if len(c.quoted.lines) > 0 {
			shown = *c.quoted
		}
	}
	summary := strings.TrimSpace(strings.Join(shown.lines, "\n") + "\n\n" + howToBecomeEligible(standing))
	key := commentKey{advice.Type, advice.Slot, summary, shown.at.UnixMilli(), advice.MarketReview != nil}
	if c.written[key] == nil {
		c.written[key] = &Advice{shared: c, Strategy: &strategy.Strategy{
			Type: advice.Type, Slot: advice.Slot, DataTime: shown.at, Simulated: shown.simulated,
			Summary: summary, Headline: "市场行情速览，不含投资建议", Commentary: true, MarketReview: advice.MarketReview,
		}}
	}
	return c.written[key], nil
}

func (c *commentator) quoteWatchlist(ctx context.Context) error {
	if c.quoted != nil {
		return nil
	}
	brief, cancel := context.WithTimeout(ctx, quoteWait)
	defer cancel()
	quotes, _ := c.desk.Market.Quotes(brief, c.desk.Watchlist) // it fails only by running out of time
	c.quoted = &figures{}
	for _, q := range quotes {
		if !q.HasChange() {
			continue
		}
		c.quoted.add(q.Name, q.Symbol, q.Price, q.ChangePct)
		c.quoted.simulated = c.quoted.simulated || q.Simulated
		if c.quoted.at.IsZero() || q.Time.Before(c.quoted.at) {
			c.quoted.at = q.Time.In(clock.Shanghai)
		}
	}
	return ctx.Err()
}

// howToBecomeEligible's words also mark stored pages as personal: see tellsStanding before rewording them.
func howToBecomeEligible(standing client.Standing) string {
	const opening = "本消息仅为市场行情，不含投资建议。"
	switch standing {
	case client.NoAgreement:
		return opening + "您目前没有生效中的投资顾问协议，请联系您的投资顾问签约或续约。"
	case client.NoGrade:
		return opening + "您的风险测评尚未完成或已过期，请联系您的投资顾问完成测评。"
	}
	return opening + "个人策略仅向签约客户提供：请联系我们签约并完成风险测评，再向公众号发送“绑定”加您的绑定码。"
}
