package imports

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"wxadvisor/internal/access"
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/ops/metrics"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/logging"
	"wxadvisor/internal/portfolio"
	"wxadvisor/internal/tabular/importing"
	"wxadvisor/internal/upload"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

var (
	operator  = access.Actor{Door: access.Console, Login: "li", Role: access.Operator}
	colleague = access.Actor{Door: access.Console, Login: "wang", Role: access.Operator}
)

type rig struct {
	*testing.T
	*Service
	wall *clock.Shifted
}

func newRig(t *testing.T, db *model.DB) rig {
	wall := clock.Frozen(time.Date(2026, 7, 1, 10, 0, 0, 0, clock.Shanghai))
	queue := jobs.NewStore(db, wall)
	return rig{t, New(Options{
		DB: db, Jobs: queue, Uploads: upload.Store{DB: db, Wall: wall}, Audit: audit.Log{DB: db, Wall: wall},
		Clients: &client.Service{DB: db, Wall: wall}, Holdings: portfolio.NewStore(db, queue, wall), Wall: wall,
	}), wall}
}

// work runs the imports' jobs until none is due, and returns the import.
func (r rig) work(id string) Import {
	r.Helper()
	runner := jobs.NewRunner(r.Jobs, r.Handlers(), logging.NewRedactor(), slog.New(slog.DiscardHandler), metrics.New("test"))
	for ran := true; ran; {
		due, err := r.Jobs.Due(r.Context(), jobs.Background, 100)
		require.NoError(r, err)
		ran = false
		for _, ticket := range due {
			if ticket.Kind == runJob.Name || ticket.Kind == searchJob.Name {
				require.NoError(r, runner.Run(r.Context(), ticket))
				ran = true
			}
		}
	}
	i, err := r.Get(r.Context(), id)
	require.NoError(r, err)
	return i
}

func (r rig) start(kind Kind, content string) string {
	r.Helper()
	file, err := r.Uploads.Save(r.Context(), "名单.csv", strings.NewReader(content), kind.MaxBytes)
	require.NoError(r, err)
	id, err := r.Start(r.Context(), operator, Request{Kind: kind.Name, File: file})
	require.NoError(r, err)
	return id
}

func (r rig) check(kind Kind, content string) Import { return r.work(r.start(kind, content)) }

func (r rig) confirm(i Import) Import {
	r.Helper()
	require.NoError(r, r.Confirm(r.Context(), operator, Confirmation{i.ID, i.Version}))
	return r.work(i.ID)
}

func (r rig) preview(i Import) Preview {
	r.Helper()
	p, err := r.Preview(r.Context(), operator, i)
	require.NoError(r, err)
	return p
}

func (r rig) count(table, where string) int {
	r.Helper()
	n, err := model.Count(r.DB.Read(r.Context()).Table(table).Where(where))
	require.NoError(r, err)
	return n
}

func (r rig) grade(id string) client.Grade {
	c, err := r.Clients.Show(r.Context(), id)
	require.NoError(r, err)
	return c.Terms.Grade
}

func (r rig) colleagueSets(change client.Change) {
	_, err := r.Clients.Set(r.Context(), colleague, change)
	require.NoError(r, err)
}

func sampleOf(kind Kind) string {
	return strings.Join(collect.Map(kind.Sample, func(row []string) string { return strings.Join(row, ",") + "\n" }), "")
}

func TestEverySampleIsPreviewedAndThenImportedOnce(t *testing.T) {
	t.Parallel()
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		r := newRig(t, db)
		tables := []string{"client_terms", "followers", "holdings", "ratings"}
		for n, kind := range Kinds() {
			rows := len(kind.Sample) - 1
			i := r.check(kind, sampleOf(kind))
			require.Equal(t, Ready, i.State, "%+v", r.preview(i))
			assert.Equal(t, importing.Counts{Rows: rows, Added: rows}, i.Counts, kind.Name)
			assert.Empty(t, r.preview(i).Report.Layout.Ignored)
			assert.Zero(t, r.count(tables[n], "1 = 1"), "a preview changes nothing")

			var clicks errgroup.Group
			for range 4 {
				clicks.Go(func() error { return r.Confirm(t.Context(), colleague, Confirmation{i.ID, i.Version}) })
			}
			require.NoError(t, clicks.Wait())
			r.work(i.ID)
			i = r.confirm(i)
			assert.Equal(t, Done, i.State)
			assert.Equal(t, []string{"staff:li", "staff:wang"}, []string{i.CreatedBy, i.ConfirmedBy})
			assert.Equal(t, rows, r.count(tables[n], "1 = 1"))
			assert.Equal(t, 1, r.count("audit_entries", "action = 'import.confirm' AND subject = '"+i.ID+"'"))
			assert.Equal(t, 1, r.count("audit_entries", "actor = 'staff:wang' AND action = '"+kind.Action.Name+"'"))

			again := r.check(kind, sampleOf(kind))
			assert.Equal(t, importing.Counts{Rows: rows, Unchanged: rows}, again.Counts, kind.Name)
			require.NoError(t, r.Cancel(t.Context(), operator, again.ID))
			assert.Zero(t, r.storedFiles(), "nothing of either file is kept")
		}
	})
}

