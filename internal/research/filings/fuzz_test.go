package filings

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/research/filings/lexicon"
)

// What is read from a name or a cover can be stored, so that no file is skipped for its own words.
func FuzzIdentify(f *testing.F) {
	f.Add("ACME_FY2024Q2_10-q", "FORM 10-K\nfiscal year ended 2024\nAcme Inc.\n(Exact name of registrant\nCommon ACME Nasdaq")
	f.Add("600519-2023-年报", "样例股份有限公司\n2023年年度报告\n公司代码：600519 公司简称：样例")
	f.Add("scan", "FORM 10-K")
	f.Fuzz(func(t *testing.T, name, text string) {
		if !isName(name) || !utf8.ValidString(text) {
			return
		}
		labels, aliases := identify(name, strings.Split(text, "\f"), Labels{})
		require.NoError(t, Labels{Year: labels.Year, Type: labels.Type}.validate())
		for _, alias := range aliases {
			require.NoError(t, Labels{Company: alias}.validate())
		}
	})
}

func FuzzPassage(f *testing.F) {
	f.Add("Revenue    1,234\n\n营业收入，", "revenue 营业收入", uint8(200))
	f.Add("㈱½ﬁ ㍿净\n利润", "株式 1 净利润", uint8(3))
	f.Fuzz(func(t *testing.T, part, question string, times uint8) {
		page := strings.Repeat(fmt.Sprintf("%.60s", strings.ToValidUTF8(part, "")), 1+int(times))
		matched := matchPage(page, lexicon.ParseQuestion(question, nil))
		require.Equal(t, len(matched.matches) > 0, matched.snippet().HasMatch())
		quoted := matched.passage()
		require.LessOrEqual(t, utf8.RuneCountInString(quoted), passageRunes)
		unspaced := func(text string) string { return strings.Join(strings.Fields(text), "") }
		require.Contains(t, unspaced(page), unspaced(quoted))
		require.Equal(t, unspaced(page) == "", unspaced(quoted) == "")
	})
}

func FuzzStoredVector(f *testing.F) {
	f.Add("AACAPwAAAMA=")
	f.Add("AACAPwA=")
	f.Fuzz(func(t *testing.T, stored string) {
		if vector, err := decodeVector(stored); err == nil {
			want, _ := base64.StdEncoding.DecodeString(stored)
			require.Equal(t, base64.StdEncoding.EncodeToString(want), encodeVector(vector))
		}
	})
}

func TestVectorsKeepTheirStoredForm(t *testing.T) {
	assert.Equal(t, "AACAPwAAAMA=", encodeVector([]float32{1, -2}))
}

func FuzzReadQuestions(f *testing.F) {
	f.Add("\ufeff" + `{"question": "q", "doc": "d", "pages": [1], "id": 7}` + "\r\n\n")
	f.Fuzz(func(t *testing.T, text string) {
		questions, err := ReadQuestions(strings.NewReader(text))
		require.NotEqual(t, err == nil, len(questions) == 0)
		for _, q := range questions {
			require.True(t, q.Line > 0 && q.Question != "" && q.Doc != "" && len(q.Pages) > 0, q)
		}
	})
}

func TestAnEndlessEmbeddingIsRefused(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, err := io.WriteString(w, `{"data": [{"embedding": [`)
		for more := strings.Repeat("0.123456789,", 4096); err == nil; {
			_, err = io.WriteString(w, more)
		}
	}))
	defer server.Close()
	embedder := newEmbedder(Embeddings{BaseURL: server.URL, Model: "m"}, clock.Wall{})
	defer embedder.close()
	_, err := embedder.embed(t.Context(), []string{"text"})
	assert.ErrorContains(t, err, "larger than 4 MiB")
}
