package simulator

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	temporaryMediaLife = 3 * 24 * time.Hour
	maxFileBytes       = 10 << 20
	maxVoiceBytes      = 2 << 20
	// maxUploadBytes leaves room for a file that is somewhat too large, which gets WeChat's own error.
	maxUploadBytes = maxFileBytes + 1<<20
)

// mediaFile never changes once it is stored.
type mediaFile struct {
	kind, contentType string
	data              []byte
	expires           time.Time // zero for permanent material
}

type mediaStore struct {
	mu   sync.Mutex
	byID map[string]*mediaFile
}

func (m *mediaStore) add(file *mediaFile) (id string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.byID == nil {
		m.byID = map[string]*mediaFile{}
	}
	id = rand.Text()
	m.byID[id] = file
	return id
}

// get also returns a file that has expired, as a phone keeps what it has shown.
func (m *mediaStore) get(id string) *mediaFile {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.byID[id]
}

// liveMedia returns the file that an id names to the API, or nil.
func (s *Server) liveMedia(id string) *mediaFile {
	file := s.media.get(id)
	if file == nil || !file.expires.IsZero() && !s.opts.Clock.Now().Before(file.expires) {
		return nil
	}
	return file
}

func badMediaID() *status { return refuse(40007, "invalid media_id") }

// AddTemporaryMedia stores a file for three days. It is a recording if its type is audio/…,
// a video if video/…, and otherwise a picture.
func (s *Server) AddTemporaryMedia(contentType string, data []byte) (id string) {
	kind := KindImage
	switch family, _, _ := strings.Cut(contentType, "/"); family {
	case "audio":
		kind = KindVoice
	case "video":
		kind = KindVideo
	}
	return s.media.add(&mediaFile{kind, contentType, bytes.Clone(data), s.opts.Clock.Now().Add(temporaryMediaLife)})
}

// MediaData returns the file behind a media id, expired or not, or nil.
func (s *Server) MediaData(id string) []byte {
	if file := s.media.get(id); file != nil {
		return bytes.Clone(file.data)
	}
	return nil
}

// getMedia serves temporary files only, and answers for a video with its address.
func (s *Server) getMedia(c *call) (any, *status) {
	id := c.URL.Query().Get("media_id")
	switch file := s.liveMedia(id); {
	case id == "":
		return nil, refuse(41006, "media_id missing")
	case file == nil || file.expires.IsZero():
		return nil, badMediaID()
	case file.kind != KindVideo:
		return file, nil
	}
	return struct {
		URL string `json:"video_url"`
	}{"http://" + c.Host + "/sim/media/" + id}, nil
}

// showMedia serves a file to the phone.
func (s *Server) showMedia(w http.ResponseWriter, r *http.Request) {
	if file := s.media.get(r.PathValue("id")); file != nil {
		file.write(w)
		return
	}
	http.NotFound(w, r)
}

func (f *mediaFile) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", f.contentType)
	w.Header().Set("Content-Length", strconv.Itoa(len(f.data)))
	w.Header().Set("Content-Disposition", "attachment")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	_, _ = w.Write(f.data) // a failure means that the caller has gone
}

// materialTypes has the content type for each file name ending that a kind of material allows.
var materialTypes = map[string]map[string]string{
	KindImage: {
		".bmp": "image/bmp", ".gif": "image/gif", ".jpeg": "image/jpeg", ".jpg": "image/jpeg", ".png": "image/png",
	},
	KindVoice: {".amr": "audio/amr", ".mp3": "audio/mpeg", ".wav": "audio/wav", ".wma": "audio/x-ms-wma"},
	KindVideo: {".mp4": "video/mp4"},
}

func (s *Server) addMaterial(c *call) (any, *status) {
	kind := c.URL.Query().Get("type")
	if materialTypes[kind] == nil {
		return nil, refuse(40004, "invalid media type")
	}
	name, data, description := c.upload()
	contentType := materialTypes[kind][strings.ToLower(path.Ext(name))]
	switch {
	case len(data) == 0:
		return nil, refuse(41005, "media data missing")
	case contentType == "":
		return nil, refuse(40005, "invalid file type")
	case len(data) > maxFileBytes || kind == KindVoice && len(data) > maxVoiceBytes:
		return nil, refuse(45001, "media size out of limit")
	case kind == KindImage && !isPicture(data):
		return nil, refuse(40113, "unsupported file type")
	case kind == KindVideo && !describesVideo(description):
		return nil, refuse(47001, "data format error")
	}
	return struct {
		ID string `json:"media_id"`
	}{s.media.add(&mediaFile{kind: kind, contentType: contentType, data: data})}, nil
}

// upload reads a multipart form. What is missing or unreadable is empty.
func (c *call) upload() (name string, data, description []byte) {
	c.Body = io.NopCloser(bytes.NewReader(c.body))
	form, err := c.MultipartReader()
	if err != nil {
		return "", nil, nil
	}
	for part, err := form.NextPart(); err == nil; part, err = form.NextPart() {
		value, err := io.ReadAll(part)
		switch {
		case err != nil:
			return "", nil, nil
		case part.FormName() == "media":
			name, data = part.FileName(), value
		case part.FormName() == "description":
			description = value
		}
	}
	return name, data, description
}

func describesVideo(description []byte) bool {
	var video struct{ Title, Introduction string }
	return json.Unmarshal(description, &video) == nil && video.Title != "" && video.Introduction != ""
}

func isPicture(data []byte) bool {
	return slices.Contains([]string{"image/bmp", "image/gif", "image/jpeg", "image/png"}, http.DetectContentType(data))
}
