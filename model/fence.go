package model

import (
	"context"
	"fmt"
	"math/rand/v2"
)

// fenceRows is how many transactions can be inside a Fence at once.
const fenceRows = 16

// Fence is the name of a set of locks by which anyone can wait for some transactions, on every replica.
type Fence string

func (f Fence) row(n int) State[struct{}] { return State[struct{}](fmt.Sprint(f, ":", n)) }

// Enter makes Await wait until tx has ended.
func (f Fence) Enter(tx *Tx) error {
	if tx.dialect == SQLite { // one writer at a time
		return nil
	}
	return f.row(rand.IntN(fenceRows)).hold(tx)
}

// Await returns once every transaction that had entered has committed or rolled back.
// The caller must have committed a write of its own since they began.
func (f Fence) Await(ctx context.Context, db *DB) (err error) {
	for n := 0; n < fenceRows && err == nil && db.dialect != SQLite; n++ {
		err = db.Write(ctx, f.row(n).hold)
	}
	return err
}
