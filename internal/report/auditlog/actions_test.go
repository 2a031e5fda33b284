package auditlog

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/platform/collect"
)

func TestEveryLoggedActionHasWords(t *testing.T) {
	source, err := os.ReadFile("../../access/actions.go")
	require.NoError(t, err)
	declared := regexp.MustCompile(`Action\{Name: "([^"]+)"`).FindAllStringSubmatch(string(source), -1)
	assert.ElementsMatch(t,
		collect.Map(declared, func(match []string) string { return match[1] }),
		collect.Map(Actions(), func(a Action) string { return a.Code }),
		"give each logged action a line in actions.go")
}
