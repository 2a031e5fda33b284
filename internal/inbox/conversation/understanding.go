package conversation

import (
	"wxadvisor/internal/market"
	"wxadvisor/model"
)

const (
	// IntentHuman is the Intent of a request for a person.
	IntentHuman = "human"
	// IntentUnanswered is that of a message that got no real answer. It waits for a look, but has not asked for staff.
	IntentUnanswered = "unanswered"
	// maxSymbols is how many of a message's instruments are kept.
	maxSymbols = 20
)

// Understanding is what the service made of a message.
type Understanding struct {
	Intent  string
	Symbols []market.Symbol
	// NeedsStaff is implied by IsComplaint and by IntentHuman.
	NeedsStaff, IsComplaint bool
	// Text is the message itself. Only Recent sets it.
	Text string
}

func (u Understanding) urgency() model.Urgency {
	switch {
	case u.IsComplaint || u.Intent == IntentHuman:
		return model.Urgent
	case u.NeedsStaff || u.Intent == IntentUnanswered:
		return model.Waiting
	}
	return model.Settled
}

func (u Understanding) applyTo(row *model.FollowerMessage) {
	symbols := u.Symbols[:min(len(u.Symbols), maxSymbols)]
	row.Intent, row.Symbols = model.Storable(u.Intent, 32), market.JoinSymbols(symbols, " ")
	row.NeedsStaff, row.IsComplaint = u.NeedsStaff || u.urgency() == model.Urgent, u.IsComplaint
}

func understandingOf(row model.FollowerMessage) Understanding {
	return Understanding{
		Intent: row.Intent, Symbols: symbolsOf(row.Symbols), NeedsStaff: row.NeedsStaff, IsComplaint: row.IsComplaint,
		Text: row.Content,
	}
}

// Reclassify replaces what was made of the message with the key. That may open its
// conversation and alert staff, unless they have already marked the message done.
func (s *Service) Reclassify(tx *model.Tx, key string, u Understanding) error {
	row, err := model.First[model.FollowerMessage](tx.Where("event_key = ? AND archived = ?", key, false))
	if err != nil || row.ID == 0 {
		return err
	}
	c, err := lock(tx, row.OpenID)
	if err != nil || c.OpenID == "" {
		return err
	}
	u.applyTo(&row)
	err = tx.Select("intent", "symbols", "needs_staff", "is_complaint").Updates(&row).Error
	if err != nil || row.ID <= c.DoneID {
		return err
	}
	if c.Urgency == model.Waiting { // perhaps for this message alone
		others, err := model.Count(inUse(tx.DB, c.OpenID).
			Where("id > ? AND (needs_staff = ? OR intent = ?)", c.DoneID, true, IntentUnanswered))
		if err != nil {
			return err
		}
		if others == 0 {
			c.Urgency = model.Settled
		}
	}
	if err := s.raise(tx, &c, row); err != nil {
		return err
	}
	return tx.Select("urgency").Updates(&c).Error
}

// raise makes a conversation as urgent as its message. Only marking it done
// lowers an urgent one, so the robot tells of each open conversation once.
func (s *Service) raise(tx *model.Tx, c *model.Conversation, row model.FollowerMessage) error {
	was := c.Urgency
	if c.Urgency = max(was, understandingOf(row).urgency()); c.Urgency != model.Urgent || was == model.Urgent {
		return nil
	}
	return s.Outbox.Alerts.Alert(tx, "conversation:"+row.EventKey, "conversation", struct {
		IsComplaint bool
		URL         string
	}{row.IsComplaint, s.ConsoleURL + "/" + c.OpenID})
}
