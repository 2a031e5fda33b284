package web

import (
	"io"

	"github.com/gin-gonic/gin"

	"wxadvisor/internal/inbox/conversation"
	"wxadvisor/internal/tabular/sheet"
)

// ServeAttachment answers with a file that a follower sent. Nothing in it can run, and only a picture is shown.
func ServeAttachment(c *gin.Context, file conversation.File) error {
	c.Header("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'; sandbox")
	c.Header("Cross-Origin-Resource-Policy", "same-origin")
	c.Header("X-Content-Type-Options", "nosniff")
	return Stream(c, sheet.Download{Name: file.Name, ContentType: file.ContentType, Write: func(w io.Writer) error {
		_, err := w.Write(file.Data)
		return err
	}}, !file.IsPicture)
}
