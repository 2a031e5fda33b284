package console

import (
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/gin-gonic/gin"

	"wxadvisor/internal/platform/spool"
	"wxadvisor/internal/upload"
)

// The bytes that are read of a form that is turned away, in order to give back what was typed.
const (
	maxSalvagedText = 2 * maxComposeBody
	// maxStrangersText is lower, as anybody can send that much without a session.
	maxStrangersText = 1 << 20
	// maxSalvagedBody is a member's, and includes the files, which are dropped as they arrive.
	maxSalvagedBody = 1 << 30
)

// readForm reads the body, and reports whether it came from a page of ours. If not, it has answered.
func (r *request) readForm() bool {
	err := r.parseForm()
	switch excess, isTooLarge := errors.AsType[*http.MaxBytesError](err); {
	case errors.Is(err, upload.ErrStorage), errors.Is(err, spool.ErrStorage):
		r.fail(err)
	case isTooLarge:
		r.giveBack(r.tooLarge(excess.Limit))
	case err != nil:
		r.giveBack(refusal{submission: r.submission(), status: http.StatusBadRequest, text: r.t("无法读取表单。", "The form cannot be read.")})
	case r.isFromOurPage():
		return true
	case r.isFromOurSite(): // they have logged in again since the page was opened
		r.offerAgain(http.StatusForbidden)
	default:
		r.problem(http.StatusForbidden, r.t("页面已过期，请刷新后重试。", "The page has expired. Reload it and try again."))
	}
	r.discardUploads()
	return false
}

func (r *request) isMultipart() bool { return r.gin.ContentType() == gin.MIMEMultipartPOSTForm }

// bodyLimit is in bytes. A receiving route's is that of any other unless the form can have files.
func (r *request) bodyLimit() int64 {
	if r.route.maxFiles > 0 && !r.isMultipart() {
		return defaultMaxBody
	}
	return r.route.maxBody
}

func (r *request) parseForm() (err error) {
	req, limit := r.gin.Request, r.bodyLimit()
	if req.ContentLength > limit { // a browser always states it
		r.salvage()
		return &http.MaxBytesError{Limit: limit}
	}
	req.Body = http.MaxBytesReader(r.gin.Writer, req.Body, limit)
	switch {
	case !r.isMultipart():
		err = req.ParseForm()
	case r.route.maxFiles > 0:
		err = r.receiveFiles()
	default:
		err = req.ParseMultipartForm(limit)
	}
	r.isCut = err != nil && !errors.Is(err, errTooMuchText)
	return err
}

// salvage reads the text of a form that will not be carried out, and drops its files.
// It reads nothing that another site has sent.
func (r *request) salvage() {
	req, room, limit := r.gin.Request, int64(maxStrangersText), r.route.maxBody+maxStrangersText
	req.Form, req.PostForm = url.Values{}, url.Values{}
	if r.console.origins.Check(req) != nil {
		return
	}
	if r.member.Login != "" {
		room, limit = maxSalvagedText, maxSalvagedBody
		r.bePatient()
	}
	req.Body = http.MaxBytesReader(r.gin.Writer, req.Body, limit)
	if r.isMultipart() {
		r.isCut = r.readParts(room, nil) != nil
		return
	}
	body, err := io.ReadAll(io.LimitReader(req.Body, room+1))
	query := string(body)
	if at := strings.LastIndexByte(query, '%'); at >= 0 && at > len(query)-len("%00") {
		query = query[:at] // half an escape would lose its whole field
	}
	values, badQuery := url.ParseQuery(query)
	req.Form, req.PostForm = values, values
	r.isCut = err != nil || badQuery != nil || int64(len(body)) > room
}

// tooLarge blames the longest text or, if that is not too long itself, the file.
func (r *request) tooLarge(limit int64) refusal {
	f, longest := refusal{submission: r.submission(), status: http.StatusRequestEntityTooLarge}, 0
	for name := range f.values {
		if length := len(f.values.Get(name)); length > longest {
			f.field, longest = name, length
		}
	}
	f.text = r.t("提交的内容超过 %d KB 的上限，尚未提交。请删减后再提交。",
		"The form is over the limit of %d KB, so nothing was submitted. Make it smaller, and submit it again.", limit>>10)
	if len(r.fileFields) > 0 && longest <= defaultMaxBody {
		f.field = r.fileFields[0]
		if r.route.maxFiles > 0 {
			f.text = r.explain(upload.TooLarge(r.route.maxFiles))
		}
	}
	return f
}

// turnAway answers a request that does not reach its handler, and whose body has not been read.
func (r *request) turnAway(status int, text string) {
	if r.route.method != http.MethodPost {
		r.problem(status, text)
		return
	}
	r.salvage()
	r.giveBack(refusal{submission: r.submission(), status: status, text: text})
}

// giveBack is refuse for a form whose sender has not been checked. Another site's text is never shown.
func (r *request) giveBack(f refusal) {
	if r.isFromOurPage() || r.isFromOurSite() {
		r.refuse(f)
	} else {
		r.problem(f.status, f.text)
	}
}
