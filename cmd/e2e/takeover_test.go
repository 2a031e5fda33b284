package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/cmd/internal/app"
	"wxadvisor/internal/access"
	"wxadvisor/internal/account"
	"wxadvisor/internal/compliance"
	"wxadvisor/internal/ops/doctor"
	"wxadvisor/internal/sim/simulator"
	"wxadvisor/model"
	"wxadvisor/wechat"
)

func blankPNG(width int) []byte {
	var file bytes.Buffer
	_ = png.Encode(&file, image.NewGray(image.Rect(0, 0, width, 60)))
	return file.Bytes()
}

func officeTexts(texts ...string) (replies []simulator.OfficeReply) {
	for _, text := range texts {
		replies = append(replies, simulator.OfficeReply{Text: text})
	}
	return replies
}

// firmsOffice is an account that has been run from the back office.
func firmsOffice() simulator.BackOffice {
	return simulator.BackOffice{
		Menu: []simulator.OfficeButton{
			{Name: "在线开户", AppID: "wx0000000000000000", PagePath: "pages/open", URL: "https://www.example.com/open"},
			{Name: "客服", Reply: &simulator.OfficeReply{Text: "请致电 400-820-8888"}},
			{Name: "官网", URL: "https://www.example.com"},
		},
		Welcome: &simulator.OfficeReply{Text: `欢迎！<a href="https://www.example.com/?a=1&b=2">开户</a>`},
		Default: &simulator.OfficeReply{Text: "已收到留言"}, DefaultOff: true,
		Rules: []simulator.OfficeRule{
			{Name: "费用", Contain: []string{"佣金", "ETF"}, Replies: []simulator.OfficeReply{{Text: "费率见下图"}, {Type: "img", Data: blankPNG(90)}}},
			{Name: "查询", Equal: []string{"佣金查询"}, Replies: officeTexts("请登录查询")},
			{Name: "问候", Equal: []string{"你好"}, Random: true, Replies: officeTexts("您好", "在的", "请讲")},
			{Name: "理财", Contain: []string{"理财"}, Replies: officeTexts("保证年化收益20%")},
			{Name: "取消", Equal: []string{"退订"}, Replies: officeTexts("请联系客服")},
		},
		Tags: []simulator.Tag{{Name: "金卡", OpenIDs: []string{"oA", "oB", "oC"}}},
	}
}

// replica keeps another process's view of the account open while use runs.
func (d *desk) replica(use func(s *account.Service)) {
	require.NoError(d, d.process().WithApp(d.Context(), func(a *app.App) error {
		use(a.Account)
		return nil
	}))
}

func (d *desk) replies(messages []*compliance.Message, err error) (replies []wechat.Reply) {
	d.Helper()
	require.NoError(d, err)
	for _, message := range messages {
		replies = append(replies, message.Reply(""))
	}
	return replies
}

func (d *desk) ruleNamed(s *account.Service, name string) account.Rule {
	rules, err := s.Rules(d.Context())
	require.NoError(d, err)
	for _, rule := range rules {
		if rule.Name == name {
			return rule
		}
	}
	require.Fail(d, "no rule is named "+name)
	return account.Rule{}
}

// apiMenu is the menu that the simulator has been given through the API.
func (d *desk) apiMenu() []wechat.Button {
	client, err := d.process().WeChatClient()
	require.NoError(d, err)
	menu, err := client.Menu(d.Context())
	require.NoError(d, err)
	return menu
}

func outline(menu []wechat.Button) string {
	var places []string
	for _, b := range menu {
		if places = append(places, b.Name); len(b.Children) > 0 {
			places[len(places)-1] += "(" + outline(b.Children) + ")"
		}
	}
	return strings.Join(places, " ")
}

const ourGroup = "投顾服务(收盘复盘 盘中策略 我的持仓 订阅推送 退订推送)"

