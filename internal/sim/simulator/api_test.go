package simulator

import (
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (r *fixture) tryToken(token string) int {
	return r.do(http.MethodGet, PathTemplateList+"?access_token="+token, "").Code
}

func list(item string, n int) string { return strings.TrimSuffix(strings.Repeat(item+",", n), ",") }

func TestBadOptions(t *testing.T) {
	for cause, change := range map[string]func(*Options){
		"required":     func(o *Options) { o.Token = "" },
		"AES key":      func(o *Options) { o.AESKey = "short" },
		"mode":         func(o *Options) { o.Mode = "secure" },
		"negative":     func(o *Options) { o.RateLimit = -1 },
		"callback URL": func(o *Options) { o.CallbackURL = "wechat" },
		"robot kind":   func(o *Options) { o.Robots = []Robot{{Name: "a", Key: "k"}} },
	} {
		opts := testOptions()
		change(&opts)
		_, err := New(opts)
		assert.ErrorContains(t, err, cause)
	}
}

func TestClassicTokenDisplacesTheLast(t *testing.T) {
	r := newFixture(t, func(o *Options) { o.TokenGrace = time.Minute })
	const query = "grant_type=client_credential&appid=wxapp&secret=secret"
	assert.Equal(t, 40125, r.get(PathToken, query+"x").Code)
	first, second := r.get(PathToken, query).AccessToken, r.get(PathToken, query).AccessToken
	assert.Zero(t, r.tryToken(first))
	r.clock.Advance(time.Minute)
	assert.Equal(t, []int{40001, 0, 0, 41001}, []int{r.tryToken(first), r.tryToken(second), r.tryToken(r.token), r.tryToken("")})
}

func TestStableToken(t *testing.T) {
	r := newFixture(t, nil)
	r.clock.Advance(time.Hour)
	assert.Equal(t, tokenAnswer{r.token, 3600}, r.stableToken(false).tokenAnswer)
	r.clock.Advance(56 * time.Minute)
	next := r.stableToken(false).AccessToken
	assert.NotEqual(t, r.token, next)
	assert.Zero(t, r.tryToken(r.token))
	r.clock.Advance(4 * time.Minute)
	assert.Equal(t, 42001, r.tryToken(r.token))

	forced := r.stableToken(true).AccessToken
	assert.Equal(t, 40001, r.tryToken(next))
	assert.Equal(t, forced, r.stableToken(true).AccessToken, "too soon to refresh again")
	for n := 2; n <= 21; n++ {
		r.clock.Advance(forcedGap)
		assert.Equal(t, n == 21, r.stableToken(true).Code == 45009, n)
	}

	current := r.stableToken(false).AccessToken
	r.RevokeTokens()
	assert.Equal(t, 40001, r.tryToken(current))
	assert.Zero(t, r.tryToken(r.stableToken(false).AccessToken))
}

func TestLookups(t *testing.T) {
	r := newFixture(t, func(o *Options) { o.PageSize = 2 })
	r.AddUsers(User{OpenID: "oGone"})
	r.AddNumberedUsers("o", 2, User{Following: true})
	assert.Contains(t, r.get(PathUserInfo, "openid=oA").body, `"subscribe":1`)
	assert.Contains(t, r.get(PathUserInfo, "openid=oGone").body, `"subscribe":0`)

	const mixed = `{"user_list":[{"openid":"oA"},{"openid":"oBad"}]}`
	assert.Zero(t, r.post(PathBatchGet, `{"user_list":[`+list(`{"openid":"oA"}`, 100)+`]}`).Code)
	assert.Equal(t, 40032, r.post(PathBatchGet, `{"user_list":[`+list(`{"openid":"oA"}`, 101)+`]}`).Code)
	assert.Equal(t, 40003, r.post(PathBatchGet, mixed).Code)
	assert.Equal(t, []Unreached{{"oBad", ReasonInvalid, 40003, ""}, {"oGone", ReasonNotFollowing, 0, ""}}, r.Unreached())

	assert.JSONEq(t, `{"total":3,"count":2,"data":{"openid":["oA","o0000001"]},"next_openid":"o0000001"}`, r.get(PathUserList, "").body)
	assert.Equal(t, "o0000002", r.get(PathUserList, "next_openid=o0000001").Next)
	assert.JSONEq(t, `{"total":3,"count":0,"next_openid":""}`, r.get(PathUserList, "next_openid=o0000002").body)

	r.opts.BatchSkipsInvalid, r.opts.LastPageEndsPaging = true, true
	assert.Zero(t, r.post(PathBatchGet, mixed).Code)
	assert.NotEmpty(t, r.get(PathUserList, "").Next)
	assert.Empty(t, r.get(PathUserList, "next_openid=o0000001").Next)
}

func TestMenu(t *testing.T) {
	r := newFixture(t, nil)
	const click = `{"type":"click","name":"复盘","key":"K"}`
	parent := func(children string) string { return `{"name":"更多","sub_button":[` + children + `]}` }
	for code, buttons := range map[int]string{
		40016: list(click, 4),
		40018: `{"type":"click","name":"六个汉字太长","key":"K"}`,
		40019: `{"type":"click","name":"复盘"}`,
		40007: parent(`{"type":"media_id","name":"图","media_id":"unknown"}`),
		40017: `{"type":"text","name":"客服","value":"请留言"}`,
		40166: `{"type":"miniprogram","name":"开户","url":"https://example.com"}`,
		40022: parent(parent(click)),
		40023: parent(list(click, 6)),
		40027: parent(`{"type":"view","name":"网页","url":"page.html"}`),
	} {
		assert.Equal(t, code, r.post(PathMenuCreate, `{"button":[`+buttons+`]}`).Code)
	}
	assert.Equal(t, 46003, r.get(PathMenuGet, "").Code)
	good := `{"button":[` + click + "," + parent(list(click, 5)) + `]}`
	assert.Equal(t, 43002, r.get(PathMenuCreate, "").Code)
	assert.Equal(t, http.StatusRequestEntityTooLarge, r.post(PathMenuCreate, strings.Repeat(" ", maxCallBytes)+good).httpStatus)
	require.Zero(t, r.post(PathMenuCreate, good).Code)
	assert.JSONEq(t, `{"menu":`+good+`}`, r.get(PathMenuGet, "").body)
}

func TestQRCode(t *testing.T) {
	r := newFixture(t, nil)
	create := func(seconds int, scene string) result {
		return r.post(PathQRCode, fmt.Sprintf(`{"expire_seconds":%d,"action_name":"QR_STR_SCENE","action_info":{"scene":{"scene_str":%q}}}`, seconds, scene))
	}
	assert.Contains(t, create(600, "c7").body, ticketFor("c7"))
	assert.Equal(t, 40053, create(600, strings.Repeat("c", 65)).Code)
	assert.Equal(t, 40035, create(maxQRSeconds+1, "c7").Code)
}

func TestRobots(t *testing.T) {
	r := newFixture(t, func(o *Options) {
		o.Robots = []Robot{{"w", RobotWeCom, "k", ""}, {"d", RobotDingTalk, "k", "s"}, {"f", RobotFeishu, "k", "s"}}
	})
	text := func(s string) string { return `{"msgtype":"text","text":{"content":"` + s + `"}}` }
	weCom := func(s string) int { return r.do(http.MethodPost, r.RobotURL("", "w"), text(s)).Code }
	dingTalk := func(secret string) int {
		stamp := strconv.FormatInt(r.clock.Now().UnixMilli(), 10)
		return r.do(http.MethodPost, r.RobotURL("", "d")+"&timestamp="+stamp+"&sign="+url.QueryEscape(dingTalkSign(stamp, secret)), text("好")).Code
	}
	feishu := func(age time.Duration) result {
		stamp := strconv.FormatInt(r.clock.Now().Add(-age).Unix(), 10)
		return r.do(http.MethodPost, r.RobotURL("", "f"),
			fmt.Sprintf(`{"timestamp":%q,"sign":%q,"msg_type":"text","content":{"text":"好"}}`, stamp, feishuSign(stamp, "s")))
	}
	assert.Equal(t, 93000, r.do(http.MethodPost, PathWeCom+"?key=other", text("好")).Code)
	assert.Equal(t, 40058, weCom(strings.Repeat("a", 2049)))
	assert.Equal(t, 310000, dingTalk("other"))
	assert.Equal(t, 19021, feishu(2*time.Hour).FeishuCode)
	for range 20 {
		require.Equal(t, []int{0, 0}, []int{weCom("好"), dingTalk("s")})
		feishu(0)
	}
	assert.Equal(t, []int{45009, 130101}, []int{weCom("好"), dingTalk("s")})
	throttled := feishu(0)
	assert.Equal(t, []int{http.StatusBadRequest, 9499}, []int{throttled.httpStatus, throttled.FeishuCode})
	assert.Len(t, r.RobotMessages("f"), 5)

	r.clock.Advance(time.Minute)
	assert.Equal(t, []int{0, 130101}, []int{weCom("好"), dingTalk("s")})
	r.clock.Advance(9 * time.Minute)
	assert.Zero(t, dingTalk("s"))
}
