package research

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/research/verify"
)

func TestEachTableHasItsOwnHeading(t *testing.T) {
	evidence := verify.NewEvidence(func(verify.Citation) string { return "(In millions) $" })
	require.NoError(t, evidence.Add([]byte(`{"doc":"A","page":1,"text":"Sales 48,215"}`)))
	report := Report{Blocks: readDraft("|项目|亿美元|出处|\n|-|-|-|\n|营收|482.15|[A p.1]|\n\n"+
		"|项目|百万美元|出处|\n|-|-|-|\n|营收|48,215|[A p.1]|", evidence)}
	assert.Len(t, report.Blocks, 2)
	assert.Equal(t, 2, report.Verified())
}
