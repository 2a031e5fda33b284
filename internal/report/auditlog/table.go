package auditlog

import (
	"cmp"
	"strconv"
	"time"

	"wxadvisor/internal/tabular/sheet"
	"wxadvisor/model"
)

// columns are an entry in words, and then all that its hash covers, as it is stored.
var columns = []sheet.Column{
	{Title: "序号", Width: 8}, {Title: "时间", Width: 20}, {Title: "操作人", Width: 18}, {Title: "途径", Width: 14},
	{Title: "操作", Width: 20}, {Title: "对象", Width: 30}, {Title: "详情", Width: 50},
	{Title: "记录编号", Width: 10}, {Title: "时间戳", Width: 16}, {Title: "入链时间戳", Width: 16},
	{Title: "操作人原文", Width: 18}, {Title: "途径原文", Width: 14}, {Title: "操作代码", Width: 20},
	{Title: "对象编号", Width: 34}, {Title: "详情原文", Width: 50}, {Title: "哈希", Width: 66},
}

func rowsOf(l Line) [][]string {
	number := func(n int64) string { return strconv.FormatInt(n, 10) }
	millis := func(t time.Time) string { return number(int64(model.MillisOf(t))) }
	return [][]string{{
		number(l.Sequence), l.At.Format(time.DateTime), l.Worded.Actor, l.Worded.Door,
		ActionOf(l.Action).Chinese, cmp.Or(l.Named.Name, l.Subject), l.Worded.Detail,
		number(l.ID), millis(l.At), millis(l.ChainedAt), l.Actor, l.Door, l.Action, l.Subject, l.Detail, l.Hash,
	}}
}
