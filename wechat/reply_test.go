package wechat

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/sim/simulator"
)

var testPicture = []byte("\x89PNG\r\n\x1a\n\x00picture")

func TestAnUnfitReplyIsNeitherSentNorSealed(t *testing.T) {
	api, receiver := newFakeAPI(t), newTestReceiver(t, Safe)
	for cause, reply := range map[string]Reply{
		"empty":       {},
		"several":     {Text: "持仓", Image: "id"},
		"media id":    {Voice: "a b"},
		"title":       {Card: &Card{URL: "https://a.example/"}},
		"description": {Card: &Card{Title: "题", Description: strings.Repeat("长", 171), URL: "https://a.example/"}},
		"addresses":   {Card: &Card{Title: "题", URL: "/relative"}},
		"11 choices":  {Choices: &Choices{Items: slices.Repeat([]string{"是"}, 11)}},
		"one line":    {Choices: &Choices{Items: []string{strings.Repeat("长", 41)}}},
		"in all":      {Choices: &Choices{Items: []string{"是"}, Tail: strings.Repeat("长", 700)}},
	} {
		err := api.SendReply(t.Context(), "oA", reply, false)
		requireFailure(t, err, Invalid, 0)
		require.ErrorContains(t, err, cause)
		_, err = receiver.Seal(Event{MsgType: TypeText}, reply)
		require.ErrorContains(t, err, cause)
	}
	requireFailure(t, api.SendReply(t.Context(), "oA", Reply{Transfer: true}, false), Invalid, 0)
	assert.Empty(t, api.received())

	_, err := receiver.Seal(Event{MsgType: TypeEvent}, Reply{Transfer: true})
	require.ErrorContains(t, err, "not an event")
	_, err = receiver.Seal(Event{MsgType: TypeText}, Reply{Choices: &Choices{Items: []string{"是"}}})
	require.ErrorContains(t, err, "cannot be a passive reply")
}

func TestStoredEventsKeepTheirKeys(t *testing.T) {
	text := open(t, textXML("oA", "收盘"))
	assert.Equal(t, "9e31ff940065286db73275ed30373025", text.Key())
	assert.Equal(t, "b625620ca2e48feb13b7a8c29919deb9", open(t, eventXML("oA", "CLICK", cdata("EventKey", "HELP"))).Key())
	text.MenuChoice = "1"
	assert.Equal(t, "9e31ff940065286db73275ed30373025", text.Key())

	picture := func(id string) string { return open(t, callbackXML("oA", "image", cdata("MediaId", id))).Key() }
	assert.NotEqual(t, picture("one"), picture("two"))
}

func TestMediaAtTheSimulator(t *testing.T) {
	wall, ctx := clock.Frozen(time.Unix(testNow, 0)), t.Context()
	sim, err := simulator.New(simulator.Options{
		AppID: testAppID, AppSecret: testSecret, Token: testToken, AESKey: testAESKey, Clock: wall,
	})
	require.NoError(t, err)
	server := httptest.NewServer(sim)
	t.Cleanup(server.Close)
	t.Cleanup(sim.Close)
	client, err := NewClient(ClientOptions{
		AppID: testAppID, AppSecret: testSecret, BaseURL: server.URL, Timeout: time.Minute, Clock: wall,
	})
	require.NoError(t, err)

	largest := append(bytes.Clone(testPicture), make([]byte, MaxMediaBytes-len(testPicture))...)
	id := sim.AddTemporaryMedia("image/jpeg", largest)
	media, err := client.Media(ctx, id)
	require.NoError(t, err)
	assert.Equal(t, "image/png", media.ContentType, "the data decides")
	assert.True(t, bytes.Equal(largest, media.Data))

	for kind, file := range map[string]Media{
		TypeImage: media, TypeVoice: {Data: []byte("#!AMR\n\x00")}, TypeVideo: {"video/mp4", []byte("\x00\x01")},
	} {
		wall.Advance(time.Minute)
		sim.RevokeTokens() // the upload is repeated whole with a new one
		kept, err := client.AddMaterial(ctx, kind, "", file)
		require.NoError(t, err, kind)
		assert.True(t, bytes.Equal(file.Data, sim.MediaData(kept)), kind)
	}
	_, err = client.AddMaterial(ctx, TypeImage, "", Media{"image/png", []byte("not a picture")})
	requireFailure(t, err, Invalid, 0)

	_, err = client.Media(ctx, sim.AddTemporaryMedia("image/png", append(largest, 0)))
	require.ErrorContains(t, err, "over 10 MiB")
	_, err = client.Media(ctx, sim.AddTemporaryMedia("video/mp4", []byte("\x00")))
	requireFailure(t, err, Invalid, 0)
	wall.Advance(72 * time.Hour)
	_, err = client.Media(ctx, id)
	requireFailure(t, err, Invalid, 40007)
}

func TestAGatewaysPageIsNotMedia(t *testing.T) {
	for body, status := range map[string]int{"<html>sign in": http.StatusOK, "": http.StatusOK, "\x00": http.StatusBadGateway} {
		api := newFakeAPI(t)
		api.onCall = answering(status, body)
		_, err := api.Media(t.Context(), "id")
		requireFailure(t, err, InDoubt, 0)
	}
}
