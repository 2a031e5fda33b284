package delivery

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/platform/logging"
	"wxadvisor/model"
	"wxadvisor/wechat"
)

const (
	receiptBatch = 500
	// receiptWait is how long a row waits for its receipt before it counts as
	// unknown, and receiptHorizon how long after the send a receipt can still settle it.
	receiptWait    = 24 * time.Hour
	receiptHorizon = 4 * 24 * time.Hour
	// earlyGrace is how long a receipt waits for a call in flight to store its id.
	earlyGrace = 15 * time.Second
	// undecidedLife is how long a receipt is kept while it could be for one of several rows.
	undecidedLife  = time.Minute
	lookAgainAfter = 500 * time.Millisecond
	// clockSkew allows for the replica that stored a receipt not being the one that sent.
	clockSkew model.Millis = 2000
)

// Apply settles ledger rows from the stored receipts, a batch at a time.
func (s *Receipts) Apply(ctx context.Context) error {
	for !s.burst.hasPrecedence(s.ledger.wall.Now()) {
		var receipts []model.Receipt
		due := s.ledger.db.Read(ctx).Where("due_at <= ?", s.ledger.now())
		if err := due.Limit(receiptBatch).Find(&receipts).Error; err != nil {
			return fmt.Errorf("read receipts: %w", err)
		}
		if len(receipts) == 0 {
			return nil
		}
		if err := s.applyBatch(ctx, receipts); err != nil || len(receipts) < receiptBatch {
			return err
		}
	}
	return nil
}

func awaitsReceipt(state model.DeliveryState) bool {
	return state == model.Sending || state == model.Accepted || state == model.Unknown
}

// awaitingReceipt selects the rows that a receipt can still settle.
const awaitingReceipt = "state IN ('sending', 'accepted', 'unknown')"

func (s *Receipts) applyBatch(ctx context.Context, receipts []model.Receipt) error {
	now := s.ledger.now()
	ledger, err := s.candidateRows(ctx, receipts)
	if err != nil {
		return err
	}
	var outcomes []Outcome
	var finished, waiting []int64
	var strays int
	for _, receipt := range receipts {
		age := now.Time().Sub(receipt.ReceivedAt.Time())
		switch row, undecided := rowOf(receipt, ledger[receipt.OpenID], age); {
		case undecided && age <= undecidedLife:
			waiting = append(waiting, receipt.ID)
			continue
		case row == nil:
			strays++
		case awaitsReceipt(row.State):
			r := Outcome{change: receiptChange(row, receipt.Status), row: row}
			if row.MsgID != receipt.MsgID {
				r.msgID = receipt.MsgID
			}
			outcomes = append(outcomes, r)
			row.State, row.MsgID = r.state, receipt.MsgID
		}
		finished = append(finished, receipt.ID)
	}
	return s.ledger.db.WriteBulk(ctx, func(tx *model.Tx) error {
		if err := s.settle(ctx, tx, outcomes, now); err != nil {
			return err
		}
		if len(waiting) > 0 {
			again := model.MillisOf(now.Time().Add(lookAgainAfter))
			if err := tx.Exec("UPDATE receipts SET due_at = ? WHERE "+numbersIn(waiting), again).Error; err != nil {
				return err
			}
		}
		if len(finished) == 0 {
			return nil
		}
		tx.AfterCommit(func() { s.ledger.metrics.StrayReceipts(strays) })
		return tx.Exec("DELETE FROM receipts WHERE " + numbersIn(finished)).Error
	})
}

// settle writes the outcomes on those of their rows that still await a receipt.
func (s *Receipts) settle(ctx context.Context, tx *model.Tx, outcomes []Outcome, now model.Millis) error {
	buckets, err := lockBuckets(tx, collect.Map(outcomes, func(r Outcome) *model.Delivery { return r.row }))
	if err != nil {
		return err
	}
	groups := make(map[change][]Outcome)
	for _, r := range outcomes {
		groups[r.change] = append(groups[r.change], r)
		if from := buckets[r.row.ID]; awaitsReceipt(from.state) {
			movesOf(tx).move(from, r.state, r.reason, 1)
		}
	}
	for v, group := range groups {
		if _, err := writeChange(tx.Where(awaitingReceipt), v, group, now); err != nil {
			return err
		}
		tx.AfterCommit(func() { s.report(ctx, v, group) })
	}
	return nil
}

// report logs a line for each request that the rows belong to, under its trace id.
func (s *Receipts) report(ctx context.Context, v change, group []Outcome) {
	s.ledger.metrics.Deliveries(string(model.ChannelTemplate), string(v.state), string(v.reason), len(group))
	byOrigin := make(map[string]int)
	for _, r := range group {
		byOrigin[r.row.Origin]++
	}
	for origin, rows := range byOrigin {
		s.log.InfoContext(logging.WithTrace(ctx, origin), "receipts applied", "state", v.state, "rows", rows)
	}
}

