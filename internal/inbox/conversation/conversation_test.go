package conversation

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
	"wxadvisor/templates"
	"wxadvisor/wechat"
)

var (
	answered  = Understanding{Intent: "instrument", Symbols: []market.Symbol{"sh510300", "sh600519"}}
	unclear   = Understanding{Intent: "other", NeedsStaff: true}
	complaint = Understanding{Intent: IntentHuman, NeedsStaff: true, IsComplaint: true}
	tester    = access.System("test")
)

// desk is a Service whose jobs are stored and not run.
type desk struct {
	*Service
	tb    testing.TB
	clock *clock.Shifted
}

func newDesk(tb testing.TB, db *model.DB) desk {
	files, err := templates.Open("")
	require.NoError(tb, err)
	wording, err := compliance.NewWording(files, compliance.Template{}, compliance.Firm{}, "")
	require.NoError(tb, err)
	wall := clock.Frozen(market.Date("2026-06-30").At(10, 0))
	store, gate := jobs.NewStore(db, wall), &compliance.Gate{DB: db, Wall: wall, Wording: wording}
	outbox := delivery.New(delivery.Options{DB: db, Jobs: store, Gate: gate, Robots: delivery.Robots{{Name: "ops"}}, Wall: wall})
	return desk{New(Options{DB: db, Jobs: store, Gate: gate, Outbox: outbox, Wall: wall}), tb, wall}
}

func eachDesk(t *testing.T, test func(t *testing.T, d desk)) {
	t.Parallel()
	modeltest.Each(t, func(t *testing.T, db *model.DB) { test(t, newDesk(t, db)) })
}

func (d desk) message(openid, text string, u Understanding) Incoming {
	now := d.clock.Now()
	event := wechat.Event{From: openid, MsgType: wechat.TypeText, Content: text, CreateTime: now.Unix()}
	return Incoming{Key: event.Key(), Event: event, At: now, Understanding: u}
}

func (d desk) keep(messages ...Incoming) {
	require.NoError(d.tb, d.DB.Write(d.tb.Context(), func(tx *model.Tx) error { return d.Keep(tx, messages...) }))
}

// write keeps a message a second after the last.
func (d desk) write(openid, text string, u Understanding) Incoming {
	d.clock.Advance(time.Second)
	m := d.message(openid, text, u)
	d.keep(m)
	return m
}

func (d desk) thread(openid string) Thread {
	thread, err := d.Thread(d.tb.Context(), ThreadQuery{UserID: openid})
	require.NoError(d.tb, err)
	return thread
}

func (d desk) jobs(kind string) int {
	n, err := model.Count(d.DB.Read(d.tb.Context()).Table("jobs").Where("kind = ?", kind))
	require.NoError(d.tb, err)
	return n
}

func TestEachMessageIsKeptOnceWhateverItsKind(t *testing.T) {
	eachDesk(t, func(t *testing.T, d desk) {
		batch := []Incoming{d.message("oA", "12345", answered), d.message("oA", "null\x00😀"+strings.Repeat("长", maxText), unclear)}
		for _, event := range []wechat.Event{
			{MsgType: wechat.TypeLink, Title: "标题", Description: "摘要", URL: "https://example.com/a"},
			{MsgType: wechat.TypeLocation, Label: "某路1号"}, {MsgType: wechat.TypeVideo, MediaID: "v"},
			{MsgType: wechat.TypeEvent, Event: wechat.EventClick},
		} {
			event.From = "oA"
			batch = append(batch, Incoming{Key: event.Key(), Event: event, At: d.clock.Now()})
		}
		var replicas errgroup.Group
		for range 4 {
			replicas.Go(func() error {
				return d.DB.Write(t.Context(), func(tx *model.Tx) error { return d.Keep(tx, append(batch[:6:6], batch[0])...) })
			})
		}
		require.NoError(t, replicas.Wait())
		assert.Equal(t, 5, d.thread("oA").Written)

		var got []Message
		for q := (MessageQuery{UserID: "oA", Limit: 2}); ; {
			page, err := d.Messages(t.Context(), q)
			require.NoError(t, err)
			if got, q.After = append(got, page.Messages...), page.Next; q.After == "" {
				break
			}
		}
		assert.Equal(t, []string{"", "某路1号", "标题\n摘要", "null😀" + strings.Repeat("长", maxText-5), "12345"},
			collect.Map(got, func(m Message) string { return m.Text }))
		assert.Equal(t, "https://example.com/a", got[2].URL)
		assert.Equal(t, []bool{true, false}, []bool{got[3].NeedsStaff, got[4].NeedsStaff})
		assert.Equal(t, answered.Symbols, got[4].Symbols)
		_, err := d.Messages(t.Context(), MessageQuery{UserID: "oA", After: "nonsense"})
		assert.True(t, fault.Invalid.Is(err))
	})
}