func TestEveryWrongRowIsNamedWithItsColumn(t *testing.T) {
	t.Parallel()
	r := newRig(t, modeltest.Open(t))
	r.colleagueSets(client.Change{CustomerID: "u_3", AgreementFrom: new("2026-01-01")})
	for _, c := range []struct {
		kind Kind
		file string
		want []string
	}{
		{clients, "名单\n客户号,风险等级,协议到期日\nu_1,C9,\nu_2,C1,明年\nu_3,C1,2025-01-01\nu_4,C1,\nu_4,C2,\n",
			[]string{"3 风险等级", "4 协议到期日", "5 协议到期日", "7 "}},
		{followers, "openid,客户号,订阅,同意日期\noA,1.2E+17,是,\noB,u_2,也许,\noC,,是,2099-01-01\n,u_9,是,\n",
			[]string{"2 客户号", "3 订阅", "4 同意日期", "5 openid"}},
		{holdings, "客户号,证券代码,证券数量,成本价\nu_1,510300,很多,\nu_1,000300.SH,1,\n,510500,1,\nu_1,510050,1,贵\n",
			[]string{"2 证券数量", "3 证券代码", "4 客户号", "5 成本价"}},
		{ratings, "代码,评级\n510300,C4\n12,R1\n#N/A,R2\n", []string{"2 评级", "3 代码", "4 代码"}},
	} {
		i := r.check(c.kind, c.file)
		assert.Equal(t, Refused, i.State)
		report := r.preview(i).Report
		assert.Equal(t, c.want, collect.Map(report.Errors, func(e importing.Remark) string {
			assert.NotRegexp(t, `[a-z]+ [a-z]+`, e.Cause.In(fault.Chinese), "no English is left in it")
			return fmt.Sprint(e.Line, " ", report.Layout.Heading(e.Cause.Field))
		}))
		assert.True(t, fault.Conflict.Is(r.Confirm(t.Context(), operator, Confirmation{i.ID, i.Version})))
	}
	refusal := r.preview(r.check(ratings, "甲,乙\n1,2\n")).Refusal
	require.NotNil(t, refusal)
	assert.Contains(t, refusal.In(fault.Chinese), "证券代码")
}

func TestAColleaguesChangeIsShownAndNotOverwritten(t *testing.T) {
	t.Parallel()
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		r := newRig(t, db)
		r.colleagueSets(client.Change{CustomerID: "u_1", Grade: new("C4")})
		first := r.check(clients, "customer_id,grade\nu_1,C4\nu_2,C3\n")
		r.colleagueSets(client.Change{CustomerID: "u_1", Grade: new("C2")})

		second := r.confirm(first)
		assert.Equal(t, Ready, second.State)
		assert.False(t, second.HasWritten)
		assert.EqualValues(t, "C2", r.grade("u_1"))
		assert.Zero(t, r.count("client_terms", "customer_id = 'u_2'"))
		shown := r.preview(second)
		assert.Equal(t, "import_outdated", shown.Interruption.Key)
		assert.Equal(t, []importing.Change{
			{Verb: importing.Update, Subject: "u_1", Fields: []importing.Field{{Name: "grade", Before: "C2", After: "C4"}}},
		}, shown.Report.Unseen)
		assert.ErrorIs(t, r.Confirm(t.Context(), operator, Confirmation{first.ID, first.Version}), errMovedOn, "a second click")

		r.colleagueSets(client.Change{CustomerID: "u_1", Adviser: new("王")}) // which the file leaves alone
		assert.Equal(t, Done, r.confirm(second).State)
		assert.EqualValues(t, "C4", r.grade("u_1"))
	})
}

