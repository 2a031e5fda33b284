package conversation

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"

	"wxadvisor/internal/jobs"
	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
	"wxadvisor/wechat"
)

const (
	// MaxAttachmentBytes is the largest picture or voice that is kept.
	MaxAttachmentBytes = 5 << 20
	// MaxAttachmentsDaily is how many are fetched for one follower in a day in Shanghai.
	MaxAttachmentsDaily = 20
	// mediaLifetime is how long WeChat keeps what a follower sent.
	mediaLifetime = 72 * time.Hour
)

// DownloadKind names the job that fetches an attachment. It sends nothing, so it may run in a restored backup.
const DownloadKind = "attachment"

type download struct {
	Key     string    `json:"key"`
	MediaID string    `json:"media_id"`
	SentAt  time.Time `json:"sent_at"`
}

var downloadJob = jobs.Kind[download]{Name: DownloadKind, Queue: jobs.Background}

// planDownloads queues the download of each message's picture or voice, and notes in its row what becomes of it.
func (s *Service) planDownloads(tx *model.Tx, messages []Incoming, rows []model.FollowerMessage) error {
	var attached []int
	for i, m := range messages {
		if kind := m.Event.MsgType; kind == wechat.TypeImage || kind == wechat.TypeVoice {
			attached = append(attached, i)
		}
	}
	if len(attached) == 0 {
		return nil
	}
	today := model.MillisOf(market.DateOf(s.Wall.Now()).At(0, 0))
	fetched := tx.Table("follower_messages").Select("openid").
		Where("at >= ? AND attachment NOT IN ?", today, []model.AttachmentState{"", model.AttachmentTooMany})
	writers := collect.Map(attached, func(i int) string { return rows[i].OpenID })
	earlier, err := model.FindIn[string](fetched, "openid", writers)
	if err != nil {
		return err
	}
	used := map[string]int{}
	for _, openid := range earlier {
		used[openid]++
	}
	var queued []jobs.Job
	for _, i := range attached {
		row, m := &rows[i], messages[i]
		if used[row.OpenID]++; used[row.OpenID] > MaxAttachmentsDaily {
			row.Attachment = model.AttachmentTooMany
			continue
		}
		row.Attachment = model.AttachmentPending
		queued = append(queued, downloadJob.New(m.Key, download{Key: m.Key, MediaID: m.Event.MediaID, SentAt: m.At}))
	}
	return s.Jobs.Add(tx, queued...)
}

// download keeps trying for as long as WeChat has the file, which is far longer than a failing job lives.
func (s *Service) download(ctx context.Context, lease *jobs.Lease, d download) error {
	media, err := s.WeChat.Media(ctx, d.MediaID)
	state, now := model.AttachmentKept, s.Wall.Now()
	switch age := now.Sub(d.SentAt); {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil && wechat.ClassOf(err) != wechat.Invalid && age < mediaLifetime:
		s.Logger.WarnContext(ctx, "cannot download an attachment yet", "error", err)
		return jobs.Snooze{Until: now.Add(min(max(age, 2*time.Second), time.Hour))}
	case err != nil:
		s.Logger.WarnContext(ctx, "an attachment is lost", "error", err)
		state = model.AttachmentLost
	case len(media.Data) > MaxAttachmentBytes:
		state = model.AttachmentTooLarge
	}
	sum := sha256.Sum256(media.Data)
	return lease.Write(ctx, func(tx *model.Tx) error {
		pending := tx.Model(&model.FollowerMessage{}).
			Where("event_key = ? AND attachment = ?", d.Key, model.AttachmentPending)
		if settled := pending.Update("attachment", state); settled.RowsAffected == 0 || state != model.AttachmentKept {
			return settled.Error
		}
		return tx.Create(&model.Attachment{
			EventKey: d.Key, ContentType: model.Storable(media.ContentType, 64), Data: media.Data,
			SHA256: hex.EncodeToString(sum[:]),
		}).Error
	})
}

// File is an attachment, ready to be served.
type File struct {
	// ContentType is one that no browser runs, whatever the follower sent.
	Name, ContentType string
	// IsPicture is set if a browser may show it. Anything else is only to be saved.
	IsPicture bool
	Data      []byte
}

// extensions lists the types that are served as what they are.
var extensions = map[string]string{
	"image/jpeg": "jpg", "image/png": "png", "image/gif": "gif", "image/webp": "webp", "image/bmp": "bmp",
	"audio/amr": "amr", "audio/mpeg": "mp3", "audio/wave": "wav",
}

// Attachment returns the picture or voice of the message with the id. An erased person's is a fault.NotFound.
func (s *Service) Attachment(ctx context.Context, id string) (File, error) {
	stored, err := model.First[model.Attachment](s.DB.Read(ctx).Select("attachments.*").
		Joins("JOIN follower_messages m ON m.event_key = attachments.event_key").
		Where("m.event_key = ? AND m.archived = ?", model.Storable(id, 64), false))
	if err != nil {
		return File{}, err
	}
	if stored.EventKey == "" {
		return File{}, fault.NotFound.New("no_such_attachment", "id", "no picture or voice is kept for this message")
	}
	return FileOf(stored), nil
}

// FileOf returns a stored attachment as a file, named by its message's id.
func FileOf(stored model.Attachment) File {
	extension := extensions[stored.ContentType]
	if extension == "" {
		return File{Name: stored.EventKey + ".bin", ContentType: "application/octet-stream", Data: stored.Data}
	}
	return File{
		Name: stored.EventKey + "." + extension, ContentType: stored.ContentType, Data: stored.Data,
		IsPicture: strings.HasPrefix(stored.ContentType, "image/"),
	}
}
