package api

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/platform/input"
	"wxadvisor/internal/platform/spool"
)

// A list means the same as an array, as that array in text, and in a form.
func FuzzListSpellingsAgree(f *testing.F) {
	f.Add("007", "li.lei")
	f.Add(" a，b ", "start.x")
	f.Fuzz(func(t *testing.T, a, b string) {
		array, err := json.Marshal([]string{a, b})
		require.NoError(t, err)
		asText, err := json.Marshal(string(array))
		require.NoError(t, err)
		want, wantErr := decodePush(`{"user_ids": ` + string(array) + `}`)
		for _, body := range []string{`{"user_ids": ` + string(asText) + `}`, url.Values{"user_ids": {string(array)}}.Encode()} {
			got, err := decodePush(body, formHeader)
			require.Equal(t, wantErr, err, body)
			require.Equal(t, want, got, body)
		}
		for _, id := range want.UserIDs {
			require.NotEmpty(t, id)
			require.Equal(t, strings.TrimSpace(id), id)
			require.Equal(t, []string{id}, input.Split(id))
		}
	})
}

func FuzzUpload(f *testing.F) {
	const file = "--b\r\nContent-Disposition: form-data; name=file; filename=a.csv\r\n\r\ncode\r\n"
	f.Add(file + "--b\r\nContent-Disposition: form-data; name=dry_run\r\n\r\ntrue\r\n--b--\r\n")
	f.Add(file + "--b\r\n")
	f.Add(file + "--b\r\nContent-Disposition: form-data; name=dry_run\r\n")
	f.Fuzz(func(t *testing.T, body string) {
		c, _ := gin.CreateTestContext(httptest.NewRecorder())
		c.Request = httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body))
		c.Request.Header.Set("Content-Type", formType+"; boundary=b")
		var stored spool.Buffer
		defer stored.Close()
		if _, err := bindUpload(c, new(importInput), &stored, maxBodyBytes); err != nil {
			require.Equal(t, http.StatusBadRequest, refusalOf(err).status, err)
		} else {
			require.Contains(t, body, "--b--", "a form that was cut short may have lost its dry_run")
		}
	})
}
