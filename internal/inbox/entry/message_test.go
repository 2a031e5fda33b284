package entry

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/market"
)

func TestParseReadsWhatPeopleType(t *testing.T) {
	hold := func(instrument, quantity, cost string) Entry {
		return Entry{Action: Hold, Instrument: instrument, Quantity: quantity, Cost: cost}
	}
	for message, want := range map[string][]Entry{
		"持仓510300 1000": {hold("510300", "1000", "")},
		"持仓：５１０３００　１０００份　３．９５元。":              {hold("510300", "1000份", "3.95元")},
		"持仓 510300，1000，3.95":                 {hold("510300", "1000", "3.95")},
		"持仓 510300，100":                       {hold("510300", "100", "")},
		"持仓 沪深300ETF，100":                     {hold("沪深300ETF", "100", "")},
		"持仓 600519 1,200 股 1,450.5":           {hold("600519", "1,200股", "1,450.5")},
		"持仓 沪深300 ETF 成本 3.9 数量:2万":           {hold("沪深300ETF", "2万", "3.9")},
		"持仓贵州茅台2手 @-1.5":                      {hold("贵州茅台", "2手", "-1.5")},
		"持仓\r\n510300 1\n\n510500 2；清仓 黄金ETF": {hold("510300", "1", ""), hold("510500", "2", ""), {Action: Clear, Instrument: "黄金ETF"}},
		"取消自选 510300、510500":                  {{Action: Unwatch, Instrument: "510300"}, {Action: Unwatch, Instrument: "510500"}},
	} {
		require.True(t, IsEdit(message), message)
		got, err := Parse(message)
		require.NoError(t, err, message)
		assert.Equal(t, want, got, message)
	}
}

func TestParseRefusesWhatIsInDoubt(t *testing.T) {
	for _, message := range []string{
		"持仓 510300", "持仓5103001000股", "持仓 510300 1 2 3", "持仓 510300 100 卖掉", "持仓 510300 100 成本", "持仓怎么看", "清仓",
		"持仓 510300 100 510500 200", "自选" + strings.Repeat(" 510300", maxEntries+1),
	} {
		_, err := Parse(message)
		assert.ErrorAs(t, err, new(Mistake), message)
	}
}

func TestQuantitiesAreInTheInstrumentsOwnUnits(t *testing.T) {
	for _, test := range []struct {
		typed  string
		symbol market.Symbol
		want   string // empty for a mistake
	}{
		{"10手", "sh510300", "1000"}, {"3手", "sh113050", "30"}, {"１.５万股", "sz000001", "15000"}, {"1,234.56份", "of110022", "1234.56"},
		{"1手", "of110022", ""}, {"3.95", "sh510300", ""}, {"5万元", "sh510300", ""}, {"-100", "sh510300", ""}, {"+100", "sh510300", ""},
		{"1e9", "sh510300", ""}, {"000001", "sh510300", ""}, {"1,00", "sh510300", ""},
	} {
		q, err := parseQuantity(test.typed)
		units := q.number
		if err == nil {
			units, err = q.of(test.symbol)
		}
		if test.want == "" {
			assert.ErrorAs(t, err, new(Mistake), test.typed)
		} else if assert.NoError(t, err, test.typed) {
			assert.Equal(t, test.want, units.String())
		}
	}
}
