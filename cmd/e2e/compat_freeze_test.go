package e2e

import (
	"context"
	"encoding/json"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sashabaranov/go-openai"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/cmd/internal/app"
	"wxadvisor/internal/access"
	"wxadvisor/internal/market"
	"wxadvisor/internal/market/simulated"
	"wxadvisor/internal/sim/simulator"
	"wxadvisor/internal/upload"
	"wxadvisor/model"
)

const heldPushRequest = `{"user_id": "oWaiting", "idempotency_key": "held"}`

// releaseSettings put a desk in the trading morning of the fixtures, with sh510300 up 1%.
func releaseSettings(t *testing.T) []string {
	bars := t.TempDir()
	openingAt(t, bars, "sh510300", 10.1)
	openingAt(t, bars, "sh510500", 9.5)
	openingAt(t, bars, "sh000300", 10)
	return append(alertSettings(bars), "WECHAT__SEND_RATE=100")
}

// freezeRelease takes made-up people through the service until every table has a
// row, and writes base.zip and base.json.
func freezeRelease(t *testing.T, base string) {
	d := newDesk(t, setup{settings: releaseSettings(t), wechat: simulator.Options{BackOffice: firmsOffice()}})
	r := release{Migrations: migrationChecksums(t), Pages: map[string]string{}, Console: map[string]string{}}
	d.startLastWeek()
	d.serve()
	sent := func(message, words string) {
		r.Pages[strings.TrimPrefix(linkPattern.FindString(message), d.url)] = words
	}

	d.must("ratings", "set", "510300", "R3")
	for _, customerID := range []string{"u_1", "u_2"} {
		d.clientCall(http.MethodPut, "clients/"+customerID, liveTerms)
	}
	d.ask(d.follower("oClient"), "绑定 "+d.bindingCode("u_1"))
	r.BindingCode = d.bindingCode("u_2")
	d.clientCall(http.MethodPut, "holdings/u_1", `{"positions": [{"code": "510300", "quantity": 1200, "cost": 9.8}]}`)
	r.Advice = d.tap("oClient", closing).Text
	sent(r.Advice, "510300")
	sent(d.tap("oClient", "MY_PORTFOLIO").Text, "510300")

	d.ask(d.follower("oWatcher"), "订阅")
	require.NoError(t, d.wx.Type(t.Context(), "oWatcher", "自选 510500"))
	d.eventually("its fall is alerted", func() bool { return d.count(&model.AlertNotice{}, "1 = 1") > 0 })
	d.settled("oWatcher")
	d.must("views", "withdraw", d.standingView("sh510500").ID, "--correction", "行情数据有误。")
	d.ask(d.follower("oErased"), "删除我的数据")
	d.ask("oErased", "确认删除")

	d.wx.AddUsers(simulator.User{OpenID: "oGone"})
	d.finished(d.startPush(`{"user_ids": ["u_1", "oGone"], "message": "市场平稳。📈"}`))
	d.logIn(access.Admin).post("/unreached/contact", "openid", "oGone", "outcome", "declined", "note", "已电话联系")
	d.visitor().logIn("nobody", "a wrong password")
	d.accuracy()

	d.workTheDesk(&r)
	d.storeRareRows()
	d.shelveAndEmbed()
	require.Zero(t, d.brief("--publish").status)
	sent(d.ask("oClient", "简报 "+app.DemoCompany), app.DemoCompany)
	d.fetchFromAFeed()
	d.set("COMPLIANCE__REVIEW=true") // for commands from here on, not for the server
	d.withAdvisers().must("push", "--user", "u_1", "--message", "今日宜观望。")
	d.must("review", "approve", d.pendingReviews(1)[0].ID, "--as", "first")
	d.eventually("the pushes end", func() bool { return d.count(&model.Push{}, "finished_at = 0") == 0 })

	d.must("sending", "stop")
	r.HeldPush = d.startPush(heldPushRequest)
	d.eventually("nothing is in flight", func() bool {
		const inFlight = "state = 'open' AND kind NOT IN ('chunk', 'close', 'import')" // an import's job waits for its file to expire
		return d.pushState(r.HeldPush).Total == 1 && d.count(&model.Job{}, inFlight) == 0 &&
			d.count(&model.Push{}, "finished_at = 0") == 1
	})
	d.deliver(simulator.Callback{FromUserName: "oStranger", Event: "TEMPLATESENDJOBFINISH", Status: "success", MsgID: 1})
	require.NoError(t, os.MkdirAll(filepath.Dir(base), 0o755))
	d.must("backup", base+".zip", "--replace")
	r.TakenAt = d.wall.Now().UTC()
	text, err := json.MarshalIndent(r, "", "  ")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(base+".json", append(text, '\n'), 0o644))
}

// startLastWeek sets up what needs past trading days: portfolios' records, and a schedule's runs.
func (d *desk) startLastWeek() {
	const week = 7 * 24 * time.Hour
	d.must("ratings", "list") // the first command fixes the replay's offset from the wall clock
	d.wall.Advance(-week)
	d.defineSteady()
	d.must("portfolios", "rebalance", "steady", "--weights", "510300=0.6", "--reason", "首次建仓。")
	d.must("portfolios", "set", "mix", "--title", "示例均衡", "--risk", "R3", "--benchmark", "sh000300",
		"--rule", `{"kind": "fixed_mix", "weights": {"sh510300": 0.5}}`)
	d.must("schedules", "set", "每日早报", "--at", "08:30", "--type", "morning", "--audience", "subscribers")
	d.wall.Advance(week)
}

