package client

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/internal/follower"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/tabular/sheet"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

var inviter = access.Actor{Door: access.Console, Login: "ann", Role: access.Operator}

// addClients adds c_000000 onwards. The even ones are 甲's, and every third is 金卡.
func (r rig) addClients(n int) {
	for from := 0; from < n; from += 2000 {
		var terms []model.ClientTerms
		var details []model.ClientDetails
		for i := from; i < min(n, from+2000); i++ {
			id := fmt.Sprintf("c_%06d", i)
			terms = append(terms, model.ClientTerms{CustomerID: id, Adviser: []string{"甲", "乙"}[i%2], Tier: []string{"金卡", "", ""}[i%3]})
			details = append(details, model.ClientDetails{CustomerID: id, Name: fmt.Sprint("=客户", i), Phone: fmt.Sprintf("138%08d", i)})
		}
		require.NoError(r, r.DB.Write(r.Context(), func(tx *model.Tx) error {
			if err := tx.CreateInBatches(terms, 50).Error; err != nil {
				return err
			}
			return saveDetails(tx, details)
		}))
	}
}

func (r rig) listed(f UnboundFilter) string {
	page, err := r.Unbound(r.Context(), inviter, f, "", 50)
	require.NoError(r, err)
	assert.Len(r, page.Clients, page.Total)
	return strings.Join(collect.Map(page.Clients, func(c UnboundClient) string { return c.CustomerID[7:] }), "")
}

func (r rig) inviteBatch(request BatchRequest) BatchResult {
	result, err := r.InviteBatch(r.Context(), inviter, request)
	require.NoError(r, err)
	return result
}

func (r rig) batchFile(key BatchKey) [][]string {
	download, err := r.ExportBatch(r.Context(), inviter, key, sheet.CSV)
	require.NoError(r, err)
	var file bytes.Buffer
	require.NoError(r, download.Write(&file))
	lines, err := csv.NewReader(&file).ReadAll()
	require.NoError(r, err)
	return lines[1:]
}

func (r rig) binds(openid, code string) bool {
	var outcome Outcome
	require.NoError(r, r.DB.Write(r.Context(), func(tx *model.Tx) (err error) {
		if err = follower.Record(tx, follower.Contact{OpenID: openid, At: r.wall.Now()}); err == nil {
			outcome, err = r.Redeem(tx, Request{OpenID: openid, EventKey: model.NewID()}, code, false)
		}
		return err
	}))
	return outcome == Bound
}

func TestUnboundClientsAreFilteredAndPaged(t *testing.T) {
	t.Parallel()
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		r := newRig(t, db)
		r.addClients(8)
		require.True(t, r.binds("oA", r.code("c_000000")))
		_, err := r.Erase(t.Context(), access.System("test"), ErasureRequest{UserID: "c_000001"})
		require.NoError(t, err)
		r.code("c_000002")
		r.wall.Advance(3 * time.Hour)
		r.code("c_000003")

		for want, filter := range map[string]UnboundFilter{
			"234567": {}, "246": {Adviser: "甲"}, "36": {Tier: "金卡"}, "4567": {Invitation: NotInvited}, "2": {Invitation: InvitationExpired},
			"3": {Invitation: InvitationValid}, "4": {Text: "客户4"}, "5": {Text: "13800000005"}, "357": {Text: "c_0", Adviser: "乙"}, "": {Text: "%"},
		} {
			assert.Equal(t, want, r.listed(filter), "%+v", filter)
		}
		page, err := r.Unbound(t.Context(), access.Actor{Login: "bo", Role: access.Auditor}, UnboundFilter{}, "c_000002", 2)
		require.NoError(t, err)
		assert.Equal(t, []any{6, 1, "c_000004", InvitationValid}, []any{page.Total, page.Valid, page.Next, page.Clients[0].Invitation})
		assert.Contains(t, page.Clients[0].Phone, "*")
		advisers, tiers, err := r.AdvisersAndTiers(t.Context())
		require.NoError(t, err)
		assert.ElementsMatch(t, []string{"甲", "乙", "金卡"}, append(advisers, tiers...))
	})
}

