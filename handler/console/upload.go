package console

import (
	"context"
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"time"

	"wxadvisor/internal/platform/collect"
	"wxadvisor/internal/upload"
)

const (
	// maxStall is how long a sender may be silent. It replaces the server's limit on a whole request.
	maxStall = time.Minute
	// maxParts is how many files and other fields a form with files may have.
	maxParts = 200
	// scriptedUpload is the header of console.js's uploads, which open the page that they are redirected to.
	scriptedUpload = "X-Scripted-Upload"
)

var (
	errUnreadableForm = errors.New("the form cannot be read")
	// errTooMuchText is about a form with files that has been read to its end.
	errTooMuchText error = &http.MaxBytesError{Limit: defaultMaxBody}
)

// receiving returns the route for a form whose files, of up to maxBytes in all, are stored as they arrive.
// The handler finds them in request.uploads, and must redirect. If it returns an error they are deleted.
func (rt route) receiving(maxBytes int64) route {
	rt.maxFiles, rt.maxBody = maxBytes, maxBytes+defaultMaxBody
	return rt
}

// examining returns the route for a form with one file that is not kept. The handler finds it in request.examined.
func (rt route) examining(maxBytes int64) route {
	rt.examines = true
	return rt.receiving(maxBytes)
}

// receiveFiles reads the form of a receiving route. Only a file that follows a valid token is stored.
func (r *request) receiveFiles() error {
	r.bePatient()
	if err := r.gin.Request.ParseForm(); err != nil { // the query
		return err
	}
	err := r.readParts(maxSalvagedText, r.receiveFile)
	if err == nil && len(r.gin.Request.PostForm.Encode()) > defaultMaxBody {
		return errTooMuchText
	}
	return err
}

// readParts reads a multipart form with up to room bytes of text. Its files go to receive or, if that is nil, nowhere.
func (r *request) readParts(room int64, receive func(*multipart.Part) error) error {
	parts, err := r.gin.Request.MultipartReader()
	if err != nil {
		return err
	}
	for range maxParts + 1 {
		part, err := parts.NextPart()
		switch {
		case err == io.EOF: //nolint:errorlint // a wrapped one means that the form was cut off
			return nil
		case err != nil:
		case part.FileName() == "":
			err = r.receiveField(part, &room)
		default:
			if r.fileFields = append(r.fileFields, part.FormName()); receive != nil && r.isFromOurPage() {
				err = receive(part)
			}
		}
		if err != nil {
			return err
		}
	}
	return errUnreadableForm
}

func (r *request) receiveField(part *multipart.Part, room *int64) error {
	text, err := io.ReadAll(io.LimitReader(part, *room+1))
	r.gin.Request.Form.Add(part.FormName(), string(text))
	r.gin.Request.PostForm.Add(part.FormName(), string(text))
	if *room -= int64(len(text)); *room < 0 {
		return errUnreadableForm
	}
	return err
}

func (r *request) receiveFile(part *multipart.Part) error {
	if r.route.examines {
		r.examined.Close() // of several files, the last is taken
		_, err := io.Copy(&r.examined, part)
		return err
	}
	file, err := r.console.Uploads.Save(r.ctx, part.FileName(), part, r.route.maxBody)
	if err == nil {
		r.uploads = append(r.uploads, file)
	}
	return err
}

// discardUploads deletes the files of a request that has failed. Pruning takes any that it cannot.
func (r *request) discardUploads() {
	ids := collect.Map(r.uploads, func(file upload.File) string { return file.ID })
	if err := r.console.Uploads.Delete(context.WithoutCancel(r.ctx), ids...); err != nil {
		r.console.Logger.Warn("an upload could not be deleted", "error", err)
	}
}

func (r *request) bePatient() {
	r.gin.Request.Body = patientBody{r.gin.Request.Body, http.NewResponseController(r.gin.Writer)}
}

// patientBody lets a request take any time, as long as it keeps coming.
type patientBody struct {
	io.ReadCloser
	connection *http.ResponseController
}

func (b patientBody) Read(p []byte) (int, error) {
	_ = b.connection.SetReadDeadline(time.Now().Add(maxStall)) // else the server's stands
	n, err := b.ReadCloser.Read(p)
	if err == io.EOF { // the server now watches the connection, and a deadline would cancel the request
		_ = b.connection.SetReadDeadline(time.Time{})
	}
	return n, err
}