// candidateRows returns, by openid, the rows that the receipts could be about.
// Nearly every receipt has a row with its id; only for the rest are the follower's other rows read.
func (s *Receipts) candidateRows(ctx context.Context, receipts []model.Receipt) (map[string][]*model.Delivery, error) {
	openids, msgIDs := make([]string, len(receipts)), make([]int64, len(receipts))
	for i, receipt := range receipts {
		openids[i], msgIDs[i] = receipt.OpenID, receipt.MsgID
	}
	recent, err := s.recentRows(ctx)
	if err != nil {
		return nil, err
	}
	ledger, err := templatesTo(recent.Where(model.In("msg_id", msgIDs)), openids)
	if err != nil {
		return nil, err
	}
	var unmatched []string
	for _, receipt := range receipts {
		sameMessage := func(row *model.Delivery) bool { return row.MsgID == receipt.MsgID }
		if receipt.MsgID == 0 || !slices.ContainsFunc(ledger[receipt.OpenID], sameMessage) {
			unmatched = append(unmatched, receipt.OpenID)
		}
	}
	if len(unmatched) == 0 {
		return ledger, nil
	}
	others, err := templatesTo(recent, unmatched)
	maps.Copy(ledger, others)
	return ledger, err
}

// recentRows selects the rows that were added or sent within receiptHorizon. It can start several queries.
func (s *Receipts) recentRows(ctx context.Context) (*gorm.DB, error) {
	db, horizon := s.ledger.db.Read(ctx), model.MillisOf(s.ledger.wall.Now().Add(-receiptHorizon))
	oldest, err := s.oldestSent(db, horizon)
	if err != nil {
		return nil, fmt.Errorf("find the rows that await receipts: %w", err)
	}
	return db.Where("created_at >= ? AND (created_at > ? OR sent_at > ?)", oldest, horizon, horizon).
		Session(&gorm.Session{}), nil
}

func templatesTo(scope *gorm.DB, openids []string) (map[string][]*model.Delivery, error) {
	var rows []*model.Delivery
	err := scope.Select("id, origin, openid, state, msg_id, attempts, doubted, due_at, sent_at, "+totalledColumn).
		Where(model.In("openid", openids)).Where("channel = ?", model.ChannelTemplate).
		Find(&rows).Error
	if err != nil {
		return nil, fmt.Errorf("match receipts: %w", err)
	}
	ledger := make(map[string][]*model.Delivery, len(openids))
	for _, row := range rows {
		ledger[row.OpenID] = append(ledger[row.OpenID], row)
	}
	return ledger, nil
}

// rowOf finds a receipt's row among its follower's: the one with its id, or else
// their only one in doubt, whose call never returned an id to match. It is
// undecided if waiting may tell. A receipt can also be for none, since the
// firm's other systems may send templates through the same account.
func rowOf(receipt model.Receipt, rows []*model.Delivery, age time.Duration) (found *model.Delivery, undecided bool) {
	var inDoubt []*model.Delivery
	var inFlight bool
	for _, row := range rows {
		switch {
		case row.MsgID != 0 && row.MsgID == receipt.MsgID:
			return row, false
		case row.SentAt > receipt.ReceivedAt+clockSkew:
		case row.State == model.Sending:
			inDoubt, inFlight = append(inDoubt, row), inFlight || row.DueAt == 0
		case row.State == model.Accepted && row.Doubted, row.State == model.Unknown && (row.Doubted || row.MsgID == 0):
			inDoubt = append(inDoubt, row)
		}
	}
	if len(inDoubt) != 1 || inFlight && age < earlyGrace {
		return nil, len(inDoubt) > 0
	}
	return inDoubt[0], false
}

func receiptChange(row *model.Delivery, status string) change {
	if wechat.ReceiptDelivered(status) {
		return change{state: model.Delivered, attempts: row.Attempts}
	}
	v := change{state: model.Unreached, reason: ReceiptFailed, detail: status, attempts: row.Attempts}
	if strings.ReplaceAll(status, " ", "") == "failed:userblock" {
		v.reason = Refused
	}
	return v
}

// GiveUp marks as unknown the accepted messages whose receipts are a
// day overdue. A receipt that comes later still settles its row.
func (s *Receipts) GiveUp(ctx context.Context) error {
	recent, err := s.recentRows(ctx)
	if err != nil {
		return err
	}
	overdue := model.MillisOf(s.ledger.wall.Now().Add(-receiptWait))
	for from := model.Millis(0); ; {
		var rows []*model.Delivery
		err := recent.Select("id, created_at, "+totalledColumn).
			Where("created_at BETWEEN ? AND ? AND state = ? AND sent_at < ?", from, overdue, model.Accepted, overdue).
			Order("created_at").Limit(receiptBatch).Find(&rows).Error
		if err != nil || len(rows) == 0 {
			return err
		}
		from = rows[len(rows)-1].CreatedAt
		if err := s.ledger.db.WriteBulk(ctx, func(tx *model.Tx) error { return s.giveUpOn(tx, rows) }); err != nil {
			return err
		}
	}
}

func (s *Receipts) giveUpOn(tx *model.Tx, rows []*model.Delivery) error {
	buckets, err := lockBuckets(tx, rows)
	if err != nil {
		return err
	}
	for _, from := range buckets {
		if from.state == model.Accepted {
			movesOf(tx).move(from, model.Unknown, NoReceipt, 1)
		}
	}
	result := tx.Table("deliveries").Where(idIn(rows)).Where("state = ?", model.Accepted).
		Updates(model.Delivery{State: model.Unknown, Reason: string(NoReceipt)})
	tx.AfterCommit(func() {
		expired := int(result.RowsAffected)
		s.ledger.metrics.Deliveries(string(model.ChannelTemplate), string(model.Unknown), string(NoReceipt), expired)
	})
	return result.Error
}
