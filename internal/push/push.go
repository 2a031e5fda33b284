// Package push decides who is sent what, and when.
//
// This file follows one push from its request to its end, in three steps:
//
//  1. Start checks the request (request.go), and commits the push with a job for the next step (create.go).
//  2. listRecipients writes the ledger rows, and a job for each chunk of them (list.go).
//  3. sendChunk leaves out who cannot be reached (screen.go), takes the Source's advice through the
//     gate (source.go), and hands it to delivery (pass.go). The last chunk ends the push (finish.go).
package push

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"wxadvisor/internal/access"
	"wxadvisor/internal/jobs"
	"wxadvisor/model"
)

// Start commits a push, for a running server to carry out. A repeated request
// returns the first one's push; a key that was used for another is a fault.Conflict.
func (s *Service) Start(ctx context.Context, actor access.Actor, r Request) (Push, error) {
	if r.DryRun {
		return Push{}, errors.New("a dry run must be previewed, not started")
	}
	spec, err := s.accept(actor, access.StartPush, r)
	if err != nil {
		return Push{}, err
	}
	push, err := s.start(ctx, actor, access.StartPush, spec, s.keyOf(actor.Caller(), r.IdempotencyKey, spec))
	return push, r.inOwnTerms(err)
}

// start plans a normalised spec, and commits the push with its key, its first jobs and its audit entry.
func (s *Service) start(
	ctx context.Context, actor access.Actor, action access.Action, spec Spec, key model.PushKey,
) (Push, error) {
	id, err := s.pushUnder(s.DB.Read(ctx), key)
	if err != nil {
		return Push{}, err
	}
	// A repeat gets its push even if the same request would be refused by now.
	var p plan
	if spec, err = s.withFilter(ctx, spec); err == nil {
		p, err = s.plan(ctx, actor.Name(), spec)
	}
	wantsForecast := id == "" && actor.Door != access.Internal
	var others demand
	if wantsForecast && err == nil {
		others, err = s.demandBefore(ctx, spec, p.row)
	}
	if id == "" && err == nil {
		id, err = s.create(ctx, actor, action, spec, p.row, key)
	}
	if id == "" {
		return Push{}, err
	}
	push, err := s.Get(ctx, id)
	push.Contradictions = p.contradictions
	if wantsForecast && err == nil { // after the commit, so that counting never delays the first send
		if forecast, err := s.forecast(ctx, spec, p.row, others, 0); err == nil {
			push.Forecast = &forecast
		} else { // the push exists, and an error would invite sending it again
			s.Logger.WarnContext(ctx, "cannot say who a push will reach", "push", id, "error", err)
		}
	}
	return push, err
}

// listRecipients gives each recipient a ledger row. It commits a chunk at a time, in
// order, with a cursor: sending starts at once, callbacks never wait long, and a rerun carries on.
func (w *Worker) listRecipients(ctx context.Context, lease *jobs.Lease, l listing) error {
	push, err := load(w.DB.Read(ctx), l.PushID)
	if err != nil {
		return err
	}
	next, err := w.recipients(ctx, push, l.UserIDs)
	if err != nil {
		return err
	}
	for !push.Listed {
		openids, err := next(push.ListedThrough)
		if err != nil {
			return fmt.Errorf("list recipients: %w", err)
		}
		err = lease.Write(ctx, w.change(ctx, push.ID, func(tx *model.Tx, current *stored) error {
			tx.AfterCommit(func() { push = current })
			return w.addChunk(tx, current, openids)
		}))
		if err != nil {
			return err
		}
	}
	return nil
}

// sendChunk makes one pass over a chunk, unless its push is held. Then it ends
// the job, and with the last one the push, or postpones it to when there is more to do.
func (w *Worker) sendChunk(ctx context.Context, lease *jobs.Lease, c chunk) error {
	var push *stored
	var maySend bool
	err := lease.Write(ctx, w.change(ctx, c.PushID, func(tx *model.Tx, p *stored) error {
		if err := w.submitIfUnreviewed(tx, p); err != nil {
			return err
		}
		push, maySend = p, w.advance(p)
		return nil
	}))
	if err == nil && maySend {
		err = w.sendDueRows(ctx, lease, push, c)
	}
	if err == nil && w.awaitsTrades(push.spec) {
		_, _ = w.Market.Session(ctx) // it asks the sources, outside a transaction, for endPass to see
	}
	waitsFor := waitOf(err)
	if err != nil && waitsFor == "" {
		return err
	}
	return lease.Write(ctx, w.change(ctx, c.PushID, func(tx *model.Tx, p *stored) error {
		return w.endPass(tx, lease, p, c, waitsFor)
	}))
}

func (w *Worker) sendDueRows(ctx context.Context, lease *jobs.Lease, push *stored, c chunk) error {
	rows, err := c.openRows(w.DB.Read(ctx))
	if err != nil {
		return fmt.Errorf("read a chunk: %w", err)
	}
	now, toPeople := w.now(), push.spec.MsgType == model.ChannelTemplate
	rows = slices.DeleteFunc(rows, func(row *model.Delivery) bool { return row.DueAt > now })
	if toPeople {
		if rows, err = w.dropUnreachable(ctx, lease, push, rows); err != nil {
			return err
		}
	}
	compose := w.compose
	if push.isPersonalised() {
		compose = w.composePortion
	}
	outgoing, err := compose(ctx, lease, push, rows)
	if err != nil || len(outgoing) == 0 {
		return err
	}
	if toPeople {
		return w.sendAll(ctx, lease, push, outgoing)
	}
	terms := push.spec.terms()
	terms.MayBegin = func(tx *model.Tx) (bool, error) { return w.maySend(tx, push.ID) }
	return w.Outbox.Deliver(ctx, lease, outgoing[0], terms)
}
