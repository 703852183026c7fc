package monitor

import (
	"context"
	"net/http"
	"os"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/httpguard"
	"chatgpt-pro/internal/store"
)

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
	if err != nil || store.Hash(png) != run.ArtifactHashes["screenshot"] {
		httpguard.Refuse(w, http.StatusNotFound, fault.New("http.not_found", "the run has no screenshot that agrees with its receipt", "look at the conversation instead"))
		return
	}
	w.Header().Set("Content-Type", "image/png")
	_, _ = w.Write(png)
}
