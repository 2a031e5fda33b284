package wechat

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRequestsOnTheWire(t *testing.T) {
	t.Parallel()
	api := newFakeAPI(t)
	require.NoError(t, api.SendReply(t.Context(), "oA", Reply{Text: "<a href=\"/s?a&b\">看\x08</a>\u2028完"}, false))
	require.NoError(t, api.SendReply(t.Context(), "oA", Reply{Text: "好"}, true))
	tpl := notice()
	tpl.URL, tpl.ClientMsgID = "https://desk.example/s/1", "row-7"
	id, err := api.SendTemplate(t.Context(), tpl, nil)
	require.NoError(t, err)
	assert.EqualValues(t, 4100000000000000001, id)
	require.NoError(t, api.CreateMenu(t.Context(), []Button{
		{Name: "策略", Children: []Button{{Name: "复盘", Key: "K"}}},
		{Name: "官网", URL: "https://desk.example"},
	}))

	assert.Equal(t, `/cgi-bin/message/custom/send {"touser":"oA","msgtype":"text","text":{"content":"<a href=\"/s?a&b\">看</a>\n完"}}
/cgi-bin/message/custom/send {"touser":"oA","msgtype":"text","text":{"content":"好"},"aimsgcontext":{"is_ai_msg":1}}
/cgi-bin/message/template/send {"touser":"oA","template_id":"T1","url":"https://desk.example/s/1","data":{"thing1":{"value":"持仓50万"}},"client_msg_id":"row-7","miniprogram":{"appid":"","pagepath":""}}
/cgi-bin/menu/create {"button":[{"name":"策略","sub_button":[{"type":"click","name":"复盘","key":"K"}]},{"type":"view","name":"官网","url":"https://desk.example"}]}
`, strings.Join(api.received(), ""))
	assert.EqualValues(t, 1, api.tokenCalls.Load())
}

func TestBadMessagesAreRefusedBeforeAnyRequest(t *testing.T) {
	t.Parallel()
	api := newFakeAPI(t)
	for _, spoil := range []func(*Template){
		func(m *Template) { m.Fields["thing1"] = strings.Repeat("稳", 21) },
		func(m *Template) { m.Fields["thing1"] = "持仓\n两行" },
		func(m *Template) { m.Fields["character_string2"] = "持仓300" },
		func(m *Template) { m.Fields = nil },
		func(m *Template) { m.TemplateID = "" },
		func(m *Template) { m.ClientMsgID = strings.Repeat("7", 33) },
	} {
		tpl := notice()
		spoil(&tpl)
		_, err := api.SendTemplate(t.Context(), tpl, nil)
		requireFailure(t, err, Invalid, 0)
	}
	requireFailure(t, api.SendReply(t.Context(), "oA", Reply{Text: strings.Repeat("涨", 700)}, false), Invalid, 0)
	requireFailure(t, api.SendReply(t.Context(), "oA", Reply{Text: " \x00"}, false), Invalid, 0)
	requireFailure(t, api.SendReply(t.Context(), "o A", Reply{Text: "好"}, false), BadUser, 0)
	requireFailure(t, api.CreateMenu(t.Context(), nil), Invalid, 0)
	assert.Zero(t, api.tokenCalls.Load())
}

func TestRefusalsAreClassifiedAndNotRetried(t *testing.T) {
	t.Parallel()
	for class, codes := range map[Class][]int{
		Transient: {-1}, Throttled: {45011}, UserLimit: {43117}, Duplicate: {40241, 40258}, Quota: {45009},
		Account: {40164, 48001, 48004, 40036, 40037, 43116, 40251, 40252, 50001, 50002, 89507}, Content: {40249, 40250},
		Invalid: {47001, 47003, 44004, 45002, 40016, 40027}, NotFollowing: {43004}, Refused: {43101, 48002},
		BadUser: {40003}, Blacklisted: {43019}, WindowClosed: {45015, 45047}, Unrecognised: {987654},
	} {
		for _, code := range codes {
			api := newFakeAPI(t)
			api.onCall = func(w http.ResponseWriter, r *http.Request) {
				fmt.Fprintf(w, `{"errcode":%d,"errmsg":"%s 持仓50万 data.thing1.value invalid rid: 6a1b2c3d-0f1e2d3c-11223344"}`, code, r.URL)
			}
			err := api.send(t)
			requireFailure(t, fmt.Errorf("wrapped: %w", err), class, code)
			assert.ErrorContains(t, err, "(data.thing1.value, rid: 6a1b2c3d-0f1e2d3c-11223344)")
			assert.Len(t, api.received(), 1)
		}
	}
	assert.Empty(t, ClassOf(nil))
	assert.Equal(t, Unrecognised, ClassOf(errors.New("other")))
}

