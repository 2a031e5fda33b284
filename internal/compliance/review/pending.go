package review

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"wxadvisor/internal/bulletin"
	"wxadvisor/internal/compliance"
	"wxadvisor/internal/portfolio/modelportfolio"
	"wxadvisor/internal/research"
	"wxadvisor/internal/strategy"
	"wxadvisor/model"
)

const maxPending = 200

// Item is words that wait for approval: a View, the Strategy or the Bulletin of a push, a Brief or a Rebalance.
type Item struct {
	ID string `json:"id"`
	// Submitter wrote or last edited them, and cannot approve them.
	Submitter string             `json:"submitter"`
	CreatedAt time.Time          `json:"created_at"`
	View      *strategy.View     `json:"view,omitempty"`
	PushID    string             `json:"push_id,omitempty"`
	Strategy  *strategy.Strategy `json:"strategy,omitempty"`
	Bulletin  *bulletin.Bulletin `json:"bulletin,omitempty"`
	Brief     *Brief             `json:"brief,omitempty"`

	Rebalance *modelportfolio.Rebalance `json:"rebalance,omitempty"`
}

// Brief is a brief that is published once it is approved.
type Brief struct {
	ID       string `json:"id"`
	Title    string `json:"title"`
	Markdown string `json:"markdown"`
}

// Words returns every line that an approval would let out.
func (i Item) Words() []string {
	if v := i.View; v != nil {
		head := fmt.Sprintf("%s %s %s %s：%s", v.Slot, v.Name, v.Code.Code(), v.Action.Label(), v.Reason)
		lines := append([]string{head, v.Summary}, v.RiskTips...)
		if v.Signature != "" {
			lines = append(lines, "作者："+v.Signature)
		}
		return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	}
	if i.Rebalance != nil {
		return i.Rebalance.Words()
	}
	if i.Bulletin != nil {
		return i.Bulletin.Lines()
	}
	if i.Brief != nil {
		return strings.Split(strings.TrimSpace(i.Brief.Markdown), "\n")
	}
	lines := strings.Split(i.Strategy.Summary, "\n")
	for _, s := range i.Strategy.Suggestions {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %s", s.Code, s.Action.Label(), s.Reason)))
	}
	return append(lines, i.Strategy.RiskTips...)
}

// pending selects the reviews that are still worth deciding.
func (s *Service) pending(ctx context.Context) (rows []model.Review, err error) {
	const pushWaits = "push_id IN (SELECT id FROM pushes WHERE created_at > ? AND finished_at = 0)"
	const notWithdrawn = "push_id = '' AND id NOT IN (SELECT view_id FROM withdrawals)"
	lately := model.MillisOf(s.Wall.Now().AddDate(0, 0, -14)) // longer than any holiday
	err = s.DB.Read(ctx).Where("state = ? AND created_at > ?", model.ReviewPending, lately).
		Where(pushWaits+" OR "+notWithdrawn, lately).Order("created_at DESC").Limit(maxPending).Find(&rows).Error
	if err != nil {
		return nil, fmt.Errorf("list reviews: %w", err)
	}
	return rows, nil
}

// Pending returns what waits for an adviser, newest first.
func (s *Service) Pending(ctx context.Context) ([]Item, error) {
	rows, err := s.pending(ctx)
	if err != nil {
		return nil, err
	}
	items := make([]Item, len(rows))
	for i, row := range rows {
		item := Item{ID: row.ID, Submitter: row.Submitter, CreatedAt: row.CreatedAt.InShanghai(), PushID: row.PushID}
		switch row.Kind {
		case model.ReviewOfBrief:
			var brief research.Brief
			brief, err = s.Briefs.Get(ctx, row.ID)
			item.Brief = &Brief{ID: brief.ID, Title: brief.Title(), Markdown: brief.Markdown}
		case model.ReviewOfRebalance:
			item.Rebalance = new(modelportfolio.Rebalance)
			*item.Rebalance, err = s.Portfolios.Rebalance(ctx, row.ID)
		case model.ReviewOfView:
			item.View = new(strategy.View)
			*item.View, err = strategy.LoadView(ctx, s.DB, row.ID)
		case model.ReviewOfPush:
			if row.BulletinID != "" {
				item.Bulletin, err = bulletin.Load(s.DB.Read(ctx), row.BulletinID)
			} else {
				item.Strategy = new(strategy.Strategy)
				*item.Strategy, err = strategy.Load(ctx, s.DB, row.StrategyID)
			}
		}
		if err != nil {
			return nil, err
		}
		items[i] = item
	}
	return items, nil
}

// Announce tells the advisers, through the robot, of reviews they have not heard of.
func (s *Service) Announce(ctx context.Context) error {
	rows, err := s.pending(ctx)
	if err != nil {
		return err
	}
	var unheard []string
	for _, row := range rows {
		if !row.Announced {
			unheard = append(unheard, row.ID)
		}
	}
	if len(unheard) == 0 {
		return nil
	}
	return s.DB.Write(ctx, func(tx *model.Tx) error {
		marked, err := compliance.MarkAnnounced(tx, unheard)
		if err != nil || marked == 0 {
			return err
		}
		return s.Alerts.Alert(tx, model.NewID(), "review", struct {
			New, Waiting int
			URL          string
		}{marked, len(rows), s.ConsoleURL})
	})
}
