package doctor

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/llm"
	"wxadvisor/internal/llm/llmtest"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/research/filings"
	"wxadvisor/internal/strategy"
	"wxadvisor/templates"
	"wxadvisor/wechat"
)

func expect(t *testing.T, got Finding, status Status, words string) {
	t.Helper()
	assert.Equal(t, status, got.Status, "%v", got)
	said := fault.List(got.Detail, cmp.Or(got.Mend, &fault.Text{}))
	assert.Contains(t, said.Message, words)
	if got.Mend != nil {
		assert.NotEqual(t, got.Mend.Message, got.Mend.In(fault.Chinese))
	}
}

func byName(t *testing.T, checks []Check) map[string]Finding {
	found := make(map[string]Finding)
	for _, result := range Run(t.Context(), checks) {
		found[result.Check] = result.Finding
	}
	return found
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestACheckThatHangsOrPanicsFailsAlone(t *testing.T) {
	found := byName(t, []Check{
		{Name: "hangs", Timeout: time.Millisecond, Run: func(context.Context) Finding { <-t.Context().Done(); return Finding{} }},
		{Name: "panics", Run: func(context.Context) Finding { panic("oops") }},
		Known("works", OK.Found(&fault.Text{Message: "fine"})),
	})
	expect(t, found["hangs"], Fail, "no answer within 1ms")
	expect(t, found["panics"], Fail, "oops")
	expect(t, found["works"], OK, "fine")
}

// accountAt is an account whose API gives answers by path, and otherwise a token and no menu.
func accountAt(t *testing.T, answers map[string]string) *Account {
	base := serve(t, func(w http.ResponseWriter, r *http.Request) {
		answer, scripted := answers[r.URL.Path]
		switch {
		case scripted:
		case r.URL.Path == "/cgi-bin/stable_token":
			answer = `{"access_token":"t","expires_in":7200}`
		default:
			answer = `{"errcode":46003}`
		}
		_, _ = io.WriteString(w, answer)
	})
	client, err := wechat.NewClient(wechat.ClientOptions{AppID: "wx1", AppSecret: "secret", BaseURL: base, Timeout: 15 * time.Second})
	require.NoError(t, err)
	return &Account{Client: client, TemplateID: "T", TemplateKeys: []string{"keyword1"}, DailyQuota: 1000, Menu: []wechat.Button{{Name: "复盘", Key: "K"}}}
}

func TestAllowListNamesTheAddressToAdd(t *testing.T) {
	// With a token service, the token comes and its first use is refused.
	for _, path := range []string{"/cgi-bin/stable_token", "/cgi-bin/menu/get"} {
		found := byName(t, accountAt(t, map[string]string{
			path: `{"errcode":40164,"errmsg":"invalid ip 203.0.113.7 ipv6 ::ffff:203.0.113.7, not in whitelist rid: 64b7c3a1"}`,
		}).Checks())
		expect(t, found["allow-list"], Fail, "Add 203.0.113.7 to")
		expect(t, found["credentials"], Skipped, "")
		expect(t, found["quota"], Skipped, "")
	}
}

func TestAccountAnswers(t *testing.T) {
	const quota, list, menu = "/cgi-bin/openapi/quota/get", "/cgi-bin/template/get_all_private_template", "/cgi-bin/menu/get"
	for _, c := range []struct {
		path, answer, check string
		status              Status
		words               string
	}{
		{quota, `{"quota":{"daily_limit":1000,"used":1000}}`, "quota", Fail, "spent"},
		{quota, `{"quota":{"daily_limit":1000,"used":950}}`, "quota", Warn, "only 50"},
		{quota, `{"quota":{"daily_limit":5000,"used":950}}`, "quota", OK, "4050"},
		{quota, `{}`, "quota", Warn, "unreadable"},
		{list, `{"template_list":[{"template_id":"T","content":"{{first.DATA}}\n内容:{{keyword1.DATA}}\n{{remark.DATA}}"}]}`, "template", OK, "keyword1"},
		{list, `{"template_list":[]}`, "template", Fail, "add one"},
		{list, `{"errcode":48001}`, "template", Fail, "verified service account"},
		{list, `{"errcode":40164}`, "template", Fail, "IP白名单"},
		{menu, `{"errcode":48001}`, "credentials", OK, ""},
		{menu, `{"errcode":40001}`, "credentials", Fail, "wechat.app_secret"},
		{menu, `{"menu":{"button":[{"type":"miniprogram","name":"开户","sub_button":[]}]}}`, "menu", Warn, "also has 开户 (miniprogram)"},
	} {
		expect(t, byName(t, accountAt(t, map[string]string{c.path: c.answer}).Checks())[c.check], c.status, c.words)
	}
}

func TestCallbackTellsServersApart(t *testing.T) {
	for _, mode := range []wechat.Mode{wechat.Plain, wechat.Compatible, wechat.Safe} {
		receiver, err := wechat.NewReceiver(wechat.ReceiverOptions{
			AppID: "wx1", Token: "token", AESKey: "abcdefghijklmnopqrstuvwxyz0123456789ABCDEFG", Mode: mode, AccountID: "gh_1",
		})
		require.NoError(t, err)
		ours := func(w http.ResponseWriter, r *http.Request) {
			answer, err := receiver.Verify(r.URL.Query())
			if r.Method == http.MethodPost {
				body, _ := io.ReadAll(r.Body)
				answer = "success"
				_, err = receiver.Open(r.URL.Query(), body)
			}
			if err != nil {
				w.WriteHeader(http.StatusForbidden)
				answer = err.Error()
			}
			_, _ = io.WriteString(w, answer)
		}
		check := func(address string, idle bool) Finding {
			return Callback{URL: address, Receiver: receiver, IsIdle: func(context.Context) bool { return idle }}.Check(t.Context())
		}
		status := func(code int) string {
			return serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) })
		}
		expect(t, check(serve(t, ours), false), OK, "")
		expect(t, check(status(http.StatusOK), true), Fail, "some other server")
		expect(t, check(status(http.StatusForbidden), false), Fail, "some other server")
		expect(t, check(status(http.StatusMovedPermanently), false), Fail, "redirects")
		expect(t, check(status(http.StatusBadGateway), false), Fail, "unreachable")
		expect(t, check(status(http.StatusBadGateway), true), Warn, "not running")
		expect(t, check(serve(t, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.WriteString(w, r.FormValue("echostr"))
		}), false), Fail, "unsigned")
		expect(t, check(serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost {
				w.WriteHeader(http.StatusMethodNotAllowed)
				return
			}
			ours(w, r)
		}), false), Fail, "pass POST")

		selfSigned := httptest.NewTLSServer(http.HandlerFunc(ours))
		expect(t, check(selfSigned.URL, true), Fail, "certificate")
		selfSigned.Close()
	}
}

