package templates

import (
	"cmp"
	"fmt"
	"strings"

	"wxadvisor/internal/market"
	"wxadvisor/internal/platform/collect"
)

var sourceNames = map[string]string{
	"tencent": "腾讯财经", "sina": "新浪财经", "eastmoney": "东方财富", "csv": "本机构行情数据", "simulated": "模拟行情",
	"szse": "深交所",
}

// source names a market source as followers know it.
func source(name string) string { return cmp.Or(sourceNames[name], name) }

func sources(names []string) string { return strings.Join(collect.Map(names, source), "、") }

// exchanges names the exchanges that a total covers.
func exchanges(withBeijing bool) string {
	if withBeijing {
		return "沪深京三市"
	}
	return "沪深两市"
}

// largeYuan writes a turnover in 亿元, or from 10,000 of those in 万亿元.
func largeYuan(amount float64) string {
	if amount < 9999.5e8 {
		return fmt.Sprintf("%.0f亿元", amount/1e8)
	}
	return fmt.Sprintf("%.2f万亿元", amount/1e12)
}

// missingParts names what a review lacks, or is empty.
func missingParts(r market.Review) string {
	var missing []string
	if r.Turnover == nil {
		missing = append(missing, "成交额")
	}
	if r.Breadth == nil {
		missing = append(missing, "涨跌家数")
	}
	if r.Sectors == nil {
		missing = append(missing, "板块")
	}
	return strings.Join(missing, "、")
}
