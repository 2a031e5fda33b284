package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// cpuSoFar is the processor time that a running process has used. It needs Linux.
func cpuSoFar(tb testing.TB, server *exec.Cmd) time.Duration {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", server.Process.Pid))
	if err != nil {
		tb.Skip("there is no /proc to read a process's processor time from")
	}
	// After the name in brackets, the 12th and 13th fields are user and system time, in hundredths of a second.
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	var user, system int64
	_, err = fmt.Sscan(fields[11]+" "+fields[12], &user, &system)
	require.NoError(tb, err)
	return time.Duration(user+system) * 10 * time.Millisecond
}

// BenchmarkIdle measures the share of one core that a server uses once it has answered a tap and has nothing to do.
func BenchmarkIdle(b *testing.B) {
	const settle, watch = 5 * time.Second, 30 * time.Second
	d := newDesk(b, setup{settings: []string{"LOG__LEVEL=warn"}})
	server := d.spawn("")
	d.tap(d.follower("oFirst"), closing)
	time.Sleep(settle)
	before, start := cpuSoFar(b, server), time.Now()
	time.Sleep(watch)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(100*(cpuSoFar(b, server)-before).Seconds()/time.Since(start).Seconds(), "%-of-a-core")
}
