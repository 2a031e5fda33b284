package audit

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"wxadvisor/internal/access"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

var (
	noon   = time.Date(2026, 6, 30, 12, 0, 0, 0, clock.Shanghai)
	tester = access.System("test")
)

func addEntries(t *testing.T, log Log, n int) {
	require.NoError(t, log.DB.Write(t.Context(), func(tx *model.Tx) (err error) {
		for i := range n {
			err = errors.Join(err, log.Add(tx, tester, access.Backup, fmt.Sprint(i), "备份"))
		}
		return err
	}))
}

func verified(t *testing.T, log Log) Verdict {
	verdict, err := log.Verify(t.Context(), tester, Check{})
	require.NoError(t, err)
	return verdict
}

func TestTheHashKeepsItsDocumentedForm(t *testing.T) {
	e := Entry{Link: Link{Sequence: 2}, ID: 3, At: time.UnixMilli(40), ChainedAt: time.UnixMilli(50), Actor: "a", Detail: "备份"}
	// printf '2:ff1:21:32:402:501:a0:0:0:6:备份' | sha256sum
	assert.Equal(t, "01eaa4ad7a3044f497722c03c49a344447174e9b06dc9e3b8d50408d76582d4c", e.HashAfter("ff"))
}

func TestReplicasThatWriteAndChainAtOnceMakeOneChain(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		log := Log{db, clock.Frozen(noon)}
		addEntries(t, log, readBatch+1)
		var replicas errgroup.Group
		for range 4 {
			replicas.Go(func() (err error) {
				for range 10 {
					err = errors.Join(err, log.Begin(t.Context(), tester, access.Backup, "", ""), log.Chain(t.Context()))
				}
				return err
			})
		}
		require.NoError(t, replicas.Wait())
		verdict := verified(t, log)
		assert.Empty(t, verdict.Breaks)
		assert.EqualValues(t, readBatch+41, verdict.Entries)
	})
}

func TestAFrozenReplicaStallsNeitherActionsNorTheChain(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		if db.Dialect() == model.SQLite {
			t.Skip("SQLite has one writer")
		}
		ctx, log := t.Context(), Log{db, clock.Frozen(noon)}
		require.NoError(t, db.Write(ctx, func(frozen *model.Tx) error {
			require.NoError(t, log.Add(frozen, tester, access.Backup, "first id, last commit", ""))
			addEntries(t, log, 2)
			assert.EqualValues(t, 2, verified(t, log).Entries)
			return nil
		}))
		require.NoError(t, db.Write(ctx, func(frozen *model.Tx) error {
			_, err := log.chainSome(frozen)
			addEntries(t, log, 2)
			return err
		}))
		verdict := verified(t, log)
		assert.True(t, verdict.Intact)
		assert.EqualValues(t, 5, verdict.Entries)
	})
}

func TestTamperingWithTheDatabaseIsNamed(t *testing.T) {
	for statement, want := range map[string][]Break{
		"UPDATE audit_entries SET actor = 'other' WHERE id = 2": {{Changed, 2, 2}},
		"UPDATE audit_entries SET at = at - 1 WHERE id = 5":     {{Changed, 5, 5}},
		"DELETE FROM audit_entries WHERE id IN (2, 3)":          {{Missing, 2, 3}},
		"DELETE FROM audit_entries WHERE id > 3":                {{Missing, 4, 5}},
		"UPDATE audit_entries SET sequence = 0 WHERE id = 2":    {{Missing, 2, 2}},
		"UPDATE audit_entries SET sequence = 9 WHERE id = 1":    {{Missing, 1, 1}, {Misplaced, 9, 9}},
		"UPDATE audit_entries SET sequence = -1 WHERE id = 1":   {{Misplaced, -1, -1}, {Missing, 1, 1}},
	} {
		t.Run(statement, func(t *testing.T) {
			t.Parallel()
			log := Log{modeltest.Open(t), clock.Frozen(noon)}
			addEntries(t, log, 5)
			require.True(t, verified(t, log).Intact)
			require.NoError(t, log.DB.Write(t.Context(), func(tx *model.Tx) error { return tx.Exec(statement).Error }))
			assert.Equal(t, want, verified(t, log).Breaks)
		})
	}
}

