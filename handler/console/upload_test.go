package console

import (
	"bytes"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wxadvisor/internal/access"
	"wxadvisor/internal/platform/clock"
	"wxadvisor/internal/upload"
	"wxadvisor/model"
)

func TestAReceivingRouteKeepsOnlyTheFilesThatItsHandlerTakes(t *testing.T) {
	s := newSite(t)
	s.Uploads = upload.Store{DB: s.DB, Wall: clock.Wall{}}
	b, c := s.logIn(access.Operator), &console{Services: s.Services, drawer: gin.New()}
	var err error
	c.pages, err = parsePages(s.Files)
	require.NoError(t, err)
	var taken []upload.File
	receive := post("/files", access.ImportClients, func(r *request) error {
		if r.value("note") != "keep" {
			return upload.ErrGone
		}
		taken = r.uploads
		return r.redirect("/overview", "")
	}).receiving(1 << 20)
	router := gin.New()
	router.POST(root+receive.path, func(g *gin.Context) { c.serve(g, receive) })
	server := httptest.NewServer(router)
	defer server.Close()
	b.url = server.URL

	send := func(token, content, note string, lostBytes int) answer {
		var body bytes.Buffer
		form := multipart.NewWriter(&body)
		require.NoError(t, form.WriteField("csrf", token))
		for _, name := range []string{"一.csv", "二.csv"} {
			file, err := form.CreateFormFile("file", name)
			require.NoError(t, err)
			_, _ = io.WriteString(file, content)
		}
		require.NoError(t, form.WriteField("note", note))
		require.NoError(t, form.Close())
		return b.send(http.MethodPost, receive.path, body.String()[:body.Len()-lostBytes], "Content-Type: "+form.FormDataContentType())
	}
	content := strings.Repeat("a", 300<<10)
	assert.Equal(t, http.StatusForbidden, send("forged", content, "keep", 0).status)
	assert.Equal(t, http.StatusNotFound, send(b.token, content, "refuse", 0).status)
	assert.Equal(t, http.StatusBadRequest, send(b.token, content, "keep", 1000).status)
	tooLarge := send(b.token, strings.Repeat("a", 641<<10), "keep", 0)
	assert.Equal(t, http.StatusRequestEntityTooLarge, tooLarge.status)
	assert.Contains(t, tooLarge.body, "1 MiB")
	left, err := model.Count(s.DB.Read(t.Context()).Model(&model.UploadChunk{}))
	require.NoError(t, err)
	assert.Zero(t, left)

	require.Equal(t, http.StatusSeeOther, send(b.token, content, "keep", 0).status)
	require.Len(t, taken, 2)
	assert.Equal(t, "二.csv", taken[1].Name)
	opened, err := s.Uploads.Open(t.Context(), taken[1].ID)
	require.NoError(t, err)
	stored, err := io.ReadAll(opened)
	require.NoError(t, err)
	assert.True(t, string(stored) == content)
}
