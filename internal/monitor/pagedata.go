package monitor

import (
	"context"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"chatgpt-pro/internal/consult"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/httpguard"
	"chatgpt-pro/internal/ledger"
	"chatgpt-pro/internal/supervise"
	"chatgpt-pro/internal/tasks"
	"chatgpt-pro/internal/workspace"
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
	mux.HandleFunc("GET /ui/runs/{id}/screenshot", s.screenshot)
}

type runLine struct {
	RunID      string     `json:"runId"`
	ProjectID  string     `json:"projectId"`
	Alias      string     `json:"alias"`
	State      runs.State `json:"state"`
	Sent       string     `json:"sent"`
	StartedAt  time.Time  `json:"startedAt"`
	TotalMs    int64      `json:"totalMs"`
	Excerpt    string     `json:"excerpt"`
	ErrorCode  string     `json:"errorCode,omitempty"`
	Error      string     `json:"error,omitempty"`
	NextAction string     `json:"nextAction,omitempty"`
	PromptHTML string     `json:"promptHtml,omitempty"`
	AnswerHTML string     `json:"answerHtml,omitempty"`
}

// prompt returns what a run asked, less the line that marks it. One that cannot be read is shown as empty.
func (s *Server) prompt(run *runs.Run) string {
	message, _ := s.own.Runs.Prompt(run.RunID)
	_, prompt, _ := strings.Cut(message, "\n")
	return prompt
}

func (s *Server) line(run *runs.Run, rendered bool) runLine {
	prompt := s.prompt(run)
	line := runLine{
		RunID: run.RunID, ProjectID: run.Project.ID, Alias: run.Room.Alias, State: run.State, Sent: run.Sent, StartedAt: run.StartedAt, TotalMs: run.TotalMs,
		Excerpt:   strings.ToValidUTF8(strings.Join(strings.Fields(prompt[:min(len(prompt), 200)]), " "), ""),
		ErrorCode: run.ErrorCode, Error: run.Error, NextAction: run.NextAction,
	}
	if rendered {
		line.PromptHTML, line.AnswerHTML = render(prompt), render(run.ShownAnswer())
	}
	return line
}

func (s *Server) overview(ctx context.Context, _ *nothing) (object, error) {
	home := s.own.Settings.Home
	status, err := s.status(ctx, nil)
	if err != nil {
		return nil, err
	}
	projects, err := rooms.Known(home)
	if err != nil {
		return nil, err
	}
	repositories := []object{}
	for _, project := range projects {
		// One damaged registry must not blank the page.
		registry, _ := rooms.OpenProject(home, project).List()
		listed := []object{}
		for _, room := range registry.Rooms {
			conversation, _ := room.Conversation()
			listed = append(listed, object{"alias": room.Alias, "conversationUrl": conversation.URL, "title": room.Title, "calls": room.CallCount})
		}
		repositories = append(repositories, object{"id": project.ID, "name": project.DisplayName, "root": project.Root, "rooms": listed})
	}
	supervisors, err := supervise.List(home)
	return object{"repositories": repositories, "live": status.Live, "lock": status.Lock, "supervisors": append([]supervise.State{}, supervisors...)}, err
}

func (s *Server) runList(_ context.Context, in *struct {
	Project string `query:"project"`
	Room    string `query:"room"`
	Limit   int    `query:"limit" default:"50" minimum:"1"`
	Full    bool   `query:"full"`
}) (object, error) {
	found, err := s.own.Runs.List(runs.Filter{ProjectID: in.Project, Alias: in.Room, Limit: in.Limit})
	lines := []runLine{}
	for _, run := range found {
		lines = append(lines, s.line(run, in.Full))
	}
	return object{"runs": lines}, err
}

func (s *Server) work(ctx context.Context, in *struct {
	Project string `query:"project"`
}) (object, error) {
	home := s.own.Settings.Home
	projects, err := rooms.Known(home)
	index := slices.IndexFunc(projects, func(project rooms.Project) bool { return project.ID == in.Project })
	if err != nil || index < 0 {
		return object{"receipts": []ledger.Receipt{}, "tasks": []tasks.TaskBrief{}}, err
	}
	receipts, err := ledger.Of(home, in.Project).List(100, func(ledger.Receipt) bool { return true })
	if err != nil {
		return nil, err
	}
	for i := range receipts {
		receipts[i].Data = nil
	}
	var listed tasks.TaskList
	// A repository that is gone still has its receipts.
	if w, err := workspace.Open(home, workspace.Entry{Path: projects[index].Root}, s.own.Gate); err == nil {
		defer w.Close()
		if listed, err = tasks.List(ctx, w, tasks.ListArgs{}); err != nil {
			return nil, err
		}
	}
	return object{"receipts": receipts, "tasks": append([]tasks.TaskBrief{}, listed.Tasks...)}, nil
}

func (s *Server) search(_ context.Context, in *struct {
	Words string `query:"q"`
}) (object, error) {
	found, err := s.own.Search(in.Words, true, 50)
	hits := []object{}
	for _, hit := range found.Hits {
		hits = append(hits, object{"runId": hit.RunID, "alias": hit.Alias, "repoRoot": hit.RepoRoot, "excerpt": excerptOf(hit)})
	}
	return object{"hits": hits}, err
}

func excerptOf(hit consult.Hit) string {
	var parts []string
	for _, excerpt := range hit.Excerpts {
		parts = append(parts, excerpt.Text)
	}
	return strings.Join(parts, " · ")
}

func (s *Server) runPage(_ context.Context, in *runID) (object, error) {
	run, err := s.own.Runs.Load(in.ID)
	if err != nil {
		return nil, err
	}
	line := s.line(run, true)
	_, absent := os.Stat(run.Artifacts["screenshot"])
	page := object{"receipt": run.Receipt, "prompt": s.prompt(run), "promptHtml": line.PromptHTML, "answerHtml": line.AnswerHTML, "hasScreenshot": absent == nil}
	_, err = s.own.Runs.VerifyRun(run.RunID)
	if page["verified"] = err == nil; err != nil {
		page["verifyError"] = err.Error()
	}
	return page, nil
}

func (s *Server) screenshot(w http.ResponseWriter, r *http.Request) {
	var png []byte
	run, err := s.own.Runs.Load(r.PathValue("id"))
	if err == nil {
		png, err = os.ReadFile(run.Artifacts["screenshot"])
	}
	// The file is in a repository, where anything could have taken its place.
	if err != nil || runs.Hash(png) != run.ArtifactHashes["screenshot"] {
		httpguard.Refuse(w, http.StatusNotFound, fault.New("http.not_found", "the run has no screenshot that agrees with its receipt", "look at the conversation instead"))
		return
	}
	w.Header().Set("Content-Type", "image/png")
	_, _ = w.Write(png)
}