func TestDoneSwallowsNothingAndTheRobotSpeaksOncePerOpening(t *testing.T) {
	eachDesk(t, func(t *testing.T, d desk) {
		expect := func(status Status, alerts int) {
			t.Helper()
			assert.Equal(t, status, d.thread("oA").Status)
			assert.Equal(t, alerts, d.jobs("post"))
			with, err := d.IsWithStaff(t.Context(), "oA")
			require.NoError(t, err)
			assert.Equal(t, status == "urgent", with)
		}
		reclassify := func(m Incoming, u Understanding) {
			require.NoError(t, d.DB.Write(t.Context(), func(tx *model.Tx) error { return d.Reclassify(tx, m.Key, u) }))
		}
		done := func(written int) error { return d.MarkDone(t.Context(), tester, Done{UserID: "oA", Written: written}) }

		first := d.write("oA", "嗯？", unclear)
		expect("waiting", 0)
		reclassify(first, answered)
		expect("settled", 0)
		second := d.write("oA", "这算什么", unclear)
		reclassify(second, complaint)
		d.write("oA", "我要投诉", complaint)
		expect("urgent", 1)

		drawn := d.thread("oA").Written
		d.write("oA", "510300", answered)
		assert.True(t, fault.Conflict.Is(done(drawn)))
		expect("urgent", 1)
		require.NoError(t, done(drawn+1))
		require.NoError(t, done(drawn+1))
		reclassify(first, complaint)
		d.keep(second)
		d.write("oA", "600519", answered)
		expect("settled", 1)
		last := d.write("oA", "转人工", Understanding{Intent: IntentHuman})
		expect("urgent", 2)

		recent, err := d.Recent(t.Context(), "oA", last.At.Add(-2*time.Second), last.At)
		require.NoError(t, err)
		newer, older := answered, answered
		newer.Text, older.Text = "600519", "510300"
		assert.Equal(t, []Understanding{newer, older}, recent)
	})
}

func TestPagesListEveryConversationOnceInOrder(t *testing.T) {
	eachDesk(t, func(t *testing.T, d desk) {
		var byUrgency [3][]string
		for i := range 30 {
			if i%7 == 0 { // so that many share a time
				d.clock.Advance(time.Second)
			}
			openid := fmt.Sprintf("o%02d", i)
			d.keep(d.message(openid, "你好", []Understanding{answered, unclear, complaint}[i%3]))
			byUrgency[i%3] = append(byUrgency[i%3], openid)
		}
		want := slices.Concat(byUrgency[:]...)
		slices.Reverse(want)
		for _, limit := range []int{1, 4, 10, 200} {
			var got []string
			for q := (ListQuery{Limit: limit}); ; {
				page, err := d.List(t.Context(), q)
				require.NoError(t, err)
				got = append(got, collect.Map(page.Conversations, func(s Summary) string { return s.OpenID })...)
				if q.After = page.Next; q.After == "" {
					break
				}
			}
			assert.Equal(t, want, got, limit)
		}
		backlog, err := d.Backlog(t.Context())
		require.NoError(t, err)
		assert.Equal(t, map[Status]int{"urgent": 10, "waiting": 10}, backlog)
		capped, err := d.CountOpen(t.Context(), 15)
		require.NoError(t, err)
		assert.Equal(t, 15, capped)
		_, err = d.List(t.Context(), ListQuery{After: "9.1.oA"})
		assert.True(t, fault.Invalid.Is(err))
	})
}

func TestAThreadPagesThroughBothSides(t *testing.T) {
	eachDesk(t, func(t *testing.T, d desk) {
		var want []string
		send := func(origin, text string) {
			now, id := model.MillisOf(d.clock.Now()), model.NewID()
			require.NoError(t, d.DB.Write(t.Context(), func(tx *model.Tx) error {
				row := model.Delivery{Origin: origin, OpenID: "oA", Channel: model.ChannelText, State: model.Delivered, MessageID: id, CreatedAt: now}
				return errors.Join(tx.Create(&model.Message{ID: id, Content: text}).Error, tx.Create(&row).Error)
			}))
		}
		for i := range threadPage + 2 {
			asked := d.write("oA", fmt.Sprint("问", i), answered)
			send(asked.Key, fmt.Sprint("答", i))
			send(asked.Key+"/2", fmt.Sprint("续", i))
			send(model.NewID(), "a push")
			d.clock.Advance(time.Second)
			reply := model.StaffReply{ID: model.NewID(), OpenID: "oA", Content: fmt.Sprint("人", i), CreatedAt: model.MillisOf(d.clock.Now())}
			require.NoError(t, d.DB.Write(t.Context(), func(tx *model.Tx) error { return tx.Create(&reply).Error }))
			want = append(want, fmt.Sprint("问", i), fmt.Sprint("答", i), fmt.Sprint("续", i), reply.Content)
		}
		latest := d.thread("oA")
		earlier, err := d.Thread(t.Context(), ThreadQuery{UserID: "oA", After: latest.Next})
		require.NoError(t, err)
		assert.Empty(t, earlier.Next)
		assert.Equal(t, want, collect.Map(append(earlier.Turns, latest.Turns...), func(turn Turn) string {
			if turn.Message != nil {
				return turn.Message.Text
			}
			return turn.Answer.Text
		}))
	})
}

