package delivery_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/compliance/suitability"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
	"wxadvisor/templates"
	"wxadvisor/wechat"
)

// anyWords is the same advice for every reader.
type anyWords struct{}

func (*anyWords) Buys() []market.Symbol                                                { return nil }
func (a *anyWords) For(context.Context, suitability.Reader) (compliance.Advice, error) { return a, nil }
func (*anyWords) Draft() compliance.Draft                                              { return compliance.Draft{Template: "help"} }

func TestAdmit(t *testing.T) {
	db, wall := modeltest.Open(t), clock.Frozen(time.Date(2026, 6, 30, 8, 0, 0, 0, time.UTC))
	files, err := templates.Open("")
	require.NoError(t, err)
	wording, err := compliance.NewWording(files, compliance.Template{ID: "T"}, compliance.Firm{}, "")
	require.NoError(t, err)
	gate := &compliance.Gate{DB: db, Wall: wall, Wording: wording}
	route := compliance.Route{Channel: model.ChannelTemplate}
	made, err := gate.Advice(t.Context(), route, []string{""}, []compliance.Advice{&anyWords{}})
	require.NoError(t, err)
	posts, err := gate.Advice(t.Context(), compliance.Route{Channel: model.ChannelRobot}, []string{""}, []compliance.Advice{&anyWords{}})
	require.NoError(t, err)
	robot, err := wechat.NewRobot(wechat.RobotOptions{Kind: "wecom", URL: "http://127.0.0.1/never-called"})
	require.NoError(t, err)
	outbox := delivery.New(delivery.Options{
		DB: db, Wall: wall, Quota: delivery.Quota{Daily: 3, Reserve: 1}, Robots: delivery.Robots{{Name: "group", Robot: robot}},
	})

	write := func(fn func(*model.Tx) error) error { return db.Write(t.Context(), fn) }
	admit := func(openid string, message *compliance.Message, terms delivery.Terms) string {
		row := &model.Delivery{Origin: model.NewID(), OpenID: openid, Channel: route.Channel, State: model.Queued}
		if openid == "group" {
			row.Channel = model.ChannelRobot
		}
		err := write(func(tx *model.Tx) error {
			require.NoError(t, tx.Create(row).Error)
			admitted, err := outbox.Admitter.Admit(tx, []delivery.Outgoing{{Row: row, Message: message}}, terms)
			tx.AfterCommit(func() { assert.Equal(t, row.State == model.Sending, len(admitted) == 1) })
			return err
		})
		if err != nil {
			return err.Error()
		}
		return strings.TrimSpace(fmt.Sprint(row.State, " ", row.Reason))
	}
	require.NoError(t, write(func(tx *model.Tx) error {
		return follower.Choose(tx, follower.Choice{OpenID: "oOut", Topics: follower.AllTopics(), At: wall.Now()})
	}))
	pushed := delivery.Terms{Topic: "closing", Waits: true, LeavesReserve: true}
	owed, reply := delivery.Terms{Topic: "closing", Waits: true, Owed: true}, delivery.Terms{}

	assert.Contains(t, admit("oA", &compliance.Message{}, pushed), "the gate did not make this message")
	assert.Contains(t, admit("oA", gate.ForStaff("alert"), pushed), "the gate did not make this message")
	assert.Equal(t, "failed no_template", admit("oA", nil, pushed))
	assert.Equal(t, "skipped opted_out", admit("oOut", made[0], pushed))
	assert.Equal(t, "sending", admit("oA", made[0], pushed))

	require.NoError(t, write(func(tx *model.Tx) error {
		_, _, err := delivery.Stop(tx, wall.Now(), "test", "")
		return err
	}))
	assert.Equal(t, "queued", admit("oA", made[0], pushed))
	assert.Equal(t, "skipped sending_stopped", admit("oA", made[0], reply))
	assert.Equal(t, "sending", admit("oOut", made[0], owed))
	assert.Equal(t, "queued", admit("group", posts[0], delivery.Terms{Waits: true}), "a robot's advice is stopped too")
	assert.Equal(t, "sending", admit("group", posts[0], owed))
	assert.Equal(t, "sending", admit("group", gate.ForStaff("alert"), reply))

	require.NoError(t, write(func(tx *model.Tx) error { return delivery.Resume(tx, "") }))
	assert.Equal(t, "skipped over_quota", admit("oA", made[0], pushed))
	assert.Equal(t, "sending", admit("oOut", made[0], reply), "a reply needs no consent, and may use the reserve")
	assert.Equal(t, "skipped over_quota", admit("oA", made[0], reply))
	assert.Equal(t, "queued", admit("oA", made[0], delivery.Terms{WaitsForQuota: true}))
	paused := delivery.Terms{MayBegin: func(*model.Tx) (bool, error) { return false, nil }}
	assert.Equal(t, "queued", admit("group", posts[0], paused))
}
