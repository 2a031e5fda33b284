package mark

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func bracketed(page string, excerpts ...Excerpt) string {
	var text strings.Builder
	for _, run := range Runs(page, Excerpts(page, excerpts)) {
		if run.IsMarked {
			run.Text = "«" + run.Text + "»"
		}
		text.WriteString(run.Text)
	}
	return text.String()
}

func TestExcerptsAreMarkedAsThePagePrintsThem(t *testing.T) {
	for want, excerpts := range map[string][]Excerpt{
		"Goods  1,200\n\nTotal  «1,200»":    {{"1,200", 3}},
		"Cash  15  «5»  «5»":                {{"5", 1}, {"5", 1}},
		"Loss  $ «( 70 )»  «−3.50»":         {{"(70)", 1}, {"-3.50", 1}},
		"收入　«９２,４８０.００»":                    {{"92,480.00", 1}},
		"Sales  «1'234'567»":                {{"1,234,567", 1}},
		"收入«1,234.00»5,678.00":              {{"1,234.00", 1}},
		"Restated  1,250":                   {{"1,200", 1}, {"1,250", 2}},
		"Risks. «We rely on\n  one mill».":  {{Text: "We rely on one mill."}},
		"一、«匯率風險\n公司出口較\n多»。":               {{Text: "汇率风险：公司出口较多…"}},
		"«钢材价格上涨»\n12 / 180\n«可能压低毛利»。":     {{Text: "原料风险：钢材价格上涨可能压低毛利。"}},
		"The Company sells anvils by mail.": {{Text: "The Company sells nothing that needs a licence or a permit."}},
	} {
		assert.Equal(t, want, bracketed(strings.NewReplacer("«", "", "»", "").Replace(want), excerpts...))
	}
}

func FuzzMarkingKeepsThePage(f *testing.F) {
	f.Add("收入 (１,200)\n\xff", "(1,200)", 1)
	f.Add("公司出口较\n多", "公司出口较多", 0)
	f.Fuzz(func(t *testing.T, page, text string, line int) {
		var whole strings.Builder
		for _, run := range Runs(page, Excerpts(page, []Excerpt{{text, line}})) {
			whole.WriteString(run.Text)
		}
		require.Equal(t, page, whole.String())
	})
}
