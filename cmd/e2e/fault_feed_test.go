package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"wxadvisor/internal/market"
	"wxadvisor/internal/market/simulated"
)

// babble marks what a broken feed or model says, which must reach no phone.
const babble = "锟斤拷烫烫烫"

// flakyServer is a feed or a model that can be made to misbehave.
type flakyServer struct {
	fail, hang, babble trick

	healthy  http.Handler
	nonsense string
}

func (s *flakyServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case s.fail.strikes():
		w.WriteHeader(http.StatusInternalServerError)
	case s.hang.strikes():
		_, _ = io.Copy(io.Discard, r.Body) // or the caller's leaving would go unnoticed
		<-r.Context().Done()
	case s.babble.strikes():
		_, _ = io.WriteString(w, s.nonsense)
	default:
		s.healthy.ServeHTTP(w, r)
	}
}

func (s *flakyServer) spoiled() int {
	return int(s.fail.played.Load() + s.hang.played.Load() + s.babble.played.Load())
}

func newFlakyModel(d *desk) *flakyServer {
	scripted, err := url.Parse(d.model.URL)
	require.NoError(d, err)
	server := &flakyServer{
		healthy:  proxyTo(func() string { return scripted.Host }),
		nonsense: `{"choices": [{"finish_reason": "stop", "message": {"role": "assistant", "content": "{\"summary\": \"` + babble + `"}}]}`,
	}
	d.set("LLM__BASE_URL=" + d.serveLoopback(server) + scripted.Path)
	return server
}

// newFlakyFeed serves simulated prices in Tencent's format, as of the close that the desk replays.
func newFlakyFeed(d *desk) *flakyServer {
	calendar, err := market.NewCalendar(nil, "")
	require.NoError(d, err)
	feed := loopbackFeed{simulated.New(calendar), market.Date(d.process().Config.ReplayAt[:len(time.DateOnly)])}
	server := &flakyServer{healthy: feed, nonsense: `v_sh600001="1~` + babble + `~`}
	address := d.serveLoopback(server)
	d.set("MARKET__SOURCES=tencent",
		"MARKET__HOSTS__TENCENT_QUOTES="+address, "MARKET__HOSTS__TENCENT_BARS="+address, "MARKET__HOSTS__TENCENT_SEARCH="+address)
	return server
}

type loopbackFeed struct {
	prices *simulated.Source
	today  market.Date
}

func (f loopbackFeed) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if symbols, ok := strings.CutPrefix(r.URL.Path, "/q="); ok {
		for symbol := range strings.SplitSeq(symbols, ",") {
			f.writeQuote(w, r, market.Symbol(symbol))
		}
		return
	}
	if sector, ok := map[string]string{
		"down": `{"name": "银行", "zdf": "1.33"}`, "up": `{"name": "电子", "zdf": "-0.65"}`,
	}[r.URL.Query().Get("direct")]; ok {
		_, _ = fmt.Fprintf(w, `{"code": 0, "data": {"rank_list": [%s]}}`, sector)
		return
	}
	// symbol, "day", first day, last day, count, adjustment
	param := strings.Split(r.URL.Query().Get("param"), ",")
	if len(param) != 6 {
		http.NotFound(w, r)
		return
	}
	count, _ := strconv.Atoi(param[4])
	history, _ := f.prices.Bars(r.Context(), market.Symbol(param[0]), min(market.Date(param[3]), f.today), count)
	var rows [][]string
	for _, bar := range history.Bars {
		rows = append(rows, strings.Fields(fmt.Sprintf("%s %.3f %.3f %.3f %.3f %d", bar.Date, bar.Open, bar.Close, bar.High, bar.Low, bar.Volume/100)))
	}
	days, _ := json.Marshal(rows)
	_, _ = fmt.Fprintf(w, `{"code": 0, "data": {%q: {"day": %s}}}`, param[0], days)
}

func (f loopbackFeed) writeQuote(w io.Writer, r *http.Request, symbol market.Symbol) {
	history, err := f.prices.Bars(r.Context(), symbol, f.today, 2)
	if err != nil {
		return
	}
	before, bar := history.Bars[0], history.Bars[1]
	_, _ = fmt.Fprintf(w, "v_%s=\"1~示例~%s~%.3f~%.3f~%.3f~%d%s%s~~~%.3f~%.3f~~~~~~\";\n", symbol, symbol.Code(),
		bar.Close, before.Close, bar.Open, bar.Volume/100, strings.Repeat("~", 24), f.today.CloseTime().Format("20060102150405"), bar.High, bar.Low)
}
