package inbox

import (
	"context"
	"errors"

	"wxadvisor/internal/access/link"
	"wxadvisor/internal/compliance"
	"wxadvisor/internal/delivery"
	"wxadvisor/internal/jobs"
	"wxadvisor/model"
)

// changedJob tells a follower that an answer which WeChat asked for again may no longer be given.
var changedJob = jobs.Kind[delivery.Reply]{Name: "changed", Queue: jobs.Taps}

func (i *Inbox) sayChanged(ctx context.Context, lease *jobs.Lease, reply delivery.Reply) error {
	return i.say(ctx, lease, reply, "answer_changed", nil)
}

// admitAgain admits a stored passive reply, for WeChat's resend of its callback. It returns nil if the follower
// has been erased since, and also, with a notice, if a stop, a withdrawal or their standing is in its way.
func (i *Inbox) admitAgain(ctx context.Context, r received, row *model.Delivery) (*delivery.Admitted, error) {
	switch err := link.CheckSent(i.DB.Read(ctx), *row); {
	case errors.Is(err, link.ErrExpired):
		return nil, nil
	case err != nil:
		return nil, err
	}
	admitted, err := i.admitStored(ctx, r, row)
	if err != nil || admitted != nil {
		return admitted, err
	}
	notice := changedJob.New(row.Origin, delivery.Reply{Origin: row.Origin + "/changed", OpenID: row.OpenID})
	return nil, i.DB.Write(ctx, func(tx *model.Tx) error { return i.Jobs.Add(tx, notice) })
}

func (i *Inbox) admitStored(ctx context.Context, r received, row *model.Delivery) (*delivery.Admitted, error) {
	message, err := compliance.Load(i.DB.Read(ctx), model.ChannelText, row.MessageID)
	if err != nil {
		return nil, err
	}
	if page := message.Record().StrategyID; page != "" {
		if fits, err := i.Advice.StillFits(ctx, row.OpenID, page); err != nil || !fits {
			return nil, err
		}
	}
	if brief := message.Record().BriefID; brief != "" {
		message.RestoreLink(i.briefLink(brief, r))
	}
	return i.Outbox.Passive.Repeat(ctx, delivery.Outgoing{Row: row, Message: message})
}
