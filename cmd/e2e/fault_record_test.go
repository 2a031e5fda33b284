package e2e

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access/link"
	"wxadvisor/internal/push"
	"wxadvisor/internal/sim/simulator"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

// faultRecord is two accounts of a run: the service's own, and that of those around it.
type faultRecord struct {
	ledger       []ledgerRow
	storedPushes map[string]push.Push // as the API reports them, by id
	following    map[string]bool
	deadJobs     []string

	people   map[string]personKind // the audience
	actions  []seenAction
	pushes   []askedPush
	calls    []seenCall
	phones   []wording
	receipts map[int64]bool
	crashes  []period
	stalls   []period
	// spoiled counts the answers of the feed and the model that were made to go wrong.
	spoiled int
}

// wording identifies a message on both sides: by its private link's subject,
// which is its ledger row, or without a link by its text.
type wording struct{ openid, text string }

type ledgerRow struct {
	model.Delivery
	wording wording
}

// actionID identifies what a person did, however often WeChat sent it.
type actionID struct {
	openid, event string
	second        int64
}

type seenAction struct {
	actionID
	origins      []string // what the service calls it, for each time that WeChat sent it
	acknowledged bool
	// failed is set if the service left one of those times unanswered.
	failed bool
	// replies counts the passive replies that reached WeChat. Two taps within a second are one action, with a reply each.
	replies int
}

type askedPush struct {
	plannedPush
	requests int
	ids      []string // from each acknowledgement
}

type seenCall struct {
	wording
	ended    time.Time
	answered bool
	errCode  int
}

type period struct{ from, to time.Time }

// record gathers both accounts. It is steady if the ledger did not change meanwhile.
func (r *faultRun) record() (record *faultRecord, steady bool) {
	record = &faultRecord{ledger: r.readLedger(), storedPushes: map[string]push.Push{}, following: map[string]bool{}}
	modeltest.CheckTotals(r, r.db)
	var pushIDs, following []string
	require.NoError(r, r.db.Read(r.Context()).Model(&model.Push{}).Pluck("id", &pushIDs).Error)
	for _, id := range pushIDs {
		record.storedPushes[id] = r.pushState(id)
	}
	require.NoError(r, r.db.Read(r.Context()).Model(&model.Follower{}).Where("status = ?", model.Following).Pluck("openid", &following).Error)
	for _, openid := range following {
		record.following[openid] = true
	}
	require.NoError(r, r.db.Read(r.Context()).Model(&model.Job{}).Where("state = ?", model.JobDead).Pluck("id", &record.deadJobs).Error)
	r.addWitnesses(record)
	return record, slices.Equal(record.ledger, r.readLedger())
}

func (r *faultRun) readLedger() []ledgerRow {
	var deliveries []model.Delivery
	var texts []model.Message
	require.NoError(r, r.db.Read(r.Context()).Where("channel <> ?", model.ChannelRobot).Order("id").Find(&deliveries).Error)
	require.NoError(r, r.db.Read(r.Context()).Where("strategy_id = ''").Find(&texts).Error)
	unlinked := map[string]string{}
	for _, message := range texts {
		unlinked[message.ID] = message.Content
	}
	rows := make([]ledgerRow, len(deliveries))
	for i, row := range deliveries {
		rows[i] = ledgerRow{row, wording{row.OpenID, cmp.Or(unlinked[row.MessageID], rowSubject(row))}}
	}
	return rows
}

func (r *faultRun) addWitnesses(record *faultRecord) {
	key, err := r.db.Setting(r.Context(), "link_key", "")
	require.NoError(r, err)
	links := link.Signer{Key: key, Wall: r.wall}
	identify := func(w wording) wording {
		if _, token, linked := strings.Cut(linkPattern.FindString(w.text), string(link.Strategy)); linked {
			w.text, err = links.Open(link.Strategy, token)
			require.NoError(r, err)
		}
		return w
	}

	record.pushes, record.crashes, record.spoiled = r.pushes, r.crashes, r.feed.spoiled()+r.llm.spoiled()
	record.people = map[string]personKind{}
	for n := 1; n <= faultAudience; n++ {
		record.people[nth(n)] = kindOfPerson(n)
	}
	r.door.mu.Lock()
	record.receipts = maps.Clone(r.door.receipts)
	if len(r.replicas) > 1 { // only another process can take a stalled one for dead
		record.stalls = slices.Clone(r.door.stalls)
	}
	for _, action := range r.door.actions {
		record.actions = append(record.actions, *action)
	}
	r.door.mu.Unlock()
	r.wire.mu.Lock()
	record.calls = slices.Clone(r.wire.calls)
	r.wire.mu.Unlock()

	called := map[string]bool{}
	for i, call := range record.calls {
		record.calls[i].wording, called[call.openid] = identify(call.wording), true
	}
	for _, action := range record.actions {
		called[action.openid] = true
	}
	for openid := range called {
		for _, message := range r.wx.Messages(openid) {
			if message.Kind != simulator.KindError { // WeChat's own word that a callback failed
				require.NotContains(r, message.Text, babble)
				record.phones = append(record.phones, identify(wording{openid, cmp.Or(message.URL, message.Text)}))
			}
		}
	}
}

func (d *desk) reportedUnreached() (openids []string) {
	status, answer := d.api(http.MethodGet, "/api/v1/reports/unreached?format=json", "")
	require.Equal(d, http.StatusOK, status, answer)
	var report struct{ Users []struct{ OpenID string } }
	require.NoError(d, json.Unmarshal([]byte(answer), &report))
	for _, user := range report.Users {
		openids = append(openids, user.OpenID)
	}
	return openids
}
