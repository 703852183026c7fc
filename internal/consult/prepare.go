package consult

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"chatgpt-pro/internal/chatgpt"
	"chatgpt-pro/internal/chrome"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/rooms"
	"chatgpt-pro/runs"
)

// prepare checks a request, passes it through the gate and records it, all without the browser.
func (s *Service) prepare(ctx context.Context, request Request) (*runs.Claim, error) {
	began := time.Now()
	run, p, err := s.compose(ctx, request)
	if err != nil {
		return nil, err
	}
	if err := s.obtainConsent(request, p.preview(run)); err != nil {
		return nil, err
	}
	claim, err := s.Runs.Create(run, p.message())
	if err != nil {
		return nil, err
	}
	if err = s.stageParcel(claim, p); err == nil && p.tooLongToPaste() {
		err = sendAsFile(claim, p.message())
	}
	claim.AddStep("prepare", began, err == nil)
	if err = cmp.Or(err, claim.Save()); err != nil {
		claim.Release()
		return nil, err
	}
	return claim, nil
}

func (s *Service) compose(ctx context.Context, request Request) (*runs.Run, *parcel, error) {
	decision, err := s.repoContextMode(request)
	if err != nil {
		return nil, nil, err
	}
	if request.Tool != "" && !slices.Contains(chatgpt.Tools, request.Tool) {
		return nil, nil, fault.New("input.invalid", fmt.Sprintf("%q is not a tool", request.Tool), "use one of "+strings.Join(chatgpt.Tools, ", "))
	}
	p := s.newParcel()
	if err := cmp.Or(p.pack(request), s.checkBrowserSettings()); err != nil {
		return nil, nil, err
	}
	store, err := s.Rooms()
	if err != nil {
		return nil, nil, err
	}
	run := s.newRun(runs.KindCall, store.Project())
	if err := s.aim(ctx, store, request, run); err != nil {
		return nil, nil, err
	}
	if _, err := s.followRoom(run); err != nil {
		return nil, nil, err
	}
	if run.RepoContext = decision; decision.Mode != "off" {
		selection, _ := json.Marshal(request.Selection)
		run.Work.Context = &runs.ContextWork{Selection: selection, Full: request.FullContext}
		known, err := s.recall(run)
		if err == nil {
			err = s.packRepository(ctx, run, p, known)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	if err := p.checkFileCount(); err != nil {
		return nil, nil, err
	}
	message := runs.MessageOf(p.message())
	run.Origin, run.Warnings, run.Desired = request.Origin, p.warnings, s.desired(request)
	run.Input = runs.Input{PromptSHA256: message.TextSHA256, PromptCharCount: message.CharCount, Delivery: "typed"}
	run.Work.OnlyAfterTurn = request.OnlyAfterTurn
	run.RequestID, run.Work.RequestHash = request.RequestID, request.question()
	if run.MessageAnchor.Token = p.token; request.Notice != "" {
		run.Warn(request.Notice)
	}
	return run, p, nil
}

func (s *Service) checkBrowserSettings() error {
	if _, err := s.site(); err != nil || s.Settings.CDPURL == "" {
		return err
	}
	return chrome.CheckCDPURL(s.Settings.CDPURL)
}

func (s *Service) newRun(kind string, project rooms.Project) *runs.Run {
	return &runs.Run{Receipt: runs.Receipt{
		Kind: kind, State: runs.Prepared, Sent: runs.SentNo, ResponseTimeoutMs: s.Settings.Timeout.Milliseconds(),
		Project: runs.Project{ID: project.ID, Root: s.Root, DisplayName: project.DisplayName},
		Upload:  runs.Upload{Files: []runs.File{}}, Steps: []runs.Step{},
	}}
}

func (s *Service) desired(request Request) runs.Selection {
	wanted := runs.Selection{Level: cmp.Or(request.Level, s.Settings.Level), Model: cmp.Or(request.Model, s.Settings.Model), Tool: request.Tool}
	if wanted.Level == "" && !request.KeepLevel {
		wanted.Level, wanted.DefaultedToPro = s.Settings.DefaultLevel, strings.EqualFold(s.Settings.DefaultLevel, "Pro")
	}
	return wanted
}

// stage keeps the very bytes that were scanned, and those are what the browser uploads.
func stage(claim *runs.Claim, file attachment) error {
	claim.Upload.Files = append(claim.Upload.Files, file.File)
	return claim.Keep("uploads/"+file.Name, filepath.Join("uploads", file.Name), file.data)
}

func sendAsFile(claim *runs.Claim, message string) error {
	token := claim.MessageAnchor.Token
	file := stamped(runs.File{Name: "prompt.md", Role: "prompt", Scan: "clean"}, token, len(claim.Upload.Files), []byte(message))
	claim.Input.Delivery = "file"
	claim.Input.TypedText = chatgpt.Marker(token) + " My whole message is in the attached file " + file.Name + ". Read all of it and reply to it."
	return stage(claim, attachment{file, []byte(message)})
}
