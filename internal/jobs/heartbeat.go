package jobs

import (
	"context"
	"time"

	"wxadvisor/model"
)

// BeatEvery is how often a process with workers should call Beat.
const BeatEvery = 3 * time.Second

type heartbeat struct {
	At time.Time `json:"at"`
}

const lastBeat model.State[heartbeat] = "workers_seen"

// Beat notes that workers are running.
func (s *Store) Beat(ctx context.Context) error {
	return s.db.Write(ctx, func(tx *model.Tx) error { return lastBeat.Save(tx, heartbeat{At: s.wall.Now()}) })
}

// HasWorkers reports whether any process has had workers in the last few seconds.
func (s *Store) HasWorkers(ctx context.Context) (bool, error) {
	beat, err := lastBeat.Read(s.db.Read(ctx))
	return s.wall.Now().Sub(beat.At) < 3*BeatEvery, err
}
