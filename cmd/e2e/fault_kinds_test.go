package e2e

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/stretchr/testify/require"

	"wxadvisor/cmd/internal/app"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/sim/simulator"
	"wxadvisor/internal/sim/testenv"
	"wxadvisor/model"
)

// injectedFault is a failure of an outside system. It applies to a set number of requests, and so ends by itself.
type injectedFault struct {
	name  string
	begin func(r *faultRun)
}

var injectedFaults = []injectedFault{
	{"WeChat is busy", onSends(simulator.Fault{ErrCode: -1})},
	{"WeChat hangs", onSends(simulator.Fault{Delay: time.Minute})},
	{"WeChat sends, then hangs", onSends(simulator.Fault{Delay: time.Minute, Perform: true})},
	{"WeChat hangs up", onSends(simulator.Fault{Drop: true})},
	{"WeChat sends, then hangs up", onSends(simulator.Fault{Drop: true, Perform: true})},
	{"WeChat sends, then answers 502", onSends(simulator.Fault{HTTPStatus: http.StatusBadGateway, Perform: true})},
	{"WeChat limits the rate", onSends(simulator.Fault{ErrCode: 45011})},
	{"WeChat allows no reply", inject(simulator.Fault{Path: simulator.PathCustomSend, Times: 10, ErrCode: 45047})},
	{"WeChat cannot say who follows", inject(simulator.Fault{Path: simulator.PathBatchGet, Times: 3, ErrCode: -1})},
	{"the token is displaced", func(r *faultRun) { r.wx.RevokeTokens() }},
	{"receipts are lost", func(r *faultRun) { r.door.loseReceipt.arm(20) }},
	{"receipts come twice", func(r *faultRun) { r.door.doubleReceipt.arm(100) }},
	{"receipts come early", func(r *faultRun) { r.wire.answerLate.arm(50) }},
	{"our answers are lost", func(r *faultRun) { r.door.loseAnswer.arm(20) }},
	{"the feed fails", func(r *faultRun) { r.feed.fail.arm(2) }},
	{"the feed hangs", func(r *faultRun) { r.feed.hang.arm(1) }},
	{"the feed babbles", func(r *faultRun) { r.feed.babble.arm(2) }},
	{"the model fails", func(r *faultRun) { r.llm.fail.arm(3) }},
	{"the model hangs", func(r *faultRun) { r.llm.hang.arm(2) }},
	{"the model babbles", func(r *faultRun) { r.llm.babble.arm(3) }},
}

func inject(faults ...simulator.Fault) func(*faultRun) {
	return func(r *faultRun) {
		for _, fault := range faults {
			r.wx.Inject(fault)
		}
	}
}

// onSends spreads a fault over both kinds of message.
func onSends(fault simulator.Fault) func(*faultRun) {
	templates, texts := fault, fault
	templates.Path, templates.Every, templates.Times = simulator.PathTemplateSend, 13, 8
	texts.Path, texts.Every, texts.Times = simulator.PathCustomSend, 5, 2
	return inject(templates, texts)
}

// crash is a fault of the installation itself. It is over when inflict returns.
type crash struct {
	name    string
	inflict func(r *faultRun, round faultRound)
}

var (
	processCrashes = []crash{
		{"kill -9", (*faultRun).killOne},
		{"kill -9 of every process", func(r *faultRun, _ faultRound) { r.kill(r.replicas...) }},
		{"SIGTERM", (*faultRun).terminateOne},
	}
	serverCrashes = []crash{
		{"the database crashes", (*faultRun).crashDatabase},
		{"Redis is killed", func(r *faultRun, _ faultRound) { r.redis.Restart() }},
		{"Redis is flushed", func(r *faultRun, _ faultRound) { r.redis.Flush() }},
		{"a replica freezes in a transaction", (*faultRun).freezeWorker},
	}
)

// replica is one `wxadvisor serve`, through all its restarts.
type replica struct {
	role    app.Role
	process *exec.Cmd
	address string
}

// start returns once the replicas are ready. Until then, the front door sends requests to where they were.
func (r *faultRun) start(replicas ...*replica) {
	former := make([]string, len(replicas))
	for i, replica := range replicas {
		former[i], replica.address = replica.address, testenv.FreeAddress(r)
		server := exec.Command(os.Args[0], "serve", "--config", r.configPath, "--role", string(replica.role))
		server.Env = append([]string{"WXADVISOR_TEST_RUN_MAIN=1", "GORACE=halt_on_error=1", "WXADVISOR_LISTEN=" + replica.address}, r.environ...)
		server.Stderr = r.logs
		require.NoError(r, server.Start())
		r.Cleanup(func() { kill(server) })
		replica.process = server
	}
	for i, replica := range replicas {
		r.waitReady("http://" + replica.address)
		if replica.role != app.RoleWorker {
			r.door.replace(former[i], replica.address)
		}
	}
}

