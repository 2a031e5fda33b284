package strategy

import (
	"context"
	"encoding/json"
	"fmt"
	"math"

	"wxadvisor/internal/strategy/answer"
)

const (
	// rulesVersion is stored with each view. Change it with the rule.
	rulesVersion = "trend-1"
	// minTrend is the 20-day return that counts as a trend, in standard deviations.
	minTrend = 0.5
	// highVolatility is in percent a year.
	highVolatility = 35
)

type rulesEngine struct{}

// NewRulesEngine returns the engine that needs no model. It follows a trend
// that stands out from the instrument's own noise; docs/strategy.md has the rule.
func NewRulesEngine() Engine { return rulesEngine{} }

// Fits implements Engine.
func (rulesEngine) Fits(Question) bool { return true }

// Answer implements Engine.
func (rulesEngine) Answer(_ context.Context, q Question) (Reply, error) {
	var a answer.Answer
	for _, e := range q.Evidence {
		action, verdict := judge(e)
		a.Suggestions = append(a.Suggestions, answer.Suggestion{
			Code:   string(e.Code),
			Action: string(action),
			Reason: describe(e) + verdict,
		})
	}
	text, err := json.Marshal(a)
	return Reply{Text: string(text), Engine: "rules", PromptVersion: rulesVersion}, err
}

func judge(e Evidence) (Action, string) {
	threshold := minTrend * e.Volatility * math.Sqrt(float64(month)/tradingYear)
	rising := e.Return20 > threshold && e.MA20Gap > 0
	falling := e.Return20 < -threshold && e.MA20Gap < 0
	turbulent := e.Volatility > highVolatility
	longGap := e.MA20Gap
	if e.MA60Gap != nil {
		longGap = *e.MA60Gap
	}
	switch {
	case rising && turbulent:
		return Hold, "走势向上但波动偏大，暂不追高。"
	case rising && longGap > 0:
		return Add, "上行趋势较明确且波动适中，可适度加仓。"
	case rising:
		return Hold, "短期走强但中期趋势尚未确认，继续观察。"
	case falling && turbulent:
		return Reduce, "走势转弱且波动偏大，宜适度减仓。"
	case falling && longGap < 0:
		return Reduce, "下行趋势较明确，宜适度减仓。"
	case falling:
		return Hold, "短期走弱但中期趋势未改，继续观察。"
	default:
		return Hold, "趋势信号不明确，维持现有仓位。"
	}
}

// describe quotes the figures that judge uses.
func describe(e Evidence) string {
	text := "近20日" + signed(e.Return20, "上涨", "下跌") + "，较20日均线" + signed(e.MA20Gap, "高", "低")
	if e.MA60Gap != nil {
		text += "，较60日均线" + signed(*e.MA60Gap, "高", "低")
	}
	return text + fmt.Sprintf("，年化波动率%.2f%%。", e.Volatility)
}

// signed words a percentage's sign, as in 上涨1.10%.
func signed(percent float64, up, down string) string {
	switch {
	case percent > 0:
		return fmt.Sprintf("%s%.2f%%", up, percent)
	case percent < 0:
		return fmt.Sprintf("%s%.2f%%", down, -percent)
	default:
		return "持平"
	}
}
