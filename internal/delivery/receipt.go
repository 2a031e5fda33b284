package delivery

import (
	"context"
	"fmt"
	"strings"
	"time"

	"wxadvisor/model"
	"wxadvisor/wechat"
)

const (
	receiptBatch = 500
	// receiptWait is how long a row waits for its receipt before it counts as
	// unknown, and receiptHorizon how late a receipt can still settle it.
	receiptWait    = 24 * time.Hour
	receiptHorizon = 4 * 24 * time.Hour
	// earlyGrace is how long a receipt waits for a call in flight to store its id.
	earlyGrace = 15 * time.Second
	// strayLife is how long a receipt that fits no row is kept. The firm's other
	// systems may send templates through the same account.
	strayLife      = time.Minute
	lookAgainAfter = 500 * time.Millisecond
	// clockSkew allows for the replica that stored a receipt not being the one that sent.
	clockSkew model.Millis = 2000
)

// AcceptReceipt stores a receipt durably, for ApplyReceipts.
func (s *Service) AcceptReceipt(ctx context.Context, event wechat.Event) error {
	now := s.now()
	return s.receipts.Submit(ctx, model.Receipt{
		MsgID: event.TemplateMsgID, OpenID: event.From, Status: wechat.CutBytes(event.Status, 128), ReceivedAt: now, DueAt: now,
	})
}

func (s *Service) storeReceipts(ctx context.Context, receipts []model.Receipt) error {
	return s.DB.Write(ctx, func(tx *model.Tx) error {
		_, err := tx.InsertMissing(receipts)
		return err
	})
}

// ApplyReceipts settles ledger rows from the stored receipts, a batch at a time.
func (s *Service) ApplyReceipts(ctx context.Context) error {
	for {
		var receipts []model.Receipt
		if err := s.DB.Read(ctx).Where("due_at <= ?", s.now()).Limit(receiptBatch).Find(&receipts).Error; err != nil {
			return fmt.Errorf("read receipts: %w", err)
		}
		if len(receipts) == 0 {
			return nil
		}
		if err := s.applyReceipts(ctx, receipts); err != nil || len(receipts) < receiptBatch {
			return err
		}
	}
}

// awaitingReceipt selects the rows that a receipt can still settle.
const awaitingReceipt = "state IN ('sending', 'accepted', 'unknown')"

func (s *Service) applyReceipts(ctx context.Context, receipts []model.Receipt) error {
	now := s.now()
	ledger, err := s.recentTemplates(ctx, receipts)
	if err != nil {
		return err
	}
	groups := make(map[verdict][]ruling)
	var finished, waiting []int64
	for _, receipt := range receipts {
		age := now.Time().Sub(receipt.ReceivedAt.Time())
		switch row := rowOf(receipt, ledger[receipt.OpenID], age); {
		case row != nil:
			v := receiptVerdict(row, receipt.Status)
			groups[v] = append(groups[v], ruling{verdict: v, row: row, msgID: receipt.MsgID})
			row.State, row.MsgID = v.state, receipt.MsgID
			finished = append(finished, receipt.ID)
		case age > strayLife:
			finished = append(finished, receipt.ID)
		default:
			waiting = append(waiting, receipt.ID)
		}
	}
	return s.DB.Write(ctx, func(tx *model.Tx) error {
		for v, group := range groups {
			if err := writeVerdict(tx.Where(awaitingReceipt), v, group, now); err != nil {
				return err
			}
		}
		if len(waiting) > 0 {
			again := model.MillisOf(now.Time().Add(lookAgainAfter))
			if err := tx.Exec("UPDATE receipts SET due_at = ? WHERE "+idIn(waiting), again).Error; err != nil {
				return err
			}
		}
		if len(finished) == 0 {
			return nil
		}
		return tx.Exec("DELETE FROM receipts WHERE " + idIn(finished)).Error
	})
}

// recentTemplates returns, by openid, the rows that the receipts could be about.
func (s *Service) recentTemplates(ctx context.Context, receipts []model.Receipt) (map[string][]*model.Delivery, error) {
	openids := make([]string, len(receipts))
	for i, receipt := range receipts {
		openids[i] = receipt.OpenID
	}
	var rows []*model.Delivery
	err := s.DB.Read(ctx).Select("id", "openid", "state", "msg_id", "attempts", "doubted", "due_at", "sent_at").
		Where("openid IN ? AND created_at > ? AND channel = ?", openids, model.MillisOf(s.Wall.Now().Add(-receiptHorizon)), model.ChannelTemplate).
		Find(&rows).Error
	if err != nil {
		return nil, fmt.Errorf("match receipts: %w", err)
	}
	ledger := make(map[string][]*model.Delivery, len(receipts))
	for _, row := range rows {
		ledger[row.OpenID] = append(ledger[row.OpenID], row)
	}
	return ledger, nil
}

// rowOf finds a receipt's row among its follower's: the one with its id, or else
// their only one in doubt, whose call never returned an id to match.
func rowOf(receipt model.Receipt, rows []*model.Delivery, age time.Duration) *model.Delivery {
	var inDoubt []*model.Delivery
	var inFlight bool
	for _, row := range rows {
		switch {
		case row.MsgID != 0 && row.MsgID == receipt.MsgID:
			return row
		case row.SentAt > receipt.ReceivedAt+clockSkew:
		case row.State == model.Sending:
			inDoubt, inFlight = append(inDoubt, row), inFlight || row.DueAt == 0
		case row.State == model.Accepted && row.Doubted, row.State == model.Unknown && (row.Doubted || row.MsgID == 0):
			inDoubt = append(inDoubt, row)
		}
	}
	if len(inDoubt) != 1 || inFlight && age < earlyGrace {
		return nil
	}
	return inDoubt[0]
}

func receiptVerdict(row *model.Delivery, status string) verdict {
	if wechat.ReceiptDelivered(status) {
		return verdict{state: model.Delivered, attempts: row.Attempts}
	}
	v := verdict{state: model.Unreached, reason: ReceiptFailed, detail: status, attempts: row.Attempts}
	if strings.ReplaceAll(status, " ", "") == "failed:userblock" {
		v.reason = Refused
	}
	return v
}

// GiveUpOnReceipts marks as unknown the accepted messages whose receipts are a
// day overdue. A receipt that comes later still settles its row.
func (s *Service) GiveUpOnReceipts(ctx context.Context) error {
	now := s.Wall.Now()
	overdue := model.MillisOf(now.Add(-receiptWait))
	for from := model.MillisOf(now.Add(-receiptHorizon)); ; {
		var rows []model.Delivery
		err := s.DB.Read(ctx).Select("id", "created_at").
			Where("created_at BETWEEN ? AND ? AND state = ? AND sent_at < ?", from, overdue, model.Accepted, overdue).
			Order("created_at").Limit(receiptBatch).Find(&rows).Error
		if err != nil || len(rows) == 0 {
			return err
		}
		ids := make([]int64, len(rows))
		for i, row := range rows {
			ids[i], from = row.ID, row.CreatedAt
		}
		err = s.DB.Write(ctx, func(tx *model.Tx) error {
			return tx.Table("deliveries").Where(idIn(ids)).Where("state = ?", model.Accepted).
				Updates(model.Delivery{State: model.Unknown, Reason: string(NoReceipt)}).Error
		})
		if err != nil {
			return err
		}
	}
}