// victim is a replica that sends.
func (r *faultRun) victim(round faultRound) *replica {
	senders := slices.DeleteFunc(slices.Clone(r.replicas), func(replica *replica) bool { return replica.role == app.RoleWeb })
	return senders[round.victim%len(senders)]
}

func (r *faultRun) killOne(round faultRound) { r.kill(r.victim(round)) }

func (r *faultRun) kill(replicas ...*replica) {
	from := time.Now()
	for _, replica := range replicas {
		kill(replica.process)
	}
	r.crashes = append(r.crashes, period{from, time.Now()})
	r.start(replicas...)
}

// terminateOne adds nothing to r.crashes: an orderly stop excuses no unknown.
func (r *faultRun) terminateOne(round faultRound) {
	replica := r.victim(round)
	if runtime.GOOS == "windows" { // which has no such signal
		r.kill(replica)
		return
	}
	process := replica.process.Process
	require.NoError(r, process.Signal(syscall.SIGTERM))
	defer time.AfterFunc(patience, func() { _ = process.Kill() }).Stop()
	require.NoError(r, replica.process.Wait(), "the service stops cleanly at SIGTERM")
	r.start(replica)
}

func (r *faultRun) crashDatabase(round faultRound) {
	from := time.Now()
	r.database.Crash()
	r.crashes = append(r.crashes, period{from, time.Now()})
	time.Sleep(round.downtime)
	r.database.Start()
}

// freezeWorker stops the worker while it holds locks, until the others have done all the work without it.
func (r *faultRun) freezeWorker(faultRound) {
	worker := r.replicas[slices.IndexFunc(r.replicas, func(replica *replica) bool { return replica.role == app.RoleWorker })]
	signal := func(name string) { // syscall lacks these two on Windows
		require.NoError(r, exec.Command("sh", "-c", fmt.Sprint("kill -", name, " ", worker.process.Process.Pid)).Run())
	}
	from := time.Now()
	r.eventually("the worker is caught in a transaction", func() bool {
		if r.backlog() > 0 {
			signal("STOP")
		} else {
			r.duringHeartbeat(func() { signal("STOP") })
		}
		before := r.lockHolders()
		time.Sleep(150 * time.Millisecond) // MariaDB renews its list after 0.1 s
		caught := slices.ContainsFunc(r.lockHolders(), func(id string) bool { return slices.Contains(before, id) })
		if !caught {
			signal("CONT")
			time.Sleep(100 * time.Millisecond)
		}
		return caught
	})
	frozen := time.Now()
	r.eventually("the database has ended its transactions, and all is sent without it", func() bool {
		time.Sleep(200 * time.Millisecond)
		return len(r.lockHolders()) == 0 && r.backlog() == 0
	})
	r.Logf("the others had done all the work %s after the worker froze", time.Since(frozen).Round(time.Second))
	signal("CONT")
	r.crashes = append(r.crashes, period{from, time.Now()})
}

// duringHeartbeat acts while every worker waits to write its heartbeat, which is all that an idle one writes.
func (r *faultRun) duringHeartbeat(act func()) {
	require.NoError(r, r.db.Write(r.Context(), func(tx *model.Tx) error {
		_, err := model.State[struct{}]("workers_seen").Lock(tx)
		time.Sleep(jobs.BeatEvery + 200*time.Millisecond)
		act()
		return err
	}))
	time.Sleep(200 * time.Millisecond)
}

// lockHolders lists the transactions that have written and are waiting for their client.
func (r *faultRun) lockHolders() []string {
	query := "SELECT backend_xid::text FROM pg_stat_activity WHERE state = 'idle in transaction' AND backend_xid IS NOT NULL"
	if r.db.Dialect() == model.MySQL {
		query = "SELECT trx_id FROM information_schema.innodb_trx WHERE trx_query IS NULL AND trx_lock_structs > 0"
	}
	ids, err := model.Find[string](r.db.Read(r.Context()).Raw(query))
	require.NoError(r, err)
	return ids
}
