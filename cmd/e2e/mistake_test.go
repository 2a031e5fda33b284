package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMistakesAreWordedForTheCommandLine(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).subscribers(1).serve()
	push := d.startPush(broadcast)
	d.finished(push)
	for want, args := range map[string][]string{
		"none of its recipients failed on our side":                                  {"push", "retry", push},
		"there is no such push":                                                      {"push", "status", "absent"},
		"--type: must be one of closing, intraday, position_change, notice, morning": {"push", "--user", "u_1", "--type", "weekly"},
		"--msg-type: must be one of template, robot":                                 {"push", "--user", "u_1", "--msg-type", "fax"},
	} {
		assert.Contains(t, d.run(args...).stderr, "wxadvisor: "+want+"\n")
	}
}