func TestABatchIsRepeatableAndKeepsValidCodes(t *testing.T) {
	t.Parallel()
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		r, total := newRig(t, db), batchStep+5
		r.addClients(total)
		held, request := r.code("c_000001"), BatchRequest{Key: NewBatchKey(), All: true}
		var clicks sync.WaitGroup
		for range 2 {
			clicks.Go(func() {
				result, err := r.InviteBatch(t.Context(), inviter, request)
				assert.NoError(t, err)
				assert.Equal(t, []int{total - 1, 1}, []int{result.Invited, result.Kept})
			})
		}
		clicks.Wait()
		file := r.batchFile(request.Key)
		require.Len(t, file, total-1)
		code := file[0][4]
		assert.Equal(t, []string{"c_000000", "'=客户0", "13800000000", "绑定 " + code, code, "2026-07-03 16:00:00"}, file[0])

		r.wall.Advance(time.Minute)
		r.inviteBatch(request)
		assert.Equal(t, file, r.batchFile(request.Key), "a reload changes nothing")
		assert.True(t, r.binds("oA", code))
		assert.True(t, r.binds("oB", held))
		assert.Equal(t, file[1:], r.batchFile(request.Key))

		entries, err := model.Find[model.AuditEntry](db.Read(t.Context()))
		require.NoError(t, err)
		assert.Contains(t, fmt.Sprint(entries), access.InviteClients.Name)
		assert.Contains(t, fmt.Sprint(entries), access.ExportInvitations.Name)
		assert.NotContains(t, fmt.Sprint(entries), string(request.Key))
	})
}

func TestALostBatchIsReplacedAlone(t *testing.T) {
	t.Parallel()
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		r := newRig(t, db)
		r.addClients(4)
		held, lost := r.code("c_000003"), NewBatchKey()
		r.inviteBatch(BatchRequest{Key: lost, CustomerIDs: []string{"c_000000", "c_000001", "c_000001", "nobody"}})
		old := r.batchFile(lost)
		batches, err := r.Batches(t.Context())
		require.NoError(t, err)
		require.Len(t, batches, 1)
		assert.Equal(t, 2, batches[0].Unused)

		again := BatchRequest{Key: NewBatchKey(), All: true, Filter: UnboundFilter{Batch: batches[0].ID}, Replace: true, SeenAt: r.now()}
		assert.Equal(t, 2, r.inviteBatch(again).Invited)
		assert.False(t, r.binds("oA", old[0][4]))
		assert.True(t, r.binds("oA", r.batchFile(again.Key)[0][4]))
		_, err = r.ExportBatch(t.Context(), inviter, lost, sheet.CSV)
		assert.True(t, fault.NotFound.Is(err))

		stale := BatchRequest{Key: NewBatchKey(), CustomerIDs: []string{"c_000002"}, Replace: true, SeenAt: r.now()}
		r.wall.Advance(time.Second)
		newer := r.code("c_000002")
		assert.Equal(t, BatchResult{Kept: 1}, r.inviteBatch(stale), "a code that the page never showed is not replaced")
		assert.True(t, r.binds("oB", newer))
		assert.True(t, r.binds("oC", held))

		for _, bad := range []BatchRequest{{Key: "guessable", All: true}, {Key: lost}, {Key: lost, All: true, Lifetime: "1000h"}} {
			_, err := r.InviteBatch(t.Context(), inviter, bad)
			assert.True(t, fault.Invalid.Is(err), "%+v", bad)
		}
	})
}

// BenchmarkInviteBatch invites 100,000 clients who have just been imported.
func BenchmarkInviteBatch(b *testing.B) {
	const clients = 100_000
	for _, dialect := range []model.Dialect{model.SQLite, model.Postgres, model.MySQL} {
		b.Run(string(dialect), func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				db, err := model.Open(b.Context(), modeltest.Address(b, dialect), b.TempDir())
				require.NoError(b, err)
				b.Cleanup(func() { require.NoError(b, db.Close()) })
				r := newRig(b, db)
				r.addClients(clients)
				b.StartTimer()
				require.Equal(b, clients, r.inviteBatch(BatchRequest{Key: NewBatchKey(), All: true}).Invited)
			}
		})
	}
}