func TestImportedRepliesWorkAsTheyDid(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		office, ctx := firmsOffice(), t.Context()
		d := newDesk(t, setup{
			dialect: dialect, settings: []string{"COMPLIANCE__REVIEW=true"}, wechat: simulator.Options{BackOffice: office, PageSize: 2},
		})
		d.diagnose().expect(t, "import", doctor.Warn, "a menu of its own, a welcome, a default reply, keyword rules, tags")
		report := d.must("account", "import")
		assert.Regexp(t, `(?s)Buttons: 3.*Replies: 8 \(8 new.*given 3 times.*default reply: it is switched off.*"理财": it cannot be used.*will not answer 退订`, report)
		d.diagnose().expect(t, "import", doctor.OK, "imported")
		assert.EqualValues(t, 1, d.count(&model.AuditEntry{}, "action = 'account.import'"))

		d.replica(func(s *account.Service) {
			assert.Equal(t, []wechat.Reply{{Text: office.Welcome.Text}}, d.replies(s.Welcome(ctx)))
			assert.Empty(t, d.replies(s.Default(ctx)), "it was off")
			assert.Empty(t, d.replies(s.ForKeyword(ctx, "理财", "")), "it promises a return")
			assert.Empty(t, d.replies(s.ForKeyword(ctx, "你好吗", "")), "你好 must be the whole message")
			assert.Equal(t, []wechat.Reply{{Text: "请登录查询"}}, d.replies(s.ForKeyword(ctx, " 佣金查询\n", "")), "equal comes first")
			both := d.replies(s.ForKeyword(ctx, "买ｅｔｆ怎么收费", ""))
			require.Len(t, both, 2)
			assert.Equal(t, blankPNG(90), d.wx.MediaData(both[1].Image))
			kept, err := s.Media(ctx, both[1].Image)
			require.NoError(t, err)
			assert.Equal(t, wechat.Media{ContentType: "image/png", Data: blankPNG(90)}, kept)

			picked := map[wechat.Reply]bool{}
			for i := range 40 {
				one := d.replies(s.ForKeyword(ctx, "你好", fmt.Sprint(i)))
				require.Len(t, one, 1)
				assert.Equal(t, one, d.replies(s.ForKeyword(ctx, "你好", fmt.Sprint(i))))
				picked[one[0]] = true
			}
			assert.Len(t, picked, 3)
			tags, err := s.Tags(ctx)
			require.NoError(t, err)
			assert.Equal(t, []account.TagCount{{Name: "星标组"}, {Name: "金卡", Members: 3}}, tags)
		})

		d.must("clients", "erase", "--user", "oA")
		assert.Zero(t, d.count(&model.FollowerTag{}, "openid = 'oA'"))
		office.Tags = []simulator.Tag{{Name: "金卡", OpenIDs: []string{"oA", "oB", "oD"}}}
		require.NoError(t, d.wx.SetBackOffice(office))
		assert.Contains(t, d.must("account", "import"), "(0 new, 0 updated)")
		members, err := model.Find[string](d.db.Read(ctx).Table("follower_tags").Select("openid").Order("openid"))
		require.NoError(t, err)
		assert.Equal(t, []string{"oB", "oD"}, members)
		assert.Equal(t, 1, d.wx.Stats().Calls[simulator.PathAddMaterial], "the same picture is uploaded once")
	})
}

func TestImportingAgainLosesNothing(t *testing.T) {
	t.Parallel()
	d, ctx, staff := newDesk(t, setup{wechat: simulator.Options{BackOffice: firmsOffice()}}), t.Context(), access.System("staff")
	d.must("account", "import")
	d.replica(func(s *account.Service) {
		answer := func(text string) []wechat.Reply { return d.replies(s.ForKeyword(ctx, text, "")) }
		require.NotEmpty(t, answer("你好"))
		d.replica(func(other *account.Service) {
			edit, gone := d.ruleNamed(other, "查询"), d.ruleNamed(other, "问候")
			edit.Replies = []wechat.Reply{{Text: "员工改过"}}
			require.NoError(t, other.Save(ctx, staff, edit))
			require.ErrorIs(t, other.Save(ctx, staff, edit), account.ErrStale)
			require.NoError(t, other.Delete(ctx, staff, gone.ID, gone.Version))
		})
		assert.Empty(t, answer("你好"), "a change holds on every replica at once")

		later := firmsOffice()
		later.MenuOff, later.WelcomeOff = true, true
		later.Rules[0].Replies[1].Data = nil
		later.Rules[3].Replies = officeTexts("理财产品请咨询营业部")
		for _, office := range []simulator.BackOffice{later, {}} {
			require.NoError(t, d.wx.SetBackOffice(office))
			d.must("account", "import")
			assert.Contains(t, d.must("menu", "push", "--dry-run"), "在线开户")
		}
		d.must("menu", "push")
		d.must("account", "import")

		assert.Equal(t, []wechat.Reply{{Text: "员工改过"}}, answer("佣金查询"))
		assert.Empty(t, answer("你好"))
		assert.Len(t, answer("佣金"), 2)
		assert.Len(t, answer("理财"), 1, "it was mended in WeChat")
		assert.Len(t, d.replies(s.Welcome(ctx)), 1)
		assert.EqualValues(t, 3, d.count(&model.FollowerTag{}, "1 = 1"))
		d.must("menu", "restore")
		assert.Equal(t, "在线开户 客服 官网", outline(d.apiMenu()))
	})
}

