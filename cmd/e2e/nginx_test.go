package e2e

import (
	"bufio"
	"context"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/internal/sim/testenv"
	"wxadvisor/model"
)

// nginx runs deploy/nginx.conf in front of a desk.
type nginx struct {
	desk     *desk
	url, dir string
	client   *http.Client
}

func (d *desk) behindNginx(program string) *nginx {
	// httptest lends its certificate, a client that trusts it, and a free port.
	lender, plain := httptest.NewTLSServer(nil), testenv.Listen(d)
	n := &nginx{desk: d, url: lender.URL, dir: d.TempDir(), client: lender.Client()}
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	require.NoError(d, err)
	example, err := os.ReadFile("../../deploy/nginx.conf")
	require.NoError(d, err)
	site := strings.NewReplacer(
		"127.0.0.1:8080", d.listener.Addr().String(), "listen 80", "listen "+plain.Addr().String(),
		"listen 443", "listen "+lender.Listener.Addr().String(), "/etc/ssl/wxadvisor", n.dir, "/var/log/nginx", n.dir,
	).Replace(string(example))
	for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		site += kind + "_temp_path " + kind + ";\n"
	}
	for name, content := range map[string][]byte{
		"fullchain.pem": pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}),
		"privkey.pem":   pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}),
		"nginx.conf":    fmt.Appendf(nil, "daemon off; master_process off; pid pid; error_log stderr; events {} http { access_log off;\n%s}", site),
	} {
		require.NoError(d, os.WriteFile(filepath.Join(n.dir, name), content, 0o600))
	}
	lender.Close()
	require.NoError(d, plain.Close())

	server := exec.Command(program, "-p", n.dir, "-c", "nginx.conf", "-e", "stderr")
	server.Stderr = d.logs
	require.NoError(d, server.Start())
	d.Cleanup(func() { kill(server) })
	d.eventually("nginx answers", func() bool {
		require.NotContains(d, d.logs.String(), "[emerg]")
		response, err := n.client.Get(n.url + "/readyz")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
	return n
}

func (n *nginx) request(ctx context.Context, method, path string, size int) *http.Request {
	request, err := http.NewRequestWithContext(ctx, method, n.url+path, strings.NewReader(strings.Repeat("x", size)))
	require.NoError(n.desk, err)
	request.Header.Set("Authorization", "Bearer "+testAPIKey)
	return request
}

// reaches reports whether the answer is the service's rather than nginx's own.
func (n *nginx) reaches(method, path string, size int) bool {
	response, err := n.client.Do(n.request(n.desk.Context(), method, path, size))
	if err != nil { // nginx may hang up on a body that it has refused
		return false
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(n.desk, err)
	return !strings.Contains(string(body), "<center>nginx</center>")
}

func TestNginxExample(t *testing.T) {
	t.Parallel()
	program, err := exec.LookPath("nginx")
	if err != nil {
		t.Skip("nginx is not installed")
	}
	d := newDesk(t, setup{})
	routes := d.everyRoute()
	n := d.serve().behindNginx(program)

	assert.False(t, n.reaches(http.MethodGet, "/metrics", 0))
	assert.False(t, n.reaches(http.MethodGet, "/%6detrics", 0))
	for path, limit := range map[string]int{"/wechat": 64 << 10, "/dify/retrieval": 64 << 10, "/mcp": 1 << 20} {
		assert.True(t, n.reaches(http.MethodPost, path, limit), path)
		assert.False(t, n.reaches(http.MethodPost, path, limit+1), path)
	}
	assert.True(t, n.reaches(http.MethodPost, "/api/v1/pushes", 8<<20))
	assert.True(t, n.reaches(http.MethodPost, "/api/v1/holdings/import", 9<<20))
	assert.True(t, n.reaches(http.MethodPost, "/console/imports/new/clients", 12<<20))

	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	stream, err := n.client.Do(n.request(ctx, http.MethodGet, "/sse", 0))
	require.NoError(t, err)
	defer stream.Body.Close()
	event, err := bufio.NewReader(stream.Body).ReadString('\n')
	require.NoError(t, err)
	assert.Contains(t, event, "endpoint", "the first event is not held back")

	link := strings.TrimPrefix(linkPattern.FindString(d.tap(d.follower("oA"), "STRATEGY_CLOSING").Text), d.url)
	require.Contains(t, link, "/s/")
	assert.True(t, n.reaches(http.MethodGet, link, 0))
	for _, route := range routes {
		if page, isPrivate := strings.CutSuffix(route.Path, ":token"); isPrivate {
			assert.False(t, n.reaches(http.MethodPost, page+"hunter2", 65<<10), "an error, which nginx would log")
		}
	}
	assert.True(t, n.reaches(http.MethodGet, "/console/setup?token=hunter2", 0))

	v := d.visitor()
	v.desk = &desk{TB: t, url: n.url}
	v.client.Transport = forwardedFor{addresses: "192.0.2.7", next: n.client.Transport}
	assert.Equal(t, "/console/overview", v.logIn(d.hire(access.Adviser), staffPassword).path)
	assert.EqualValues(t, 1, d.count(&model.AuditEntry{}, "detail = 'from 127.0.0.1'"), "a claimed address is dropped")

	accesses, err := os.ReadFile(filepath.Join(n.dir, "wxadvisor.log"))
	require.NoError(t, err)
	assert.Contains(t, string(accesses), `GET "/s/-" 200`)
	for _, private := range []string{link, "hunter2"} {
		assert.NotContains(t, string(accesses)+d.logs.String(), private)
	}
}
