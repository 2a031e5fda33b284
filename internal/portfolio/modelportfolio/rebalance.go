package modelportfolio

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/portfolio/nav"
	"wxadvisor/model"
)

// Status is how far a rebalance has come.
type Status string

// The statuses.
const (
	AwaitsReview Status = "awaits_review"
	Rejected     Status = "rejected"
	// Pending is published. It fills at the next open, and its fills are recorded after that day's close.
	Pending Status = "pending"
	// Carried has a trade that could not be made yet.
	Carried Status = "carried"
	Filled  Status = "filled"
	// Replaced gave way to a newer one before it was approved, or before all of it was filled.
	// A rule's proposal that expired in review has this status too.
	Replaced Status = "replaced"
)

// Label returns the status in Chinese.
func (s Status) Label() string {
	return map[Status]string{
		AwaitsReview: "待审核", Rejected: "已驳回", Pending: "待成交", Carried: "顺延中", Filled: "已成交", Replaced: "已被新调仓取代",
	}[s]
}

// Rebalance is a portfolio's new targets, and what became of them.
type Rebalance struct {
	ID        string `json:"id"`
	Portfolio string `json:"portfolio"`
	Title     string `json:"title"`
	// Description is the portfolio's, on a rebalance that would be its first: it is approved along with that.
	Description string `json:"description,omitempty"`
	Status      Status `json:"status"`
	Reason      string `json:"reason"`
	// Author is for staff, and Signature for followers.
	Author    string `json:"author"`
	Signature string `json:"signature"`
	// PublishedAt and FillsOn, the day of the next open, are absent until it is published.
	PublishedAt time.Time   `json:"published_at,omitzero"`
	FillsOn     market.Date `json:"fills_on,omitempty"`
	// Changes has the largest target first. Cash is the target that they leave.
	Changes []Change      `json:"changes"`
	Cash    float64       `json:"cash"`
	Fills   []nav.Fill    `json:"fills"`
	Carried []nav.Carried `json:"carried,omitempty"`
	// Unrated, in the answer to its submission, are the targets that have no risk rating to check.
	Unrated []market.Symbol `json:"unrated,omitempty"`
}

// Change is one instrument's weight at the close before a rebalance, and its target.
type Change struct {
	Symbol   market.Symbol `json:"symbol"`
	Name     string        `json:"name,omitempty"`
	Previous float64       `json:"previous"`
	Target   float64       `json:"target"`
}

// Difference is what the rebalance adds to the weight, or takes from it if negative.
func (c Change) Difference() float64 { return c.Target - c.Previous }

// Targets returns the weights that the rebalance asks for.
func (r Rebalance) Targets() nav.Weights {
	targets := nav.Weights{}
	for _, c := range r.Changes {
		if c.Target > 0 {
			targets[c.Symbol] = c.Target
		}
	}
	return targets
}

// PreviousCash is the weight of cash at the close before.
func (r Rebalance) PreviousCash() float64 { return CashBefore(r.Changes) }

// CashBefore is the weight of cash that the changes start from.
func CashBefore(changes []Change) float64 {
	cash := 1.0
	for _, c := range changes {
		cash -= c.Previous
	}
	return max(0, cash)
}

// Words returns, in Chinese, every line that its publication lets out.
func (r Rebalance) Words() []string {
	lines := []string{r.Title, r.Description}
	for _, c := range r.Changes {
		line := fmt.Sprintf("%s %s：%.2f%% → %.2f%%", c.Name, c.Symbol.Code(), 100*c.Previous, 100*c.Target)
		lines = append(lines, strings.TrimSpace(line)+c.Note())
	}
	lines = append(lines, fmt.Sprintf("现金：%.2f%%", 100*r.Cash), "调仓理由："+r.Reason, r.Signature)
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

// Rebalance returns one rebalance, published or not, as of the last stored day.
func (s *Service) Rebalance(ctx context.Context, id string) (Rebalance, error) {
	db := s.DB.Read(ctx)
	row, err := takeRebalance(db, id)
	if err != nil {
		return Rebalance{}, err
	}
	p, err := Take(db, row.Portfolio)
	if err != nil {
		return Rebalance{}, err
	}
	if row.PublishedAt == 0 {
		r := rebalanceOf(p, row)
		review, err := reviewState(db, id)
		r.Status = map[model.ReviewState]Status{
			model.ReviewPending: AwaitsReview, model.ReviewApproved: Pending,
			model.ReviewRejected: Rejected, model.ReviewReplaced: Replaced,
		}[review]
		return r, err
	}
	rows, err := published(db.Limit(2), p.Name, row.Sequence)
	if err != nil {
		return Rebalance{}, err
	}
	days, err := storedDays(db.Where("sequence >= ?", row.Sequence), p.Name)
	if err != nil {
		return Rebalance{}, err
	}
	return s.outcomeOf(p, rows[0], rows[1:], days)
}

func takeRebalance(db *gorm.DB, id string) (row model.Rebalance, err error) {
	if model.IsID(id) {
		row, err = model.First[model.Rebalance](db.Where("id = ?", id))
	}
	if err == nil && row.ID == "" {
		err = fault.NotFound.New("no_such_rebalance", "id", "there is no such rebalance")
	}
	return row, err
}

func rebalanceOf(p model.ModelPortfolio, row model.Rebalance) Rebalance {
	r := Rebalance{
		ID: row.ID, Portfolio: p.Name, Title: p.Title, Reason: row.Reason, Author: row.Author, Signature: row.Signature,
		PublishedAt: row.PublishedAt.InShanghai(), Changes: []Change{}, Cash: max(0, 1-targetsOf(row).Sum()), Fills: []nav.Fill{},
	}
	if p.StartedOn == "" {
		r.Description = p.Description
	}
	for _, c := range row.Changes.V {
		r.Changes = append(r.Changes, Change{market.Symbol(c.Symbol), c.Name, c.Previous, c.Target})
	}
	return r
}

// outcomeOf returns a published rebalance with what the days made of it. later are those published after it.
func (s *Service) outcomeOf(
	p model.ModelPortfolio, row model.Rebalance, later []model.Rebalance, days []model.PortfolioDay,
) (Rebalance, error) {
	r := rebalanceOf(p, row)
	r.Status, r.FillsOn = Pending, market.DateOf(s.Calendar.NextOpen(r.PublishedAt))
	if len(later) > 0 && later[0].PublishedAt.Time().Before(r.FillsOn.OpenTime()) {
		r.Status = Replaced
	}
	for _, stored := range days {
		if stored.Sequence < row.Sequence {
			continue
		}
		if stored.Sequence > row.Sequence {
			r.Status, r.Carried = Replaced, nil
			break
		}
		day, err := dayOf(stored)
		if err != nil {
			return Rebalance{}, err
		}
		if r.Status, r.Fills, r.Carried = Carried, append(r.Fills, day.Fills...), day.Carried; len(r.Carried) == 0 {
			r.Status = Filled
			break
		}
	}
	return r, nil
}
