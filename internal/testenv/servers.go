package testenv

import (
	"net"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

// Redis returns the address in WXADVISOR_TEST_REDIS. Tests share that server,
// so they must not flush it.
func Redis(tb testing.TB) string {
	tb.Helper()
	address := os.Getenv("WXADVISOR_TEST_REDIS")
	if address == "" {
		tb.Skip("WXADVISOR_TEST_REDIS is not set: skipping a test on a real Redis")
	}
	return address
}

// Listen returns a listener on a free loopback port.
func Listen(tb testing.TB) net.Listener {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(tb, err)
	tb.Cleanup(func() { _ = listener.Close() })
	return listener
}
