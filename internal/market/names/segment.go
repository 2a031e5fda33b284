package names

import "slices"

// maxNameRunes is longer than any listed name.
const maxNameRunes = 20

// piece is a word, a single character or, if it has a meaning, a name.
type piece struct {
	span
	meaning *meaning
}

// segment divides a text into its likeliest words and names. So a longer name beats one inside it, and
// characters that only straddle other words make no name.
func segment(text folded, names map[string]*meaning) []piece {
	type path struct {
		rarity bits
		last   piece
	}
	words := dictionary()
	best := make([]path, text.len()+1) // for each prefix of the text
	extend := func(p piece, rarity bits) {
		rarity += best[p.from].rarity
		if known := best[p.to]; known.rarity == 0 || rarity < known.rarity {
			best[p.to] = path{rarity, p}
		}
	}
	for from := range text.len() {
		extend(piece{span: span{from, from + 1}}, unknownBits)
		for to := from + 1; to <= min(from+maxNameRunes, text.len()); to++ {
			s := span{from, to}
			var w word
			if to-from <= maxWordRunes {
				w = words[text.slice(s)]
			}
			if m := names[text.slice(s)]; m != nil && !text.splitsLatin(from) && !text.splitsLatin(to) {
				extend(piece{s, m}, m.rarity)
			} else if w.rarity > 0 {
				extend(piece{span: s}, w.rarity)
			}
		}
	}
	var pieces []piece
	for at := text.len(); at > 0; at = best[at].last.from {
		pieces = append(pieces, best[at].last)
	}
	slices.Reverse(pieces)
	return pieces
}