func TestModelChecks(t *testing.T) {
	server := llmtest.New(t)
	client, err := llm.New(llm.Options{BaseURL: server.URL, Model: "scripted"})
	require.NoError(t, err)
	files, err := templates.Open("")
	require.NoError(t, err)
	engine, err := strategy.NewLLMEngine(client, files, 0)
	require.NoError(t, err)

	answers := func(reply llmtest.Reply) Finding {
		server.Queue(reply)
		return Engine(t.Context(), engine, ModelMends)
	}
	expect(t, answers(llmtest.Reply{Content: "```json\n" + llmtest.Answer("510300") + "\n```"}), Warn, "leaves some out")
	expect(t, answers(llmtest.Reply{Content: "今日宜观望"}), Fail, "does not answer in JSON")
	expect(t, answers(llmtest.Reply{Content: `{"summary":`, FinishReason: "length"}), Fail, "llm.max_tokens")
	expect(t, answers(llmtest.Reply{Content: llmtest.Answer("159915")}), Fail, "lacks an action")
	expect(t, answers(llmtest.Reply{Status: http.StatusUnauthorized}), Fail, "llm.api_key")

	calls := func(replies ...llmtest.Reply) Finding {
		server.Queue(replies...)
		return ToolCalls(t.Context(), client)
	}
	call := llmtest.Calling("get_quote", `{"code":"510300"}`)
	expect(t, calls(call, llmtest.Reply{Content: "4"}), OK, "")
	expect(t, calls(call, llmtest.Reply{Status: http.StatusBadRequest}), Warn, "does not take the result")
	expect(t, calls(llmtest.Calling("get_quote", `{"code":`)), Warn, "not JSON")
	expect(t, calls(llmtest.Reply{Content: "get_quote(510300)"}), Warn, "in words")
	expect(t, calls(llmtest.Reply{Status: http.StatusBadRequest}, llmtest.Reply{Content: "4"}), Warn, "vLLM")
	refused := llmtest.Reply{Status: http.StatusUnauthorized}
	expect(t, calls(refused, refused), Skipped, "the API key was refused")

	assert.Len(t, server.Calls()[0].Codes, strategy.MaxBatch)
	server.Follow(llmtest.OpenAIReasoning, llmtest.Thinks(5000))
	expect(t, Engine(t.Context(), engine, ModelMends), OK, "")
	server.Follow(llmtest.Thinks(1e6))
	expect(t, Engine(t.Context(), engine, ModelMends), Fail, "ran out of tokens")
}

func TestEmbeddingsAreTriedWithFullPages(t *testing.T) {
	taking := func(tokens int) Finding {
		host := &llmtest.Embeddings{MaxTokens: tokens, MaxBatch: 4, Status: http.StatusRequestEntityTooLarge}
		return Embeddings(t.Context(), filings.Embeddings{BaseURL: host.Start(t), Model: "m"})
	}
	expect(t, taking(512), OK, "2 dimensions")
	expect(t, taking(10), Fail, "HTTP 413")
	expect(t, Embeddings(t.Context(), filings.Embeddings{}), Skipped, "")
}

type redisState struct {
	err     error
	replica bool
	policy  string
}

func (r redisState) Ping(context.Context) error            { return r.err }
func (r redisState) IsReplica(context.Context) bool        { return r.replica }
func (r redisState) EvictionPolicy(context.Context) string { return r.policy }

func TestRedisVerdicts(t *testing.T) {
	expect(t, Redis(t.Context(), redisState{policy: "noeviction"}), OK, "")
	expect(t, Redis(t.Context(), redisState{policy: "allkeys-lru"}), Warn, "allkeys-lru")
	expect(t, Redis(t.Context(), redisState{}), Warn, "neither INFO nor CONFIG")
	expect(t, Redis(t.Context(), redisState{replica: true}), Fail, "primary")
	expect(t, Redis(t.Context(), redisState{err: errors.New("NOAUTH")}), Fail, "NOAUTH")
}
