package fault

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"regexp"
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

func callsInSource(t *testing.T) (calls []call) {
	constructor, files := regexp.MustCompile(`^fault\.(\w+\.New|Say)$`), token.NewFileSet()
	require.NoError(t, filepath.WalkDir("../../..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		require.NoError(t, err)
		for node := range ast.Preorder(file) {
			made, ok := node.(*ast.CallExpr)
			if !ok || !constructor.MatchString(types.ExprString(made.Fun)) {
				continue
			}
			c := call{at: files.Position(made.Pos()).String(), args: made.Args[2:]}
			if types.ExprString(made.Fun) != "fault.Say" {
				c.args = c.args[1:]
			}
			c.key, err = strconv.Unquote(types.ExprString(made.Args[0]))
			require.NoError(t, err, "%s: a key must be a literal", c.at)
			calls = append(calls, c)
		}
		return nil
	}))
	return calls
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
			assert.NotEmpty(t, Text{Key: c.key, Args: make([]Text, len(c.args))}.withArgs("x").In(Chinese),
				"%s: the line for %s is not a template that %d arguments fill", c.at, c.key, len(c.args))
		}
	}
	for key, line := range lines {
		assert.NotRegexp(t, `%[.\d]*(\[\d\])?[a-z]`, line, "%s: write {{.Arg1}}, not a verb of fmt; see the top of chinese.yaml", key)
		assert.True(t, used[key] || strings.HasPrefix(key, "term.") || strings.HasPrefix(key, "field."), "nothing uses %s", key)
	}
}

func (t Text) withArgs(message string) Text {
	for i := range t.Args {
		t.Args[i].Message = message
	}
	return t
}
