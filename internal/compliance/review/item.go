package review

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"wxadvisor/internal/bulletin"
	"wxadvisor/internal/portfolio/modelportfolio"
	"wxadvisor/internal/research"
	"wxadvisor/internal/strategy"
	"wxadvisor/model"
)

// Item is words that wait for approval: a View, the Strategy or the Bulletin of a push, a Brief,
// a Rebalance or an Explanation.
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

	Rebalance   *modelportfolio.Rebalance `json:"rebalance,omitempty"`
	Explanation *Explanation              `json:"explanation,omitempty"`
	// Rejected is set while an adviser's rejection stands.
	Rejected *Decision `json:"rejected,omitempty"`
	// Approved is set while an adviser's approval stands.
	Approved *Decision `json:"-"`
	// Version changes with an edit or a decision.
	Version string `json:"-"`
}

// Decision is who decided a review, when and why.
type Decision struct {
	By   string    `json:"by"`
	At   time.Time `json:"at"`
	Note string    `json:"note,omitempty"`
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
	if i.Explanation != nil {
		return strings.Split(i.Explanation.Text, "\n")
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

// IsEditable reports whether Edit can replace its words.
func (i Item) IsEditable() bool { return i.View != nil || i.PushID != "" }

// Get returns the words of a review, decided or not, or a fault.NotFound.
func (s *Service) Get(ctx context.Context, id string) (Item, error) {
	row, err := takeReview(s.DB.Read(ctx), id)
	if err != nil {
		return Item{}, err
	}
	return s.itemOf(ctx, row)
}

func (s *Service) itemsOf(ctx context.Context, rows []model.Review) (items []Item, err error) {
	items = make([]Item, len(rows))
	for i, row := range rows {
		if items[i], err = s.itemOf(ctx, row); err != nil {
			return nil, err
		}
	}
	return items, nil
}

func (s *Service) itemOf(ctx context.Context, row model.Review) (item Item, err error) {
	item = Item{ID: row.ID, Submitter: row.Submitter, CreatedAt: row.CreatedAt.InShanghai(), PushID: row.PushID}
	item.Version = versionOf(row)
	switch decision := (&Decision{By: row.Reviewer, At: row.DecidedAt.InShanghai(), Note: row.Note}); row.State {
	case model.ReviewRejected:
		item.Rejected = decision
	case model.ReviewApproved:
		item.Approved = decision
	}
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
	case model.ReviewOfExplanation:
		item.Explanation, err = ReadExplanation(s.DB.Read(ctx), row)
	case model.ReviewOfPush:
		if row.BulletinID != "" {
			item.Bulletin, err = bulletin.Load(s.DB.Read(ctx), row.BulletinID)
		} else {
			item.Strategy = new(strategy.Strategy)
			*item.Strategy, err = strategy.Load(ctx, s.DB, row.StrategyID)
		}
	}
	return item, err
}
