package fault

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFaultIsWordedInBothLanguages(t *testing.T) {
	cause := Invalid.New("too_long", "note", "at most %d characters", 500)
	err := fmt.Errorf("import: %w", Invalid.New("bad_row", "", "line %d: %v", 7, cause))
	assert.EqualError(t, err, "import: line 7: note: at most 500 characters")
	assert.Equal(t, "第 7 行：备注：最多 500 个字", Of(err).In(Chinese))
	assert.Equal(t, "最多 500 个字", Of(cause).In(Chinese))
	assert.Equal(t, "at most 500 characters", Of(cause).In(English))

	assert.EqualError(t, Rename(cause, "note", "remark"), "remark: at most 500 characters")
	assert.Equal(t, "note", Of(cause).Field, "a shared error is not changed")
}

func TestArgumentsAreCutAndRoundedAsInEnglishAndStayText(t *testing.T) {
	long := Say("bad_cursor", "%.12q is not an openid", "{{.Arg1}}%s\xff"+strings.Repeat("x", 1000))
	assert.Equal(t, "“{{.Arg1}}%s\uFFFD”不是 OpenID", long.In(Chinese))
	assert.Equal(t, "权重之和须为 1 或 100，现为 0.333333", Say("bad_weight_total", "not %.6g", 1.0/3).In(Chinese))
}

func TestAVariantKeepsItsCode(t *testing.T) {
	assert.Equal(t, "too_many", Of(Invalid.New("too_many.user_ids", "", "too many")).Code)
}

func TestATextIsNotTheCallersMistake(t *testing.T) {
	err := fmt.Errorf("send: %w", Say("push_ended", "it has ended"))
	assert.Nil(t, Of(err))
	assert.Equal(t, "push_ended", TextOf(err).Key)
}

func TestAStoredTextWordsItselfInEitherLanguage(t *testing.T) {
	row := Invalid.New("bad_row", "", "line %d: %v", 1234567, Invalid.New("required", "note", "is required"))
	stored, err := json.Marshal(TextOf(Lines(row, List(Say("no_file", "no file"), errors.New("EOF")))))
	require.NoError(t, err)
	var text Text
	require.NoError(t, json.Unmarshal(stored, &text))
	assert.Equal(t, "line 1234567: note: is required\n  no file; EOF", text.In(English))
	assert.Equal(t, "第 1234567 行：备注：此项必填\n请选择文件；发生了意外错误（技术信息：EOF）", text.In(Chinese))
}

func TestATextFromAnotherReleaseStaysInEnglish(t *testing.T) {
	for _, key := range []string{"", "since_removed", "too_long"} {
		assert.Equal(t, "as it was", Text{Key: key, Message: "as it was"}.In(Chinese), key)
	}
}

func TestMatchFollowsAcceptLanguage(t *testing.T) {
	for header, want := range map[string]Language{
		"": English, "*": English, "fr": English, ";;q=": English, "en-GB,zh;q=0.8": English, "zh;q=0": English,
		"zh": Chinese, "zh-CN,zh;q=0.9,en;q=0.8": Chinese, "zh-TW": Chinese, "zh-Hans": Chinese,
		"fr,zh;q=0.5": Chinese, "en;q=0.2,zh;q=0.7": Chinese,
	} {
		assert.Equal(t, want, Match(header), "%q", header)
	}
}

func TestSayWrapsLikeErrorf(t *testing.T) {
	cause := Say("required", "is required")
	err := Say("bad_row", "line %d: %w", 3, cause)
	assert.ErrorIs(t, err, cause)
	assert.Equal(t, "第 3 行：此项必填", err.In(Chinese))
}

