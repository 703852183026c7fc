package monitor

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"chatgpt-pro/internal/consult"
	"chatgpt-pro/internal/supervise"
	"chatgpt-pro/internal/workspace/operation"
	"chatgpt-pro/rooms"
	"chatgpt-pro/runs"
)

type object = map[string]any

// addPageData serves what the page shows. These routes are the page's own, and may change with it.
func (s *Server) addPageData(mux *http.ServeMux) {
	api := operation.NewAPI(mux, "page", s.URL)
	route(api, "GET /ui/overview", "", s.overview)
	route(api, "GET /ui/runs", "", s.runList)
	route(api, "GET /ui/work", "", s.work)
	route(api, "GET /ui/search", "", s.search)
	route(api, "GET /ui/runs/{id}", "", s.runPage)
	route(api, "POST /ui/runs/{id}/cancel", "", func(ctx context.Context, in *runID) (object, error) {
		_, err := s.own.Cancel(ctx, in.ID)
		return object{"ok": true}, err
	})
	route(api, "POST /ui/runs/{id}/collect", "", func(ctx context.Context, in *runID) (outcome, error) {
		return await(ctx, s.own, in.ID, 5*time.Second, consult.RetryNow)
	})
	mux.HandleFunc("GET /ui/runs/{id}/screenshot", s.screenshot)
}

// messages words what could not be read: one damaged record must not blank the page.
func messages(failures ...error) (said []string) {
	const most = 5
	for _, failure := range failures {
		if failure != nil {
			said = append(said, failure.Error())
		}
	}
	if len(said) > most {
		return append(said[:most], fmt.Sprintf("and %d more", len(said)-most))
	}
	return said
}

func (s *Server) overview(ctx context.Context, _ *nothing) (object, error) {
	home := s.own.Settings.Home
	status, err := s.status(ctx, nil)
	if err != nil {
		return nil, err
	}
	supervisors, supervisorsErr := supervise.List(home)
	projects, projectsErr := rooms.Known(home)
	damaged, repositories := []error{supervisorsErr, projectsErr}, []object{}
	for _, project := range projects {
		registry, err := rooms.OpenProject(home, project).List()
		damaged = append(damaged, err)
		listed := []object{}
		for _, room := range registry.Rooms {
			conversation, _ := room.Conversation()
			listed = append(listed, object{"alias": room.Alias, "conversationId": conversation.ID, "conversationUrl": conversation.URL, "title": room.Title, "calls": room.CallCount})
		}
		repositories = append(repositories, object{"id": project.ID, "name": project.DisplayName, "root": project.Root, "rooms": listed})
	}
	return object{
		"repositories": repositories, "live": status.Live, "lock": status.Lock, "supervisors": supervisors,
		// The page lists runs again only when this or a live run changes.
		"finishedChangedAt": s.own.Runs.FinishedChangedAt(), "unreadable": append(status.Unreadable, messages(damaged...)...),
	}, nil
}

func (s *Server) runList(_ context.Context, in *struct {
	Project string `query:"project"`
	Room    string `query:"room"`
	Limit   int    `query:"limit" default:"50" minimum:"1"`
	Full    bool   `query:"full"`
}) (object, error) {
	found, damaged, err := s.own.Runs.Survey(runs.Filter{ProjectID: in.Project, Alias: in.Room, Limit: in.Limit + 1})
	lines := []runLine{}
	for _, run := range found[:min(len(found), in.Limit)] {
		lines = append(lines, s.line(run, in.Full))
	}
	return object{"runs": lines, "more": len(found) > in.Limit, "unreadable": messages(damaged...)}, err
}

func (s *Server) search(_ context.Context, in *struct {
	Words string `query:"q"`
	Limit int    `query:"limit" default:"50" minimum:"1"`
}) (object, error) {
	found, err := s.own.Search(in.Words, true, in.Limit)
	hits := []object{}
	for _, hit := range found.Hits {
		hits = append(hits, object{"runId": hit.RunID, "alias": hit.Alias, "repoRoot": hit.RepoRoot, "excerpt": excerptOf(hit)})
	}
	return object{"hits": hits, "more": found.More, "unreadable": found.Skipped}, err
}

func excerptOf(hit consult.Hit) string {
	var parts []string
	for _, excerpt := range hit.Excerpts {
		parts = append(parts, excerpt.Text)
	}
	return strings.Join(parts, " · ")
}
