package filings

import (
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	openai "github.com/sashabaranov/go-openai"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/internal/llm/llmtest"
	"wxadvisor/model"
	"wxadvisor/model/modeltest"
)

func TestSemanticSearch(t *testing.T) {
	modeltest.Each(t, func(t *testing.T, db *model.DB) {
		var requests, failFrom atomic.Int64
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			var request openai.EmbeddingRequestStrings
			assert.NoError(t, json.NewDecoder(r.Body).Decode(&request))
			assert.LessOrEqual(t, len(request.Input), 10)
			if requests.Add(1) >= failFrom.Load() {
				http.Error(w, "down", http.StatusBadGateway)
				return
			}
			var response openai.EmbeddingResponse
			for i, text := range request.Input {
				vector := []float32{1, 0}
				if strings.Contains(text, "lorries") || strings.Contains(text, "trucks") {
					vector = []float32{0, 3}
				}
				response.Data = append(response.Data, openai.Embedding{Index: i, Embedding: vector})
			}
			assert.NoError(t, json.NewEncoder(w).Encode(response))
		}))
		t.Cleanup(server.Close)
		using := func(name string) *Library {
			return open(t, Options{DB: db, Embeddings: Embeddings{BaseURL: server.URL, Model: name}})
		}
		library := using("first")
		require.NoError(t, library.IngestText(t.Context(), "ACME_2024_10K", strings.Repeat("filler\f", 24)+"We sell trucks."))

		failFrom.Store(2)
		require.ErrorContains(t, library.Embed(t.Context(), func(int, int) {}), "HTTP 502")
		failFrom.Store(1000)
		require.NoError(t, library.Embed(t.Context(), func(int, int) {}))
		assert.EqualValues(t, 4, requests.Load(), "it resumes after the batch that was stored")
		assert.Equal(t, 25, search(t, library, Query{Text: "lorries"})[0].Page)

		library = using("second")
		require.Eventually(t, func() bool {
			hits, err := library.Search(t.Context(), Query{Text: "lorries"})
			return err == nil && len(hits) == 1
		}, time.Minute, 100*time.Millisecond, "another model embeds the pages again")
		assert.EqualValues(t, 25, count(t, db, &model.FilingVector{}))

		failFrom.Store(0)
		before := requests.Load()
		assert.Len(t, search(t, library, Query{Text: "trucks"}), 1)
		assert.Empty(t, search(t, library, Query{Text: "lorries"}))
		assert.Equal(t, before+1, requests.Load(), "a dead endpoint is left alone for a while")

		require.NoError(t, library.Remove(t.Context(), access.System("test"), "ACME_2024_10K", ""))
		assert.Zero(t, count(t, db, &model.FilingVector{}))
	})
}

func TestTheEndOfALongPageIsFoundWhateverTheHostTakes(t *testing.T) {
	for name, host := range map[string]*llmtest.Embeddings{
		"512 tokens":         {MaxTokens: 512, MaxBatch: 32, Status: http.StatusRequestEntityTooLarge},
		"llama.cpp":          {MaxTokens: 256, MaxBatch: 32, Status: http.StatusInternalServerError},
		"small batches":      {MaxTokens: 128, MaxBatch: 4, Status: http.StatusBadRequest},
		"one text at a time": {MaxTokens: 512, MaxBatch: 1, Status: http.StatusUnprocessableEntity},
		"silent truncation":  {MaxTokens: 512, MaxBatch: 32},
	} {
		t.Run(name, func(t *testing.T) {
			host.Topic = []string{"卡车", "lorries"}
			library := open(t, Options{DB: modeltest.Open(t), Embeddings: Embeddings{BaseURL: host.Start(t), Model: "m"}})
			page := strings.Repeat("公司经营情况保持稳定。", 300)
			require.NoError(t, library.IngestText(t.Context(), "ACME_2024_10K", page+"\f"+page+"我们销售卡车。\f"+page))
			require.NoError(t, library.Embed(t.Context(), func(int, int) {}))
			hits := search(t, library, Query{Text: "lorries"})
			require.Len(t, hits, 1)
			assert.Equal(t, 2, hits[0].Page)

			refusals := host.Refusals.Load()
			require.NoError(t, library.IngestText(t.Context(), "ACME_2023_10K", page))
			require.NoError(t, library.Embed(t.Context(), func(int, int) {}))
			assert.Equal(t, refusals, host.Refusals.Load(), "the limits are remembered")
		})
	}
}

func TestPiecesKeepAllOfATextWithinTheLimit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	words := []string{"revenue", " ", "营业收入", "。", "1,234.5", "𠮷", "\n", "\xff"}
	for range 200 {
		var text strings.Builder
		text.WriteString("x")
		for range random.IntN(2000) {
			text.WriteString(words[random.IntN(len(words))])
		}
		limit := minPieceTokens + random.IntN(pieceTokens)
		pieces := splitForEmbedding(text.String(), limit)
		require.Equal(t, strings.Join(strings.Fields(text.String()), " "), strings.Join(pieces, ""))
		for _, piece := range pieces {
			require.NotEmpty(t, strings.TrimSpace(piece))
			require.LessOrEqual(t, estimateTokens(piece), float64(limit))
		}
	}
}
