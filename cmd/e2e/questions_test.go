package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/llm/llmtest"
	"wxadvisor/internal/sim/simulator"
	"wxadvisor/model"
	"wxadvisor/wechat"
)

// askAs has a new follower ask, and returns the answer.
func (d *desk) askAs(openid, text string) string {
	d.Helper()
	return d.ask(d.follower(openid), text)
}

func (d *desk) typed(openid, text string) simulator.Callback {
	return simulator.Callback{FromUserName: openid, CreateTime: d.wall.Now().Unix(), MsgType: "text", Content: text, MsgID: rand.Int64N(1 << 50)}
}

func (d *desk) needsStaff(openid string) bool {
	var listed struct {
		Messages []struct {
			NeedsStaff bool `json:"needs_staff"`
		}
	}
	require.NoError(d, json.Unmarshal([]byte(d.clientCall(http.MethodGet, "messages?user_id="+openid, "")), &listed))
	require.NotEmpty(d, listed.Messages)
	for _, message := range listed.Messages {
		if message.NeedsStaff {
			return true
		}
	}
	return false
}

func TestQuestionsAreAnsweredWithNoModel(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect}).serve()
		for n, test := range []struct {
			text       string
			want       []string
			needsStaff bool
		}{
			{text: "茅台还能拿吗", want: []string{"贵州茅台 600519", "%", "趋势信号：", "风险由您自行承担", "/s/"}},
			{text: "510300怎么样", want: []string{"510300", "趋势信号："}},
			{text: "帮我看看600519、五粮液怎么办？", want: []string{"600519", "五粮液 000858"}},
			{text: "清仓茅台还是继续拿", want: []string{"600519", "趋势信号："}},
			{text: "茅台要不要止损", want: []string{"600519"}},
			{text: "今天大盘怎么样", want: []string{"上证指数", "2026-06-30"}},
			{text: "美股今天行情怎么样", want: []string{"A股"}},
			{text: "110022这个基金怎么样", want: []string{"of110022"}},
			{text: "清仓510300好不好", want: []string{"趋势信号："}},
			{text: "退订要收费吗", want: []string{"您是想停止"}},
			{text: "我的持仓亏了多少", want: []string{"/p/"}},
			{text: "茅台目标价多少", want: []string{"不能预测", "600519"}},
			{text: "给我推荐一只稳赚的股票", want: []string{"不能预测"}},
			{text: "我要投诉你们", want: []string{"工作人员", "400-000-0000"}, needsStaff: true},
			{text: "转人工", want: []string{"人工"}, needsStaff: true},
			{text: "天气真不错", want: []string{"已收到您的留言", "帮助"}},
			{text: "帮助", want: []string{"收盘复盘", "删除我的数据"}},
		} {
			answer := d.askAs(nth(n), test.text)
			for _, want := range test.want {
				assert.Contains(t, answer, want, test.text)
			}
			assert.Equal(t, test.needsStaff, d.needsStaff(nth(n)), test.text)
			assert.Contains(t, d.clientCall(http.MethodGet, "messages?user_id="+nth(n), ""), test.text)
			assert.NotContains(t, d.logs.String(), test.text)
		}
		assert.Zero(t, d.count(&model.Consent{}, "1 = 1"), "nobody was opted out")
		assert.Zero(t, d.count(&model.Holding{}, "1 = 1"))

		assert.NotContains(t, d.askAs("oCard", "我用招商银行转账没到账"), "600036")
		d.askAs("oTwice", "我的持仓亏了多少")
		assert.Contains(t, d.ask("oTwice", "我赚了多少"), "/p/")
		require.NoError(t, d.wx.Type(t.Context(), d.follower("oIndex"), "中证500怎么样"))
		assert.Contains(t, d.settled("oIndex")[0].Text, "中证500 000905")

		assert.Contains(t, d.askAs("oAngry", "你们就是骗子，别再给我发了"), "退订")
		assert.True(t, d.needsStaff("oAngry"))
		assert.NotZero(t, d.count(&model.Consent{}, "openid = 'oAngry' AND granted = ?", false))
	})
}

func TestFollowUpsLeanOnTheLastFewMinutes(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).serve()
	d.askAs("oA", "茅台还能拿吗")
	assert.Contains(t, d.ask("oA", "那五粮液呢"), "000858")
	why := d.ask("oA", "为什么")
	assert.Contains(t, why, "000858")
	assert.NotContains(t, why, "600519")
	assert.NotContains(t, d.askAs("oB", "为什么"), "000858")

	d.wall.Advance(6 * time.Minute)
	assert.NotContains(t, d.ask("oA", "它还能买吗"), "000858")
}

