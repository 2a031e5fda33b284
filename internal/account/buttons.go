package account

import (
	"slices"

	"wxadvisor/wechat"
)

// leaves returns the buttons that do something, in order.
func leaves(menu []wechat.Button) (found []wechat.Button) {
	for _, b := range menu {
		if len(b.Children) == 0 {
			b.Children = nil
			found = append(found, b)
		}
		found = append(found, leaves(b.Children)...)
	}
	return found
}

// prune returns a menu without the actions that are unwanted, nor the groups which that empties.
// It also returns their paths, as in 更多/官网.
func prune(
	menu []wechat.Button, isUnwanted func(group string, b wechat.Button) bool,
) (kept []wechat.Button, removed []string) {
	for _, top := range wechat.Typed(menu) {
		if isAction(top) && isUnwanted("", top) {
			removed = append(removed, top.Name)
			continue
		}
		top.Children = slices.DeleteFunc(top.Children, func(child wechat.Button) bool {
			unwanted := isUnwanted(top.Name, child)
			if unwanted {
				removed = append(removed, top.Name+"/"+child.Name)
			}
			return unwanted
		})
		if isAction(top) || len(top.Children) > 0 {
			kept = append(kept, top)
		}
	}
	return kept, removed
}

func anyButton(string, wechat.Button) bool { return true }

func isAmong(menu []wechat.Button) func(string, wechat.Button) bool {
	return func(_ string, b wechat.Button) bool { return hasLeaf(menu, b, sameButton) }
}

func cannotBeMade(_ string, b wechat.Button) bool { return b.CheckAction() != nil }

// isNamed matches an action by its name, its group's, or both.
func isNamed(names ...string) func(string, wechat.Button) bool {
	return func(group string, b wechat.Button) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			return name == b.Name || group != "" && (name == group || name == group+"/"+b.Name)
		})
	}
}

func sameButton(a, b wechat.Button) bool {
	return wechat.SameMenu([]wechat.Button{a}, []wechat.Button{b})
}

func sameAction(a, b wechat.Button) bool {
	a.Name = b.Name
	return sameButton(a, b)
}

func hasLeaf(menu []wechat.Button, leaf wechat.Button, same func(a, b wechat.Button) bool) bool {
	return slices.ContainsFunc(leaves(menu), func(b wechat.Button) bool { return same(b, leaf) })
}

// theirs returns a menu without our buttons. Among the firm's, one that merely does what one of ours
// does is the firm's too. A menu that does nothing else is ours, from an earlier configuration.
func (s *Service) theirs(menu, ours []wechat.Button) []wechat.Button {
	isForeign := func(b wechat.Button) bool {
		return !hasLeaf(ours, b, sameAction) && (!b.IsClick() || !slices.Contains(s.MenuKeys, b.Key))
	}
	if !slices.ContainsFunc(leaves(menu), isForeign) {
		return nil
	}
	theirs, _ := prune(menu, isAmong(ours))
	return theirs
}

// plainButtons returns live buttons as they are, without their replies.
func plainButtons(live []wechat.LiveButton) (buttons []wechat.Button) {
	for _, b := range live {
		b.Button.Children = plainButtons(b.Children)
		buttons = append(buttons, b.Button)
	}
	return buttons
}
