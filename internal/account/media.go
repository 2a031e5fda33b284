package account

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net/http"
	"slices"

	"gorm.io/gorm"

	"wxadvisor/internal/access"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
	"wxadvisor/wechat"
)

var errNoMedia = fault.NotFound.New("no_media", "", "there is no such picture, voice or video")

// IsPicture reports whether a content type is one that WeChat sends as a picture.
func IsPicture(contentType string) bool {
	return slices.Contains([]string{"image/jpeg", "image/png", "image/gif", "image/bmp"}, contentType)
}

// UploadPicture keeps a picture, and returns the media id by which a reply sends it.
func (s *Service) UploadPicture(ctx context.Context, actor access.Actor, data []byte) (string, error) {
	picture := wechat.Media{ContentType: http.DetectContentType(data), Data: data}
	if !IsPicture(picture.ContentType) || len(data) > wechat.MaxMediaBytes {
		return "", fault.Invalid.New("bad_picture", "",
			"a picture is a JPEG, PNG, GIF or BMP file of at most %d MiB", wechat.MaxMediaBytes>>20)
	}
	if err := s.audit.Begin(ctx, actor, access.UploadPicture, digestOf(data), ""); err != nil {
		return "", err
	}
	mediaID, err := s.keep(ctx, wechat.TypeImage, "", picture)
	if _, isWeChats := errors.AsType[*wechat.Error](err); isWeChats {
		return "", fault.Refused.New("picture_not_taken", "", "WeChat did not take the picture: %v", err)
	}
	return mediaID, err
}

// keep makes media permanent material, once for the same bytes, and returns its id. The row is committed
// by itself, since the upload cannot be rolled back and the account's room for material is limited.
func (s *Service) keep(ctx context.Context, kind, title string, media wechat.Media) (string, error) {
	row := model.AccountMedia{Digest: digestOf(media.Data), ContentType: model.Storable(media.ContentType, 128)}
	stored := func() (string, error) {
		found, err := model.First[model.AccountMedia](s.DB.Read(ctx).Select("media_id").Where("digest = ?", row.Digest))
		return found.MediaID, err
	}
	mediaID, err := stored()
	if mediaID != "" || err != nil {
		return mediaID, err
	}
	if row.MediaID, err = s.WeChat.AddMaterial(ctx, kind, title, media); err != nil {
		return "", err
	}
	row.Data = media.Data
	err = s.DB.WriteBulk(ctx, func(tx *model.Tx) error {
		_, err := tx.InsertMissing(&row)
		return err
	})
	if err != nil {
		return "", err
	}
	return stored() // another process may have been first
}

func digestOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Media returns the bytes that are kept of a reply's picture, voice or video.
func (s *Service) Media(ctx context.Context, mediaID string) (wechat.Media, error) {
	row, err := model.First[model.AccountMedia](s.DB.Read(ctx).Where("media_id = ?", mediaID))
	if row.MediaID == "" {
		return wechat.Media{}, cmp.Or(err, errNoMedia)
	}
	return wechat.Media{ContentType: row.ContentType, Data: row.Data}, nil
}

// requireMedia refuses a rule that names media which is not kept.
func requireMedia(db *gorm.DB, rule Rule) error {
	for _, reply := range rule.Replies {
		if id := cmp.Or(reply.Image, reply.Voice, reply.Video); id != "" {
			if n, err := model.Count(db.Model(&model.AccountMedia{}).Where("media_id = ?", id)); n == 0 {
				return cmp.Or(err, errNoMedia)
			}
		}
	}
	return nil
}
