package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/configs"
	"wxadvisor/internal/platform/clock"
)

var acceptAdditions = flag.Bool("accept-additions", false, "record new routes, tools, keys and commands in testdata/surface")

// promises are things that users may rely on, each with its shape. A golden file has one to a line.
type promises map[string]string

func TestCompatibleSurface(t *testing.T) {
	t.Parallel()
	d := newDesk(t, setup{}).serve()
	keys, commands := promises{}, promises{}
	keys.addConfig("", reflect.TypeFor[configs.Config](), nil)
	commands.addCommand(t)

	for name, now := range map[string]promises{"routes": d.routePromises(), "tools": d.toolPromises(), "config": keys, "commands": commands} {
		require.NotEmpty(t, now, name)
		path := filepath.Join("testdata", "surface", name+".txt")
		if *freeze != "" {
			now.save(t, path)
		}
		broken, added := now.since(loadPromises(t, path))
		switch {
		case len(broken) > 0:
			t.Errorf("%s: BROKEN PROMISES. Users rely on these; keep the old form working beside the new.\n%s", path, strings.Join(broken, "\n"))
		case len(added) > 0 && *acceptAdditions:
			now.save(t, path)
		case len(added) > 0:
			t.Errorf("%s: only additions, which break nothing. To promise them for good, run\n"+
				"go test ./cmd/e2e -run TestCompatibleSurface -accept-additions\n%s", path, strings.Join(added, "\n"))
		}
	}
}

func TestCompatibleSurfaceTellsBreaksFromAdditions(t *testing.T) {
	t.Parallel()
	of := func(text string) promises {
		var s shape
		require.NoError(t, json.Unmarshal([]byte(text), &s))
		p := promises{}
		p.addShape("in", &s, shapeWalk{isInput: true})
		return p
	}
	before := of(`{"type": "object", "properties": {"a": {"type": "string", "enum": ["x"]}, "b": {"type": "string"}}}`)
	broken, added := of(`{"type": "object", "required": ["c"], "properties": {"a": {"type": "integer", "enum": ["x", "y"]}, "c": {"type": "string"}}}`).since(before)
	assert.Equal(t, []string{"changed: in = object, requires c (was object)", "changed: in.a = integer (was string)", "removed: in.b = string"}, broken)
	assert.Equal(t, []string{`added: in.a "y" = allowed`, "added: in.c = string"}, added)

	broken, _ = of(`{"type": "object", "properties": {"a": {"type": "string"}, "b": {"type": "string"}}}`).since(before)
	assert.Empty(t, broken, "any text includes x")
	broken, _ = of(`{"type": "object", "properties": {"a": {"type": "string", "enum": ["y"]}, "b": {"type": "string"}}}`).since(before)
	assert.Equal(t, []string{`removed: in.a "x" = allowed`}, broken)
}

func (p promises) since(before promises) (broken, added []string) {
	for _, name := range slices.Sorted(maps.Keys(before)) {
		switch now, kept := p[name]; {
		case !kept && before[name] == "allowed" && p.takesAnyValue(name):
		case !kept:
			broken = append(broken, fmt.Sprintf("removed: %s = %s", name, before[name]))
		case now != before[name]:
			broken = append(broken, fmt.Sprintf("changed: %s = %s (was %s)", name, now, before[name]))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p)) {
		if _, known := before[name]; !known {
			added = append(added, fmt.Sprintf("added: %s = %s", name, p[name]))
		}
	}
	return broken, added
}

// takesAnyValue reports whether the field of a promised value is still there, and lists no values at all.
func (p promises) takesAnyValue(promise string) bool {
	field, _, _ := strings.Cut(promise, ` "`)
	for name := range p {
		if strings.HasPrefix(name, field+` "`) {
			return false
		}
	}
	return p[field] != ""
}

func (p promises) save(t *testing.T, path string) {
	var text []byte
	for _, name := range slices.Sorted(maps.Keys(p)) {
		text = fmt.Appendf(text, "%s = %s\n", name, p[name])
	}
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, text, 0o644))
}

func loadPromises(t *testing.T, path string) promises {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	p := promises{}
	for line := range strings.Lines(string(text)) {
		name, value, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " = ")
		p[name] = value
	}
	return p
}

// shape is the part of a JSON schema that a caller's code depends on.
type shape struct {
	Ref                  string `json:"$ref"`
	Type                 json.RawMessage
	Format               string
	Enum                 []json.RawMessage
	Required             []string
	Properties           map[string]*shape
	Items                *shape
	AdditionalProperties json.RawMessage
	OneOf, AnyOf         []*shape
}

type shapeWalk struct {
	named map[string]*shape
	// isInput makes the list of required fields part of the promise.
	isInput bool
	inside  []string
}

// addShape spells references out, so that renaming a Go type breaks no promise.
func (p promises) addShape(name string, s *shape, w shapeWalk) {
	if s == nil {
		return
	}
	if s.Ref != "" {
		if !slices.Contains(w.inside, s.Ref) {
			w.inside = append(slices.Clip(w.inside), s.Ref)
			p.addShape(name, w.named[strings.TrimPrefix(s.Ref, "#/components/schemas/")], w)
		}
		return
	}
	p[name] = strings.TrimSpace(strings.ReplaceAll(string(s.Type), `"`, "") + " " + s.Format)
	if len(s.Type) == 0 {
		p[name] = "any"
	}
	if w.isInput && len(s.Required) > 0 {
		p[name] += ", requires " + strings.Join(slices.Sorted(slices.Values(s.Required)), " ")
	}
	for _, value := range s.Enum {
		p[name+" "+string(value)] = "allowed"
	}
	for field, property := range s.Properties {
		p.addShape(name+"."+field, property, w)
	}
	for i, choice := range slices.Concat(s.OneOf, s.AnyOf) {
		p.addShape(fmt.Sprintf("%s(%d)", name, i+1), choice, w)
	}
	p.addShape(name+"[]", s.Items, w)
	if values := new(shape); json.Unmarshal(s.AdditionalProperties, values) == nil {
		p.addShape(name+".*", values, w)
	}
}

