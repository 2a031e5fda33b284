package logging_test

import (
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"wxadvisor/internal/logging"
)

func TestSecretsNeverReachTheLog(t *testing.T) {
	for _, asJSON := range []bool{false, true} {
		var out strings.Builder
		log := logging.New(&out, slog.LevelInfo, asJSON, logging.NewRedactor("s3cr3t/value", "token"))

		log.With("bound", "s3cr3t/value").ErrorContext(logging.WithTrace(t.Context(), "event:1"),
			"the token s3cr3t/value failed",
			"error", errors.New(`Post "http://127.0.0.1/send?access_token=s3cr3tA&x=1": EOF`),
			"list", []string{"s3cr3t%2Fvalue", "postgres://app:s3cr3tB@db/wx", "Bearer s3cr3tCCCC", "/open-apis/bot/v2/hook/s3cr3tD"},
			"count", 3)

		assert.NotContains(t, out.String(), "s3cr3t")
		assert.Contains(t, out.String(), "the token [redacted] failed")
		assert.Contains(t, out.String(), "x=1")
		assert.Contains(t, out.String(), "event:1")
	}
}
