package model_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/model"
)

func TestSQLiteOverwritesWhatIsDeleted(t *testing.T) {
	t.Parallel()
	dir, details := t.TempDir(), model.ClientDetails{CustomerID: "u_1", Phone: "13800000001"}
	isInFileAfter := func(change func(*model.Tx) error) bool {
		db, err := model.Open(t.Context(), "", dir)
		require.NoError(t, err)
		require.NoError(t, db.Write(t.Context(), change))
		require.NoError(t, db.Close())
		file, err := os.ReadFile(filepath.Join(dir, model.SQLiteFile))
		require.NoError(t, err)
		return bytes.Contains(file, []byte(details.Phone))
	}
	require.True(t, isInFileAfter(func(tx *model.Tx) error { return tx.Create(&details).Error }))
	assert.False(t, isInFileAfter(func(tx *model.Tx) error { return tx.Delete(&details).Error }))
}
