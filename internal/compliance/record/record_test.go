package record

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/strategy"
	"wxadvisor/internal/tabular/table"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

func TestRecordFollowsAClientAcrossBindings(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		ctx, wall := t.Context(), clock.Frozen(market.Date("2026-06-01").At(23, 0))
		clients, records := &client.Service{DB: db, Wall: wall}, &Service{DB: db, Wall: wall}
		write := func(fn func(tx *model.Tx) error) { require.NoError(t, db.Write(ctx, fn)) }
		create := func(row any) { write(func(tx *model.Tx) error { return tx.Create(row).Error }) }
		tell := func(openid, text, strategyID string) {
			id, now := model.NewID(), model.MillisOf(wall.Now())
			create(&model.Message{ID: id, Content: text, StrategyID: strategyID, AIWritten: strategyID != ""})
			create(&model.Delivery{Origin: id, OpenID: openid, Channel: model.ChannelText, State: model.Delivered, MessageID: id, SentAt: now, CreatedAt: now})
		}
		grade := func(grade string) {
			_, err := clients.Set(ctx, access.System("test"), client.Change{CustomerID: "u_1", Grade: &grade})
			require.NoError(t, err)
		}
		export := func(r Request) *bytes.Buffer {
			var out bytes.Buffer
			file, err := records.Export(ctx, access.System("test"), r)
			require.NoError(t, err)
			require.NoError(t, file.Write(&out))
			return &out
		}
		entries := func(r Request) []Entry {
			var file struct{ Messages []Entry }
			require.NoError(t, json.Unmarshal(export(r).Bytes(), &file))
			return file.Messages
		}

		create(&model.Follower{OpenID: "oOld", CustomerID: new("u_1"), CreatedAt: model.MillisOf(wall.Now()) + 400})
		create(&model.StrategyView{ID: "v", Symbol: "sh510300", Action: "add", Evidence: `{"price":5}`, Model: "m1", PromptVersion: "p1", RiskTips: []string{}})
		create(&model.Review{ID: "v", State: model.ReviewApproved, Reviewer: "staff:adviser"})
		create(&model.Withdrawal{ViewID: "v", Correction: "数据有误"})
		_, err := clients.Rate(ctx, access.System("test"), client.RatingChange{Code: "510300", Rating: "R3"})
		require.NoError(t, err)
		var strategyID string
		write(func(tx *model.Tx) (err error) {
			if err := follower.Choose(tx, follower.Choice{OpenID: "oOld", Topics: []follower.Topic{"closing"}, Granted: true, At: wall.Now()}); err != nil {
				return err
			}
			strategyID, err = strategy.Strategy{Summary: "概要", Personal: true, Suggestions: []strategy.Suggestion{{Code: "sh510300", ViewID: "v"}}}.Save(tx, wall.Now())
			return err
		})
		grade("C3")
		tell("oOld", "=1+1", strategyID)
		tell("oNew", "before it was theirs", "")

		wall.Advance(time.Hour)
		grade("C2")
		_, err = clients.Rate(ctx, access.System("test"), client.RatingChange{Code: "510300", Rating: "R5"})
		require.NoError(t, err)
		invitation, err := clients.Invite(ctx, access.System("test"), client.InvitationRequest{CustomerID: "u_1"})
		require.NoError(t, err)
		create(&model.Follower{OpenID: "oNew"})
		write(func(tx *model.Tx) error {
			_, err := clients.Redeem(tx, client.Request{OpenID: "oNew"}, invitation.Code, false)
			return err
		})
		tell("oOld", "no longer theirs", "")
		for i := range pageSize + 1 {
			tell("oNew", fmt.Sprint(i), "")
		}

		all := entries(Request{UserID: "u_1"})
		require.Len(t, all, pageSize+2)
		first, last := all[0], all[len(all)-1]
		assert.Equal(t, []string{"=1+1", "概要", "C3", "200", "C2"}, []string{first.Text, first.Strategy.Summary, string(first.Terms.Grade), last.Text, string(last.Terms.Grade)})
		view := first.Views[0]
		assert.Equal(t, []string{`{"price":5}`, "m1", "p1", "R3", "staff:adviser", "数据有误"},
			[]string{string(view.Evidence), view.Model, view.PromptVersion, string(view.Rating), view.Approval.Approver, view.Withdrawal.Correction})
		assert.True(t, first.Consents[0].Granted)
		assert.Empty(t, last.Consents)
		assert.Len(t, entries(Request{UserID: "u_1", From: "2026-06-02"}), pageSize+1)
		assert.Empty(t, entries(Request{UserID: "u_1", To: "2026-05-31"}))

		newest, err := records.Timeline(ctx, "u_1", "", pageSize)
		require.NoError(t, err)
		older, err := records.Timeline(ctx, "u_1", newest[pageSize-1].Cursor(), 10)
		require.NoError(t, err)
		require.Len(t, older, 2)
		assert.Equal(t, first.ID, older[1].Sent.ID)
		account, err := records.Timeline(ctx, "oOld", "", 10)
		require.NoError(t, err)
		require.Len(t, account, 2)
		assert.Equal(t, []string{"", "u_1"}, []string{account[0].Sent.CustomerID, account[1].Sent.CustomerID})
		_, err = records.Timeline(ctx, "nobody", "", 10)
		assert.Equal(t, fault.NotFound, fault.Of(err).Kind)

		rows, err := csv.NewReader(export(Request{UserID: "u_1", To: "2026-06-01", Format: "csv"})).ReadAll()
		require.NoError(t, err)
		require.Len(t, rows, 3)
		assert.NotContains(t, rows[1], "=1+1")
		assert.Contains(t, strings.Join(rows[1], ","), "=1+1")
		sheet, err := table.Read(export(Request{UserID: "u_1", To: "2026-06-01", Format: "xlsx"}), table.Limits{})
		require.NoError(t, err)
		assert.Subset(t, sheet[2].Cells, []string{"内容由AI生成", "adviser", "m1", "C3", "数据有误"})

		earliest := func(userID string) []string {
			items, err := records.Timeline(ctx, userID, newest[pageSize-1].Cursor(), 10)
			require.NoError(t, err)
			return collect.Map(items, func(item Item) string { return item.Sent.Text })
		}
		assert.Equal(t, []string{"0", "before it was theirs", "=1+1"}, earliest("oNew"), "the history survives rebinding")
		write(func(tx *model.Tx) error {
			return tx.Model(&model.Binding{}).Where("openid = 'oOld'").Update("mistaken", true).Error
		})
		assert.Equal(t, []string{"0", "before it was theirs"}, earliest("oNew"), "oOld was someone else")
		assert.Equal(t, []string{"0"}, earliest("u_1"))
	})
}
