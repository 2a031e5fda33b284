package intent_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/inbox/intent"
	"wxadvisor/internal/market"
	"wxadvisor/internal/market/names"
	"wxadvisor/internal/sim/testenv"
)

// TestAccuracy logs each intent's recall and precision on recorded questions.
func TestAccuracy(t *testing.T) {
	const leastRecall = 0.85
	index := recordedIndex(t)
	questions, err := os.ReadFile(testenv.Data(t, "questions", "questions.jsonl"))
	require.NoError(t, err)
	labelled, read, right := map[intent.Kind]int{}, map[intent.Kind]int{}, map[intent.Kind]int{}
	for line := range bytes.Lines(questions) {
		var q struct {
			Text   string
			Intent intent.Kind
		}
		require.NoError(t, json.Unmarshal(line, &q))
		reading := intent.Read(q.Text, index.Scan(q.Text), "")
		got := label(reading)
		labelled[q.Intent]++
		read[got]++
		if got == q.Intent {
			right[got]++
		} else {
			t.Logf("%s read as %s, unclear %t: %s", q.Intent, reading.Kind, reading.Unclear, q.Text)
		}
	}
	for _, kind := range []intent.Kind{
		intent.Instrument, intent.Market, intent.Portfolio, intent.OptOut, intent.Human, intent.Other,
	} {
		t.Logf("%-10s recall %d/%d, precision %d/%d", kind, right[kind], labelled[kind], right[kind], read[kind])
		assert.GreaterOrEqual(t, float64(right[kind])/float64(labelled[kind]), leastRecall, kind)
	}
	assert.Equal(t, right[intent.OptOut], read[intent.OptOut], "nobody is opted out by mistake")
}

// label gives a reading one of the recordings' six labels. A MaybeOptOut stays as it is, and so is always a miss.
func label(r intent.Reading) intent.Kind {
	switch {
	case r.Kind != intent.Filing && r.Kind != intent.Promise && r.Kind != intent.Why:
		return r.Kind
	case len(r.Mentions) > 0:
		return intent.Instrument
	}
	return intent.Other
}

func recordedIndex(t *testing.T) *names.Index {
	t.Helper()
	file, err := os.ReadFile(testenv.Data(t, "questions", "names.csv"))
	require.NoError(t, err)
	rows, err := csv.NewReader(bytes.NewReader(file)).ReadAll()
	require.NoError(t, err)
	var instruments []market.Instrument
	for _, row := range rows[1:] {
		instruments = append(instruments, market.Instrument{Symbol: market.Symbol(row[0]), Name: row[1]})
	}
	return names.NewIndex(instruments)
}