func TestBrokenAnswersAreNeverReplayed(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		class   Class
	}{
		"502":      {answering(http.StatusBadGateway, "持仓"), InDoubt},
		"429":      {answering(http.StatusTooManyRequests, ""), Throttled},
		"404":      {answering(http.StatusNotFound, ""), Unrecognised},
		"html":     {answering(http.StatusOK, "<html>"), InDoubt},
		"cut JSON": {answering(http.StatusOK, `{"errcode":0,"msg`), InDoubt},
		"no msgid": {answering(http.StatusOK, "{}"), InDoubt},
		"hang-up":  {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, InDoubt},
		"redirect": {func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, r.URL.String(), http.StatusTemporaryRedirect)
		}, InDoubt},
	} {
		t.Run(name, func(t *testing.T) {
			// The token call leaves an idle connection, the kind on which net/http retries.
			api := newFakeAPI(t)
			api.onCall = c.handler
			requireFailure(t, api.send(t), c.class, 0)
			assert.Len(t, api.received(), 1)
		})
	}
}

func TestOnlyRequestsThatLeftAreInDoubt(t *testing.T) {
	t.Parallel()
	t.Run("cancelled in flight, then before", func(t *testing.T) {
		api := newFakeAPI(t)
		ctx, cancel := context.WithCancel(t.Context())
		api.onCall = func(_ http.ResponseWriter, r *http.Request) {
			cancel()
			<-r.Context().Done()
		}
		for _, class := range []Class{InDoubt, Transient} {
			_, err := api.SendTemplate(ctx, notice(), nil)
			requireFailure(t, err, class, 0)
			require.ErrorIs(t, err, context.Canceled)
		}
		assert.Len(t, api.received(), 1)
	})
	t.Run("timed out", func(t *testing.T) {
		api := newFakeAPI(t)
		api.onCall = func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
		_, err := api.tokens.get(t.Context())
		require.NoError(t, err)
		api.endpoint.timeout = 500 * time.Millisecond
		requireFailure(t, api.send(t), InDoubt, 0)
	})
	t.Run("cannot connect", func(t *testing.T) {
		api := newFakeAPI(t)
		require.NoError(t, api.send(t))
		api.endpoint.transport.CloseIdleConnections()
		api.server.Close()
		requireFailure(t, api.send(t), Transient, 0)
	})
}

func TestPacerSurroundsEachRequest(t *testing.T) {
	t.Parallel()
	api := newFakeAPI(t)
	require.NoError(t, api.send(t))
	api.generation.Add(1)

	var steps []string
	note := func(step string) {
		steps = append(steps, fmt.Sprintf("%s tokens=%d sent=%d", step, api.tokenCalls.Load(), len(api.received())))
	}
	_, err := api.SendTemplate(t.Context(), notice(), func(context.Context) (func(), error) {
		note("enter")
		return func() { note("done") }, nil
	})
	require.NoError(t, err)
	assert.Equal(t, []string{"enter tokens=1 sent=1", "done tokens=1 sent=1", "enter tokens=2 sent=1", "done tokens=2 sent=2"}, steps)

	paused := errors.New("paused")
	_, err = api.SendTemplate(t.Context(), notice(), func(context.Context) (func(), error) { return nil, paused })
	requireFailure(t, err, Transient, 0)
	require.ErrorIs(t, err, paused)
	assert.Len(t, api.received(), 2)
}

func TestNewClientNamesTheBadSetting(t *testing.T) {
	for name, opts := range map[string]ClientOptions{
		"app_id":     {AppSecret: "s"},
		"app_secret": {AppID: "a"},
		"timeout":    {AppID: "a", AppSecret: "s", Timeout: -1},
		"api_base":   {AppID: "a", AppSecret: "s", BaseURL: "localhost:8080"},
	} {
		_, err := NewClient(opts)
		assert.ErrorContains(t, err, name)
	}
}
