package account

import (
	"slices"

	"wxadvisor/internal/platform/fault"
	"wxadvisor/wechat"
)

// The names of the groups that a layout may have to make.
const (
	ourGroup   = "投顾服务"
	theirGroup = "更多"
)

// combine lays out every button of both menus, theirs first. Ours get a place of their own wherever
// nesting a top-level button of theirs can free one, and otherwise the room left in their groups.
func combine(theirs, ours []wechat.Button) ([]wechat.Button, error) {
	const room = wechat.MaxButtons * wechat.MaxChildren
	if n, m := len(leaves(theirs)), len(leaves(ours)); n+m > room {
		return nil, fault.Refused.New("menu_full", "", "the account's %d buttons and our %d are %d more than a "+
			"menu holds; name those to leave out with --drop, or shorten wechat.menu", n, m, n+m-room)
	}
	menu := wechat.Typed(theirs) // a copy
	ours = joinNamesakes(menu, wechat.Typed(ours))
	if len(menu)+len(ours) <= wechat.MaxButtons {
		return append(menu, ours...), nil
	}
	if len(menu) == wechat.MaxButtons {
		menu = freePlace(menu)
	}
	if free := wechat.MaxButtons - len(menu); free > 0 {
		menu = append(append(menu, ours[:free-1]...), wechat.Button{Name: ourGroup, Children: []wechat.Button{}})
		ours = ours[free-1:]
	}
	return fill(menu, leaves(ours)), nil
}

// joinNamesakes moves each of our groups into one of the same name that has room, and returns the rest of ours.
func joinNamesakes(menu, ours []wechat.Button) []wechat.Button {
	return slices.DeleteFunc(ours, func(own wechat.Button) bool {
		i := slices.IndexFunc(menu, func(b wechat.Button) bool {
			return b.Name == own.Name && isGroup(b) && isGroup(own) &&
				len(b.Children)+len(own.Children) <= wechat.MaxChildren
		})
		if i >= 0 {
			menu[i].Children = append(menu[i].Children, own.Children...)
		}
		return i >= 0
	})
}

// freePlace nests the last top-level action with another, or else in a group with room. It may be unable to.
func freePlace(menu []wechat.Button) []wechat.Button {
	moved := lastIndex(menu, isAction)
	if moved < 0 {
		return menu
	}
	rest := slices.Delete(slices.Clone(menu), moved, moved+1)
	if i := lastIndex(rest, isAction); i >= 0 && rest[len(rest)-1].Name != theirGroup {
		rest[i] = wechat.Button{Name: theirGroup, Children: []wechat.Button{rest[i], menu[moved]}}
		return rest
	}
	if i := lastIndex(rest, hasRoom); i >= 0 {
		rest[i].Children = append(rest[i].Children, menu[moved])
		return rest
	}
	return menu
}

// fill adds actions to the groups with room, from the last. When none has any, a top-level action
// becomes the first of a group of its name. The caller has checked that all can fit.
func fill(menu, actions []wechat.Button) []wechat.Button {
	for _, action := range actions {
		i := lastIndex(menu, hasRoom)
		if i < 0 {
			i = lastIndex(menu, isAction)
			menu[i] = wechat.Button{Name: menu[i].Name, Children: []wechat.Button{menu[i]}}
		}
		menu[i].Children = append(menu[i].Children, action)
	}
	return menu
}

func isGroup(b wechat.Button) bool  { return b.Children != nil }
func isAction(b wechat.Button) bool { return !isGroup(b) }
func hasRoom(b wechat.Button) bool  { return isGroup(b) && len(b.Children) < wechat.MaxChildren }

func lastIndex(menu []wechat.Button, fits func(wechat.Button) bool) int {
	for i, b := range slices.Backward(menu) {
		if fits(b) {
			return i
		}
	}
	return -1
}