func TestAFailedImportStoresNothing(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{wechat: simulator.Options{BackOffice: firmsOffice()}})
	for _, path := range []string{
		simulator.PathAutoReplies, simulator.PathMedia, simulator.PathAddMaterial, simulator.PathSelfMenu, simulator.PathTags, simulator.PathTagged,
	} {
		d.wx.Inject(simulator.Fault{Path: path, ErrCode: -1})
		assert.Contains(t, d.run("account", "import").stderr, "nothing was imported", path)
		d.wx.ClearFaults()
	}
	assert.Zero(t, d.count(&model.AccountRule{}, "1 = 1")+d.count(&model.Tag{}, "1 = 1")+d.count(&model.Setting{}, "name LIKE 'account%'"))
	d.hire(access.Auditor)
	assert.Contains(t, d.run("account", "import", "--as", "auditor").stderr, "role")
}

func TestImportConvertsEveryKindOfReplyOrSaysWhyNot(t *testing.T) {
	t.Parallel()
	voice, video := []byte("ID3\x03\x00 a recording"), []byte("\x00\x00\x00\x18ftypmp42\x00\x00\x00\x00mp42isom")
	news := func(n int) simulator.OfficeReply {
		reply := simulator.OfficeReply{Type: "news"}
		for i := range n {
			reply.Articles = append(reply.Articles, simulator.OfficeArticle{Title: "早报", URL: fmt.Sprint("https://example.com/", i)})
		}
		return reply
	}
	rule := func(name string, replies ...simulator.OfficeReply) simulator.OfficeRule {
		return simulator.OfficeRule{Name: "同名", Equal: []string{name}, Replies: replies}
	}
	d := newDesk(t, setup{wechat: simulator.Options{BackOffice: simulator.BackOffice{Rules: []simulator.OfficeRule{
		rule("影音", simulator.OfficeReply{Type: "voice", Data: voice}, simulator.OfficeReply{Type: "video", Data: video}),
		rule("两篇", news(2)), rule("八篇", news(8)), rule("七条", officeTexts("一", "二", "三", "四", "五", "六", "七")...),
		rule("残缺", simulator.OfficeReply{Type: "img"}, simulator.OfficeReply{Type: "video"}, simulator.OfficeReply{Type: "finder"}, simulator.OfficeReply{Text: "还在"}),
	}}}})
	var report struct {
		account.Report
		Notes []string `json:"notes"`
	}
	require.NoError(t, json.Unmarshal([]byte(d.must("account", "import", "--json")), &report))
	assert.Regexp(t, `8 articles.*first 5 of its 7.*img reply could not.*40007.*video reply could not.*404.*finder reply could not`, strings.Join(report.Notes, " "))
	d.replica(func(s *account.Service) {
		answer := func(text string) []wechat.Reply { return d.replies(s.ForKeyword(t.Context(), text, "")) }
		assert.Equal(t, voice, d.wx.MediaData(answer("影音")[0].Voice))
		assert.Equal(t, video, d.wx.MediaData(answer("影音")[1].Video))
		assert.Equal(t, "https://example.com/1", answer("两篇")[1].Card.URL)
		assert.Equal(t, 8, strings.Count(answer("八篇")[0].Text, "<a href="))
		assert.Len(t, answer("七条"), 5)
		assert.Equal(t, []wechat.Reply{{Text: "还在"}}, answer("残缺"))
	})
}

func TestMenuPushKeepsTheFirmsButtonsWithoutAnImport(t *testing.T) {
	eachDialect(t, func(t *testing.T, dialect model.Dialect) {
		d := newDesk(t, setup{dialect: dialect, wechat: simulator.Options{BackOffice: firmsOffice()}})
		assert.Contains(t, d.must("menu", "push", "--dry-run"), "在线开户  (miniprogram wx0000000000000000)")
		assert.Empty(t, d.apiMenu())
		assert.Zero(t, d.count(&model.AccountRule{}, "1 = 1")+d.count(&model.AuditEntry{}, "1 = 1"))

		d.wx.Inject(simulator.Fault{Path: simulator.PathMenuCreate, Perform: true, Drop: true})
		assert.NotZero(t, d.run("menu", "push").status, "WeChat made the menu, and its answer was lost")
		d.wx.ClearFaults()
		assert.Contains(t, d.must("menu", "push"), "has this menu already")
		assert.Equal(t, 1, d.wx.Stats().Calls[simulator.PathMenuCreate])
		menu := d.apiMenu()
		require.Equal(t, "在线开户 更多(客服 官网) "+ourGroup, outline(menu))
		assert.Equal(t, "pages/open", menu[0].PagePath)
		d.replica(func(s *account.Service) {
			assert.Equal(t, []wechat.Reply{{Text: "请致电 400-820-8888"}}, d.replies(s.ForButton(t.Context(), menu[1].Children[0].Key)))
		})
		d.diagnose().expect(t, "menu", doctor.OK, "3 of its own")

		d.set("WECHAT__MENU=[{name: 复盘, key: STRATEGY_CLOSING}]")
		for _, flags := range [][]string{{"--drop", "官网"}, {"--drop", "官网"}, nil} {
			d.must(append([]string{"menu", "push"}, flags...)...)
			assert.Equal(t, "在线开户 客服 复盘", outline(d.apiMenu()))
		}
		d.must("menu", "restore")
		assert.Equal(t, "在线开户 客服 官网", outline(d.apiMenu()))
	})
}