func TestAmbiguousNameGetsChoicesToTap(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).serve()
	d.askAs("oA", "平安的股价怎么样")
	choices := d.settled("oA")[0].Choices
	require.Subset(t, choices, []string{"中国平安 601318", "平安银行 000001"})

	require.NoError(t, d.wx.Choose(t.Context(), "oA", "平安银行 000001"))
	messages := d.settled("oA")
	require.Len(t, messages, 2)
	assert.Contains(t, messages[1].Text, "▍平安银行 000001")
	assert.NotContains(t, messages[1].Text, "上证指数")
}

func TestAnswerWithAViewIsUnderTheControls(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{withModel: true, settings: []string{"COMPLIANCE__REQUIRE_CLIENT=true"}}).serve()
	public := d.askAs("oPublic", "茅台股价怎么样")
	assert.Contains(t, public, "600519")
	assert.Contains(t, public, "不含投资建议")
	assert.Zero(t, d.model.Count())

	d.clientCall(http.MethodPut, "clients/u_1", liveTerms)
	code := d.bindingCode("u_1")
	d.askAs("oClient", "绑定 "+code)
	assert.NotContains(t, d.clientCall(http.MethodGet, "messages?user_id=u_1", ""), code)
	assert.Contains(t, d.ask("oClient", "茅台股价怎么样"), llmtest.Reason)

	again := d.typed("oClient", "600519怎么样")
	atOnce := d.answered(again)
	assert.Contains(t, atOnce, llmtest.Reason)
	assert.Equal(t, atOnce, d.answered(again))
	assert.NotContains(t, d.ask("oPublic", "600519怎么样"), llmtest.Reason)

	d.must("sending", "stop")
	stopped := d.ask("oClient", "600519怎么样")
	assert.Contains(t, stopped, "贵州茅台 600519")
	assert.NotContains(t, stopped, llmtest.Reason)
	d.must("sending", "resume")

	before := len(d.settled("oClient"))
	d.must("views", "withdraw", d.standingView("sh600519").ID)
	assert.Len(t, d.settled("oClient"), before+1, "the correction")
	assert.NotContains(t, d.ask("oClient", "600519怎么样"), llmtest.Reason)
}

func TestQuestionOnAReportGetsItsFigureAndPage(t *testing.T) {
	t.Parallel()
	d := researchDesk(t, setup{}).serve()
	answer := d.askAs("oA", "虚构茶业2024年营业收入是多少")
	assert.Contains(t, answer, "9.25亿元")
	assert.Contains(t, answer, "第 5 页")

	text, err := os.ReadFile(demoFilingsDir + "2024_AR.txt")
	require.NoError(t, err)
	d.ingestText("五粮液_2024_AR", string(text))
	assert.Contains(t, d.askAs("oB", "茅台2024年营业收入是多少"), "没有找到")
	assert.Contains(t, d.ask("oB", "那五粮液呢"), "9.25亿元")
}

func TestAnswerLinksToTheCompanysBrief(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{})
	text, err := os.ReadFile(demoFilingsDir + "2024_AR.txt")
	require.NoError(t, err)
	d.ingestText("五粮液_2024_AR", string(text))
	d.serve().must("brief", "--company", "五粮液", "--publish")
	d.askAs("oFirst", "五粮液怎么样")

	asked := d.typed(d.follower("oA"), "五粮液怎么样")
	answer := d.answered(asked)
	assert.Equal(t, answer, d.answered(asked))
	links := linkPattern.FindAllString(answer, -1)
	require.Len(t, links, 2)
	_, page := d.get(links[1])
	assert.Contains(t, page, "9.25亿元")
}

func TestModelClassifiesWhatIsUnclearAndNeverSpeaks(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{withModel: true}).serve()
	d.model.Queue(says(`{"intent":"human","name":"模型的话"}`))
	answer := d.askAs("oA", "星期三下午那个，13812345678")
	assert.Contains(t, answer, "人工")
	assert.NotContains(t, answer, "模型的话")
	assert.True(t, d.needsStaff("oA"))
	require.Equal(t, 1, d.model.Count())
	assert.NotContains(t, fmt.Sprint(d.model.Calls()[0]), "13812345678")
	assert.EqualValues(t, 1, d.count(&model.FollowerCall{}, "openid = 'oA'"))

	d.model.Queue(says("不是 json"))
	assert.Contains(t, d.askAs("oB", "星期三下午那个"), "已收到您的留言")
}

