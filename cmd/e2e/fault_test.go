package e2e

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/cmd/internal/app"
	"wxadvisor/internal/llm/llmtest"
	"wxadvisor/internal/sim/simulator"
	"wxadvisor/internal/sim/testenv"
	"wxadvisor/model"
)

var (
	faultSeed     = flag.Uint64("faults.seed", 1, "the seed of the fault run's load and faults")
	faultDuration = flag.Duration("faults.duration", 0, "how much load the fault run plans; by default, enough for each fault once")
)

const (
	faultSendRate = 200
	// faultLatency keeps calls open long enough for a crash to catch some.
	faultLatency = 150 * time.Millisecond
)

// TestFaultRun puts real processes under load and faults, and then holds their
// ledger against what WeChat saw. docs/performance.md describes it.
func TestFaultRun(t *testing.T) {
	testenv.Long(t)
	// One at a time: each set-up already runs several processes.
	for _, dialect := range []model.Dialect{model.SQLite, model.Postgres, model.MySQL} {
		t.Run(string(dialect), func(t *testing.T) {
			plan := newFaultPlan(*faultSeed, *faultDuration, dialect != model.SQLite)
			r := newFaultRun(t, dialect, plan)
			for _, round := range plan.rounds {
				r.play(round)
			}
			record := r.drain()
			t.Logf("seed %d, %d rounds\n%s", *faultSeed, len(plan.rounds), r.figures(record))

			if breaches := record.breaches(); len(breaches) > 0 {
				t.Errorf("%d breaches, among them:\n%s", len(breaches), strings.Join(breaches[:min(len(breaches), 20)], "\n"))
			}
			assert.LessOrEqual(t, r.wx.Stats().PeakSendRate, faultSendRate, "the send rate holds over all processes")
			assert.Zero(t, r.wx.Stats().ForcedRefreshes, "a forced refresh would displace other systems' tokens")
			unreachable := slices.DeleteFunc(audienceOf(leftPerson, refusingPerson), record.wasReachedLast)
			assert.NotEmpty(t, unreachable)
			assert.Subset(t, r.reportedUnreached(), unreachable)
		})
	}
}

// wasReachedLast reports a delivery after the person's last miss. One who refuses templates
// still gets the answer to a tap, which takes them off the unreached list.
func (r *faultRecord) wasReachedLast(openid string) bool {
	var delivered, missed model.Millis
	for _, row := range r.ledger {
		if row.OpenID != openid {
			continue
		}
		if missed = max(missed, row.MissedAt); row.State == model.Delivered {
			delivered = max(delivered, row.SentAt)
		}
	}
	return delivered > missed
}

// faultRun is an installation of real processes, with everything that they talk to in the test's hands.
type faultRun struct {
	*desk
	replicas []*replica
	database *testenv.OwnDatabase // nil when embedded, as is redis
	redis    *testenv.OwnRedis

	door       *frontDoor
	wire       *wiretap
	feed, llm  *flakyServer
	load       sync.WaitGroup
	began      time.Time
	loadEnded  time.Time
	crashes    []period
	done       map[string]int // how often each fault was brought about
	pushesLock sync.Mutex
	pushes     []askedPush
}

