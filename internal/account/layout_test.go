package account

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/wechat"
)

// everyShape returns every menu of up to three places, each an action or a group of one to five.
func everyShape(prefix string) (menus [][]wechat.Button) {
	menus = [][]wechat.Button{nil}
	for i := 0; i < len(menus); i++ {
		for children := 0; len(menus[i]) < wechat.MaxButtons && children <= wechat.MaxChildren; children++ {
			name := fmt.Sprint(prefix, len(menus[i]))
			place := wechat.Button{Name: name, Key: name}
			for n := range children {
				child := wechat.Button{Name: fmt.Sprint(name, "-too-long-for-the-top-", n), Key: fmt.Sprint(name, n)}
				place = wechat.Button{Name: name, Children: append(place.Children, child)}
			}
			menus = append(menus, append(wechat.Typed(menus[i]), place))
		}
	}
	return menus
}

func TestMenusThatCanFitKeepEveryButton(t *testing.T) {
	keys := func(menu []wechat.Button) map[string]int {
		found := map[string]int{}
		for _, b := range leaves(menu) {
			found[b.Key]++
		}
		return found
	}
	allOurs := everyShape("our")[1:]
	for i, theirs := range everyShape("their") {
		for j := i % 11; j < len(allOurs); j += 11 { // every shape of each is tried, in one pair of eleven
			ours := allOurs[j]
			want := keys(append(wechat.Typed(theirs), ours...))
			menu, err := combine(theirs, ours)
			if len(want) > 15 {
				require.ErrorContains(t, err, "--drop")
				continue
			}
			require.NoError(t, err)
			require.NoError(t, wechat.ValidateMenu(menu))
			require.Equal(t, want, keys(menu))
		}
	}
}

// menuOf reads "a b/c,d" as an action and a group of two.
func menuOf(text string) (menu []wechat.Button) {
	for place := range strings.FieldsSeq(text) {
		name, children, isGroup := strings.Cut(place, "/")
		button := wechat.Button{Name: name, Key: name}
		if isGroup {
			button = wechat.Button{Name: name, Children: menuOf(strings.ReplaceAll(children, ",", " "))}
		}
		menu = append(menu, button)
	}
	return wechat.Typed(menu)
}

func TestTheFirmsButtonsMoveOnlyAsRoomRequires(t *testing.T) {
	for theirs, want := range map[string]string{
		"":                      "1 2 我的/3,4,5",
		"a":                     "a 1 投顾服务/2,3,4,5",
		"我的/a":                  "我的/a,3,4,5 1 2",
		"a g/b":                 "a g/b 投顾服务/1,2,3,4,5",
		"a b c":                 "a 更多/b,c 投顾服务/1,2,3,4,5",
		"g/a h/b c":             "g/a h/b,c 投顾服务/1,2,3,4,5",
		"g/a h/b,c,d k/e,f,i,j": "g/a,4,5 h/b,c,d,2,3 k/e,f,i,j,1",
	} {
		menu, err := combine(menuOf(theirs), menuOf("1 2 我的/3,4,5"))
		require.NoError(t, err)
		assert.Equal(t, menuOf(want), menu, theirs)
	}
}
