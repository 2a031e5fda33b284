package simulator

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const twoChoices = `{"head_content":"您问的是哪一只？","tail_content":"点选即可查看",
	"list":[{"id":"1","content":"平安银行 000001"},{"id":"2","content":"中国平安 601318"}]}`

func testPicture(t *testing.T) []byte {
	picture, file := image.NewRGBA(image.Rect(0, 0, 120, 60)), new(bytes.Buffer)
	draw.Draw(picture, picture.Rect, image.NewUniform(color.RGBA{200, 80, 70, 255}), image.Point{}, draw.Src)
	require.NoError(t, png.Encode(file, picture))
	return file.Bytes()
}

func (r *fixture) sendKind(kind, body string) int {
	return r.post(PathCustomSend, fmt.Sprintf(`{"touser":"oA","msgtype":%q,%[1]q:%s}`, kind, body)).Code
}

// answerKind has the service reply passively. The fixture must be in plain mode.
func (r *fixture) answerKind(kind, elements string) {
	r.answerText("<xml><ToUserName>oA</ToUserName><FromUserName>gh_simulator</FromUserName><CreateTime>1</CreateTime>" +
		"<MsgType>" + kind + "</MsgType>" + elements + "</xml>")
}

func inPlainMode(o *Options) { o.Mode = ModePlain }

func TestRulesOfEachKind(t *testing.T) {
	r := newFixture(t, inPlainMode)
	require.NoError(t, r.Type(t.Context(), "oA", "好"))
	picture := `{"media_id":"` + r.AddTemporaryMedia("image/png", testPicture(t)) + `"}`
	video := `{"media_id":"` + r.AddTemporaryMedia("video/mp4", []byte{0}) + `"}`
	const article = `{"title":"题","url":"http://127.0.0.1/"}`
	assert.Zero(t, r.sendKind("image", picture))
	assert.Equal(t, 40007, r.sendKind("voice", picture))
	assert.Equal(t, 45008, r.sendKind("news", `{"articles":[`+article+","+article+`]}`))
	assert.Equal(t, 44003, r.sendKind("news", `{}`))
	assert.Equal(t, 44004, r.sendKind("msgmenu", `{"list":[{"content":"是"}]}`))
	assert.Equal(t, 40008, r.sendKind(typeTransfer, `{}`))
	assert.Zero(t, r.sendKind("video", video))
	r.opts.VideoNeedsThumb, r.opts.MaxChoices = true, 1
	assert.Equal(t, 40007, r.sendKind("video", video))
	assert.Equal(t, 45002, r.sendKind("msgmenu", twoChoices))

	for cause, reply := range map[string][2]string{
		"invalid media_id":     {"image", "<Image><MediaId>gone</MediaId></Image>"},
		"ArticleCount":         {"news", "<ArticleCount>1</ArticleCount>"},
		"article size":         {"news", "<ArticleCount>2</ArticleCount><Articles><item/><item/></Articles>"},
		"invalid message type": {"msgmenu", ""},
		"not an event":         {typeTransfer, ""},
	} {
		r.answerKind(reply[0], reply[1])
		assert.ErrorContains(t, r.Tap(t.Context(), "oA", "K"), cause)
	}
}

func TestAPictureLastsThreeDays(t *testing.T) {
	r, picture := newFixture(t, inPlainMode), testPicture(t)
	require.ErrorIs(t, r.Picture(t.Context(), "oA", []byte("words")), errNotPossible)
	require.NoError(t, r.Picture(t.Context(), "oA", picture))
	_, id, _ := strings.Cut(r.nextCallback().body, "<MediaId><![CDATA[")
	id, _, _ = strings.Cut(id, "]")

	r.clock.Advance(72*time.Hour - time.Second)
	r.token = r.stableToken(false).AccessToken
	assert.Equal(t, string(picture), r.get(PathMedia, "media_id="+id).body)
	r.clock.Advance(time.Second)
	gone := r.get(PathMedia, "media_id="+id)
	assert.Equal(t, []int{http.StatusOK, 40007}, []int{gone.httpStatus, gone.Code})
	assert.Equal(t, 40007, r.sendKind("image", `{"media_id":"`+id+`"}`))
}

