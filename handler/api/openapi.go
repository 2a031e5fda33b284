package api

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"wxadvisor/handler/web"
)

const securityScheme = "apiKey"

func newDocument(services *web.Services) *huma.OpenAPI {
	return &huma.OpenAPI{
		Info: &huma.Info{
			Title: "wxadvisor", Version: services.Version,
			Description: "Send investment strategies to the followers of a WeChat Official Account, and learn who was not reached. " +
				"An error's message is in English, or in Chinese if the header Accept-Language prefers that, as in zh-CN. " +
				"Content-Language says which. Its error_code and field are the same in both.",
		},
		Servers: []*huma.Server{{URL: strings.TrimRight(services.PublicURL, "/")}},
		Components: &huma.Components{
			Schemas:         huma.NewMapRegistry("#/components/schemas/", schemaName),
			SecuritySchemes: map[string]*huma.SecurityScheme{securityScheme: {Type: "http", Scheme: "bearer"}},
		},
	}
}

// schemaName includes the package, as several have a Preview and huma panics on a repeated name.
func schemaName(t reflect.Type, hint string) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.PkgPath() == "" {
		return huma.DefaultSchemaNamer(t, hint)
	}
	return path.Base(t.PkgPath()) + "." + huma.DefaultSchemaNamer(t, hint)
}

func (s *server) schemas() huma.Registry { return s.document.Components.Schemas }

// response documents one answer. body is any value of its type.
type response struct {
	status      string
	body        any
	description string
}

var problemResponse = response{"default", problem{},
	"400 invalid input, 401 no valid key, 403 missing scope, 404 not found, 409 conflict, 413 too large, 422 refused wording."}

// describe documents a route. Headers are left to its description: Dify would
// offer each to the model as one more argument.
func (s *server) describe(r route, in, out reflect.Type, inQuery bool) *huma.Operation {
	method, routePath, _ := strings.Cut(r.pattern, " ")
	operation := &huma.Operation{
		OperationID: r.id, Method: method, Path: routePath, Summary: r.summary,
		Description: fmt.Sprintf("%s Needs the %s scope.", r.description, r.action.Scope),
		Security:    []map[string][]string{{securityScheme: {}}},
		Responses:   map[string]*huma.Response{},
	}
	for field := range in.Fields() {
		if name := field.Tag.Get("path"); name != "" {
			operation.Parameters = append(operation.Parameters, &huma.Param{
				Name: name, In: "path", Required: true, Description: field.Tag.Get("doc"),
				Schema: &huma.Schema{Type: huma.TypeString},
			})
		}
	}
	fields := plain(huma.SchemaFromType(s.schemas(), in))
	if inQuery {
		for _, name := range slices.Sorted(maps.Keys(fields.Properties)) {
			schema := fields.Properties[name]
			operation.Parameters = append(operation.Parameters, &huma.Param{
				Name: name, In: "query", Required: slices.Contains(fields.Required, name),
				Description: schema.Description, Schema: schema,
			})
		}
	} else if len(fields.Properties) > 0 {
		operation.RequestBody = &huma.RequestBody{Required: true, Content: jsonContent(objectsAsText(fields))}
	}

	if r.responses == nil {
		r.responses = []response{{"200", reflect.Zero(out).Interface(), "Success."}}
	}
	for _, r := range append(r.responses, problemResponse) {
		schema := s.schemas().Schema(reflect.TypeOf(r.body), true, "")
		operation.Responses[r.status] = &huma.Response{Description: r.description, Content: jsonContent(schema)}
	}
	return operation
}

func jsonContent(schema *huma.Schema) map[string]*huma.MediaType {
	return map[string]*huma.MediaType{jsonType: {Schema: schema}}
}

func (s *server) encodeDocument() ([]byte, error) {
	for _, schema := range s.schemas().Map() {
		plain(schema).AdditionalProperties = nil // answers may gain fields
	}
	return json.Marshal(s.document)
}

// plain drops the "null" that huma adds to the types of lists. Dify reads one type a property.
func plain(schema *huma.Schema) *huma.Schema {
	schema.Nullable = false
	for _, property := range schema.Properties {
		plain(property)
	}
	if schema.Items != nil {
		plain(schema.Items)
	}
	return schema
}

// objectsAsText describes a body's nested objects as text, which the binder takes too. Dify cannot fill an object.
func objectsAsText(body *huma.Schema) *huma.Schema {
	for name, property := range body.Properties {
		if property.Type == huma.TypeObject || property.Type == "" {
			description := property.Description + " A JSON object, as it is or as text."
			body.Properties[name] = &huma.Schema{Type: huma.TypeString, Description: description}
		}
	}
	return body
}