// Each second file is imported by a colleague after the last check, just before the first is written.
func TestAChangeDuringTheImportStopsIt(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		kind         Kind
		ours, theirs string
	}{
		{clients, "customer_id,grade\nu_1,C4\n", "customer_id,grade\nu_1,C2\n"},
		{followers, "openid,opt_in\noA,no\n", "openid,opt_in\noA,yes\n"},
		{holdings, "user_id,code,quantity\nu_1,510300,100\n", "user_id,code,quantity\nu_1,510500,100\n"},
		{ratings, "code,rating\n510300,R3\n", "code,rating\n510300,R5\n"},
	} {
		r := newRig(t, modeltest.Open(t))
		pass := func(file string, dryRun bool, observer *importing.Observer) error {
			return c.kind.run(t.Context(), r.Service, run{actor: operator, file: strings.NewReader(file), dryRun: dryRun, observer: observer})
		}
		var preview importing.Observer
		require.NoError(t, pass(c.ours, true, &preview))
		err := pass(c.ours, false, &importing.Observer{
			Seen:          importing.DecodePlan(preview.Plan.Encode()),
			BeforeWriting: func() error { return pass(c.theirs, false, &importing.Observer{}) },
		})
		assert.ErrorIs(t, err, importing.ErrUnseen, c.kind.Name)
		assert.Equal(t, 1, r.check(c.kind, c.theirs).Counts.Unchanged, c.kind.Name)
	}
}

func TestAFullWidthCustomerIDIsTheSameClient(t *testing.T) {
	t.Parallel()
	r := newRig(t, modeltest.Open(t))
	r.confirm(r.check(clients, "客户号,风险等级\n１０００１,C3\n"))
	r.confirm(r.check(holdings, "客户号,代码,数量\n１０００１,510300,100\n"))
	assert.Equal(t, 2, r.count("client_terms", "customer_id = '10001'")+r.count("holdings", "owner = '10001'"))
}

func TestReplacingHoldingsShowsWhatGoes(t *testing.T) {
	t.Parallel()
	r := newRig(t, modeltest.Open(t))
	r.confirm(r.check(holdings, "user_id,code,quantity\nu_1,510300,100\nu_1,510500,200\n"))
	i := r.check(holdings, "user_id,code,quantity\nu_1,510300,150\n")
	assert.Equal(t, importing.Counts{Rows: 1, Changed: 1, Removed: 1, Announced: 1}, i.Counts)
	assert.Equal(t, "sh510500", r.preview(i).Report.Removed[0].Code)
}

func TestAnImportThatFailsPartWayShowsWhyAndCanBeFinished(t *testing.T) {
	t.Parallel()
	r := newRig(t, modeltest.Open(t))
	exec := func(statement string) {
		require.NoError(t, r.DB.Write(t.Context(), func(tx *model.Tx) error { return tx.Exec(statement).Error }))
	}
	const breakDisk = "CREATE TRIGGER full BEFORE INSERT ON client_terms WHEN NEW.customer_id LIKE '%1500' " +
		"BEGIN SELECT RAISE(ABORT, 'the disk is full'); END"
	file := func(prefix string) string {
		rows := "customer_id,grade\n"
		for n := range 1501 {
			rows += fmt.Sprintf("%s_%04d,C3\n", prefix, n)
		}
		return rows
	}

	exec(breakDisk)
	i := r.confirm(r.check(clients, file("a")))
	assert.Equal(t, Importing, i.State)
	assert.Contains(t, i.LastError, "the disk is full")
	assert.Equal(t, 1000, r.count("client_terms", "1 = 1"))
	assert.ErrorIs(t, r.Cancel(t.Context(), operator, i.ID), errMovedOn)
	exec("DROP TRIGGER full")
	r.wall.Advance(time.Minute)
	i = r.work(i.ID)
	assert.Equal(t, Done, i.State, "its own first half is no conflict")
	assert.Equal(t, 1501, i.Counts.Added)

	exec(breakDisk)
	for i = r.confirm(r.check(clients, file("b"))); i.State == Importing; i = r.work(i.ID) {
		r.wall.Advance(5 * time.Minute)
	}
	assert.Equal(t, Failed, i.State)
	assert.True(t, i.HasWritten)
	assert.Contains(t, i.LastError, "the disk is full")
	exec("DROP TRIGGER full")
	require.NoError(t, r.Recheck(t.Context(), operator, i.ID))
	assert.Equal(t, 501, r.confirm(r.work(i.ID)).Counts.Added)
}

func TestAFileOutlastsNeitherItsCancellationNorItsDay(t *testing.T) {
	t.Parallel()
	r := newRig(t, modeltest.Open(t))
	id := r.start(clients, sampleOf(clients))
	require.NoError(t, r.Cancel(t.Context(), operator, id))
	assert.Equal(t, Cancelled, r.work(id).State)
	assert.Zero(t, r.count("upload_chunks", "1 = 1"))

	i, unchecked := r.check(clients, sampleOf(clients)), r.start(ratings, sampleOf(ratings))
	r.wall.Advance(upload.Lifetime)
	assert.Equal(t, Expired, r.work(i.ID).State)
	assert.Equal(t, Expired, r.work(unchecked).State)
	assert.ErrorIs(t, r.Confirm(t.Context(), operator, Confirmation{i.ID, i.Version}), errMovedOn)
	assert.Zero(t, r.storedFiles(), "without waiting to be pruned")
}