func TestStoredEnglishIsReworded(t *testing.T) {
	for english, chinese := range map[string]string{
		"closing to 12 named":           "收盘复盘，发给指定的 12 人",
		`csv from "" to "2026-06-30"`:   "CSV 文件，截至 2026-06-30",
		"refused; too_long":             "被拒绝：最多 … 个字",
		"refused; since_removed":        "被拒绝：since_removed",
		"rejected by command line":      "原由 命令行 驳回",
		"written by an earlier release": "written by an earlier release",
	} {
		assert.Equal(t, chinese, Chinese.Reword(english))
		assert.Equal(t, english, English.Reword(english))
	}
}

func TestTheCauseOfAStoredErrorIsFoundBehindItsContext(t *testing.T) {
	const stored = "send a chunk: wechat: errcode 40164: fetching the access token: " +
		"this server is not on the account's IP allow-list (ip 192.0.2.1)"
	const chinese = "微信错误 40164：获取 access_token 时，本服务器不在公众号的 IP 白名单中（ip 192.0.2.1）"
	assert.Equal(t, chinese, Chinese.Cause(stored))
	assert.Equal(t, chinese, TextOf(errors.New(stored)).In(Chinese))
	assert.Equal(t, stored, English.Cause(stored))
	assert.Empty(t, Chinese.Cause("read a row: disk I/O error"))
}

func TestARawErrorIsLedByItsClass(t *testing.T) {
	get := func(client *http.Client, address string) error {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
		require.NoError(t, err)
		response, err := client.Do(request)
		if err == nil {
			return response.Body.Close()
		}
		return err
	}
	untrusted := httptest.NewUnstartedServer(http.NotFoundHandler())
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	closed := httptest.NewServer(http.NotFoundHandler())
	closed.Close()

	for err, class := range map[error]string{
		get(closed.Client(), closed.URL):                         "连接被拒绝",
		get(closed.Client(), untrusted.URL):                      "对方的 HTTPS 证书",
		context.DeadlineExceeded:                                 "等待超时",
		os.ErrDeadlineExceeded:                                   "等待超时",
		syscall.ECONNRESET:                                       "网络连接中断",
		&net.DNSError{Name: "feed.example", Err: "no such host"}: "域名解析失败",
		&net.DNSError{Name: "feed.example", Server: "127.0.0.1:53", Err: "i/o timeout"}: "域名解析失败",
		errors.New("it answered HTTP 504: gateway timeout"):                             "对方服务返回了 HTTP 504",
		errors.New("failed to write a row"):                                             "发生了意外错误",
	} {
		assert.Regexp(t, "^"+class+".*（技术信息："+regexp.QuoteMeta(err.Error())+"）$", TextOf(err).In(Chinese))
		assert.Regexp(t, "^微信调用失败：没有应答："+class, Chinese.Cause("wechat: no answer: "+err.Error()))
		assert.Equal(t, err.Error(), TextOf(err).In(English))
		assert.Empty(t, English.FailureClass(err.Error()))
	}
}

func TestEnglishFragmentsAreMadeSentences(t *testing.T) {
	link := Say("flaw.link", "it may hold no link")
	flaws := List(Say("flaw", "(%s): %v", "link", link), Say("flaw.at", "%s (%s): %v", "summary", "link", link))
	for want, text := range map[string]*Text{
		"This is required.":                  Say("required", "is required"),
		"This takes at most 500 characters.": Say("too_long", "at most %d characters", 500),
		"At least one admin must stay.":      Say("last_admin", "at least one admin must stay"),
		"This was refused: it reads as one.": Say("reply_while_stopped", "refused: it reads as one"),
		"li is an auditor.":                  Say("role_not_allowed", "%s is an %s", "li", "auditor"),
		"brief.max_tokens was spent.":        Say("", "brief.max_tokens was spent"),
		"Choose a file.":                     Say("console_form", "%s", "Choose a file."),
		"This is missing.":                   Say("bad_code", "%v", Say("required", "is missing")),

		"The wording did not pass the checks. It may hold no link. In summary, it may hold no link.": Say("wording_refused", "refused: %v", flaws),
	} {
		assert.Equal(t, want, text.Sentence(English))
	}
}
