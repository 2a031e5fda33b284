package schedule

import (
	"context"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/push"
	"wxadvisor/model"
)

// RecentRuns is how many runs a door lists.
const RecentRuns = 30

// Outcome is what became of a schedule on a day.
type Outcome string

// The outcomes. A run that waits or has failed is tried again for as long as it could catch up.
const (
	Started Outcome = "started"
	Waiting Outcome = "waiting"
	Failed  Outcome = "failed"
	Missed  Outcome = "missed"
	Skipped Outcome = "skipped"
)

// Reason is why a run started no push.
type Reason string

// The reasons.
const (
	// NoTrades is a day that the calendar does not cover, on which the market has shown no trades.
	NoTrades Reason = "no_trades"
	// TooLate means that it could not start within the time for catching up.
	TooLate    Reason = "too_late"
	NoAudience Reason = "no_audience"
	NoRobot    Reason = "no_robot"
	NoTemplate Reason = "no_template"
	// Refused is any other fault of its push. The log has the code.
	Refused Reason = "refused"
	Paused  Reason = "paused"
	// SetLate means that it was created, changed or resumed after its time.
	SetLate Reason = "set_late"
	// AlreadySent means that a schedule which it replaces had fired that day.
	AlreadySent Reason = "already_sent"
	// Restored means that the database was restored after its time, and the original may have fired.
	Restored Reason = "restored"
)

// Run is what became of a schedule on a trading day.
type Run struct {
	Schedule string     `json:"schedule"`
	DueAt    time.Time  `json:"due_at"`
	Outcome  Outcome    `json:"outcome" enum:"started,waiting,failed,missed,skipped"`
	Reason   Reason     `json:"reason,omitempty" enum:"no_trades,too_late,no_audience,no_robot,no_template,refused,paused,set_late,already_sent,restored"`
	Push     *push.Push `json:"push,omitempty" doc:"The push that it started, with its counts."`
}

// Runs returns the latest runs, newest first, of the schedule with a name or, if that is empty, of all there have been.
func (s *Service) Runs(ctx context.Context, name string, limit int) ([]Run, error) {
	rows, err := model.Find[model.ScheduleRun](s.latestRuns(ctx, name, limit))
	if err != nil {
		return nil, err
	}
	runs := make([]Run, len(rows))
	for i, row := range rows {
		runs[i] = Run{
			Schedule: row.Schedule, DueAt: row.DueAt.InShanghai(), Outcome: Outcome(row.Outcome), Reason: Reason(row.Reason),
		}
		if row.PushID == "" {
			continue
		}
		started, err := s.Pushes.Get(ctx, row.PushID)
		if err != nil {
			return nil, err
		}
		runs[i].Push = &started
	}
	return runs, nil
}

func (s *Service) latestRuns(ctx context.Context, name string, limit int) *gorm.DB {
	return s.DB.Read(ctx).Where(&model.ScheduleRun{Schedule: name}).Order("day DESC, due_at DESC, id").Limit(limit)
}

// result is how a run stands. The zero result is that of a day with nothing to record.
type result struct {
	outcome Outcome
	reason  Reason
	pushID  string
}

func resultOf(run model.ScheduleRun) result {
	return result{Outcome(run.Outcome), Reason(run.Reason), run.PushID}
}

func (r result) mayHaveSent() bool { return r.outcome == Started || r.reason == Restored }

func (r result) isRetried() bool { return r.outcome == Waiting || r.outcome == Failed }
