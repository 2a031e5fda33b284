package market

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/width"
)

const (
	// sameStoryWindow is how far apart two like titles can be and still be one story.
	sameStoryWindow = 24 * time.Hour
	// significantChars change a title's meaning when they are added: negations and magnitudes.
	significantChars = "不未无非没否万亿"
)

var (
	// columnLabel is a publisher's tag before a title, as in 【快讯】 or 公告精编丨.
	columnLabel = regexp.MustCompile(`^(?:【[^】]*】|\[[^\]]*\]|[^丨|]{1,10}[丨|])`)
	titleToken  = regexp.MustCompile(`-?\d+(?:\.\d+)?|[a-z]+|\pL`)
)

// sameStory allows for punctuation, column labels, rounding, and a few characters
// that only one title has. It never allows one character in place of another: by
// any measure of similarity, 增持 and 减持 would be the same news.
func (h Headline) sameStory(other Headline) bool {
	if h.URL == other.URL {
		return true
	}
	if h.Time.Sub(other.Time).Abs() >= sameStoryWindow {
		return false
	}
	a, b := tokensOf(h.Title), tokensOf(other.Title)
	for spare := min(len(a), len(b)) / 4; len(a)+len(b) > 0 && spare >= 0; {
		switch {
		case len(a) > 0 && len(b) > 0 && sameToken(a[0], b[0]):
			if a, b = a[1:], b[1:]; len(a)+len(b) == 0 {
				return true
			}
		case startsWithFiller(a, b):
			if a, spare = a[1:], spare-1; len(a) == 0 {
				return spare >= 0
			}
		case startsWithFiller(b, a):
			a, b = b, a
		default:
			return false
		}
	}
	return false
}

func tokensOf(title string) []string {
	return titleToken.FindAllString(columnLabel.ReplaceAllString(strings.ToLower(width.Fold.String(title)), ""), -1)
}

// startsWithFiller reports whether a has one harmless character before it goes on as b does.
func startsWithFiller(a, b []string) bool {
	if len(a) == 0 || a[0][0] <= 'z' || strings.Contains(significantChars, a[0]) {
		return false
	}
	return len(a) == 1 && len(b) == 0 || len(a) > 1 && len(b) > 0 && sameToken(a[1], b[0])
}

// sameToken takes a number for equal to its rounding, as 158 is to 157.64.
func sameToken(a, b string) bool {
	x, errA := strconv.ParseFloat(a, 64)
	y, errB := strconv.ParseFloat(b, 64)
	if a == b || errA != nil || errB != nil {
		return a == b
	}
	_, decimalsA, _ := strings.Cut(a, ".")
	_, decimalsB, _ := strings.Cut(b, ".")
	scale := math.Pow10(min(len(decimalsA), len(decimalsB)))
	return math.Round(x*scale) == math.Round(y*scale)
}

// DistinctStories returns the first headline of each story.
func DistinctStories(headlines []Headline) (kept []Headline) {
	for _, h := range headlines {
		if !slices.ContainsFunc(kept, h.sameStory) {
			kept = append(kept, h)
		}
	}
	return kept
}