func TestMaterialRules(t *testing.T) {
	r := newFixture(t, nil)
	upload := func(kind, name string, data []byte) string {
		body, answer := new(bytes.Buffer), httptest.NewRecorder()
		form := multipart.NewWriter(body)
		file, err := form.CreateFormFile("media", name)
		require.NoError(t, err)
		_, _ = file.Write(data)
		require.NoError(t, form.Close())
		req := httptest.NewRequestWithContext(t.Context(), http.MethodPost, PathAddMaterial+"?access_token="+r.token+"&type="+kind, body)
		req.Header.Set("Content-Type", form.FormDataContentType())
		r.ServeHTTP(answer, req)
		return answer.Body.String()
	}
	assert.Contains(t, upload("news", "a.png", []byte{0}), `:40004,`)
	assert.Contains(t, upload("image", "a.png", nil), `:41005,`)
	assert.Contains(t, upload("image", "a", testPicture(t)), `:40005,`)
	assert.Contains(t, upload("image", "a.png", []byte{0}), `:40113,`)
	assert.Contains(t, upload("voice", "a.mp3", make([]byte, maxVoiceBytes+1)), `:45001,`)
	assert.Contains(t, upload("video", "a.mp4", []byte{0}), `:47001,`, "it has no description")

	kept := upload("image", "a.png", testPicture(t))
	r.clock.Advance(100 * time.Hour)
	r.token = r.stableToken(false).AccessToken
	require.NoError(t, r.Type(t.Context(), "oA", "好"))
	assert.Zero(t, r.sendKind("image", kept))
}

func TestAChoiceEarnsThreeRepliesInAMinute(t *testing.T) {
	r, ctx := newFixture(t, inPlainMode), t.Context()
	require.NoError(t, r.Tap(ctx, "oA", "K"))
	r.nextCallback()
	require.Zero(t, r.sendKind("msgmenu", twoChoices))
	r.clock.Advance(time.Hour)
	require.ErrorIs(t, r.Choose(ctx, "oA", "别的"), errNotPossible)
	require.NoError(t, r.Choose(ctx, "oA", "中国平安 601318"))
	assert.Contains(t, r.nextCallback().body, "<bizmsgmenuid><![CDATA[2]]>")
	assert.Equal(t, []int{0, 0, 0, 45047}, []int{r.custom("oA", "1"), r.custom("oA", "2"), r.custom("oA", "3"), r.custom("oA", "4")})

	r.opts.ChoiceHasNoID = true
	require.NoError(t, r.Choose(ctx, "oA", "中国平安 601318"))
	assert.NotContains(t, r.nextCallback().body, "bizmsgmenuid")
	r.clock.Advance(time.Minute)
	assert.Equal(t, 45015, r.custom("oA", "好"))
}

func TestATransferDivertsMessagesUntilItEnds(t *testing.T) {
	r, ctx := newFixture(t, inPlainMode), t.Context()
	transfer := func() {
		r.answerKind(typeTransfer, "")
		require.NoError(t, r.Type(ctx, "oA", "人工"))
		r.answerText("success")
	}
	reachesService := func() bool {
		before := len(r.callbacks)
		require.NoError(t, r.Type(ctx, "oA", "在吗"))
		return len(r.callbacks) > before
	}
	transfer()
	r.clock.Advance(29 * time.Minute)
	assert.False(t, reachesService())
	ack, err := r.Deliver(ctx, Callback{FromUserName: "oA", MsgType: "voice"})
	require.NoError(t, err)
	assert.True(t, ack.Diverted)
	require.NoError(t, r.Tap(ctx, "oA", "K"))
	assert.Len(t, r.callbacks, 2, "events still come")
	assert.Equal(t, Desk{Open: true, Messages: []string{"在吗", "[语音]"}}, r.Desk("oA"))
	r.clock.Advance(time.Minute)
	assert.True(t, reachesService())

	transfer()
	r.do(http.MethodDelete, "/sim/users/oA/desk", "")
	assert.True(t, reachesService())

	r.opts.DeskUnstaffed = true
	transfer()
	assert.True(t, reachesService())
}
