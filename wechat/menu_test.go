package wechat

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestValidateMenu(t *testing.T) {
	child := Button{Name: strings.Repeat("策", 20), Type: "click", Key: strings.Repeat("K", 128)}
	parent := Button{Name: "今日策略A股", Children: slices.Repeat([]Button{child}, 5)}
	assert.NoError(t, ValidateMenu([]Button{parent, parent, parent}), "every limit is reached, none passed")

	for want, buttons := range map[string][]Button{
		"4 top-level buttons":               {parent, parent, parent, parent},
		`2 "每日收盘复盘": the name has 18 bytes`: {parent, {Name: "每日收盘复盘", Key: "K"}},
		"the limit is 60":                   {{Name: "a", Children: []Button{{Name: child.Name + "a", Key: "K"}}}},
		"the limit is 5":                    {{Name: "a", Children: slices.Repeat([]Button{child}, 6)}},
		"the limit is 128":                  {{Name: "a", Key: child.Key + "K"}},
		"the limit is 1024":                 {{Name: "a", URL: "https://desk.example/" + strings.Repeat("a", 1024)}},
		`1.2 "今日策略A股": has sub_button`:      {{Name: "a", Children: []Button{child, parent}}},
		"takes no type, key or url":         {{Name: "a", Key: "K", Children: []Button{child}}},
		"exactly one of":                    {{Name: "a"}},
		"has no name":                       {{Key: "K"}},
		`type is "view"`:                    {{Name: "a", Type: "view", Key: "K"}},
		"absolute http":                     {{Name: "a", URL: "desk.example"}},
	} {
		assert.ErrorContains(t, ValidateMenu(buttons), want)
	}
}
