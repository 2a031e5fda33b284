package wechat

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// MaxMediaBytes is the largest file that WeChat holds, and so the largest that is fetched.
const MaxMediaBytes = 10 << 20

const (
	// mediaTimeout is the least time that a file is given to arrive.
	mediaTimeout       = time.Minute
	maxVideoTitleBytes = 60
)

// Media is a picture, a recording or a video.
type Media struct {
	ContentType string
	Data        []byte
}

// materialRule is what WeChat takes as permanent material of one kind.
type materialRule struct {
	maxBytes   int
	extensions []string
}

var materialRules = map[string]materialRule{
	TypeImage: {MaxMediaBytes, []string{"bmp", "gif", "jpg", "png"}},
	TypeVoice: {2 << 20, []string{"amr", "mp3", "wav", "wma"}},
	TypeVideo: {MaxMediaBytes, []string{"mp4"}},
}

// extensions names files by their type, since WeChat judges an upload by its name.
var extensions = map[string]string{
	"image/bmp": "bmp", "image/gif": "gif", "image/jpeg": "jpg", "image/png": "png", "video/mp4": "mp4",
	"audio/amr": "amr", "audio/mpeg": "mp3", "audio/mp3": "mp3", "audio/wave": "wav", "audio/x-ms-wma": "wma",
}

// Media downloads a temporary picture or recording, which WeChat keeps for three days. An id that has
// expired, and a file over MaxMediaBytes, fail as Invalid. ContentType comes from the data if that tells.
func (c *Client) Media(ctx context.Context, mediaID string) (Media, error) {
	if err := checkMediaID(mediaID); err != nil {
		return Media{}, invalid("%v", err)
	}
	return withToken(ctx, c, "/cgi-bin/media/get", url.Values{"media_id": {mediaID}}, func(target string) (Media, error) {
		got, err := c.endpoint.do(ctx, httpRequest{
			method: http.MethodGet, target: target, timeout: mediaTimeout, maxAnswer: MaxMediaBytes + 1,
		})
		if err == nil && got.status == http.StatusOK && !isJSONObject(got.body) {
			return mediaOf(got)
		}
		if _, err := resultOf(got.status, got.body, err); err != nil {
			return Media{}, err
		}
		return Media{}, invalid("WeChat answered with no file, as it does for a video")
	})
}

func mediaOf(got httpAnswer) (Media, error) {
	media := Media{ContentType: got.contentType, Data: got.body}
	media.ContentType = media.detectedType()
	switch {
	case len(media.Data) > MaxMediaBytes:
		return Media{}, invalid("the file is over %d MiB", MaxMediaBytes>>20)
	case strings.HasPrefix(media.ContentType, "text/"): // empty, or a gateway's page
		return Media{}, unreadable()
	}
	return media, nil
}

// detectedType prefers the data's own signature to the type that it was given.
func (m Media) detectedType() string {
	const unknown = "application/octet-stream"
	detected := http.DetectContentType(m.Data)
	switch {
	case bytes.HasPrefix(m.Data, []byte("#!AMR")):
		return "audio/amr"
	case detected != unknown:
		return detected
	}
	given, _, _ := strings.Cut(strings.ToLower(m.ContentType), ";")
	if extensions[given] == "" || strings.HasPrefix(given, "image/") { // every picture has a signature
		return unknown
	}
	return given
}

// AddMaterial stores a file permanently and returns its media id. The kind is TypeImage, TypeVoice or
// TypeVideo. Followers see a video's title. Each call adds a copy to the account's library.
func (c *Client) AddMaterial(ctx context.Context, kind, title string, media Media) (mediaID string, err error) {
	rule, known := materialRules[kind]
	extension := extensions[media.detectedType()]
	switch {
	case !known:
		return "", invalid("material is an image, voice or video")
	case len(media.Data) == 0 || len(media.Data) > rule.maxBytes:
		return "", invalid("the %s has %d bytes; it must have 1 to %d", kind, len(media.Data), rule.maxBytes)
	case !slices.Contains(rule.extensions, extension):
		return "", invalid("the %s must be one of: %s", kind, strings.Join(rule.extensions, ", "))
	}
	upload, err := materialForm(kind, title, extension, media.Data)
	if err != nil {
		return "", invalid("encoding the upload: %v", err)
	}
	query := url.Values{"type": {kind}}
	res, err := withToken(ctx, c, "/cgi-bin/material/add_material", query, func(target string) (result, error) {
		upload.target = target
		got, err := c.endpoint.do(ctx, upload)
		return resultOf(got.status, got.body, err)
	})
	if err == nil && res.MediaID == "" {
		return "", unreadable()
	}
	return res.MediaID, err
}

func materialForm(kind, title, extension string, data []byte) (httpRequest, error) {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	file, err := form.CreateFormFile("media", kind+"."+extension)
	if err != nil {
		return httpRequest{}, err
	}
	_, err = file.Write(data)
	if kind == TypeVideo {
		title = CutBytes(cmp.Or(oneLine(title), "视频"), maxVideoTitleBytes)
		description, encodeErr := encode(struct {
			Title        string `json:"title"`
			Introduction string `json:"introduction"`
		}{title, title})
		err = errors.Join(err, encodeErr, form.WriteField("description", string(description)))
	}
	err = errors.Join(err, form.Close())
	return httpRequest{
		method: http.MethodPost, contentType: form.FormDataContentType(), body: body.Bytes(),
		timeout: mediaTimeout, maxAnswer: maxAnswerBytes,
	}, err
}