// workTheDesk does what staff do for the client u_1, and notes the pages that show it.
func (d *desk) workTheDesk(r *release) {
	admin := d.logIn(access.Admin)
	d.must("account", "import")
	d.must("clients", "set", "u_1", "--name", "示例客户甲", "--phone", "13800000001", "--tier", "金卡")
	d.must("audiences", "set", "gold", "--tiers", "金卡")
	d.must("subscriptions", "add", "u_1", "steady")

	d.keepMessages("oClient", complains, d.mediaEvent("image", "image/png", greyPicture(d)))
	d.awaitDownloads()
	status, answer := d.staffReply("oClient", "已收到，我们会尽快核实。")
	require.Less(d, status, http.StatusMultipleChoices, answer)

	d.ask("oClient", "订阅")
	notice := d.startPush(noticeTo(`"user_id": "u_1"`, "休市安排", "10月1日至8日休市。"))
	d.finished(notice)
	messages := d.settled("oClient")
	address := messages[len(messages)-1].URL
	r.Pages[strings.TrimPrefix(address, d.url)] = "10月1日至8日休市"
	d.get(address)
	d.waitOpened(notice, 1)
	d.finished(d.startPush(`{"user_id": "u_1", "request_type": "morning"}`))

	for _, positions := range []string{`[{"code": "510300", "quantity": 100}]`, `[]`} {
		d.clientCall(http.MethodPut, "holdings/u_2", `{"positions": `+positions+`}`)
	}
	admin.uploadFilings(nil, "ACME_2024_10K.txt", acmeFiling)
	preview := admin.awaitImport(admin.uploadFile("/imports/new/clients", "客户号,姓名\nu_3,示例客户丙\n"))
	_, err := upload.Store{DB: d.db, Wall: d.wall}.Save(d.Context(), "a.txt", strings.NewReader("a"), 1) // a backup has no import's file
	require.NoError(d, err)

	maps.Copy(r.Console, map[string]string{
		"/followers/u_1": "示例客户甲", "/inbox/oClient": "已收到，我们会尽快核实。", "/audiences/gold": "金卡",
		"/portfolios/steady": "首次建仓。", "/portfolios/mix": "规则提出的调仓", "/schedules": "每日早报", "/replies": "费率见下图",
		"/pushes/" + notice: "已打开 1", "/research/filings": "ACME_2024_10K.txt",
		strings.TrimPrefix(preview.path, "/console"): `data-state="expired"`,
	})
}

// storeRareRows fills the tables that need a live feed, a model, a long outage or an earlier release.
func (d *desk) storeRareRows() {
	now := model.MillisOf(d.wall.Now())
	d.store(
		&model.Split{Symbol: "sz159915", Day: "2026-03-10", PreviousDay: "2026-03-09", Units: 2},
		&model.LateReply{SentAt: now, CreatedAt: now - 60_000},
		&model.FollowerCall{OpenID: "oClient", Day: string(market.DateOf(d.wall.Now())), Calls: 1},
	)
	d.execSQL("INSERT INTO uncounted_opens (through) VALUES (1)")
}

func (d *desk) shelveAndEmbed() {
	embedder := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request openai.EmbeddingRequestStrings
		assert.NoError(d, json.NewDecoder(r.Body).Decode(&request))
		var response openai.EmbeddingResponse
		for i, text := range request.Input {
			response.Data = append(response.Data, openai.Embedding{Index: i, Embedding: []float32{1, float32(len(text))}})
		}
		assert.NoError(d, json.NewEncoder(w).Encode(response))
	}))
	d.Cleanup(embedder.Close)
	d.set("FILINGS__EMBEDDINGS__BASE_URL="+embedder.URL, "FILINGS__EMBEDDINGS__MODEL=made-up")
	d.must("filings", "ingest", demoFilingsDir+"2024_AR.txt", "--company", app.DemoCompany, "--year", "2024", "--type", "AR")
}

// madeUpFeed passes simulated prices off as a feed's, which are the only ones stored.
type madeUpFeed struct{ market.Source }

func (madeUpFeed) Health() []market.SourceHealth { return nil }

func (f madeUpFeed) Bars(ctx context.Context, symbol market.Symbol, through market.Date, days int) (market.History, error) {
	history, err := f.Source.Bars(ctx, symbol, through, days)
	history.Name = "虚构ETF"
	return history, err
}

func (d *desk) fetchFromAFeed() {
	require.NoError(d, d.process().WithApp(d.Context(), func(a *app.App) error {
		calendar, err := market.NewCalendar(nil, "")
		require.NoError(d, err)
		_, err = market.NewService(market.Options{
			DB: a.DB, Calendar: calendar, Business: a.Business, Wall: a.Wall, Logger: slog.New(slog.DiscardHandler),
			Sources: []market.Source{madeUpFeed{simulated.New(calendar)}},
		}).Bars(d.Context(), "sz159915", 5)
		return err
	}))
}
