package client

import (
	"cmp"
	"slices"

	"gorm.io/gorm"

	"wxadvisor/internal/platform/collect"
	"wxadvisor/model"
)

// BindingsOf is Bindings for many followers at once, by openid.
func BindingsOf(db *gorm.DB, openids []string) (map[string][]Binding, error) {
	openids = slices.Compact(slices.Sorted(slices.Values(openids)))
	rows, rowsErr := model.FindIn[model.Binding](db.Order("id"), "openid", openids)
	holders, holdersErr := model.FindIn[model.Follower](db.Select("openid", "customer_id", "created_at"), "openid", openids)
	last := collect.By(rows, func(row model.Binding) string { return row.OpenID })
	for _, holder := range holders {
		if holder.CustomerID == nil {
			continue
		}
		if current := bindingAfter(last[holder.OpenID], holder); current.ID == 0 {
			rows = append(rows, current)
		}
	}
	return collect.Groups(collect.Map(rows, bindingOf), func(b Binding) string { return b.OpenID }),
		cmp.Or(rowsErr, holdersErr)
}

// FormerBindings returns the customers' bindings that have ended, apart from mistakes, which tied them to someone else.
func FormerBindings(db *gorm.DB, customerIDs []string) ([]Binding, error) {
	rows, err := model.FindIn[model.Binding](db.Where("ended_at > 0 AND mistaken = ?", false), "customer_id", customerIDs)
	return collect.Map(rows, bindingOf), err
}
