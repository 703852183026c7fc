package consult

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/store"
)

// Consent is the user's answer to whether generated context may leave.
type Consent int

// The answers. Always is remembered for the repository.
const (
	Refused Consent = iota
	Once
	Always
)

type rememberedConsent struct {
	SchemaVersion int       `json:"schemaVersion"`
	GivenAt       time.Time `json:"givenAt"`
}

// The answer is kept in the home folder, where a cloned repository cannot put one.
func (s *Service) consentPath(projectID string) string {
	return filepath.Join(s.Settings.Home, "projects", projectID, "consent.json")
}

func (s *Service) obtainConsent(request Request, preview *Preview) error {
	if preview.Bundle == nil || request.Confirmed || s.Settings.ConfirmRepoContext {
		return nil
	}
	path := s.consentPath(preview.projectID)
	if err := store.LoadJSON(path, 1, &rememberedConsent{}); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	answer := Refused
	if s.Confirm != nil {
		answer = s.Confirm(preview.counted())
	}
	switch answer {
	case Once:
		return nil
	case Always:
		return store.SaveJSON(path, rememberedConsent{1, time.Now().UTC()})
	}
	summary := preview.Bundle
	return fault.New("repo_context.upload_confirmation_required",
		fmt.Sprintf("%d files of this repository (%d tokens, %d values redacted) would go to ChatGPT; they are in %s", summary.Included, summary.Tokens, len(summary.Redacted), summary.Context),
		"with the user's consent add --confirm-repo-context-upload, or ask with --no-repo-context").With("bundle", summary)
}

// ForgetConsent has the next upload ask again.
func (s *Service) ForgetConsent() error {
	rooms, err := s.PeekRooms()
	if err != nil || rooms.Project().ID == "" {
		return err
	}
	return store.Remove(s.consentPath(rooms.Project().ID))
}
