// Package skills carries the skill that teaches a coding agent to consult ChatGPT Pro.
package skills

import (
	"bytes"
	_ "embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"chatgpt-pro/internal/fault"
)

// Skill is SKILL.md.
//
//go:embed chatgpt-pro-line/SKILL.md
var Skill []byte

// Installed says what Install did.
type Installed struct {
	Path    string `json:"path"`
	Changed bool   `json:"changed"`
	// Skipped means that a different text was there, and was kept.
	Skipped bool `json:"skipped,omitempty"`
}

// Install writes the skill into a repository, where Codex finds it without the plugin.
func Install(repoRoot string, force bool) (Installed, error) {
	name := filepath.Join(".codex", "skills", "chatgpt-pro-line", "SKILL.md")
	result := Installed{Path: filepath.Join(repoRoot, name)}
	failed := func(err error) (Installed, error) {
		return result, fault.Wrap(err, "chatgpt.init_failed", "cannot write the skill", "check that .codex is a writable folder inside the repository")
	}
	// A cloned repository's links must not lead the write out of it.
	root, err := os.OpenRoot(repoRoot)
	if err != nil {
		return failed(err)
	}
	defer func() { _ = root.Close() }()
	switch existing, err := root.ReadFile(name); {
	case err == nil && (bytes.Equal(existing, Skill) || !force):
		result.Skipped = !bytes.Equal(existing, Skill)
		return result, nil
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return failed(err)
	}
	if err := errors.Join(root.MkdirAll(filepath.Dir(name), 0o755), root.WriteFile(name, Skill, 0o644)); err != nil {
		return failed(err)
	}
	result.Changed = true
	return result, nil
}