func TestASpanHoldsEveryEntryOfItsPeriod(t *testing.T) {
	wall := clock.Frozen(noon)
	log := Log{modeltest.Open(t), wall}
	for _, hour := range []int{0, 2, 1, 2, 4} { // replicas' clocks differ
		wall.Set(noon.Add(time.Duration(hour) * time.Hour))
		addEntries(t, log, 1)
	}
	for hour, want := range map[int][2]int64{-1: {0, 0}, 0: {0, 1}, 2: {1, 4}, 3: {4, 4}, 5: {5, 5}} {
		at := model.MillisOf(noon.Add(time.Duration(hour) * time.Hour))
		span, err := log.SpanOf(t.Context(), at, at)
		require.NoError(t, err)
		assert.Equal(t, want, [2]int64{span.Before.Sequence, span.End.Sequence}, "hour %d", hour)
	}
}

func execute(t *testing.T, log Log, statement string, args ...any) {
	require.NoError(t, log.DB.Write(t.Context(), func(tx *model.Tx) error { return tx.Exec(statement, args...).Error }))
}

func TestAnEmptiedLogIsSeenBesideRecordsThatNeedEntries(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		wall := clock.Frozen(noon)
		log := Log{db, wall}
		require.True(t, verified(t, log).Intact, "a new installation")
		require.NoError(t, log.Write(t.Context(), tester, access.AddStaff, "li", "", func(tx *model.Tx) error {
			return tx.Create(&model.StaffMember{Login: "li", CreatedAt: model.MillisOf(noon)}).Error
		}))
		require.True(t, verified(t, log).Intact)

		execute(t, log, "DELETE FROM audit_entries")
		execute(t, log, "DELETE FROM settings WHERE name = 'audit_chain'")
		assert.Equal(t, []Break{{Kind: Emptied}}, verified(t, log).Breaks)
		wall.Advance(2 * tolerance)
		addEntries(t, log, 1)
		assert.Equal(t, []Break{{Kind: Emptied}}, verified(t, log).Breaks, "later entries do not hide it")
	})
}

func TestOnlyAKeptEndShowsThatTheTailWasCut(t *testing.T) {
	log := Log{modeltest.Open(t), clock.Frozen(noon)}
	against := func(kept Link) []Break {
		verdict, err := log.Verify(t.Context(), tester, Check{Kept: kept.Kept()})
		require.NoError(t, err)
		return verdict.Breaks
	}
	addEntries(t, log, 3)
	earlier := verified(t, log).End
	addEntries(t, log, 2)
	kept := verified(t, log).End
	require.Empty(t, against(kept))

	execute(t, log, "DELETE FROM audit_entries WHERE sequence > 3")
	require.NoError(t, log.DB.Write(t.Context(), func(tx *model.Tx) error { return chainEnd.Save(tx, earlier) }))
	assert.True(t, verified(t, log).Intact)
	assert.Equal(t, []Break{{Rewritten, 5, 5}}, against(kept))
	require.NoError(t, log.Begin(t.Context(), tester, access.Backup, "another", ""))
	addEntries(t, log, 3)
	assert.Equal(t, []Break{{Rewritten, 5, 5}}, against(kept), "the chain has grown past it again")
	assert.Empty(t, against(earlier))

	for _, bad := range []string{"5", kept.Hash, kept.Kept()[:40], "0:" + kept.Hash} {
		_, err := log.Verify(t.Context(), tester, Check{Kept: bad})
		assert.ErrorContains(t, err, "SEQUENCE:HASH", bad)
	}
}

func TestEntriesThatWereChainedLateAreToldApart(t *testing.T) {
	wall := clock.Frozen(noon)
	log := Log{modeltest.Open(t), wall}
	insert := func(at time.Time) {
		execute(t, log, "INSERT INTO audit_entries (actor, action, subject, detail, at) VALUES ('a', 'backup', '', '', ?)", model.MillisOf(at))
	}
	for _, days := range []int{-30, -10, -20} { // an earlier release's, whose clock was once set back
		insert(noon.AddDate(0, 0, days))
	}
	upgraded := verified(t, log)
	assert.True(t, upgraded.Intact)
	assert.Empty(t, upgraded.Late)
	assert.EqualValues(t, 3, upgraded.Adopted.Last)

	wall.Advance(time.Minute)
	addEntries(t, log, 1)
	wall.Advance(48 * time.Hour) // after a crash
	crashed := verified(t, log)
	assert.True(t, crashed.Intact)
	require.Len(t, crashed.Late, 1)
	assert.Equal(t, "entry 4: dated from 2026-06-30 12:01:00, and chained only at 2026-07-02 12:01:00", crashed.Late[0].String())

	insert(noon.AddDate(-3, 0, 0))
	insert(noon.AddDate(-2, 0, 0))
	addEntries(t, log, 1)
	assert.Equal(t, []Break{{Backdated, 5, 6}}, verified(t, log).Breaks)
}