func newFaultRun(t *testing.T, dialect model.Dialect, plan faultPlan) *faultRun {
	r := &faultRun{done: map[string]int{}, replicas: []*replica{{role: app.RoleAll}}}
	settings := []string{fmt.Sprint("WECHAT__SEND_RATE=", faultSendRate), "WECHAT__DAILY_QUOTA=100000000", "WECHAT__TIMEOUT=3s", "LLM__TIMEOUT=4s", "LOG__LEVEL=info"}
	if dialect != model.SQLite {
		r.redis = testenv.StartRedis(t)
		if dialect == model.Postgres {
			r.database = testenv.StartPostgres(t)
		} else {
			r.database = testenv.StartMariaDB(t)
		}
		settings = append(settings, "DATABASE="+r.database.URL, "REDIS="+r.redis.URL())
		r.replicas = []*replica{{role: app.RoleAll}, {role: app.RoleWeb}, {role: app.RoleWorker}}
	}
	r.desk = newDesk(t, setup{settings: settings, withModel: true, wechat: simulator.Options{
		Latency: faultLatency, ResendDelay: 1500 * time.Millisecond, Repeat: plan.repeat,
	}})
	t.Cleanup(func() {
		require.NoError(t, os.WriteFile(filepath.Join(t.ArtifactDir(), "serve.log"), []byte(r.logs.String()), 0o600))
		require.False(t, strings.Contains(r.logs.String(), "DATA RACE"), "a process found a data race")
	})
	t.Cleanup(r.load.Wait)
	r.door, r.wire = newFrontDoor(r.desk), newWiretap(r.desk)
	r.feed, r.llm = newFlakyFeed(r.desk), newFlakyModel(r.desk)
	r.populate(plan)
	r.start(r.replicas...)
	// With the watchlist's views written, only requests for other instruments can lack advice.
	r.act(plannedAction{openid: r.follower("oEarly"), kind: tapAction})
	r.eventually("the first tap is answered", func() bool { return r.backlog() == 0 })
	require.NotZero(t, r.count(&model.Message{}, "content LIKE ?", "%"+llmtest.Reason+"%"), "the feed and the model give advice when they behave")
	r.began = time.Now()
	return r
}

// play runs one round. Rounds wait for each other, so a slow machine stretches
// the run without changing what meets what.
func (r *faultRun) play(round faultRound) {
	r.waitBacklog(2 * faultAudience)
	start := time.Now()
	for _, m := range round.faults {
		r.done[m.name]++
		m.begin(r)
	}
	r.offer(round)
	time.Sleep(round.crashAt)
	r.wire.awaitCall()
	r.done[round.crash.name]++
	round.crash.inflict(r, round)
	for _, replica := range r.replicas {
		r.waitReady("http://" + replica.address)
	}
	time.Sleep(time.Until(start.Add(roundLength)))
}

// backlog counts the open ledger rows, and the open jobs other than those that close a push when it expires.
func (r *faultRun) backlog() int64 {
	var rows, jobs int64
	r.eventually("the test has a connection to the database", func() bool {
		soon := model.MillisOf(time.Now().Add(10 * time.Minute))
		return r.db.Read(r.Context()).Model(&model.Job{}).Where("state = ? AND due_at < ?", model.JobOpen, soon).Count(&jobs).Error == nil &&
			r.db.Read(r.Context()).Model(&model.Delivery{}).Where("state IN ('queued', 'sending')").Count(&rows).Error == nil
	})
	return rows + jobs
}

// waitBacklog waits for as long as the backlog keeps shrinking. What is stuck is left for the checks to name.
func (r *faultRun) waitBacklog(atMost int64) {
	least, since := r.backlog(), time.Now()
	for least > atMost && time.Since(since) < patience {
		time.Sleep(200 * time.Millisecond)
		if now := r.backlog(); now < least {
			least, since = now, time.Now()
		}
	}
}

// drain ends the faults, lets the service finish, and returns the record of the run.
func (r *faultRun) drain() *faultRecord {
	r.wx.ClearFaults()
	for _, trick := range []*trick{
		&r.door.loseAnswer, &r.door.loseReceipt, &r.door.doubleReceipt, &r.wire.answerLate,
		&r.feed.fail, &r.feed.hang, &r.feed.babble, &r.llm.fail, &r.llm.hang, &r.llm.babble,
	} {
		trick.arm(0)
	}
	r.loadEnded = time.Now()
	r.load.Wait()
	r.waitBacklog(0)
	r.eventually("WeChat has sent every receipt", func() bool { return r.wx.Stats().ReceiptsPending == 0 })
	for deadline := time.Now().Add(patience); ; time.Sleep(200 * time.Millisecond) {
		record, steady := r.record()
		if steady && !record.awaitsReceipts() || time.Now().After(deadline) {
			return record
		}
	}
}
