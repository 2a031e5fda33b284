package client

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"wxadvisor/internal/platform/fault"
)

// Grade is how much risk a client can bear: C1 (least) to C5, or empty for none.
type Grade string

// Level is 1 to 5, or zero for none.
func (g Grade) Level() int {
	level, _ := parseLevel("C", string(g)) // zero for anything else
	return level
}

// Risk is an instrument's rating: R1 (safest) to R5, or empty for none.
type Risk string

// RiskOf returns the rating of a level from 1 to 5, and none for zero.
func RiskOf(level int) Risk { return Risk(levelName("R", level)) }

// Level is 1 to 5, or zero for none. It reads a rating as people write it: r3, 3 or 中风险.
func (r Risk) Level() int {
	level, _ := parseLevel("R", string(r)) // zero for anything else
	return level
}

// levelSpelling admits a description after the level, as in "C3 稳健型" or "R4(中高风险)".
var levelSpelling = regexp.MustCompile(`^([CR]?)([1-5])(?:[ (:-]*\p{Han}+\)?)?$`)

// riskWords are the usual names of R1 to R5.
var riskWords = []string{"低", "中低", "中", "中高", "高"}

// parseLevel reads a grade or a rating as 1 to 5, and an empty one or "none" as 0.
func parseLevel(letter, text string) (int, error) {
	tidy := strings.ToUpper(strings.TrimSpace(norm.NFKC.String(text)))
	if tidy == "" || tidy == "NONE" {
		return 0, nil
	}
	if level := slices.Index(riskWords, strings.TrimSuffix(tidy, "风险")); level >= 0 && letter == "R" {
		return level + 1, nil
	}
	parts := levelSpelling.FindStringSubmatch(tidy)
	if parts == nil || parts[1] != "" && parts[1] != letter {
		return 0, fault.Say("not_a_level", "%.20q is not one of %s1 to %[2]s5", text, letter)
	}
	return int(parts[2][0] - '0'), nil
}

// gradeNames are the names that only ever head or end a scale. Any other is a different level at different firms.
var gradeNames = map[string]int{"安益型": 1, "激进型": 5}

var gradeName = regexp.MustCompile(`^\p{Han}{2,6}型$`)

// parseGrade is parseLevel for a client's grade, which may be given by name.
func parseGrade(text string) (int, error) {
	name := strings.TrimSpace(text)
	if level, known := gradeNames[name]; known {
		return level, nil
	}
	if gradeName.MatchString(name) {
		return 0, fault.Invalid.New("ambiguous_grade", "grade",
			"firms give %s different levels (稳健型 is C2 at some and C3 at others); "+
				"write C1 to C5, alone or before the name", name)
	}
	level, err := parseLevel("C", text)
	if err != nil {
		return 0, fault.Invalid.New("bad_grade.spelling", "grade", "%v", err)
	}
	return level, nil
}

func levelName(letter string, level int) string {
	if level == 0 {
		return ""
	}
	return fmt.Sprint(letter, level)
}
