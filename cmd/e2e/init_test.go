package e2e

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/configs"
	"wxadvisor/internal/platform/clock"
)

func initAt(t *testing.T, path string, flags ...string) result {
	return runCommand(t, "", nil, clock.Wall{}, append([]string{"init", "--config", path}, flags...)...)
}

func TestInitWritesAConfigurationThatLoads(t *testing.T) {
	t.Parallel()
	const firm = `示例: "投顾" #1 \ {{.}}`
	dir := t.TempDir()
	path := filepath.Join(dir, "config.yaml")
	got := initAt(t, path, "--app-id", "wx0123456789abcdef", "--public-url", "https://wx.example.com/", "--firm", firm, "--template-id", "007")
	require.Zero(t, got.status, got.stderr)
	assert.Contains(t, got.stdout, "Fill in wechat.app_secret.")
	assert.Regexp(t, `(?s)wxadvisor doctor.*wxadvisor serve.*account import.*callback is ok.*https://wx\.example\.com/wechat.*wxadvisor menu push.*wxadvisor rehearse`,
		got.stdout, "what followers would notice comes after the checks")

	config, err := configs.Load(path, []string{"WXADVISOR_WECHAT__APP_SECRET=" + testSecret})
	require.NoError(t, err)
	require.NoError(t, config.RequireAccount())
	assert.Equal(t, firm, config.Firm.Name)
	assert.Equal(t, []string{"eastmoney"}, config.Market.NewsSources)
	assert.Equal(t, "007", config.WeChat.Templates.Strategy.ID)
	assert.Equal(t, filepath.Join(dir, "data"), config.DataDir)
	assert.Regexp(t, `^[A-Za-z0-9]{16,32}$`, config.WeChat.Token)
	assert.Regexp(t, `^[A-Za-z0-9]{43}$`, config.WeChat.AESKey)
	_, err = base64.RawStdEncoding.Strict().DecodeString(config.WeChat.AESKey)
	require.NoError(t, err)
	info, err := os.Stat(path)
	require.NoError(t, err)
	if runtime.GOOS != "windows" {
		assert.EqualValues(t, 0o600, info.Mode().Perm())
	}

	other := filepath.Join(dir, "other.yaml")
	printed := initAt(t, other, "--print")
	require.NoFileExists(t, other)
	require.NoError(t, os.WriteFile(other, []byte(printed.stdout), 0o600))
	_, err = configs.Load(other, nil)
	require.NoError(t, err, "it loads without any flag")
	for _, secret := range []string{config.WeChat.Token, config.WeChat.AESKey, config.APIKeys[0].Key, config.APIKeys[1].Key} {
		assert.NotContains(t, got.stdout+got.stderr+printed.stdout, secret)
	}
}

func TestInitNeverReplacesAFileOrLeavesOneHalfMade(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	path := filepath.Join(dir, "config.yaml")
	assert.Contains(t, initAt(t, path, "--public-url", "wx.example.com").stderr, "public_url must be a URL")
	assert.Equal(t, 1, initAt(t, filepath.Join(dir, "missing", "config.yaml")).status)
	require.NoFileExists(t, path)

	var racers sync.WaitGroup
	var winners atomic.Int32
	for range 4 {
		racers.Go(func() {
			if initAt(t, path).status == 0 {
				winners.Add(1)
			}
		})
	}
	racers.Wait()
	assert.EqualValues(t, 1, winners.Load())

	require.NoError(t, os.WriteFile(path, []byte("not: [yaml"), 0o600))
	assert.Contains(t, initAt(t, path).stderr, "exists")
	kept, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "not: [yaml", string(kept))
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, entries, 1)
}
