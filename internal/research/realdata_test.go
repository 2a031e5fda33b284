package research

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/research/facts"
	"wxadvisor/internal/research/filings/mark"
	"wxadvisor/internal/research/verify"
	"wxadvisor/internal/sim/testenv"
)

// Every extracted amount is drafted truly, and then with a wrong year, sign and name. The risk
// passages, which other code finds, are quoted.
func TestDraftsOnRealFilings(t *testing.T) {
	var figures, planted, quotes, quoted int
	for _, folder := range []string{testenv.Data(t, "filings", "us-10k"), testenv.Data(t, "filings", "zh", "docs")} {
		files, err := filepath.Glob(filepath.Join(folder, "*.txt"))
		require.NoError(t, err)
		for _, file := range files {
			content, err := os.ReadFile(file)
			require.NoError(t, err)
			pages := strings.Split(string(content), "\f")
			statements := facts.Extract("A", pages)
			source := verify.NewSource(verify.Filings{
				Documents: []string{"A"}, Statements: statements, Pages: map[string][]string{"A": pages},
				MayQuote: func(sentence string) bool { return mayQuote("A", sentence) },
			})
			isKept := func(draft string) bool { return len(readDraft(draft, source).Blocks) > 0 }
			for i, f := range statements.Figures {
				cited := []mark.Excerpt{{Text: f.Printed, Line: f.Line}}
				assert.Len(t, markedOn(pages[f.Page-1], cited), 1, "%s %s", file, f.Metric)
				year, err := strconv.Atoi(f.Period[max(0, len(f.Period)-4):])
				if err != nil || f.Prior == nil || math.Abs(f.Value) < 1e6 {
					continue
				}
				drafted := func(value float64) bool {
					return isKept(fmt.Sprintf("%d年%s为%.2f万 [A p.%d]。", year, verify.Name(f.Metric), value/1e4, f.Page))
				}
				figures++
				assert.True(t, drafted(f.Value), "%s %s", file, f.Metric)
				other := statements.Figures[(i+1)%len(statements.Figures)]
				for _, wrong := range []float64{f.Prior.Value, -f.Value, other.Value} {
					if wrong != f.Value {
						planted++
						assert.False(t, drafted(wrong), "%s %s %v", file, f.Metric, wrong)
					}
				}
			}
			for _, flag := range facts.Risks("A", pages) {
				quotes++
				p := flag.Passages[0]
				assert.NotEmpty(t, markedOn(pages[p.Page-1], []mark.Excerpt{{Text: plainText(p.Text)}}), "%s %s", file, p.Text)
				if isKept(fmt.Sprintf("「%.40s」 [A p.%d]", p.Text, p.Page)) {
					quoted++
				}
			}
		}
	}
	t.Logf("%d true figures, %d false ones; %d of %d risk passages could be quoted", figures, planted, quoted, quotes)
	assert.Greater(t, figures, 100)
	assert.Greater(t, quoted, quotes*9/10)
}
