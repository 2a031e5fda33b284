package backup

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"wxadvisor/internal/access"
	"wxadvisor/internal/access/staff"
	"wxadvisor/internal/compliance/audit"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/imports"
	"wxadvisor/internal/inbox"
	"wxadvisor/internal/inbox/conversation"
	"wxadvisor/internal/jobs"
	"wxadvisor/internal/push"
	"wxadvisor/internal/upload"
	"wxadvisor/model"
)

// The stored names of three kinds of job.
const (
	briefKind      = "brief"   // writes a brief, and sends nothing
	filingsKind    = "filings" // reads uploaded filings
	correctionKind = "correct" // starts the correction of a withdrawn view
)

type restoreMark struct {
	At time.Time `json:"at"`
}

const lastRestore model.State[restoreMark] = "restored"

// Interrupted counts what Quarantine ended.
type Interrupted struct {
	push.Interrupted
	Messages int64
}

// Quarantine makes a restored database safe to serve, and logs
// that it came from source. The original ran on after the copy was made, so whatever
// the copy still means to send may have been sent. No worker may be running.
func (i Installation) Quarantine(ctx context.Context, db *model.DB, source string) (ended Interrupted, err error) {
	now := i.Wall.Now()
	err = db.Write(ctx, func(tx *model.Tx) error {
		if ended, err = endSending(ctx, db, tx, now); err != nil {
			return err
		}
		// Either may have been used up or revoked since.
		if err := cmp.Or(staff.EndAllSessions(tx), client.VoidInvitations(tx)); err != nil {
			return err
		}
		if err := cmp.Or(lastRestore.Save(tx, restoreMark{At: now}), i.Schedules.NoteRestore(tx, now)); err != nil {
			return err
		}
		detail := fmt.Sprintf("%s; pushes cancelled: %d; messages now unknown: %d",
			source, ended.Pushes, ended.Messages)
		actor := access.Actor{Door: access.CommandLine}
		return audit.Log{DB: db, Wall: i.Wall}.Add(tx, actor, access.Restore, "", detail)
	})
	if err != nil {
		return ended, fmt.Errorf("stop sending: %w", err)
	}
	// Their files may name someone who has been erased since.
	if err := imports.ExpireAll(ctx, upload.Store{DB: db, Wall: i.Wall}); err != nil {
		return ended, fmt.Errorf("end the imports: %w", err)
	}
	return ended, nil
}

func endSending(ctx context.Context, db *model.DB, tx *model.Tx, now time.Time) (ended Interrupted, err error) {
	answers, answersErr := inbox.OwedReplies(tx)
	byStaff, staffErr := conversation.OwedReplies(tx)
	if err := cmp.Or(answersErr, staffErr); err != nil {
		return ended, err
	}
	if ended.Messages, err = delivery.StopAfterRestore(tx, now, append(answers, byStaff...)); err != nil {
		return ended, err
	}
	if ended.Interrupted, err = push.CancelAfterRestore(ctx, db, tx, now); err != nil {
		return ended, err
	}
	ended.Messages += ended.Unlisted
	unstarted, err := model.Count(tx.Table("jobs").Where("state <> ? AND kind = ?", model.JobDone, correctionKind))
	if err != nil {
		return ended, err
	}
	ended.Pushes, ended.Corrections = ended.Pushes+int64(unstarted), ended.Corrections+int64(unstarted)
	// The kinds that stay are named, so that a kind added later is ended and sends nothing.
	return ended, jobs.EndAllBut(tx, now, append(inbox.EventKinds(), briefKind, filingsKind, conversation.DownloadKind)...)
}

// RestoredAt returns the wall time of the last Quarantine, or the zero time. What
// fell due before it may have been done without the database knowing.
func RestoredAt(ctx context.Context, db *model.DB) (time.Time, error) {
	mark, err := lastRestore.Read(db.Read(ctx))
	return mark.At, err
}
