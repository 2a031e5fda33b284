package delivery

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"gorm.io/gorm"

	"wxadvisor/internal/follower"
	"wxadvisor/internal/ops/metrics"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/platform/collect"
	"wxadvisor/model"
)

// Ledger records what becomes of each message. Only this package writes its rows.
type Ledger struct {
	db      *model.DB
	wall    clock.Clock
	metrics *metrics.Set
}

func (l Ledger) now() model.Millis { return model.MillisOf(l.wall.Now()) }

// markSending marks open rows as sending a stored message. Once tx commits, the
// structs are updated to match and the calls may be made.
func markSending(tx *model.Tx, rows []*model.Delivery, messageID string, now model.Millis) error {
	var fresh, inDoubt []*model.Delivery
	for _, row := range rows {
		if row.State == model.Sending {
			inDoubt = append(inDoubt, row)
		} else {
			fresh = append(fresh, row)
		}
	}
	if err := beginSends(tx, fresh, messageID, now); err != nil {
		return fmt.Errorf("begin sends: %w", err)
	}
	if len(inDoubt) > 0 {
		if err := tx.Exec(beginCall+"doubted = ? WHERE "+idIn(inDoubt), true).Error; err != nil {
			return fmt.Errorf("begin resends: %w", err)
		}
	}
	tx.AfterCommit(func() {
		for _, row := range rows {
			if row.Doubted = row.State == model.Sending; !row.Doubted {
				row.SentAt, row.MessageID = now, messageID
			}
			row.State, row.DueAt = model.Sending, 0
			row.Attempts++
		}
	})
	return nil
}

var errStale = errors.New("a ledger row is no longer queued, as it was when it was read")

const beginCall = "UPDATE deliveries SET attempts = attempts + 1, due_at = 0, "

func beginSends(tx *model.Tx, queued []*model.Delivery, messageID string, now model.Millis) error {
	if len(queued) == 0 {
		return nil
	}
	result := tx.Exec(beginCall+"state = ?, sent_at = ?, message_id = ? WHERE state = ? AND "+idIn(queued),
		model.Sending, now, messageID, model.Queued)
	if result.Error != nil {
		return result.Error
	}
	if int(result.RowsAffected) != len(queued) {
		return errStale
	}
	for _, row := range queued {
		if row.Totalled {
			movesOf(tx).move(bucket{origin: row.Origin, state: model.Queued}, model.Sending, "", 1)
		}
	}
	return noteLateReplies(tx, queued, now)
}

// step is a change to open rows. For those that are Totalled, from is the bucket that they were read in.
type step struct {
	change
	from bucket
}

// Record writes outcomes on rows that are still open, a statement for each distinct change. A row that is
// Totalled must also be in the state that its struct has. Once tx commits, the structs are updated to match.
func (l Ledger) Record(tx *model.Tx, outcomes ...Outcome) error {
	now, groups := l.now(), make(map[step][]Outcome)
	for _, r := range outcomes {
		s := step{change: r.change}
		if r.row.Totalled {
			s.from = bucket{origin: r.row.Origin, state: r.row.State}
		}
		groups[s] = append(groups[s], r)
	}
	for s, group := range groups {
		if err := s.write(tx, group, now); err != nil {
			return err
		}
		if err := learnFollowStatus(tx, s.change, group); err != nil {
			return err
		}
	}
	tx.AfterCommit(func() {
		for _, r := range outcomes {
			r.applyTo(r.row, now)
			if !isOpen(r.state) {
				l.metrics.Deliveries(string(r.row.Channel), string(r.state), string(r.reason), 1)
			}
		}
	})
	return nil
}

func (s step) write(tx *model.Tx, group []Outcome, now model.Millis) error {
	if s.from == (bucket{}) {
		_, err := writeChange(tx.Where(openRows), s.change, group, now)
		return err
	}
	changed, err := writeChange(tx.Where(openRows).Where("state = ?", s.from.state), s.change, group, now)
	movesOf(tx).move(s.from, s.state, s.reason, changed)
	return err
}

func (c change) applyTo(row *model.Delivery, now model.Millis) {
	row.State, row.Reason, row.Detail = c.state, string(c.reason), c.detail
	row.Attempts, row.Doubted = c.attempts, c.doubted
	row.DueAt, row.SettledAt, row.MissedAt = 0, now, 0
	switch c.state {
	case model.Queued, model.Sending:
		row.DueAt, row.SettledAt = now+model.Millis(c.wait.Milliseconds()), 0
	case model.Unreached, model.Failed:
		row.MissedAt = now
	case model.Skipped:
		if c.reason == OverQuota || c.reason == Expired { // they wanted it, and we fell short
			row.MissedAt = now
		}
	}
}

// writeChange applies c to those of the group's rows that scope selects, and counts them.
func writeChange(scope *gorm.DB, c change, group []Outcome, now model.Millis) (int, error) {
	var row model.Delivery
	c.applyTo(&row, now)
	ids := make([]int64, len(group))
	var msgIDs strings.Builder
	for i, r := range group {
		ids[i] = r.row.ID
		if r.msgID != 0 {
			fmt.Fprintf(&msgIDs, " WHEN %d THEN %d", r.row.ID, r.msgID)
		}
	}
	changes := []model.Change{
		{Column: "state", To: row.State}, {Column: "reason", To: row.Reason}, {Column: "detail", To: row.Detail},
		{Column: "attempts", To: row.Attempts}, {Column: "doubted", To: row.Doubted},
		{Column: "due_at", To: row.DueAt}, {Column: "settled_at", To: row.SettledAt},
	}
	if row.MissedAt != 0 {
		changes = append(changes, model.Change{Column: "missed_at", To: row.MissedAt})
	}
	if msgIDs.Len() > 0 {
		byID := gorm.Expr("CASE id" + msgIDs.String() + " ELSE msg_id END")
		changes = append(changes, model.Change{Column: "msg_id", To: byID})
	}
	result := model.Update(scope.Table("deliveries").Where(numbersIn(ids)), changes...)
	if result.Error != nil {
		return 0, fmt.Errorf("record sends: %w", result.Error)
	}
	return int(result.RowsAffected), nil
}

// learnFollowStatus remembers a refusal that would meet every later send too.
func learnFollowStatus(tx *model.Tx, c change, group []Outcome) error {
	if c.reason != NotFollowing || c.detail == "" {
		return nil
	}
	for _, r := range group {
		if err := follower.Learn(tx, []string{r.row.OpenID}, model.NotFollowing, r.row.SentAt.Time()); err != nil {
			return err
		}
	}
	return nil
}

// OpenIDs returns the rows' recipients.
func OpenIDs(rows []*model.Delivery) []string {
	return collect.Map(rows, func(row *model.Delivery) string { return row.OpenID })
}

func idIn(rows []*model.Delivery) string {
	ids := collect.Map(rows, func(row *model.Delivery) int64 { return row.ID })
	return numbersIn(ids)
}

// numbersIn spells the ids out: binding hundreds of parameters costs more than the update.
func numbersIn(ids []int64) string {
	list := []byte("id IN (")
	for _, id := range ids {
		list = append(strconv.AppendInt(list, id, 10), ',')
	}
	list[len(list)-1] = ')'
	return string(list)
}
