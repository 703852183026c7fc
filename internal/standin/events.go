package standin

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"reflect"
	"strconv"
	"time"
)

type update struct {
	Config config      `json:"config"`
	Turns  []*turnView `json:"turns"` // only those that changed
}

// A subscriber is one open page, and what it has been told.
type subscriber struct {
	conversation string
	loaded       time.Time
	layout       string
	from         int // the first turn it follows; it asks for older ones itself
	config       config
	turns        map[int]*turnView
}

// serveEvents streams changes to a page, and sleeps while there are none.
func (s *Site) serveEvents(w http.ResponseWriter, r *http.Request) {
	loaded, _ := strconv.ParseInt(r.FormValue("loaded"), 10, 64)
	page := &subscriber{conversation: r.FormValue("conversation"), loaded: time.UnixMicro(loaded)}
	w.Header().Set("Content-Type", "text/event-stream")
	for {
		news, changed, due := s.poll(page)
		if news != nil {
			data, err := json.Marshal(news)
			if err != nil {
				return
			}
			_, _ = fmt.Fprintf(w, "data: %s\n\n", s.renamed(string(data)))
			if http.NewResponseController(w).Flush() != nil {
				return
			}
		}
		select {
		case <-r.Context().Done():
			return
		case <-changed:
		case <-due:
		}
	}
}

func (s *Site) poll(page *subscriber) (news *update, changed <-chan struct{}, due <-chan time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.visible(page.conversation)
	news = &update{Config: s.config(c, page.loaded), Turns: []*turnView{}}
	if c != nil {
		if page.layout != news.Config.Layout {
			page.from, page.turns = len(c.exchanges)-turnsPerPage, map[int]*turnView{}
			if s.options.Generation == classic {
				page.from = 0
			}
		}
		views, next := s.turns(c, page.from, math.MaxInt, page.loaded)
		for _, view := range views {
			if page.turns[view.Index] != view {
				page.turns[view.Index] = view
				news.Turns = append(news.Turns, view)
			}
		}
		if !next.IsZero() {
			due = time.After(time.Until(next))
		}
	}
	if len(news.Turns) == 0 && reflect.DeepEqual(news.Config, page.config) {
		return nil, s.changed, due
	}
	page.config, page.layout = news.Config, news.Config.Layout
	return news, s.changed, due
}