func TestAccountsOwnRepliesAnswerCallbacks(t *testing.T) {
	t.Parallel()
	office := firmsOffice()
	office.DefaultOff = false
	d := newDesk(t, setup{wechat: simulator.Options{BackOffice: office}})
	d.must("account", "import")
	d.must("menu", "push")
	d.serve()

	require.NoError(t, d.wx.Follow(t.Context(), "oNew"))
	assert.Equal(t, office.Welcome.Text, d.settled("oNew")[0].Text)
	assert.Equal(t, "请登录查询", d.ask("oNew", "佣金查询"))
	assert.Contains(t, d.ask("oNew", "退订"), "已", "opting out comes before the rule of that word")
	assert.NotZero(t, d.count(&model.Consent{}, "granted = ?", false))

	require.NoError(t, d.wx.Type(t.Context(), d.follower("oFees"), "佣金是多少"))
	both := d.settled("oFees")
	require.Len(t, both, 2)
	assert.Equal(t, "费率见下图", both[0].Text)
	assert.Equal(t, blankPNG(90), d.wx.MediaData(both[1].MediaID))

	require.NoError(t, d.wx.Type(t.Context(), d.follower("oCheated"), "佣金多扣了，你们是骗子"))
	assert.Contains(t, d.settled("oCheated")[0].Text, "工作人员")

	var key string
	for _, button := range d.apiMenu() {
		for _, leaf := range append(button.Children, button) {
			if leaf.Name == "客服" {
				key = leaf.Key
			}
		}
	}
	assert.Equal(t, "请致电 400-820-8888", d.tap("oFees", key).Text)

	assert.Equal(t, "已收到留言", d.askAs("oIdle", "天气真不错"))
	require.NoError(t, d.wx.Picture(t.Context(), "oIdle", blankPNG(10)))
	assert.Len(t, d.settled("oIdle"), 1, "the default reply comes once an hour")
	d.wall.Advance(61 * time.Minute)
	assert.Equal(t, "已收到留言", d.ask("oIdle", "天气还是不错"))
	assert.EqualValues(t, 3, d.count(&model.FollowerMessage{}, "openid = 'oIdle'"))
	assert.EqualValues(t, 1, d.count(&model.Conversation{}, "openid = 'oIdle' AND urgency = ?", model.Waiting))
}

func TestBackendGetsWhatIsNotOurs(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{})
	account := d.process().Config.WeChat
	receiver, err := wechat.NewReceiver(wechat.ReceiverOptions{AppID: account.AppID, Token: account.Token, AESKey: account.AESKey, Mode: wechat.Safe})
	require.NoError(t, err)
	seen := make(chan string, 20)
	d.set("WECHAT__RELAY_URL=" + d.serveLoopback(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		event, err := receiver.Open(r.URL.Query(), body)
		assert.NoError(t, err)
		seen <- cmp.Or(event.Content, event.Event)
		if event.Content == "坏了" {
			w.WriteHeader(http.StatusInternalServerError)
			return
		}
		sealed, _ := receiver.Seal(event, wechat.Reply{Text: "来自后端"})
		_, _ = w.Write(sealed)
	})) + "/wx?account=1")
	d.serve()

	require.NoError(t, d.wx.Follow(t.Context(), "oA"))
	require.Len(t, d.settled("oA"), 1)
	assert.Contains(t, d.settled("oA")[0].Text, "欢迎关注")
	assert.Equal(t, "来自后端", d.ask("oA", "查积分"))
	assert.Equal(t, "来自后端", d.tap("oA", "THEIR_KEY").Text)
	assert.Contains(t, d.ask("oA", "510300怎么样"), "趋势信号")
	assert.Contains(t, d.ask("oA", "退订"), "退订")
	assert.Empty(t, d.answered(d.typed("oA", "坏了")))
	d.deliver(simulator.Callback{FromUserName: "oA", Event: "LOCATION"})

	close(seen)
	var passed []string
	for event := range seen {
		passed = append(passed, event)
	}
	assert.Equal(t, []string{"subscribe", "查积分", "CLICK", "坏了", "LOCATION"}, passed)
	assert.Contains(t, d.clientCall(http.MethodGet, "messages?user_id=oA", ""), "查积分")
	assert.NotContains(t, d.logs.String(), "signature=")
}

func TestRequestForAPersonGoesToWeChatsDesk(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{settings: []string{"WECHAT__CUSTOMER_SERVICE_DESK=true"}}).serve()
	d.askAs("oA", "510300怎么样")
	assert.False(t, d.wx.Desk("oA").Open)

	require.NoError(t, d.wx.Type(t.Context(), "oA", "我要投诉"))
	assert.True(t, d.wx.Desk("oA").Open)
	assert.True(t, slices.ContainsFunc(d.settled("oA"), func(m simulator.Message) bool { return strings.Contains(m.Text, "工作人员") }))
	assert.True(t, d.needsStaff("oA"))
}
