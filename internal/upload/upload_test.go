package upload

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

func randomBytes(size int) []byte {
	content := make([]byte, size)
	_, _ = rand.Read(content)
	return content
}

func storedChunks(t *testing.T, db *model.DB) int {
	n, err := model.Count(db.Read(t.Context()).Model(&model.UploadChunk{}))
	require.NoError(t, err)
	return n
}

func TestAFileComesBackAsItWasSaved(t *testing.T) {
	t.Parallel()
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		store := Store{DB: db, Wall: clock.Wall{}}
		for _, size := range []int{0, 1, chunkSize, 2*chunkSize + 1} {
			content := randomBytes(size)
			saved, err := store.Save(t.Context(), "客户\x00.csv", iotest.HalfReader(bytes.NewReader(content)), int64(size))
			require.NoError(t, err)
			assert.Equal(t, "客户.csv", saved.Name)
			assert.EqualValues(t, size, saved.Size)
			assert.Equal(t, fmt.Sprintf("%x", sha256.Sum256(content)), saved.SHA256)
			found, err := store.Find(t.Context(), saved.ID)
			require.NoError(t, err)
			assert.Equal(t, saved, found)

			opened, err := store.Open(t.Context(), saved.ID)
			require.NoError(t, err)
			read, err := io.ReadAll(opened)
			require.NoError(t, err)
			assert.True(t, bytes.Equal(content, read), size)
			if size > chunkSize {
				across := make([]byte, 10)
				_, err = opened.ReadAt(across, chunkSize-5)
				require.NoError(t, err)
				assert.Equal(t, content[chunkSize-5:chunkSize+5], across)
			}
		}
	})
}

func TestNothingIsKeptOfAFileThatIsTooLargeOrCutOff(t *testing.T) {
	t.Parallel()
	store := Store{DB: modeltest.Open(t), Wall: clock.Wall{}}
	_, err := store.Save(t.Context(), "", bytes.NewReader(randomBytes(1<<20+1)), 1<<20)
	assert.True(t, fault.Invalid.Is(err))
	assert.ErrorContains(t, err, "1 MiB")

	cutOff := io.MultiReader(bytes.NewReader(randomBytes(chunkSize+1)), iotest.ErrReader(io.ErrUnexpectedEOF))
	_, err = store.Save(t.Context(), "", cutOff, 1<<20)
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
	assert.Zero(t, storedChunks(t, store.DB))
}

func TestADeletedOrExpiredFileIsGone(t *testing.T) {
	t.Parallel()
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		wall := clock.Frozen(time.Now())
		store := Store{DB: db, Wall: wall}
		deleted, err := store.Save(t.Context(), "", bytes.NewReader(randomBytes((DeleteBatch+1)*chunkSize)), 8<<20)
		require.NoError(t, err)
		other, err := store.Save(t.Context(), "", bytes.NewReader(randomBytes(1)), 1)
		require.NoError(t, err)
		opened, err := store.Open(t.Context(), deleted.ID)
		require.NoError(t, err)

		require.NoError(t, store.Delete(t.Context(), "", deleted.ID, deleted.ID))
		assert.Equal(t, 1, storedChunks(t, db))
		_, err = io.ReadAll(opened)
		assert.ErrorIs(t, err, ErrGone, "a reader does not take it for the end")
		_, err = store.Open(t.Context(), deleted.ID)
		assert.ErrorIs(t, err, ErrGone)

		wall.Advance(Lifetime)
		_, err = store.Open(t.Context(), other.ID)
		assert.ErrorIs(t, err, ErrGone)
	})
}
