package console

import (
	"fmt"
	"strings"
)

// navEntry names a section, which is both its path and its icon.
type navEntry struct{ section, zh, en string }

// sidebar groups the sections by the job that they serve.
var sidebar = []struct {
	zh, en  string
	entries []navEntry
}{
	{"", "", []navEntry{{"overview", "概览", "Overview"}}},
	{"客户", "Clients", []navEntry{
		{"inbox", "会话", "Inbox"},
		{"followers", "关注者", "Followers"},
		{"audiences", "客群", "Audiences"},
		{"imports", "导入", "Imports"},
	}},
	{"发送", "Sending", []navEntry{
		{"pushes", "推送", "Pushes"},
		{"schedules", "定时", "Schedules"},
		{"unreached", "未触达", "Unreached"},
		{"replies", "自动回复", "Replies"},
	}},
	{"投研", "Advice", []navEntry{
		{"views", "观点", "Views"},
		{"portfolios", "投顾组合", "Portfolios"},
		{"reviews", "审核", "Reviews"},
		{"research", "研究", "Research"},
		{"backcheck", "回测", "Back-check"},
	}},
	{"管理", "Administration", []navEntry{
		{"audit", "审计", "Audit"},
		{"staff", "员工", "Staff"},
		{"jobs", "任务", "Jobs"},
		{"checklist", "上线检查", "Checklist"},
	}},
}

// navGroup is a part of the sidebar. The first has no heading.
type navGroup struct {
	Heading string
	Items   []navItem
}

type navItem struct {
	Path, Label, Icon string
	// Badge counts what waits there, if anything does.
	Badge   string
	Current bool
}

// Nav returns the sidebar's entries that the user may open.
func (v view) Nav() (groups []navGroup) {
	for _, listed := range sidebar {
		group := navGroup{Heading: v.request.t(listed.zh, listed.en)}
		for _, entry := range listed.entries {
			if path := "/" + entry.section; v.CanGet(path) {
				group.Items = append(group.Items, navItem{
					Path: root + path, Label: v.request.t(entry.zh, entry.en), Icon: entry.section,
					Current: strings.HasPrefix(v.request.route.path, path), Badge: v.badge(entry.section),
				})
			}
		}
		if len(group.Items) > 0 {
			groups = append(groups, group)
		}
	}
	return groups
}

// maxBadge keeps a large backlog from slowing every page.
const maxBadge = 999

func (v view) badge(section string) string {
	switch {
	case section != "inbox" || v.waiting == 0:
		return ""
	case v.waiting > maxBadge:
		return fmt.Sprint(maxBadge, "+")
	}
	return fmt.Sprint(v.waiting)
}
