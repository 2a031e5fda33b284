package inspection

import (
	"archive/tar"
	"cmp"
	"io"
	"time"

	"wxadvisor/internal/compliance/record"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/inbox/conversation"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/model"
)

// writeReceived includes what erased people wrote, which is kept for just this purpose.
func (e *export) writeReceived(put put) error {
	ids := keysWhere[int64](e, "follower_messages", "id", inPeriod("at"))
	return eachBatch(e.db, "id", ids, func(rows []model.FollowerMessage) error {
		bindings, err := client.BindingsOf(e.db, collect.Map(rows, func(m model.FollowerMessage) string { return m.OpenID }))
		for _, row := range rows {
			if row.Attachment == model.AttachmentKept {
				err = cmp.Or(err, e.attachments.add(row.EventKey))
			}
			err = cmp.Or(err, put(record.Received{
				Message: conversation.MessageOf(row), OpenID: row.OpenID,
				CustomerID: client.CustomerAt(bindings[row.OpenID], row.OpenID, row.At.Time()),
			}))
		}
		return err
	})
}

type reply struct {
	ID      string    `json:"id"`
	OpenID  string    `json:"openid"`
	Text    string    `json:"text"`
	Author  string    `json:"author"`
	Refusal string    `json:"refusal,omitempty"`
	Time    time.Time `json:"time"`
}

func (e *export) writeReplies(put put) error {
	ids := keysWhere[string](e, "staff_replies", "id", inPeriod("created_at"))
	return eachRow(e.db, "id", ids, func(r model.StaffReply) error {
		return put(reply{r.ID, r.OpenID, r.Content, r.Actor, r.Refusal, r.CreatedAt.InShanghai()})
	})
}

// writeAttachments writes a tar file, since a zip holds the list of its members in memory.
func (e *export) writeAttachments(w io.Writer) (files int64, err error) {
	out := tar.NewWriter(w)
	err = e.attachments.all()(func(id string) error {
		stored, err := model.First[model.Attachment](e.db.Where("event_key = ?", id))
		if stored.EventKey == "" {
			return err
		}
		files++
		file := conversation.FileOf(stored)
		if err := out.WriteHeader(&tar.Header{Name: file.Name, Size: int64(len(file.Data)), Mode: 0o600}); err != nil {
			return err
		}
		_, err = out.Write(file.Data)
		return err
	})
	return files, cmp.Or(err, out.Close())
}
