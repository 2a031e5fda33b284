package wechat

import (
	"encoding/json"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestALiveMenuKeepsEveryField(t *testing.T) {
	var res result
	require.NoError(t, json.Unmarshal([]byte(`{"is_menu_open":1,"selfmenu_info":{"button":[
		{"type":"news","name":"早报","value":"M","news_info":{"list":[{"title":"T","show_cover":1,"content_url":"U"}]}},
		{"name":"更多","sub_button":{"list":[
			{"type":"miniprogram","name":"开户","appid":"wx1","pagepath":"p","url":"https://a.example"},
			{"type":"article_id","name":"公告","article_id":"A"},
			{"type":"media_id","name":"图","media_id":"M"}]}}]}}`), &res))
	buttons := liveButtons(res.SelfMenu.Buttons)
	assert.Equal(t, []Article{{Title: "T", URL: "U"}}, buttons[0].Reply.News.Articles)
	assert.Equal(t, []LiveButton{
		{Button: Button{Type: "miniprogram", Name: "开户", AppID: "wx1", PagePath: "p", URL: "https://a.example"}},
		{Button: Button{Type: "article_id", Name: "公告", ArticleID: "A"}},
		{Button: Button{Type: "media_id", Name: "图", MediaID: "M"}},
	}, buttons[1].Children)
}

func TestAVideoIsFetchedOnlyFromWeChat(t *testing.T) {
	client, err := NewClient(ClientOptions{AppID: "wx1", AppSecret: "s", BaseURL: "https://proxy.example"})
	require.NoError(t, err)
	for host, want := range map[string]bool{
		"proxy.example": true, "vweixinp.tc.qq.com": true, "203.0.113.7": true,
		"qq.com.example": false, "localhost": false, "127.0.0.1": false, "10.0.0.1": false, "[::ffff:10.0.0.1]": false,
	} {
		assert.Equal(t, want, client.mayFetch(&url.URL{Host: host}), host)
	}
}
