package api

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/push"
)

const formHeader = "Content-Type: application/x-www-form-urlencoded"

func decodePush(body string, headers ...string) (push.Request, error) {
	c, _ := gin.CreateTestContext(httptest.NewRecorder())
	c.Request = httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body))
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		c.Request.Header.Add(name, value)
	}
	var in push.Request
	err := bind(c, &in)
	return in, err
}

func TestSpellingsOfOneRequest(t *testing.T) {
	want := push.Request{UserIDs: []string{"007", "li.lei"}, TargetCodes: []string{"510300", "159915"}, IncludePosition: true}
	proper := `{"user_ids": ["007", "li.lei"], "target_codes": ["510300", "159915"], "include_position": true}`
	part := func(name, value string) string {
		return "--b\r\nContent-Disposition: form-data; name=" + name + "\r\n\r\n" + value + "\r\n"
	}
	for name, request := range map[string][]string{
		"proper":          {proper},
		"BOM":             {"\uFEFF" + proper},
		"body as string":  {strconv.Quote(proper)},
		"labelled a form": {proper, formHeader},
		"JSON text":       {`{"user_ids": "[\"007\", \"li.lei\"]", "target_codes": "[510300, \"159915\"]", "include_position": "True"}`},
		"Python":          {`{"user_ids": "['007', 'li.lei']", "target_codes": "['510300', 159915]", "include_position": 1}`},
		"commas":          {`{"user_ids": " 007，li.lei,", "target_codes": "510300、159915", "include_position": "1"}`},
		"numbers":         {`{"user_ids": "007\r\nli.lei", "target_codes": [510300, 159915], "include_position": "true"}`},
		"absent values":   {`{"user_id": "", "audience": null, "message": " ", "dry_run": "", ` + proper[1:], "Idempotency-Key: "},
		"form":            {url.Values{"user_ids": {`["007","li.lei"]`}, "target_codes": {"510300,159915"}, "include_position": {"True"}}.Encode(), formHeader},
		"multipart": {
			part("user_ids", "007,li.lei") + part("target_codes", "510300,159915") + part("include_position", "true") +
				part(`"__multipart_placeholder__"`, "") + "--b--\r\n",
			"Content-Type: multipart/form-data; boundary=b",
		},
	} {
		got, err := decodePush(request[0], request[1:]...)
		require.NoError(t, err, name)
		assert.Equal(t, want, got, name)
	}
}

func TestSingleValues(t *testing.T) {
	for body, want := range map[string]push.Request{
		`{"target_codes": 510300}`:                  {TargetCodes: []string{"510300"}},
		`{"target_codes": "", "user_ids": "[]"}`:    {},
		`{"include_position": "false"}`:             {},
		`{"idempotency_key": 42}`:                   {IdempotencyKey: "42"},
		`{"user_id": "u_1，u_2"}`:                    {UserID: []string{"u_1", "u_2"}},
		`{"message": {"summary": "平稳"}}`:            {Message: `{"summary": "平稳"}`},
		`{"message": "{\"summary\": \"平稳\"}"}`:      {Message: `{"summary": "平稳"}`},
		`{"message": "一行\n\"两行\" a\\b"}`:            {Message: "一行\n\"两行\" a\\b"},
		`{"message": "<think>\"None\"?</think>平稳"}`: {Message: `<think>"None"?</think>平稳`},
	} {
		got, err := decodePush(body)
		require.NoError(t, err, body)
		assert.Equal(t, want, got, body)
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ body, header, field, says string }{
		{`{"target_codes": 1.510300}`, "", "target_codes", "in quotes"},
		{`{"target_codes": "[\"510300\", \"159"}`, "", "target_codes", "cut short"},
		{`{"user_id": 123456}`, "", "user_id", "leading zeros"},
		{`{"user_ids": "['u_1', 7]"}`, "", "user_ids", "leading zeros"},
		{`{"user_ids": ["u_1", null]}`, "", "user_ids", "list of texts"},
		{`{"user_ids": "{'id': 'u_1'}"}`, "", "user_ids", "broken list"},
		{`{"user_ids": "` + strings.Repeat("u,", push.MaxNamedUsers+1) + `"}`, "", "user_ids", "more than"},
		{`{"user_id": "None"}`, "", "user_id", "missing value"},
		{`{"message": {"suggestions": [{"reason": "None"}]}}`, "", "message", "missing value"},
		{`{"user_id": "{{#start.x#}}"}`, "", "user_id", "unresolved"},
		{`{"user_ids": ["u_1", "start.nope"]}`, "", "user_ids", "unresolved"},
		{`{"target_codes": "start.nope"}`, "", "target_codes", "unresolved"},
		{`{"request_type": "start.nope"}`, "", "request_type", "unresolved"},
		{`{"dry_run": "start.nope"}`, "", "dry_run", "unresolved"},
		{`{"message": "今日观点：1712345678901.text"}`, "", "message", "unresolved"},
		{`{"message": "llm.text"}`, "", "message", "unresolved"},
		{`{"idempotency_key": "run-sys.workflow_run_id"}`, "", "idempotency_key", "unresolved"},
		{`{}`, "Idempotency-Key: sys.workflow_run_id", "Idempotency-Key", "unresolved"},
		{`{"idempotency_key": "a"}`, "Idempotency-Key: b", "idempotency_key", "differs"},
		{`{"message": "a", "k": "b"}`, "", "k", "unknown field"},
		{`{"message": "{", "summary": "平稳"}`, "", "summary", "unknown field"},
		{`{"Dry_Run": true}`, "", "Dry_Run", "unknown field"},
		{`{"dry_run": true, "dry_run": false}`, "", "dry_run", "more than once"},
		{`dry_run=1&dry_run=`, formHeader, "dry_run", "more than once"},
		{`{"dry_run": "maybe"}`, "", "dry_run", "true or false"},
		{`{"message": ["a"]}`, "", "message", "object or text"},
		{`message=%CA%D0%B3%A1`, formHeader, "message", "UTF-8"},
		{"{\"message\": \"\xca\xd0\"}", "", "", "UTF-8"},
		{`{"user_id": "u_1"} {}`, "", "", "not valid JSON"},
		{`["u_1"]`, "", "", "JSON object"},
		{"--b\r\n", "Content-Type: multipart/form-data; boundary=b", "", "multipart"},
	} {
		_, err := decodePush(c.body, c.header)
		require.ErrorContains(t, err, c.says, "%.80s", c.body)
		p := refusalOf(err)
		assert.Equal(t, []any{http.StatusBadRequest, c.field}, []any{p.status, p.Field}, "%.80s", c.body)
		assert.Contains(t, p.Error(), err.Error())
	}
}

func FuzzEveryFailureIsTheCallers(f *testing.F) {
	f.Add(`{"user_ids": "['a', 1]", "target_codes": [510300], "dry_run": "True", "message": {}}`)
	f.Add(`user_ids=%5B%22a%22%5D&message=x`)
	f.Fuzz(func(t *testing.T, body string) {
		if _, err := decodePush(body, formHeader); err != nil {
			require.Less(t, refusalOf(err).status, http.StatusInternalServerError, err)
		}
	})
}
