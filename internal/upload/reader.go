package upload

import (
	"context"
	"io"
	"sync"

	"wxadvisor/model"
)

// Open returns a file's content, which can be read until ctx ends and needs no closing. Opening and
// reading fail with ErrGone once the file is deleted. Each jump to another 256 KiB costs a query.
func (s Store) Open(ctx context.Context, id string) (*io.SectionReader, error) {
	file, err := s.Find(ctx, id)
	if err != nil {
		return nil, err
	}
	return io.NewSectionReader(&chunks{ctx: ctx, db: s.DB, uploadID: id}, 0, file.Size), nil
}

// chunks reads a file through the chunk that it fetched last.
type chunks struct {
	ctx      context.Context
	db       *model.DB
	uploadID string

	mu   sync.Mutex
	last model.UploadChunk
}

// ReadAt is only asked for bytes within the file.
func (c *chunks) ReadAt(p []byte, offset int64) (n int, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for n < len(p) {
		at := offset + int64(n)
		if id := chunkID(c.uploadID, at/chunkSize); c.last.ID != id {
			if c.last, err = model.First[model.UploadChunk](c.db.Read(c.ctx).Where("id = ?", id)); err != nil {
				return n, err
			}
		}
		if int64(len(c.last.Data)) <= at%chunkSize {
			return n, ErrGone
		}
		n += copy(p[n:], c.last.Data[at%chunkSize:])
	}
	return n, nil
}