func TestOnlyThoseWhoMayImportSeeOrTouchAFile(t *testing.T) {
	t.Parallel()
	r := newRig(t, modeltest.Open(t))
	i, adviser := r.check(clients, sampleOf(clients)), access.Actor{Door: access.Console, Login: "zhao", Role: access.Adviser}
	_, startErr := r.Start(t.Context(), adviser, Request{Kind: clients.Name})
	_, previewErr := r.Preview(t.Context(), adviser, i)
	for _, err := range []error{startErr, previewErr, r.Confirm(t.Context(), adviser, Confirmation{i.ID, i.Version})} {
		assert.True(t, fault.Forbidden.Is(err), err)
	}
	for _, act := range []func(context.Context, access.Actor, string) error{r.Recheck, r.Cancel} {
		assert.True(t, fault.Forbidden.Is(act(t.Context(), adviser, i.ID)))
	}
}

func (r rig) storedFiles() int {
	return r.count("upload_chunks", "1 = 1") + r.count("uploads", "1 = 1")
}

func TestAnErasureEndsOnlyTheImportsThatNameThePersonAndDeletesTheirFiles(t *testing.T) {
	t.Parallel()
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		r := newRig(t, db)
		r.Clients.Erasers = append(r.Clients.Erasers, r.Erase)
		done := r.confirm(r.check(clients, "客户号\nSAMPLE-001\n"))
		rated, unrelated := r.check(ratings, sampleOf(ratings)), r.check(clients, "客户号\nSAMPLE-0011\n")
		spared := r.storedFiles()

		ready, refused := r.check(clients, sampleOf(clients)), r.check(clients, "客户号,手机号\nＳＡＭＰＬＥ－００１,138****0001\n")
		unreadable, confirmed := r.check(clients, "PK\x03\x04"), r.check(clients, "客户号,姓名\nSAMPLE-001,甲\nSAMPLE-003,丙\n")
		require.NoError(t, r.Confirm(t.Context(), operator, Confirmation{confirmed.ID, confirmed.Version}))
		unchecked := r.start(followers, sampleOf(followers))
		row, err := find(db.Read(t.Context()), unchecked)
		require.NoError(t, err)
		file, err := r.Uploads.Find(t.Context(), row.FileID)
		require.NoError(t, err)
		_, err = r.Uploads.SaveDerived(t.Context(), file, strings.NewReader("the preview of a check that crashed"))
		require.NoError(t, err)

		_, err = r.Clients.Erase(t.Context(), access.System("test"), client.ErasureRequest{UserID: "SAMPLE-001"})
		require.NoError(t, err)
		for _, id := range []string{ready.ID, refused.ID, unreadable.ID, unchecked} {
			assert.Equal(t, Erased, r.work(id).State)
		}
		assert.ErrorIs(t, r.Confirm(t.Context(), operator, Confirmation{ready.ID, ready.Version}), errMovedOn)
		assert.ErrorIs(t, r.Recheck(t.Context(), operator, refused.ID), errMovedOn)
		refused, err = r.Get(t.Context(), refused.ID)
		require.NoError(t, err)
		_, err = r.ExportRemarks(t.Context(), operator, refused)
		assert.ErrorIs(t, err, upload.ErrGone)

		r.wall.Advance(waitForTurn)
		assert.Equal(t, Done, r.work(confirmed.ID).State, "it is not left half done")
		assert.Equal(t, spared, r.storedFiles())
		assert.Equal(t, 1, r.count("client_details", "1 = 1"))
		assert.Zero(t, r.count("client_details", "customer_id = 'SAMPLE-001'"))
		assert.Equal(t, Done, r.confirm(unrelated).State)
		assert.Equal(t, Done, r.work(done.ID).State)
		assert.Equal(t, Done, r.confirm(rated).State)
	})
}

func TestACopyOfTheDatabaseKeepsOnlyTheFilesThatAreNoImports(t *testing.T) {
	t.Parallel()
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		r := newRig(t, db)
		_, err := r.Uploads.Save(t.Context(), "年报.pdf", strings.NewReader("%PDF"), 4)
		require.NoError(t, err)
		others := r.storedFiles()
		i := r.check(clients, sampleOf(clients))
		require.NoError(t, ExpireAll(t.Context(), r.Uploads))
		assert.Equal(t, others, r.storedFiles())
		assert.Equal(t, Expired, r.work(i.ID).State)
	})
}
