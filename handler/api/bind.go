package api

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
	"unicode/utf8"

	"github.com/gin-gonic/gin"

	"wxadvisor/handler/web"
	"wxadvisor/internal/platform/fault"
	"wxadvisor/internal/platform/input"
	"wxadvisor/internal/platform/spool"
)

const (
	maxBodyBytes = 8 << 20
	jsonType     = "application/json"
)

// bind fills the struct that in points to from the request.
func bind(c *gin.Context, in any) (err error) {
	b := input.NewBinder(in)
	switch query := c.Request.URL.RawQuery; {
	case c.Request.Method == http.MethodGet:
		err = bindForm(b, query)
	case query != "": // ignoring ?dry_run=true would send for real
		err = fault.Invalid.New("query_not_taken", "", "this route takes no query; put its fields in the body")
	default:
		var body []byte
		if body, err = readBody(c); err == nil {
			err = bindBody(b, body, c.GetHeader("Content-Type"))
		}
	}
	inPath := func(name string) []string { return []string{c.Param(name)} }
	return cmp.Or(err, b.Tagged("path", inPath), b.Tagged("header", c.Request.Header.Values))
}

func readBody(c *gin.Context) ([]byte, error) {
	body, err := web.ReadBody(c, maxBodyBytes)
	if err != nil {
		return nil, bodyError(err, maxBodyBytes)
	}
	return body, nil
}

// bodyError explains a failure to read a body of at most maxBytes.
func bodyError(err error, maxBytes int64) error {
	switch {
	case web.IsTooLarge(err):
		return bodyTooLarge(maxBytes)
	case errors.Is(err, spool.ErrStorage):
		return err
	}
	return fault.Invalid.New("body_cut_short", "", "the body did not arrive whole")
}

func bodyTooLarge(maxBytes int64) error {
	return refusal{http.StatusRequestEntityTooLarge, "body_too_large",
		fault.Say("body_too_large", "the body is over %d MiB", maxBytes>>20)}
}

// bindBody goes by content before type, because curl and others label JSON as a form.
func bindBody(b input.Binder, body []byte, contentType string) error {
	mediaType, parameters, _ := mime.ParseMediaType(contentType)
	trimmed := trimBody(body)
	var wrapped string
	switch {
	case len(trimmed) == 0:
		return nil
	case trimmed[0] == '{':
		return b.Object(trimmed)
	case utf8.Valid(trimmed) && json.Unmarshal(trimmed, &wrapped) == nil:
		return b.Object(trimBody([]byte(wrapped)))
	case mediaType == "application/x-www-form-urlencoded":
		return bindForm(b, string(trimmed))
	case mediaType == formType:
		form := io.NewSectionReader(bytes.NewReader(body), 0, int64(len(body)))
		return eachPart(form, parameters["boundary"], func(part *multipart.Part) error { return bindPart(b, part) })
	}
	return b.Object(trimmed)
}

func trimBody(body []byte) []byte {
	return bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\uFEFF")))
}

func bindForm(b input.Binder, encoded string) error {
	form, err := url.ParseQuery(encoded)
	if err != nil {
		return fault.Invalid.New("bad_form", "", "the fields are not properly URL-encoded: %v", err)
	}
	for _, name := range slices.Sorted(maps.Keys(form)) {
		for _, value := range form[name] {
			if err := b.Text(name, value); err != nil {
				return err
			}
		}
	}
	return nil
}

// formEndBytes is how near to a form's end its closing boundary must be.
const formEndBytes = 64 << 10

var errFormCutShort = fault.Invalid.New("body_cut_short.multipart", "", "the body is not a whole multipart form")

// eachPart reads a multipart form to its end.
func eachPart(body *io.SectionReader, boundary string, take func(*multipart.Part) error) error {
	end, err := io.ReadAll(io.NewSectionReader(body, max(body.Size()-formEndBytes, 0), formEndBytes))
	if err != nil {
		return err
	}
	if !bytes.Contains(end, []byte("--"+boundary+"--")) { // a form cut short can end in EOF too
		return errFormCutShort
	}
	for reader := multipart.NewReader(body, boundary); ; {
		part, err := reader.NextPart()
		if err == io.EOF { // a wrapped EOF is a form that was cut short
			return nil
		} else if err != nil {
			return errFormCutShort
		}
		if err := take(part); err != nil {
			return err
		}
	}
}

// difyPlaceholder names an empty part that Dify adds to a form without files.
const difyPlaceholder = "__multipart_placeholder__"

// bindPart binds a part of a form that is not a file.
func bindPart(b input.Binder, part *multipart.Part) error {
	value, err := io.ReadAll(io.LimitReader(part, maxBodyBytes+1))
	switch {
	case err != nil:
		return errFormCutShort
	case len(value) > maxBodyBytes:
		return bodyTooLarge(maxBodyBytes)
	case len(value) == 0 && part.FormName() == difyPlaceholder:
		return nil
	}
	return b.Text(part.FormName(), string(value))
}