func TestMenuPushDropsNothingUnasked(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{})
	client, err := d.process().WeChatClient()
	require.NoError(t, err)
	picture, err := client.AddMaterial(t.Context(), wechat.TypeImage, "", wechat.Media{Data: blankPNG(9)})
	require.NoError(t, err)
	made := []wechat.Button{
		{Name: "甲", Children: []wechat.Button{
			{Name: "扫码", Type: "scancode_push", Key: "A"}, {Name: "拍照", Type: "pic_sysphoto", Key: "B"},
			{Name: "位置", Type: "location_select", Key: "C"}, {Name: "图", Type: "media_id", MediaID: picture},
			{Name: "公告", Type: "article_id", ArticleID: "D"},
		}},
		{Name: "乙", Children: []wechat.Button{
			{Name: "签到", Key: "SIGN"}, {Name: "帮助", Key: "HELP"}, {Name: "三", Key: "3"}, {Name: "四", Key: "4"}, {Name: "五", Key: "5"},
		}},
		{Name: "官网", URL: "https://example.com"},
	}
	require.NoError(t, client.CreateMenu(t.Context(), made))
	assert.Contains(t, d.run("menu", "push").stderr, "1 more than a menu holds")
	assert.Contains(t, d.run("menu", "push", "--drop", "六").stderr, `no button "六"`)
	assert.True(t, wechat.SameMenu(made, d.apiMenu()))
	assert.Regexp(t, `(?s)left out as asked: 乙/五.*its key SIGN`, d.must("menu", "push", "--drop", "乙/五"))
	assert.Equal(t, "甲(扫码 拍照 位置 图 公告) 乙(签到 帮助 三 四 官网) "+ourGroup, outline(d.apiMenu()))
	d.must("menu", "restore")
	assert.True(t, wechat.SameMenu(made, d.apiMenu()))

	office := firmsOffice()
	office.Menu[2] = simulator.OfficeButton{Name: "视频号", Reply: &simulator.OfficeReply{Type: "finder"}}
	require.NoError(t, d.wx.SetBackOffice(office))
	assert.Contains(t, d.run("menu", "push").stderr, "cannot be made through the API: 视频号")
	assert.Contains(t, d.run("menu", "restore").stderr, "still has its own menu")
	d.must("menu", "push", "--drop", "视频号")
	assert.Equal(t, "在线开户 客服 "+ourGroup, outline(d.apiMenu()))
}

func TestAMenuThatWasSwitchedOffStaysOffUntilReopened(t *testing.T) {
	t.Parallel()
	office := firmsOffice()
	office.MenuOff = true
	d := newDesk(t, setup{wechat: simulator.Options{BackOffice: office}})
	assert.Contains(t, d.must("menu", "push"), "(--reopen keeps them): 在线开户, 客服, 官网")
	assert.NotContains(t, outline(d.apiMenu()), "客服")
	d.must("menu", "push", "--reopen")
	assert.Equal(t, "在线开户 更多(客服 官网) "+ourGroup, outline(d.apiMenu()))
}

func TestMenuPushStartsADatabaseOnlyToKeepTheFirmsMenu(t *testing.T) {
	t.Parallel()
	d, dir := newDesk(t, setup{}), filepath.Join(t.TempDir(), "data")
	d.set("DATA_DIR=" + dir)
	d.must("menu", "push")
	d.set("WECHAT__MENU=[{name: 复盘, key: STRATEGY_CLOSING}]")
	d.must("menu", "push")
	assert.Equal(t, "复盘", outline(d.apiMenu()))
	require.NoError(t, d.wx.SetBackOffice(firmsOffice()))
	assert.Contains(t, d.must("menu", "push", "--dry-run"), "客服")
	assert.NoDirExists(t, dir)

	d.must("menu", "push")
	d.must("menu", "restore")
	assert.Equal(t, "在线开户 客服 官网", outline(d.apiMenu()))
}

func TestMenuRestoreLeavesOursOutAfterAnEditElsewhere(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{settings: []string{"WECHAT__MENU=[{name: 复盘, key: STRATEGY_CLOSING}]"}})
	client, err := d.process().WeChatClient()
	require.NoError(t, err)
	addLink := func(name string) {
		require.NoError(t, client.CreateMenu(t.Context(), append(d.apiMenu(), wechat.Button{Name: name, URL: "https://www.example.com/" + name})))
	}
	addLink("a")
	d.must("menu", "push")
	addLink("b")
	d.must("menu", "push")
	d.must("menu", "restore")
	assert.Equal(t, "a b", outline(d.apiMenu()))
}
