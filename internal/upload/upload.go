// Package upload keeps a user's file in SQL until a job has dealt with it, so that any replica can run
// that job. A file is written and read a chunk at a time, and its size does not decide the memory used.
package upload

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

const (
	// Lifetime is how long a file is kept, unless it is deleted first. Package retention then prunes it.
	Lifetime = 24 * time.Hour
	// DeleteBatch is how many chunks one transaction deletes. SQLite overwrites them, while callbacks wait.
	DeleteBatch = 8

	// chunkSize fits the smallest packet that MySQL allows by default, even with every byte escaped.
	chunkSize     = 256 << 10
	maxNameLength = 255 // characters
	// stemLength is how much of a file's id also starts the ids of what is made from it.
	stemLength = 20
)

// ErrGone is the fault for a file that was deleted, has expired or never existed.
var ErrGone = fault.NotFound.New("upload_gone", "", "the uploaded file is no longer kept: upload it again")

// ErrStorage is wrapped by an error of Save that is the database's, and not the content's.
var ErrStorage = errors.New("the upload could not be stored")

// Store keeps files. It is safe for concurrent use.
type Store struct {
	DB   *model.DB
	Wall clock.Clock
}

// File describes a stored file.
type File struct {
	ID string
	// Name is what its sender called it. It may be personal data.
	Name string
	Size int64
	// SHA256 is in hexadecimal.
	SHA256    string
	ExpiresAt time.Time
}

// Save stores content of up to maxBytes. After an error nothing of it is kept.
func (s Store) Save(ctx context.Context, name string, content io.Reader, maxBytes int64) (File, error) {
	expiry := model.MillisOf(s.Wall.Now().Add(Lifetime))
	row := model.Upload{ID: model.NewID(), Name: model.Storable(name, maxNameLength), ExpiresAt: expiry}
	return s.save(ctx, row, content, maxBytes)
}

// SaveDerived stores something that was made from a file. It expires with that file, and Purge deletes it too.
func (s Store) SaveDerived(ctx context.Context, source File, content io.Reader) (File, error) {
	row := model.Upload{ID: source.ID[:stemLength] + model.NewID()[stemLength:], ExpiresAt: model.MillisOf(source.ExpiresAt)}
	return s.save(ctx, row, content, math.MaxInt64)
}

func (s Store) save(ctx context.Context, row model.Upload, content io.Reader, maxBytes int64) (File, error) {
	err := s.saveChunks(ctx, &row, content, maxBytes)
	if err == nil {
		err = insert(ctx, &model.BulkWriter{DB: s.DB}, &row)
	}
	if err != nil {
		return File{}, errors.Join(err, s.Delete(context.WithoutCancel(ctx), row.ID))
	}
	return fileOf(row), nil
}

// saveChunks sets the row's size and checksum. It reads outside any transaction, since a sender may be slow.
func (s Store) saveChunks(ctx context.Context, row *model.Upload, content io.Reader, maxBytes int64) error {
	writer, hash := model.BulkWriter{DB: s.DB}, sha256.New()
	var buffer bytes.Buffer
	for number := int64(0); ; number++ {
		buffer.Reset()
		// ReadFull would not tell a short last chunk from a sender who was cut off.
		size, err := buffer.ReadFrom(io.LimitReader(content, chunkSize))
		switch row.Size += size; {
		case err != nil:
			return err
		case row.Size > maxBytes:
			return TooLarge(maxBytes)
		case size == 0:
			row.SHA256 = hex.EncodeToString(hash.Sum(nil))
			return nil
		}
		hash.Write(buffer.Bytes())
		chunk := model.UploadChunk{ID: chunkID(row.ID, number), ExpiresAt: row.ExpiresAt, Data: buffer.Bytes()}
		if err := insert(ctx, &writer, &chunk); err != nil {
			return err
		}
	}
}

func insert(ctx context.Context, writer *model.BulkWriter, record any) error {
	if err := writer.Write(ctx, func(tx *model.Tx) error { return tx.Create(record).Error }); err != nil {
		return fmt.Errorf("%w: %w", ErrStorage, err)
	}
	return nil
}

// TooLarge is the fault for a file of more than maxBytes, which is a whole number of MiB.
func TooLarge(maxBytes int64) error {
	return fault.Invalid.New("upload_too_large", "file", "the file is larger than %d MiB", maxBytes>>20)
}

// Find describes a file, or returns ErrGone.
func (s Store) Find(ctx context.Context, id string) (File, error) {
	if !model.IsID(id) {
		return File{}, ErrGone
	}
	row, err := model.First[model.Upload](s.DB.Read(ctx).Where("id = ? AND expires_at > ?", id, model.MillisOf(s.Wall.Now())))
	if err == nil && row.ID == "" {
		err = ErrGone
	}
	return fileOf(row), err
}

// Delete removes files in short transactions. An id that is empty or names nothing is passed over.
func (s Store) Delete(ctx context.Context, ids ...string) error {
	for _, id := range ids {
		if !model.IsID(id) {
			continue
		}
		if err := s.deletePrefixed(ctx, id); err != nil {
			return err
		}
	}
	return nil
}

// Purge is Delete for a file and all that was derived from it, even in part or by a process that then crashed.
func (s Store) Purge(ctx context.Context, id string) error {
	if !model.IsID(id) {
		return nil
	}
	return s.deletePrefixed(ctx, id[:stemLength])
}

// deletePrefixed deletes the files whose ids start with prefix, which is hexadecimal.
func (s Store) deletePrefixed(ctx context.Context, prefix string) error {
	writer := model.BulkWriter{DB: s.DB}
	err := writer.Write(ctx, func(tx *model.Tx) error { return tx.Delete(&model.Upload{}, "id LIKE ?", prefix+"%").Error })
	if err != nil {
		return err
	}
	stored := s.DB.Read(ctx).Model(&model.UploadChunk{}).Select("id")
	chunks, err := model.Find[string](stored.Where("id BETWEEN ? AND ?", prefix, prefix+"g"))
	if err != nil {
		return err
	}
	for some := range slices.Chunk(chunks, DeleteBatch) {
		err := writer.Write(ctx, func(tx *model.Tx) error { return tx.Delete(&model.UploadChunk{}, "id IN ?", some).Error })
		if err != nil {
			return err
		}
	}
	return nil
}

func chunkID(uploadID string, number int64) string { return fmt.Sprintf("%s:%08x", uploadID, number) }

func fileOf(row model.Upload) File {
	return File{ID: row.ID, Name: row.Name, Size: row.Size, SHA256: row.SHA256, ExpiresAt: row.ExpiresAt.Time()}
}
