package consult

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"chatgpt-pro/context/bundle"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/lazy"
	"chatgpt-pro/internal/store"
	"chatgpt-pro/runs"
)

// aboutTheRepository matches a question that cannot be answered without the code.
var aboutTheRepository = lazy.Regexp(`(?i)\b(repo(sitory)?|code ?base|project)('s)?[ -](architecture|structure|context|layout|review|wide)\b` +
	`|\b(whole|entire|full) (repo(sitory)?|code ?base)\b|\b(review|audit|architecture of|structure of) (this|the|our|my) (repo(sitory)?|code ?base)\b`)

func (r Request) choosesContext() bool {
	selection := r.Selection
	return len(selection.Include)+len(selection.Files) > 0 || selection.Diff != "" || r.FullContext
}

// repoContextMode returns the mode asked for, and what that means for this request.
func (s *Service) repoContextMode(request Request) (runs.RepoContext, error) {
	fallback := s.Settings.RepoContext
	if !s.Settings.AttachRepoContext {
		fallback = "off"
	}
	requested := cmp.Or(request.RepoContext, fallback)
	decision := runs.RepoContext{Requested: requested, Mode: requested}
	switch requested {
	case "upload", "inline":
	case "off":
		if request.choosesContext() {
			return decision, fault.New("input.invalid", "files of the repository are chosen, but repo context is off", "add --repo-context=upload, or drop those options")
		}
	case "auto":
		decision.Mode = "off"
		if request.choosesContext() || request.ContextFile == "" && request.ContextDir == "" && len(request.UploadFiles) == 0 && aboutTheRepository().MatchString(request.Prompt) {
			decision.Mode = "upload"
		}
	default:
		return decision, fault.New("input.repo_context_mode_unsupported", fmt.Sprintf("%q is not a repo-context mode", requested), "use auto, upload, inline or off")
	}
	return decision, nil
}

// BundleOptions lays a selection over the settings.
func (s *Service) BundleOptions(selection bundle.Selection) bundle.Options {
	settings := s.Settings
	if len(selection.Include) == 0 {
		selection.Include = settings.Include
	}
	selection.Budget, selection.Encoding = cmp.Or(selection.Budget, int(settings.Budget)), cmp.Or(selection.Encoding, settings.Encoding)
	selection.BlockSecrets = selection.BlockSecrets || settings.Secrets == "block"
	return bundle.Options{
		Dir: s.Root, Gate: s.Gate, Selection: selection, StandingExclude: settings.Exclude, CacheDir: filepath.Join(settings.Home, "cache"),
		MaxFileBytes: settings.MaxFileBytes, MaxTotalBytes: settings.MaxTotalBytes,
	}
}

// packRepository adds the repository to the parcel, or only its changes if the run's conversation has had the rest.
func (s *Service) packRepository(ctx context.Context, run *runs.Run, p *parcel, known given) error {
	var selection bundle.Selection
	if err := json.Unmarshal(run.Work.Context.Selection, &selection); err != nil {
		return err
	}
	options := s.BundleOptions(selection)
	options.NoZip, options.ToSend, options.Remember = true, true, true
	options.Prompt, options.Given = p.sections[0], known.Files
	built, err := bundle.Build(ctx, options)
	if err != nil {
		return err
	}
	p.bundle = new(built.Summary())
	run.RepoContext.Bundle, run.Work.Context.Base = p.bundle, known.Token
	p.given = given{1, p.token, cmp.Or(known.FullToken, p.token), cmp.Or(known.FullAt, run.StartedAt, time.Now().UTC()), built.Given}
	if run.RepoContext.Sent = "full"; built.Unchanged {
		run.RepoContext.Sent = "nothing"
		return nil
	} else if known.Files != nil {
		run.RepoContext.Sent = "changes"
	}
	data, err := os.ReadFile(built.ContextPath)
	if err != nil {
		return err
	}
	if run.RepoContext.Mode == "inline" {
		p.sections = append(p.sections, unixLines.Replace(string(data)))
		return nil
	}
	file := runs.File{Name: "repo-context.md", Role: "repo-context", Source: built.ContextPath, Scan: "clean"}
	if len(p.bundle.Redacted) > 0 {
		file.Scan = "redacted"
	}
	p.attach(file, data)
	return nil
}

// stageParcel keeps a parcel's files in the run's folder, and its context until the send is confirmed.
func (s *Service) stageParcel(claim *runs.Claim, p *parcel) error {
	for _, file := range p.files {
		if err := stage(claim, file); err != nil {
			return err
		}
	}
	if p.bundle == nil {
		return nil
	}
	for _, warning := range p.bundle.Warnings {
		claim.Warn(warning)
	}
	if claim.RepoContext.Sent == "nothing" {
		s.say("repo context: this conversation already has it, and nothing has changed")
	} else {
		s.say("repo context (%s): %d files, %d tokens, %d values redacted", claim.RepoContext.Sent, p.bundle.Included, p.bundle.Tokens, len(p.bundle.Redacted))
	}
	return store.SaveJSON(s.pendingPath(claim.Run), p.given)
}

// refreshContext makes the context again if, while the run queued, its room moved or another run told the conversation more.
func (d *driver) refreshContext(ctx context.Context) error {
	run := d.run
	if run.Work.Context == nil {
		return nil
	}
	known, err := d.recall(run.Run)
	if err != nil || known.Token == run.Work.Context.Base {
		return err
	}
	prompt, err := d.Runs.Prompt(run.RunID)
	if err != nil {
		return err
	}
	p := &parcel{token: run.MessageAnchor.Token, sections: []string{prompt}}
	if err := d.packRepository(ctx, run.Run, p, known); err != nil {
		return err
	}
	run.Upload.Files = slices.DeleteFunc(run.Upload.Files, func(file runs.File) bool {
		return file.Role == "repo-context" && os.Remove(run.Artifacts["uploads/"+file.Name]) == nil
	})
	return cmp.Or(d.stageParcel(run, p), run.Save())
}
