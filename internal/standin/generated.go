package standin

import (
	"mime"
	"net/http"
	"strconv"
)

type fileView struct {
	Name string `json:"name"`
	URL  string `json:"url"` // empty if its button does nothing
}

// generated lists the files and images of a reply, which show once it is whole.
func (e *exchange) generated(now stage) (files []fileView, images []string) {
	files, images = []fileView{}, []string{}
	if now.phase != "complete" || now.steps < streamSteps {
		return files, images
	}
	for i, file := range e.reply.Files {
		view := fileView{Name: file.Name}
		if file.Data != nil {
			view.URL = "/standin/file/" + e.key + "/" + strconv.Itoa(i)
		}
		files = append(files, view)
	}
	for i := range e.reply.Images {
		images = append(images, "/standin/image/"+e.key+"/"+strconv.Itoa(i))
	}
	return files, images
}

// sent finds a received prompt by its turn's key.
func (a *account) sent(key string) *exchange {
	for _, e := range a.received {
		if e.key == key {
			return e
		}
	}
	return nil
}

// requested returns the reply that a request names, and the place of an item in it.
func (s *Site) requested(r *http.Request) (Reply, int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	index, err := strconv.ParseUint(r.PathValue("index"), 10, 16)
	if e := s.sent(r.PathValue("turn")); e != nil && err == nil {
		return e.reply, int(index)
	}
	return Reply{}, 0
}

func (s *Site) serveFile(w http.ResponseWriter, r *http.Request) {
	reply, index := s.requested(r)
	if index >= len(reply.Files) {
		http.NotFound(w, r)
		return
	}
	file := reply.Files[index]
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": file.Name}))
	_, _ = w.Write(file.Data)
}

func (s *Site) serveImage(w http.ResponseWriter, r *http.Request) {
	reply, index := s.requested(r)
	if index >= len(reply.Images) {
		http.NotFound(w, r)
		return
	}
	_, _ = w.Write(reply.Images[index])
}
