package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"wxadvisor/internal/compliance"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/push"
	"wxadvisor/model"
)

const pushPollInterval = 250 * time.Millisecond

// startPush starts a push, and follows it while it moves.
func (p *Process) startPush(c call, request push.Request, noWait bool) error {
	current, err := c.Pushes.Start(c.ctx, c.actor, request)
	if err != nil {
		return err
	}
	if p.asJSON {
		p.sayf("Push %s", current.ID)
	} else {
		p.printf("%s", current.ID)
	}
	for _, contradiction := range current.Contradictions {
		p.sayf("Warning: %s", describeContradiction(contradiction))
	}
	p.warnOf(current.Forecast)
	if noWait {
		_, err = p.pushMoves(c, current)
	} else {
		current, err = p.followPush(c, current)
	}
	if c.ctx.Err() != nil {
		return fmt.Errorf("stopped watching, but the push goes on; `wxadvisor push cancel %s` ends it", current.ID)
	}
	if err != nil {
		return fmt.Errorf("push %s goes on, but cannot be watched: %w", current.ID, err)
	}
	if p.asJSON || !noWait {
		err = show(p, current, nil, p.printPush)
	}
	if slices.Contains([]model.PushStatus{model.PushFailed, model.PushCancelled, model.PushPaused}, current.Status) {
		return fmt.Errorf("push %s: %s", current.ID, describeStatus(current.Status, current.Note, current.Reason))
	}
	return err
}

// warnOf says who a push that has just been started will miss.
func (p *Process) warnOf(forecast *push.Forecast) {
	if forecast != nil && forecast.Warning != "" {
		p.sayf("Warning: %s", forecast.Warning)
	}
}

// pushMoves reports whether the push is worth waiting for. When it waits on
// something else, it says what.
func (p *Process) pushMoves(c call, current push.Push) (bool, error) {
	if current.Status.IsFinal() || current.Status == model.PushPaused {
		return false, nil
	}
	if current.Status == model.PushHeld {
		p.sayf("The push is %s", describeStatus(current.Status, current.Note, current.Reason))
	}
	running, err := c.Jobs.HasWorkers(c.ctx)
	if err == nil && !running {
		p.sayf("No `wxadvisor serve` is running. The push waits for one, and expires at %s.",
			current.ExpiresAt.Format(time.RFC3339))
	}
	return running && current.Status != model.PushHeld, err
}

// followPush shows progress until the push stops moving, and returns it as last seen.
func (p *Process) followPush(c call, current push.Push) (push.Push, error) {
	update, clearLine := p.progress("Sending")
	defer clearLine()
	for {
		if moves, err := p.pushMoves(c, current); !moves {
			return current, err
		}
		update(current.Total-current.Counts.Open(), current.Total)
		if err := clock.Sleep(c.ctx, pushPollInterval); err != nil {
			return current, err
		}
		latest, err := c.Pushes.Get(c.ctx, current.ID)
		if err != nil {
			return current, err
		}
		current = latest
	}
}

func (p *Process) printPush(current push.Push) {
	c := current.Counts
	p.printf("Status: %s", describeStatus(current.Status, current.Note, current.Reason))
	if current.Status == model.PushHeld && !current.HeldUntil.IsZero() {
		p.printf("Held until: %s", current.HeldUntil.Format(time.RFC3339))
	}
	p.printf("Total %d: queued %d, sending %d, accepted %d, delivered %d, unreached %d, failed %d, skipped %d, unknown %d",
		current.Total, c.Queued, c.Sending, c.Accepted, c.Delivered, c.Unreached, c.Failed, c.Skipped, c.Unknown)
	p.printf("Opened: %d", current.Opened)
}

func (p *Process) printPreview(preview push.Preview) {
	excluded, quota := preview.Excluded, preview.Quota
	p.printf("Dry run: nothing was sent.")
	p.printf("Would be:   %s", describeStatus(preview.Status, preview.Note, preview.Reason))
	p.printf("Audience:   %d", preview.Audience)
	p.printf("Excluded:   opted out %d, not following %d, over quota %d, expired %d, unknown id %d",
		excluded.OptedOut, excluded.NotFollowing, excluded.OverQuota, excluded.Expired, excluded.Unknown)
	p.printf("Recipients: %d", preview.Recipients)
	p.printf("Quota:      %d available of %d (%d used, %d in reserve)",
		quota.Available, quota.Daily, quota.Used, quota.Reserve)
	p.printf("Finishes:   about %s", preview.FinishAt.Format(time.RFC3339))
	p.printf("Expires:    %s", preview.ExpiresAt.Format(time.RFC3339))
	if preview.Unchecked > 0 {
		p.printf("Unchecked:  %d of the recipients' openids could not be confirmed", preview.Unchecked)
	}
	if preview.Warning != "" {
		p.printf("Warning:    %s", preview.Warning)
	}
	for _, contradiction := range preview.Contradictions {
		p.printf("Warning:    %s", describeContradiction(contradiction))
	}
	p.printf("Sample:")
	for _, name := range slices.Sorted(maps.Keys(preview.Sample.Fields)) {
		p.printf("  %s: %s", name, preview.Sample.Fields[name])
	}
	p.printf("\n%s", preview.Sample.Text)
}

func describeStatus(status model.PushStatus, note, reason string) string {
	if why := cmp.Or(note, reason); why != "" {
		return fmt.Sprintf("%s (%s)", status, why)
	}
	return string(status)
}

func describeContradiction(c compliance.Contradiction) string {
	return fmt.Sprintf("the message suggests %s for %s, and the firm's view is %s", c.Suggested, c.Code, c.View)
}
