package modelportfolio

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gorm.io/gorm"

	"wxadvisor/internal/platform/fault"
	"wxadvisor/model"
)

// tierSeparators can be in no client's tier.
const tierSeparators = ",，、;；\r\n"

// parseTiers reads tiers, of which one item may list several.
func parseTiers(typed []string) (tiers []string, _ error) {
	bad := fault.Invalid.New("bad_portfolio_tier", "tiers", "a tier is 1 to %d characters on one line", maxTier)
	for _, item := range typed {
		if strings.Trim(strings.Join(strings.Fields(item), ""), tierSeparators) == "" {
			return nil, bad
		}
		for tier := range strings.FieldsFuncSeq(item, func(r rune) bool { return strings.ContainsRune(tierSeparators, r) }) {
			switch tier = strings.TrimSpace(tier); {
			case tier == "" || slices.Contains(tiers, tier):
			case utf8.RuneCountInString(tier) > maxTier || strings.ContainsFunc(tier, unicode.IsControl):
				return nil, bad
			case len(tiers) == maxTiers:
				return nil, fault.Invalid.New("too_many", "tiers", "has more than %d items", maxTiers)
			default:
				tiers = append(tiers, tier)
			}
		}
	}
	return tiers, nil
}

// checkTiers refuses what looks like a slip of the hand: a new tier that no client has, in a change that cuts subscribers off.
func checkTiers(db *gorm.DB, old, row model.ModelPortfolio) error {
	was, now := old.Tiers.V, row.Tiers.V
	if len(now) == 0 || slices.Equal(was, now) {
		return nil
	}
	known, knownErr := model.Find[string](db.Table("client_terms").Select("DISTINCT tier").Where("replaced_at = 0 AND tier <> ''"))
	subscribed, subscribedErr := model.Find[string](db.Table("portfolio_subscriptions s").Select("DISTINCT t.tier").
		Joins("JOIN followers f ON f.openid = s.openid").
		Joins("JOIN client_terms t ON t.customer_id = f.customer_id AND t.replaced_at = 0").
		Where("s.portfolio = ?", row.Name))
	unknown := slices.IndexFunc(now, func(tier string) bool { return !slices.Contains(known, tier) && !slices.Contains(was, tier) })
	cutsOff := slices.ContainsFunc(subscribed, func(tier string) bool {
		return (len(was) == 0 || slices.Contains(was, tier)) && !slices.Contains(now, tier)
	})
	if err := cmp.Or(knownErr, subscribedErr); err != nil || unknown < 0 || !cutsOff {
		return err
	}
	slices.Sort(known)
	return fault.Refused.New("unknown_portfolio_tier", "tiers",
		"no client has the tier %s, and the change would cut subscribers off; clients' tiers are: %s",
		now[unknown], cmp.Or(strings.Join(known, ", "), "-"))
}