func TestAttachmentsAreBoundedForEachFollowersDay(t *testing.T) {
	eachDesk(t, func(t *testing.T, d desk) {
		send := func(openid string, n int) model.AttachmentState {
			batch := make([]Incoming, n)
			for i := range batch {
				event := wechat.Event{From: openid, MsgType: wechat.TypeImage, MediaID: model.NewID()}
				batch[i] = Incoming{Key: event.Key(), Event: event, At: d.clock.Now()}
			}
			d.keep(batch...)
			return d.thread(openid).Latest.Attachment
		}
		assert.Equal(t, model.AttachmentPending, send("oA", MaxAttachmentsDaily-1))
		assert.Equal(t, model.AttachmentTooMany, send("oA", 2))
		assert.Equal(t, model.AttachmentPending, send("oB", 1))
		d.clock.Advance(14 * time.Hour)
		assert.Equal(t, model.AttachmentPending, send("oA", 1))
		assert.Equal(t, MaxAttachmentsDaily+2, d.jobs(DownloadKind))
	})
}

func TestAnErasedConversationStaysOutOfUse(t *testing.T) {
	eachDesk(t, func(t *testing.T, d desk) {
		ctx, start := t.Context(), d.clock.Now()
		before, inFlight := d.write("oA", "删除之前", unclear), d.message("oA", "还在路上", complaint)
		clients := &client.Service{DB: d.DB, Wall: d.clock, Erasers: []func(*model.Tx, ...string) error{Erase}}
		_, err := clients.Erase(ctx, tester, client.ErasureRequest{UserID: "oA"})
		require.NoError(t, err)
		d.keep(before, inFlight)

		listing, err := d.List(ctx, ListQuery{})
		require.NoError(t, err)
		assert.Empty(t, listing.Conversations)
		page, err := d.Messages(ctx, MessageQuery{UserID: "oA"})
		require.NoError(t, err)
		assert.Equal(t, []Message{}, page.Messages)
		_, err = d.Reply(ctx, tester, Reply{UserID: "oA", Text: "您好"})
		assert.True(t, fault.NotFound.Is(err))

		after := d.write("oA", "我又来了", answered)
		require.NoError(t, d.DB.Write(ctx, func(tx *model.Tx) error {
			if _, err := client.Resume(tx, client.Request{OpenID: "oA", At: after.At}); err != nil {
				return err
			}
			return d.Reclassify(tx, before.Key, complaint)
		}))
		thread := d.thread("oA")
		require.Len(t, thread.Turns, 1)
		assert.Equal(t, Status("settled"), thread.Status)
		recent, err := d.Recent(ctx, "oA", start, after.At)
		require.NoError(t, err)
		assert.Empty(t, recent)
		assert.Zero(t, d.jobs("post"))
	})
}

func BenchmarkListOf100000(b *testing.B) {
	for _, dialect := range []model.Dialect{model.SQLite, model.Postgres, model.MySQL} {
		b.Run(string(dialect), func(b *testing.B) {
			db, err := model.Open(b.Context(), modeltest.Address(b, dialect), b.TempDir())
			require.NoError(b, err)
			defer db.Close()
			d, batch := newDesk(b, db), make([]Incoming, 500)
			var early string
			for n := range 200 {
				for i := range batch {
					d.clock.Advance(time.Second)
					batch[i] = d.message(fmt.Sprintf("o%03d%03d", n, i), "你好", unclear)
				}
				if d.keep(batch...); n == 0 {
					early = fmt.Sprintf(cursorFormat, model.Waiting, model.MillisOf(d.clock.Now()), "o")
				}
			}
			require.NoError(b, db.Analyse(b.Context(), "conversations", "follower_messages", "followers"))
			for name, after := range map[string]string{"first": "", "last": early} {
				b.Run(name, func(b *testing.B) {
					for b.Loop() {
						page, err := d.List(b.Context(), ListQuery{After: after})
						require.NoError(b, err)
						require.Len(b, page.Conversations, defaultPage)
						_, err = d.CountOpen(b.Context(), 1000)
						require.NoError(b, err)
					}
				})
			}
		})
	}
}
