package model_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

func TestFenceAwaitsATransactionThatHasEntered(t *testing.T) {
	const fence model.Fence = "test"
	for _, dialect := range []model.Dialect{model.Postgres, model.MySQL} {
		t.Run(string(dialect), func(t *testing.T) {
			db, err := model.Open(t.Context(), modeltest.Address(t, dialect), t.TempDir())
			require.NoError(t, err)
			defer db.Close()
			for _, name := range []string{"with its rows still to be made", "with its rows there"} {
				entered, awaited := make(chan struct{}), make(chan bool)
				go func() {
					<-entered
					assert.NoError(t, fence.Await(t.Context(), db))
					stored, err := model.Count(db.Read(t.Context()).Model(&model.Setting{}).Where("name = ?", name))
					awaited <- err == nil && stored == 1
				}()
				require.NoError(t, db.Write(t.Context(), func(tx *model.Tx) error {
					require.NoError(t, fence.Enter(tx))
					close(entered)
					time.Sleep(200 * time.Millisecond) // the database's own wait cannot be observed
					return tx.Create(&model.Setting{Name: name}).Error
				}))
				assert.True(t, <-awaited, name)
			}
		})
	}
}
