package api

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"wxadvisor/internal/fault"
)

const (
	formType = "multipart/form-data"
	filePart = "file"
)

// addUpload serves and documents a route that takes a file, as its body or in a
// multipart form. The fields of In come from the query and the form's other parts.
func addUpload[In, Out any](s *server, r route, run func(context.Context, In, io.Reader) (Out, error)) {
	asQuery := r
	asQuery.method = http.MethodGet
	operation := s.describe(asQuery, reflect.TypeFor[In](), reflect.TypeFor[Out]())
	binary := &huma.Schema{Type: huma.TypeString, Format: "binary"}
	operation.Method = r.method
	operation.RequestBody = &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{
		formType: {Schema: &huma.Schema{Type: huma.TypeObject, Required: []string{filePart}, Properties: map[string]*huma.Schema{filePart: binary}}},
	}}
	mount(s, r, operation, func(ctx context.Context, c *gin.Context) (out Out, err error) {
		var in In
		file, err := bindUpload(c, &in)
		if err != nil {
			return out, err
		}
		return run(ctx, in, bytes.NewReader(file))
	})
}

func bindUpload(c *gin.Context, in any) (file []byte, err error) {
	b := binder{fields: map[string]reflect.Value{}, seen: map[string]bool{}}
	for field, target := range reflect.ValueOf(in).Elem().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		b.fields[name] = target
	}
	if err := b.form(c.Request.URL.RawQuery); err != nil {
		return nil, err
	}
	body, err := io.ReadAll(http.MaxBytesReader(c.Writer, c.Request.Body, maxBodyBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, &problem{status: http.StatusRequestEntityTooLarge, Message: fmt.Sprintf("the body is over %d MiB", maxBodyBytes>>20)}
	} else if err != nil {
		return nil, fault.Invalid.New("", "the body did not arrive whole")
	}
	if mediaType, parameters, _ := mime.ParseMediaType(c.GetHeader("Content-Type")); mediaType == formType {
		return b.fileAmong(multipart.NewReader(bytes.NewReader(body), parameters["boundary"]))
	}
	return body, nil
}

// fileAmong returns a form's one file, and binds its other parts.
func (b binder) fileAmong(form *multipart.Reader) (file []byte, err error) {
	for {
		part, err := form.NextPart()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is a form that was cut short
			break
		}
		var value []byte
		if err == nil {
			value, err = io.ReadAll(part)
		}
		switch {
		case err != nil:
			return nil, fault.Invalid.New("", "the body is not a whole multipart form")
		case part.FileName() == "" && part.FormName() != filePart:
			if err := b.setText(part.FormName(), string(value)); err != nil {
				return nil, err
			}
		case file != nil:
			return nil, fault.Invalid.New(filePart, "send one file at a time")
		default:
			file = value
		}
	}
	if file == nil {
		return nil, fault.Invalid.New(filePart, "the form has no file")
	}
	return file, nil
}
