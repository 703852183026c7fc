// Package monitor serves the page that shows every consult, and an HTTP API for scripts.
package monitor

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"path/filepath"

	"chatgpt-pro/internal/consult"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/httpguard"
	"chatgpt-pro/internal/mcptool"
)

//go:embed web/*.html web/*.css web/*.js
var web embed.FS

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' blob:; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// Address says how to reach a monitor.
type Address struct {
	URL   string `json:"url"`
	Token string `json:"token"`
	// Page has the token in its fragment, which browsers do not send.
	Page string `json:"page"`
}

func newAddress(url, token string) Address { return Address{url, token, url + "/#token=" + token} }

func tokenPath(home string) string { return filepath.Join(home, "monitor-token.json") }

// RunPage returns the address of one run's page.
func (a Address) RunPage(id string) string { return a.Page + "&run=" + id }

// Server is a monitor that is listening.
type Server struct {
	Address
	// own is the service for the repository in which the server was started.
	own      *consult.Service
	listener net.Listener
}

// Listen takes a loopback address.
func Listen(ctx context.Context, own *consult.Service, address string) (*Server, error) {
	listener, err := httpguard.Listen(address)
	if err != nil {
		return nil, err
	}
	token, err := httpguard.SavedToken(ctx, tokenPath(own.Settings.Home))
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	// A request is told of a login page and of progress; the terminal is not.
	own = new(*own)
	own.Attended, own.Progress = false, func(string) {}
	return &Server{newAddress("http://"+listener.Addr().String(), token), own, listener}, nil
}

// Serve serves until ctx ends.
func (s *Server) Serve(ctx context.Context) error {
	mux := http.NewServeMux()
	s.addAPI(mux)
	s.addPageData(mux)
	assets, _ := fs.Sub(web, "web")
	names, _ := fs.Glob(assets, "*")
	public := []string{"/", "/openapi.json"}
	for _, name := range names {
		public = append(public, "/assets/"+name)
	}
	mux.Handle("GET /{$}", http.FileServerFS(assets))
	mux.Handle("GET /assets/", http.StripPrefix("/assets/", http.FileServerFS(assets)))
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		httpguard.Refuse(w, http.StatusNotFound, fault.New("http.not_found", "there is no such route", "/openapi.json lists the routes"))
	})
	guarded := httpguard.Guard{Accepts: httpguard.Token(s.Token), Public: public, MaxBodyBytes: mcptool.MaxMessageBytes}.Wrap(mux)
	return httpguard.Serve(ctx, s.listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("Referrer-Policy", "no-referrer")
		guarded.ServeHTTP(w, r)
	}))
}
