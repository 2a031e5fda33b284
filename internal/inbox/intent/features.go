package intent

import (
	"slices"
	"strings"
	"sync"
)

// The lengths, in characters, of the longest n-gram and of the longest word in a group.
const longestGram, longestWord = 2, 5

// groupsOf gives the groups that a word is in. A line of groups.txt is a group's name and then its words, which are
// alike in meaning, so that what is learnt of one holds for the others.
var groupsOf = sync.OnceValue(func() map[string][]string {
	groups := map[string][]string{}
	for line := range corpusLines("groups") {
		fields := strings.Fields(line)
		for _, word := range fields[1:] {
			groups[word] = append(groups[word], fields[0])
		}
	}
	return groups
})

// features returns what the regression knows of a folded text: its character n-grams, with a line break at each end
// of a clause, the groups of its words, and each pair of those groups. There is at least one, and none is repeated.
func features(text string) []string {
	runes := []rune("\n" + text + "\n")
	var all, groups []string
	for start := range runes {
		for n := 1; n <= min(longestWord, len(runes)-start); n++ {
			word := string(runes[start : start+n])
			groups = append(groups, groupsOf()[word]...)
			if n <= longestGram {
				all = append(all, word)
			}
		}
	}
	groups = distinct(groups)
	for i, first := range groups {
		for _, second := range groups[i:] {
			all = append(all, first+"+"+second)
		}
	}
	return distinct(all)
}

func distinct(list []string) []string {
	slices.Sort(list)
	return slices.Compact(list)
}
