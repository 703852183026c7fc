package repo

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"

	"chatgpt-pro/internal/store"
)

// Ignores reports whether git ignores a path, which need not exist, in any letter case. A tracked path is never ignored.
func (r *Repo) Ignores(ctx context.Context, path string) (bool, error) {
	args := []string{"-c", "core.ignorecase=true", "check-ignore", "-z", "--stdin"}
	if !r.InGit() {
		gitDir, err := emptyGitDir()
		if err != nil {
			return false, store.WriteFailed(os.TempDir(), err)
		}
		defer func() { _ = os.RemoveAll(gitDir) }()
		args = slices.Concat([]string{"--git-dir=" + gitDir}, args)
	}
	cmd := r.command(ctx, args...)
	// The dot keeps a name that begins with a colon from being read as a pathspec's magic.
	cmd.Stdin = strings.NewReader("./" + path + "\x00")
	_, _, err := r.output(ctx, cmd)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return false, nil
	}
	return err == nil, err
}
