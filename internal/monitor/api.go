package monitor

import (
	"context"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"chatgpt-pro/context/secrets"
	"chatgpt-pro/internal/httpguard"
	"chatgpt-pro/internal/mcptool"
	"chatgpt-pro/internal/workspace/operation"
)

// route serves "METHOD /path". Without a summary it is the page's own, and stays out of the OpenAPI document.
func route[In, Out any](api huma.API, pattern, summary string, handle func(context.Context, *In) (Out, error)) {
	method, path, _ := strings.Cut(pattern, " ")
	described := huma.Operation{
		Method: method, Path: path, Summary: summary, Hidden: summary == "", MaxBodyBytes: mcptool.MaxMessageBytes,
		OperationID: huma.GenerateOperationID(method, path, struct{}{}),
	}
	huma.Register(api, described, func(ctx context.Context, in *In) (*struct{ Body Out }, error) {
		out, err := handle(ctx, in)
		if err != nil {
			return nil, operation.Refusal(secrets.NewGate().RedactError(err))
		}
		return &struct{ Body Out }{out}, nil
	})
}

type nothing struct{}

type body[Fields any] struct{ Body Fields }

// runID names a run in a path.
type runID struct {
	ID string `path:"id"`
}

func (s *Server) addAPI(mux *http.ServeMux) {
	api := operation.NewAPI(mux, "chatgpt-pro", s.URL)
	route(api, "GET /status", "The lock, the cooldown and the open runs", s.status)
	route(api, "GET /pages", "The conversations of all rooms, and those open in the browser", s.pages)
	route(api, "GET /idle", "Those in which none of our runs is generating", s.idle)
	route(api, "GET /snapshot", "A conversation's recent turns, read from the site", s.snapshot)
	route(api, "GET /all_snapshots", "The recent turns of the first few pages", s.allSnapshots)
	route(api, "POST /send", "Ask, and wait for the reply", s.send)
	route(api, "POST /send_async", "Ask, and return the run's id at once", s.sendAsync)
	route(api, "POST /new_chat", "Have a room's next message begin a new conversation", s.newChat)
	route(api, "GET /runs/{id}", "A run and its receipt", s.fetchRun)
	route(api, "POST /supervisor/start", "Supervise a room", s.startSupervisor)
	route(api, "POST /supervisor/stop", "Stop supervising a room", s.stopSupervisor)
	route(api, "GET /supervisor/prompt", "The judge's prompt", s.judgePrompt)
	route(api, "PUT /supervisor/prompt", "Replace the judge's prompt; an empty one restores the default", s.saveJudgePrompt)
	mux.HandleFunc("GET /openapi.json", func(w http.ResponseWriter, _ *http.Request) { httpguard.Reply(w, http.StatusOK, api.OpenAPI()) })
}
