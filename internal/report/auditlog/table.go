package auditlog

import (
	"strconv"
	"time"

	"wxadvisor/internal/tabular/sheet"
)

var columns = []sheet.Column{
	{Title: "序号", Width: 8}, {Title: "时间", Width: 20}, {Title: "操作人", Width: 18}, {Title: "途径", Width: 14},
	{Title: "操作", Width: 20}, {Title: "操作代码", Width: 20}, {Title: "对象", Width: 30}, {Title: "对象编号", Width: 34},
	{Title: "详情", Width: 50}, {Title: "哈希", Width: 66},
}

func rowsOf(l Line) [][]string {
	return [][]string{{
		strconv.FormatInt(l.Sequence, 10), l.At.Format(time.DateTime), l.Actor, l.Door,
		ActionOf(l.Action).Chinese, l.Action, l.Named.Name, l.Subject, l.Detail, l.Hash,
	}}
}