func (d *desk) routePromises() promises {
	type body struct {
		Content map[string]struct{ Schema *shape }
	}
	var document struct {
		Components struct{ Schemas map[string]*shape }
		Paths      map[string]map[string]struct {
			OperationID string
			Parameters  []struct {
				Name, In string
				Required bool
				Schema   *shape
			}
			RequestBody body
			Responses   map[string]body
		}
	}
	_, text := d.get(d.url + "/openapi.json")
	require.NoError(d, json.Unmarshal([]byte(text), &document))
	in, out := shapeWalk{named: document.Components.Schemas, isInput: true}, shapeWalk{named: document.Components.Schemas}

	p, scopes := promises{}, d.documentedScopes()
	for _, route := range d.everyRoute() {
		p[routeParameter.ReplaceAllString(route.Path, "{$1}")+" "+route.Method] = "served"
	}
	for path, operations := range document.Paths {
		for method, operation := range operations {
			method = strings.ToUpper(method)
			route, parameters := path+" "+method, &shape{Type: json.RawMessage("object"), Properties: map[string]*shape{}}
			p[route+" operation"] = fmt.Sprintf("%s, scope %s", operation.OperationID, scopes[method+" "+path][0])
			for _, parameter := range operation.Parameters {
				if parameters.Properties[parameter.Name] = parameter.Schema; parameter.Required {
					parameters.Required = append(parameters.Required, parameter.Name)
				}
			}
			p.addShape(route+" parameters", parameters, in)
			for mediaType, content := range operation.RequestBody.Content {
				p.addShape(route+" request "+mediaType+" $", content.Schema, in)
			}
			for status, response := range operation.Responses {
				for mediaType, content := range response.Content {
					p.addShape(route+" "+status+" "+mediaType+" $", content.Schema, out)
				}
			}
		}
	}
	return p
}

func (d *desk) toolPromises() promises {
	p := promises{}
	for _, endpoint := range []string{"/mcp", "/gateway/mcp"} {
		listed, err := d.streamable(d.url+endpoint, testAPIKey).ListTools(d.Context(), nil)
		require.NoError(d, err)
		encoded, err := json.Marshal(listed.Tools)
		require.NoError(d, err)
		var tools []struct {
			Name                      string
			InputSchema, OutputSchema *shape
		}
		require.NoError(d, json.Unmarshal(encoded, &tools))
		for _, tool := range tools {
			p.addShape(endpoint+" "+tool.Name+" arguments", tool.InputSchema, shapeWalk{isInput: true})
			p.addShape(endpoint+" "+tool.Name+" result", tool.OutputSchema, shapeWalk{})
		}
	}
	return p
}

func (p promises) addConfig(key string, t reflect.Type, inside []reflect.Type) {
	switch t.Kind() {
	case reflect.Pointer:
		p.addConfig(key, t.Elem(), inside)
	case reflect.Slice:
		p.addConfig(key+"[]", t.Elem(), inside)
	case reflect.Map:
		p.addConfig(key+".*", t.Elem(), inside)
	case reflect.Struct:
		if slices.Contains(inside, t) {
			p[key] = "as its parent"
			return
		}
		for field := range t.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); name != "" && name != "-" {
				p.addConfig(strings.TrimPrefix(key+"."+name, "."), field.Type, append(slices.Clip(inside), t))
			}
		}
	default:
		if p[key] = t.Kind().String(); t.PkgPath() == "time" || t.PkgPath() == "log/slog" {
			p[key] = strings.ToLower(t.Name())
		}
	}
}

var (
	subcommandInHelp = regexp.MustCompile(`(?m)^  (\S+) `)
	flagInHelp       = regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[\w-]+)( \S+)?  .*?( \(default \S+\))?$`)
)

// addCommand reads the help, as a user would.
func (p promises) addCommand(t *testing.T, path ...string) {
	help := runCommand(t, "", nil, clock.Wall{}, append(slices.Clip(path), "--help")...)
	require.Zero(t, help.status, help.stderr)
	section := func(title string) string {
		_, after, _ := strings.Cut("\n"+help.stdout, "\n"+title+":\n")
		text, _, _ := strings.Cut(after, "\n\n")
		return text
	}
	name := strings.Join(append([]string{"wxadvisor"}, path...), " ")
	p[name] = "command"
	for _, found := range flagInHelp.FindAllStringSubmatch(section("Flags"), -1) {
		short, long, value, fallback := found[1], found[2], found[3], found[4]
		if long == "--help" {
			continue
		}
		if p[name+" "+long] = "switch" + fallback; value != "" {
			p[name+" "+long] = "takes a value" + fallback
		}
		if short != "" {
			p[name+" "+short] = long
		}
	}
	for _, found := range subcommandInHelp.FindAllStringSubmatch(section("Available Commands"), -1) {
		if found[1] != "help" && found[1] != "completion" { // cobra's own
			p.addCommand(t, append(slices.Clip(path), found[1])...)
		}
	}
}
