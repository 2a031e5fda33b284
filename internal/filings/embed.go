package filings

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	openai "github.com/sashabaranov/go-openai"

	"wxadvisor/internal/clock"
	"wxadvisor/model"
)

const (
	// embedBatch is the most that some hosted endpoints accept.
	embedBatch = 10
	// embedBytes of a page fit a context of 2,048 tokens.
	embedBytes   = 4000
	batchTimeout = 2 * time.Minute
	queryTimeout = 3 * time.Second
	// restAfterFailure spares searches from waiting, each in turn, for a dead endpoint.
	restAfterFailure = 30 * time.Second
	cachedDocuments  = 512
	// neighbours is how many of the nearest pages gain from being near.
	neighbours = 50
)

// embedder turns text into unit vectors.
type embedder struct {
	client *openai.Client
	model  string
	wall   clock.Clock
	// restingUntil is in Unix milliseconds.
	restingUntil atomic.Int64
	// vectors holds those of wholly embedded versions, by page from 0.
	vectors *lru.Cache[string, [][]float32]

	// catchingUp is held by the background run, which ends with lifetime.
	catchingUp sync.Mutex
	lifetime   context.Context
	stop       context.CancelFunc
}

func newEmbedder(endpoint Embeddings, wall clock.Clock) *embedder {
	if endpoint.BaseURL == "" {
		return nil
	}
	config := openai.DefaultConfig(endpoint.APIKey)
	config.BaseURL = strings.TrimRight(endpoint.BaseURL, "/")
	vectors, _ := lru.New[string, [][]float32](cachedDocuments) // it fails only for a size below 1
	lifetime, stop := context.WithCancel(context.Background())
	return &embedder{client: openai.NewClientWithConfig(config), model: endpoint.Model, wall: wall, vectors: vectors, lifetime: lifetime, stop: stop}
}

func (e *embedder) embed(ctx context.Context, timeout time.Duration, texts []string) ([][]float32, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	response, err := e.client.CreateEmbeddings(ctx, openai.EmbeddingRequestStrings{Input: texts, Model: openai.EmbeddingModel(e.model)})
	if refusal, ok := errors.AsType[*openai.APIError](err); ok { // its message may quote the text
		return nil, fmt.Errorf("the embeddings endpoint answered HTTP %d for model %s", refusal.HTTPStatusCode, e.model)
	}
	if refusal, ok := errors.AsType[*openai.RequestError](err); ok {
		return nil, fmt.Errorf("the embeddings endpoint answered HTTP %d", refusal.HTTPStatusCode)
	}
	if err != nil {
		return nil, fmt.Errorf("the embeddings endpoint: %w", err)
	}
	if len(response.Data) != len(texts) {
		return nil, fmt.Errorf("the embeddings endpoint gave %d vectors for %d texts", len(response.Data), len(texts))
	}
	slices.SortStableFunc(response.Data, func(a, b openai.Embedding) int { return cmp.Compare(a.Index, b.Index) })
	vectors := make([][]float32, len(texts))
	for i, item := range response.Data {
		if len(item.Embedding) == 0 {
			return nil, errors.New("the embeddings endpoint gave an empty vector")
		}
		length := float32(cmp.Or(math.Sqrt(dot(item.Embedding, item.Embedding)), 1))
		for _, x := range item.Embedding {
			vectors[i] = append(vectors[i], x/length)
		}
	}
	return vectors, nil
}

func dot(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}

// Embed gives a vector to every page that has none from the configured model,
// and drops other models' vectors. It resumes where an earlier call stopped,
// calls report after each batch, and does nothing without an endpoint.
func (l *Library) Embed(ctx context.Context, report func(done, total int)) error {
	if l.embedder == nil {
		return nil
	}
	known, err := l.catalogue(ctx)
	if err != nil {
		return err
	}
	done, total := 0, 0
	for _, filing := range known.filings {
		total += filing.Pages
	}
	for _, filing := range known.filings {
		if err := l.embedFiling(ctx, filing, func(page int) { report(done+page, total) }); err != nil {
			return fmt.Errorf("embedding %s: %w", filing.Name, err)
		}
		done += filing.Pages
	}
	return nil
}

func (l *Library) embedFiling(ctx context.Context, filing model.Filing, report func(page int)) error {
	var embedded int64 // pages are embedded in order, so these are the first
	err := l.db.Read(ctx).Model(&model.FilingVector{}).Where("version = ? AND model = ?", filing.Version, l.embedder.model).Count(&embedded).Error
	if err != nil || int(embedded) == filing.Pages {
		return err
	}
	pages, err := l.pagesOf(ctx, filing.Version)
	for start := int(embedded); err == nil && start < len(pages); start += embedBatch {
		var texts []string
		for _, page := range pages[start:min(start+embedBatch, len(pages))] {
			text := cmp.Or(strings.Join(strings.Fields(page), " "), "-") // endpoints refuse empty text
			texts = append(texts, strings.ToValidUTF8(text[:min(embedBytes, len(text))], ""))
		}
		var vectors [][]float32
		if vectors, err = l.embedder.embed(ctx, batchTimeout, texts); err == nil {
			err = l.storeVectors(ctx, filing.Version, start+1, vectors)
			report(start + len(texts))
		}
	}
	return err
}

func (l *Library) storeVectors(ctx context.Context, version string, first int, vectors [][]float32) error {
	records := make([]model.FilingVector, len(vectors))
	for i, vector := range vectors {
		packed, err := binary.Append(nil, binary.LittleEndian, vector)
		if err != nil {
			return err
		}
		records[i] = model.FilingVector{Version: version, Model: l.embedder.model, Page: first + i, Embedding: base64.StdEncoding.EncodeToString(packed)}
	}
	return l.db.Write(ctx, func(tx *model.Tx) error {
		var current []model.Filing
		if err := tx.ForUpdate().Where("version = ?", version).Find(&current).Error; err != nil || len(current) == 0 {
			return err
		}
		err := tx.Delete(&model.FilingVector{}, "version = ? AND model <> ? AND page BETWEEN ? AND ?", version, l.embedder.model, first, first+len(records)-1).Error
		if err == nil {
			_, err = tx.InsertMissing(records)
		}
		return err
	})
}
