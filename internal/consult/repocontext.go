package consult

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"regexp"

	"chatgpt-pro/context/bundle"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/runs"
)

// aboutTheRepository matches a question that cannot be answered without the code.
var aboutTheRepository = regexp.MustCompile(`(?i)\b(repo(sitory)?|code ?base|project)('s)?[ -](architecture|structure|context|layout|review|wide)\b` +
	`|\b(whole|entire|full) (repo(sitory)?|code ?base)\b|\b(review|audit|architecture of|structure of) (this|the|our|my) (repo(sitory)?|code ?base)\b`)

// repoContextMode returns the mode asked for, and what that means for this request.
func (s *Service) repoContextMode(request Request) (runs.RepoContext, error) {
	fallback := s.Settings.RepoContext
	if !s.Settings.AttachRepoContext {
		fallback = "off"
	}
	requested := cmp.Or(request.RepoContext, fallback)
	decision := runs.RepoContext{Requested: requested, Mode: requested}
	switch requested {
	case "upload", "inline", "off":
	case "auto":
		decision.Mode = "off"
		if request.ContextFile == "" && request.ContextDir == "" && len(request.UploadFiles) == 0 && aboutTheRepository.MatchString(request.Prompt) {
			decision.Mode = "upload"
		}
	default:
		return decision, fault.New("input.repo_context_mode_unsupported", fmt.Sprintf("%q is not a repo-context mode", requested), "use auto, upload, inline or off")
	}
	return decision, nil
}

// BundleOptions returns the options that the settings give.
func (s *Service) BundleOptions() bundle.Options {
	return bundle.Options{Dir: s.Root, Gate: s.Gate, MaxFileBytes: s.Settings.MaxFileBytes, MaxTotalBytes: s.Settings.MaxTotalBytes}
}

func (s *Service) packRepository(ctx context.Context, request Request, p *parcel, decision *runs.RepoContext) error {
	if decision.Mode == "off" {
		return nil
	}
	options := s.BundleOptions()
	options.NoZip = true
	built, err := bundle.Build(ctx, options)
	if err != nil {
		return err
	}
	summary := built.Summary()
	decision.Bundle = summary
	if !request.Confirmed && !s.Settings.ConfirmRepoContext {
		return fault.New("repo_context.upload_confirmation_required",
			fmt.Sprintf("%d files of this repository (%d bytes) would go to ChatGPT; they are in %s", summary.Included, summary.ContextBytes, built.ContextPath),
			"with the user's consent add --confirm-repo-context-upload, or ask with --no-repo-context").With("bundle", summary)
	}
	data, err := os.ReadFile(built.ContextPath)
	if err != nil {
		return err
	}
	s.say("repo context: %d files, %d bytes, %d values redacted", summary.Included, summary.ContextBytes, len(summary.Redacted))
	if decision.Mode == "inline" {
		p.sections = append(p.sections, unixLines.Replace(string(data)))
		return nil
	}
	file := runs.File{Name: "repo-context.md", Role: "repo-context", Source: built.ContextPath, Scan: "clean"}
	if len(summary.Redacted) > 0 {
		file.Scan = "redacted"
	}
	p.attach(file, data)
	return nil
}
