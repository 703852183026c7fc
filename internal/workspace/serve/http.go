package serve

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/time/rate"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/httpguard"
	"chatgpt-pro/internal/mcptool"
	"chatgpt-pro/internal/workspace/access"
	"chatgpt-pro/internal/workspace/operation"
)

const (
	requestsPerSecond = 20
	requestBurst      = 100
	privacy           = "This server runs on its user's own computer. It gives the files of the folders that they chose, with secrets redacted, " +
		"to whoever holds their token. It keeps receipts of changes and tasks on that computer, and sends nothing anywhere else.\n"
)

// Handler serves MCP at /mcp and the JSON routes, for a listener whose own origin is local.
func (s *Server) Handler(local string) http.Handler {
	routes := s.routes(local)
	// Strangers have an allowance of their own, so that they cannot use up the owner's.
	allowances := map[bool]*rate.Limiter{true: rate.NewLimiter(requestsPerSecond, requestBurst), false: rate.NewLimiter(requestsPerSecond, requestBurst)}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		current, err := access.Load(s.home)
		if err != nil {
			httpguard.Refuse(w, http.StatusServiceUnavailable, fault.New(fault.From(err).Code, "the server's access file cannot be read", "its user can run chatgpt-pro workspace renew to see why"))
			return
		}
		r = withTokenInHeader(r)
		known := current.Matches(httpguard.Bearer(r))
		switch {
		case !allowances[known].Allow():
			w.Header().Set("Retry-After", "1")
			httpguard.Refuse(w, http.StatusTooManyRequests, fault.New("http.rate_limited", fmt.Sprintf("the limit is %d requests a second", requestsPerSecond), "wait a moment"))
		case known && current.Expired():
			httpguard.Refuse(w, http.StatusForbidden, fault.New("http.access_expired", "the token has expired", "its user can issue another with chatgpt-pro workspace renew"))
		default:
			guard := httpguard.Guard{Accepts: current.Matches, Public: []string{"/health", "/openapi.json", "/privacy"}, MaxBodyBytes: mcptool.MaxMessageBytes}
			if public, err := url.Parse(current.PublicURL); err == nil && public.Host != "" {
				guard.Hosts = []string{public.Hostname()}
			}
			guard.Wrap(routes).ServeHTTP(w, r)
		}
	})
}

// withTokenInHeader turns /t/TOKEN/path into /path with a bearer token.
func withTokenInHeader(r *http.Request) *http.Request {
	rest, ok := strings.CutPrefix(r.URL.Path, "/t/")
	if !ok {
		return r
	}
	token, path, _ := strings.Cut(rest, "/")
	r = r.Clone(r.Context())
	r.URL.Path, r.URL.RawPath = "/"+path, ""
	r.Header.Set("Authorization", "Bearer "+token)
	return r
}

func (s *Server) routes(local string) http.Handler {
	mux, server := http.NewServeMux(), s.mcp()
	// Quick tunnels carry no event streams. The SDK's own Host check would refuse a tunnel's name; ours knows it.
	mux.Handle("/mcp", mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true, DisableLocalhostProtection: true, PropagateRequestCancellation: true, MaxRequestBodyBytes: mcptool.MaxMessageBytes,
	}))
	api := operation.NewAPI(mux, "chatgpt-pro workspace", local)
	api.UseMiddleware(func(request huma.Context, next func(huma.Context)) {
		ctx, done := s.begin(request.Context())
		defer done()
		next(huma.WithContext(request, ctx))
	})
	for _, o := range s.operations {
		o.Register(api, s.open)
	}
	mux.HandleFunc("GET /openapi.json", func(w http.ResponseWriter, _ *http.Request) {
		current, _ := access.Load(s.home)
		document, withheld := *api.OpenAPI(), s.withheld()
		document.Servers, document.Paths = []*huma.Server{{URL: cmp.Or(current.PublicURL, local)}}, maps.Clone(document.Paths)
		maps.DeleteFunc(document.Paths, func(path string, _ *huma.PathItem) bool { return withheld(strings.TrimPrefix(path, "/")) })
		httpguard.Reply(w, http.StatusOK, &document)
	})
	mux.HandleFunc("GET /health", func(w http.ResponseWriter, _ *http.Request) {
		httpguard.Reply(w, http.StatusOK, map[string]bool{"ok": true})
	})
	mux.HandleFunc("GET /privacy", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, privacy) })
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		httpguard.Refuse(w, http.StatusNotFound, fault.New("http.not_found", "there is no such route", "/openapi.json lists the routes"))
	})
	return mux
}
