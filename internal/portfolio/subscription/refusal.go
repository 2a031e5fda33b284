package subscription

import (
	"slices"

	"gorm.io/gorm"

	"wxadvisor/internal/follower/client"
	"wxadvisor/internal/market"
	"wxadvisor/internal/portfolio/modelportfolio"
	"wxadvisor/model"
)

// Refusal is why someone may not subscribe to a portfolio, see its page or be sent its rebalances.
// It is empty if they may.
type Refusal string

// The refusals.
const (
	NotBound       = Refusal(client.NotBound)
	NoAgreement    = Refusal(client.NoAgreement)
	NoGrade        = Refusal(client.NoGrade)
	GradeTooLow    = Refusal("grade_too_low")
	TierNotAllowed = Refusal("tier_not_allowed")
)

// Chinese words the refusal for the follower.
func (r Refusal) Chinese() string {
	return map[Refusal]string{
		NotBound:       "投顾组合仅向已完成风险测评的客户提供。请向您的投资顾问索取绑定码，再向公众号发送“绑定”加绑定码。",
		NoAgreement:    "您目前没有生效中的投资顾问协议，请联系您的投资顾问签约或续约。",
		NoGrade:        "您的风险测评尚未完成或已过期，请联系您的投资顾问完成测评。",
		GradeTooLow:    "该组合的风险等级高于您的风险承受能力。",
		TierNotAllowed: "您的服务等级不包含该组合，详情请咨询您的投资顾问。",
	}[r]
}

// RefusedError is a Refusal that ends what a follower asked for.
type RefusedError struct{ Refusal Refusal }

func (e RefusedError) Error() string {
	return "the follower may not have the portfolio: " + string(e.Refusal)
}

// clients are some followers' terms on a day.
type clients struct {
	terms         map[string]client.Terms
	day           market.Date
	requireClient bool
}

func (s *Service) clientsOf(db *gorm.DB, openids ...string) (clients, error) {
	terms, err := client.TermsOf(db, openids)
	return clients{terms, market.DateOf(s.Wall.Now()), s.RequireClient}, err
}

// refusal is the one rule of who may have a portfolio. The zero portfolio asks whether they may have any.
func (c clients) refusal(openid string, p model.ModelPortfolio) Refusal {
	switch terms, isBound := c.terms[openid]; {
	case !isBound:
		return NotBound
	case c.requireClient && terms.StandingOn(c.day) == client.NoAgreement:
		return NoAgreement
	case terms.Grade == "" || c.day > terms.GradeUntil:
		return NoGrade
	case terms.Grade.Level() < p.Risk:
		return GradeTooLow
	case len(p.Tiers.V) > 0 && !slices.Contains(p.Tiers.V, terms.Tier):
		return TierNotAllowed
	}
	return ""
}

// admit returns the portfolio if the follower may have it. Otherwise the error is a RefusedError or a fault.NotFound.
func (s *Service) admit(db *gorm.DB, openid, name string) (model.ModelPortfolio, error) {
	p, err := modelportfolio.Take(db, name)
	if err != nil {
		return p, err
	}
	known, err := s.clientsOf(db, openid)
	if refusal := known.refusal(openid, p); err == nil && refusal != "" {
		err = RefusedError{refusal}
	}
	return p, err
}
