package record

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"

	"gorm.io/gorm"

	"wxadvisor/internal/inbox/conversation"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/model"
)

// Item is a message in either direction. One of Sent and Received is set, and is its JSON.
type Item struct {
	Sent     *Entry
	Received *Received
	place    place
}

// MarshalJSON implements json.Marshaler.
func (item Item) MarshalJSON() ([]byte, error) {
	if item.Received != nil {
		return json.Marshal(item.Received)
	}
	return json.Marshal(item.Sent)
}

// Cursor names the item to Timeline.
func (item Item) Cursor() string {
	return fmt.Sprintf(cursorFormat, item.place.At, item.place.Side, item.place.ID)
}

// Received is something that the person wrote.
type Received struct {
	conversation.Message
	OpenID string `json:"openid"`
	// CustomerID is whose the openid was at the time.
	CustomerID string `json:"customer_id"`
	File       *File  `json:"file,omitempty"`
}

// File is a picture or a voice that was kept. Only a JSON export has its data.
type File struct {
	ContentType string `json:"content_type"`
	SHA256      string `json:"sha256"`
	Data        []byte `json:"data"`
}

// side is a direction, and so a table. Within a millisecond a question comes before its answer.
type side int

const (
	received side = iota
	sent
)

// at is the SQL for a row's time.
func (s side) at() string {
	if s == sent {
		return toldAt
	}
	return "at"
}

// place orders the rows of both sides.
type place struct {
	At   model.Millis
	Side side
	ID   int64
}

const cursorFormat = "%d.%d.%d"

func (p place) compare(other place) int {
	return cmp.Or(cmp.Compare(p.At, other.At), cmp.Compare(p.Side, other.Side), cmp.Compare(p.ID, other.ID))
}

// parsePlace returns the place after all others for anything but a cursor.
func parsePlace(cursor string) (p place) {
	if _, err := fmt.Sscanf(cursor, cursorFormat, &p.At, &p.Side, &p.ID); err != nil {
		return place{At: math.MaxInt64}
	}
	return p
}

func (s side) places(rows *gorm.DB) ([]place, error) {
	return model.Find[place](rows.Select(fmt.Sprintf("%s AS at, %d AS side, id", s.at(), s)))
}

// newestBefore returns the places of up to limit of the side's rows that come before last.
func (s side) newestBefore(rows *gorm.DB, last place, limit int) ([]place, error) {
	switch {
	case s < last.Side:
		last.ID = math.MaxInt64
	case s > last.Side:
		last.ID = 0
	}
	// "+ 0" keeps a planner from walking the whole table in the order of its key.
	return s.places(rows.Where(fmt.Sprintf("%[1]s <= ? AND (%[1]s < ? OR id + 0 < ?)", s.at()), last.At, last.At, last.ID).
		Order(s.at() + " DESC, id DESC").Limit(limit))
}

// items reads what is at the places, in their order.
func (s *Service) items(ctx context.Context, who *subject, places []place) ([]Item, error) {
	ids := map[side][]int64{}
	for _, p := range places {
		ids[p.Side] = append(ids[p.Side], p.ID)
	}
	db := s.DB.Read(ctx)
	entries, sentErr := s.entries(ctx, who, db.Where("id IN ?", ids[sent]))
	written, receivedErr := readReceived(db, who, ids[received])
	told := collect.By(entries, func(e Entry) int64 { return e.ID })
	return collect.Map(places, func(p place) Item {
		if p.Side == sent {
			return Item{Sent: new(told[p.ID]), place: p}
		}
		return Item{Received: written[p.ID], place: p}
	}), cmp.Or(sentErr, receivedErr)
}

func readReceived(db *gorm.DB, who *subject, ids []int64) (map[int64]*Received, error) {
	rows, err := model.FindIn[model.FollowerMessage](db, "id", ids)
	keys := collect.Map(rows, func(row model.FollowerMessage) string { return row.EventKey })
	files := lookUp(&err, db.Omit("data"), "event_key", keys, func(a model.Attachment) string { return a.EventKey })
	found := make(map[int64]*Received, len(rows))
	for _, row := range rows {
		found[row.ID] = &Received{
			Message: conversation.MessageOf(row), OpenID: row.OpenID, CustomerID: who.customerAt(row.OpenID, row.At.Time()),
		}
		if file, isKept := files[row.EventKey]; isKept {
			found[row.ID].File = &File{ContentType: file.ContentType, SHA256: file.SHA256}
		}
	}
	return found, err
}
