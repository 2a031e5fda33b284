package fault

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

// call is a place in the module that makes an Error or a Text.
type call struct {
	at, key string
	args    []ast.Expr
}

var files = token.NewFileSet()

// source returns the module's files, apart from tests.
func source(t *testing.T) (parsed []*ast.File) {
	require.NoError(t, filepath.WalkDir("../../..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		parsed = append(parsed, file)
		return err
	}))
	return parsed
}

func callsInSource(t *testing.T) (calls []call) {
	constructor := regexp.MustCompile(`^fault\.(\w+\.New|Say)$`)
	for _, file := range source(t) {
		for node := range ast.Preorder(file) {
			made, ok := node.(*ast.CallExpr)
			if !ok || !constructor.MatchString(types.ExprString(made.Fun)) {
				continue
			}
			c := call{at: files.Position(made.Pos()).String(), key: literal(made.Args[0]), args: made.Args[2:]}
			if types.ExprString(made.Fun) != "fault.Say" {
				c.args = c.args[1:]
			}
			require.NotEmpty(t, c.key, "%s: a key must be a literal", c.at)
			calls = append(calls, c)
		}
	}
	return calls
}

// literal returns the text of a string literal, or "" for any other node.
func literal(node ast.Node) (text string) {
	if lit, ok := node.(*ast.BasicLit); ok && lit.Kind == token.STRING {
		text, _ = strconv.Unquote(lit.Value)
	}
	return text
}

func chineseLines(t *testing.T) (lines map[string]string) {
	require.NoError(t, yaml.Unmarshal(chineseFile, &lines))
	return lines
}

func TestEveryKeyHasChineseWording(t *testing.T) {
	lines, used := chineseLines(t), map[string]bool{}
	for _, c := range callsInSource(t) {
		code, _, _ := strings.Cut(c.key, ".")
		used[c.key], used[code] = true, true
		if assert.NotEmpty(t, lines[c.key], "%s: chinese.yaml has no line for %s", c.at, c.key) {
			assert.NotEmpty(t, Chinese.localize(c.key, slices.Repeat([]string{"x"}, len(c.args))...),
				"%s: the line for %s is not a template that %d arguments fill", c.at, c.key, len(c.args))
		}
	}
	for key, line := range lines {
		assert.NotRegexp(t, `%[.\d]*(\[\d\])?[a-z]`, line, "%s: write {{.Arg1}}, not a verb of fmt; see the top of chinese.yaml", key)
		assert.True(t, used[key] || strings.HasPrefix(key, "term.") || strings.HasPrefix(key, "field."), "nothing uses %s", key)
	}
}

var englishWords = regexp.MustCompile(`(^|[^%\w])[A-Za-z]{2,} [a-z]+\b`)

// An argument is printed as it is in every language, unless it is a fault itself.
func TestNoArgumentIsEnglish(t *testing.T) {
	for _, c := range callsInSource(t) {
		for _, arg := range c.args {
			ast.Inspect(arg, func(node ast.Node) bool {
				if made, ok := node.(*ast.CallExpr); ok {
					name := types.ExprString(made.Fun)
					assert.NotRegexp(t, `^(errors\.New|fmt\.Errorf)$|\.Error$`, name, "%s: pass a fault, not an error's text", c.at)
					return !strings.HasPrefix(name, "fault.")
				}
				assert.NotRegexp(t, englishWords, literal(node), "%s: put the words in the format, or in a fault.Say", c.at)
				return true
			})
		}
	}
}

// Faults quote the errors of these files, which must therefore have Chinese too.
var quotedFiles = regexp.MustCompile(`internal/(tabular/(table|textfile)/|strategy/(answer/|adopt\.go)|` +
	`portfolio/(holdingsfile/|position\.go|set\.go|book\.go)|market/(symbol|date|find)\.go|` +
	`follower/(import_row|import_file|customer_column|client/(change|level|phone|details|import\w*))\.go)`)

func TestQuotedErrorsAreNotPlain(t *testing.T) {
	for _, file := range source(t) {
		if !quotedFiles.MatchString(filepath.ToSlash(files.Position(file.Pos()).Filename)) {
			continue
		}
		for node := range ast.Preorder(file) {
			made, ok := node.(*ast.CallExpr)
			if !ok || !regexp.MustCompile(`^errors\.New$|\.Errorf$`).MatchString(types.ExprString(made.Fun)) {
				continue
			}
			// Wrapping adds only what a log needs, and errEnough ends a loop.
			if format := literal(made.Args[0]); format != "" && format != "enough rows have been read" {
				assert.Contains(t, format, "%w", "%s: use fault.Say", files.Position(made.Pos()))
			}
		}
	}
}

// stored.yaml and causes.yaml find English by its words, so a change to them would silently undo its Chinese.
func TestStoredFormatsAreStillWritten(t *testing.T) {
	var written strings.Builder
	for _, file := range source(t) {
		for node := range ast.Preorder(file) {
			written.WriteString(literal(node))
		}
	}
	verb := regexp.MustCompile(`\[?%[dqs]\]?`)
	for _, form := range storedForms() {
		for _, words := range verb.Split(form.format, -1) {
			words = strings.Trim(words, " ,:;()")
			assert.True(t, strings.Contains(written.String(), words), "no code writes %q of %q", words, form.format)
		}
		sample := strings.NewReplacer("%d", "7", "%q", `"x"`, "%s", "x").Replace(form.format)
		assert.Regexp(t, `\p{Han}`, Chinese.recognise(storedForms(), sample), form.format)
	}
}

func TestAuditDetailsHaveChinese(t *testing.T) {
	sample := strings.NewReplacer("%d", "7", "%q", `"x"`, "%s", "x", "%t", "true", "tiers %v", "tiers []", "%v", "1")
	checked := 0
	for _, file := range source(t) {
		for node := range ast.Preorder(file) {
			set, ok := node.(*ast.AssignStmt)
			if !ok || set.Tok != token.DEFINE || types.ExprString(set.Lhs[0]) != "detail" {
				continue
			}
			if made, ok := set.Rhs[0].(*ast.CallExpr); ok && types.ExprString(made.Fun) == "fmt.Sprintf" {
				if english := sample.Replace(literal(made.Args[0])); regexp.MustCompile(`[a-z]{2}`).MatchString(english) {
					checked++
					assert.NotEmpty(t, Chinese.recognise(storedForms(), english), "%s: give it a line in stored.yaml", files.Position(set.Pos()))
				}
			}
		}
	}
	assert.Greater(t, checked, 10)
}
