package wechat

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"wxadvisor/internal/platform/fault"
)

func TestEveryErrcodeHasItsMeaningInChinese(t *testing.T) {
	meanings := map[string]bool{}
	for code := -1; code < 100_000; code++ {
		meanings[Meaning(code)] = true
	}
	for meaning := range meanings {
		assert.NotEqual(t, meaning, fault.Chinese.Reword(meaning), "give it a line in causes.yaml")
	}
}
