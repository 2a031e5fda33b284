package tencent

import (
	"encoding/json"
	"regexp"

	"wxadvisor/internal/market"
	"wxadvisor/internal/market/feed"
)

var bonusShares = regexp.MustCompile(`[送转]增?([\d.]+)`)

// parseAction reads the object on a stock's ex-date row, whose figures are per ten shares.
func parseAction(raw json.RawMessage) (market.Action, bool) {
	var note struct {
		Cash string `json:"fh_sh"`
		Plan string `json:"FHcontent"` // such as 10派25.2元转8股
	}
	if json.Unmarshal(raw, &note) != nil {
		return market.Action{}, false
	}
	perShare := func(perTen string) float64 {
		if n, err := feed.Number(perTen); err == nil && n > 0 {
			return n / 10
		}
		return 0
	}
	action := market.Action{Cash: perShare(note.Cash), Units: 1}
	for _, match := range bonusShares.FindAllStringSubmatch(note.Plan, -1) {
		action.Units += perShare(match[1])
	}
	return action, action != market.Action{Units: 1}
}
