package portfolio

import (
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

func TestBooksReadTogetherStayApart(t *testing.T) {
	const people = 60
	db := modeltest.Open(t)
	var rows []model.Holding
	for n := range people {
		rows = append(rows, model.Holding{Owner: fmt.Sprint("o", n), Symbol: "sh510300", Quantity: fmt.Sprint(n + 1)})
	}
	require.NoError(t, db.Write(t.Context(), func(tx *model.Tx) error { return tx.Create(rows).Error }))

	store := NewStore(db, nil, clock.Wall{})
	var readers sync.WaitGroup
	for _, row := range rows {
		readers.Go(func() {
			book, err := store.Book(t.Context(), row.Owner)
			if assert.NoError(t, err) && assert.Len(t, book.Positions, 1) {
				assert.Equal(t, row.Quantity, book.Positions[0].Quantity.String())
			}
		})
		readers.Go(func() {
			_, err := store.Book(t.Context(), "not an id")
			assert.True(t, fault.Invalid.Is(err), "a bad id fails its own caller only")
		})
	}
	readers.Wait()
}
