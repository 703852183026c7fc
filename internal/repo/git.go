package repo

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"

	"chatgpt-pro/internal/fault"
)

// A repository's settings can name programs: a file monitor, hooks, and the
// transport that a partial clone fetches with. These switch them off.
var (
	guardArgs = []string{"--no-pager", "-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull}
	guardEnv  = []string{"GIT_ALLOW_PROTOCOL=none", "GIT_NO_LAZY_FETCH=1", "GIT_OPTIONAL_LOCKS=0", "LC_ALL=C"}
)

// locationVars, which git sets for its hooks, would point git at some other repository.
var locationVars = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX", "GIT_CONFIG",
}

// git runs one command at the root.
func (r *Repo) git(ctx context.Context, args ...string) (stdout, stderr string, err error) {
	return r.output(ctx, r.command(ctx, args...))
}

// withInput gives a command that has -z and --stdin its records.
func withInput(cmd *exec.Cmd, records []string) *exec.Cmd {
	cmd.Stdin = strings.NewReader(strings.Join(records, "\x00") + "\x00")
	return cmd
}

// command names the work tree, which keeps core.worktree from moving it.
func (r *Repo) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", slices.Concat(guardArgs, []string{"--work-tree=" + r.Root}, args)...)
	cmd.Dir, cmd.Env = r.Root, environment()
	return cmd
}

func (r *Repo) output(ctx context.Context, cmd *exec.Cmd) (stdout, stderr string, err error) {
	var out, diagnostics bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &diagnostics
	if err := cmd.Run(); err != nil {
		if ctx.Err() != nil {
			return "", "", ctx.Err()
		}
		return "", "", r.failure(err, strings.TrimSpace(diagnostics.String()))
	}
	return out.String(), diagnostics.String(), nil
}

// records splits the output of a command that was given -z.
func records(out string) []string {
	fields := strings.Split(out, "\x00")
	return fields[:len(fields)-1]
}

func environment() []string {
	inherited := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(locationVars, name)
	})
	return append(inherited, guardEnv...)
}

func (r *Repo) failure(err error, stderr string) error {
	if errors.Is(err, exec.ErrNotFound) {
		return fault.Wrap(err, "repo.git_missing", "git is needed", "install git and put it on PATH")
	}
	failed := fault.Wrap(err, "repo.git_failed", "git failed in "+r.Root, "run git status there, and repair what it reports")
	if stderr != "" {
		failed.Msg += ": " + stderr
	}
	return failed
}

// ExecPath returns the folder of the programs that git starts.
func (r *Repo) ExecPath(ctx context.Context) (string, error) { return r.line(ctx, "--exec-path") }

// line runs a command that answers with one line.
func (r *Repo) line(ctx context.Context, args ...string) (string, error) {
	out, _, err := r.git(ctx, args...)
	return strings.TrimSuffix(out, "\n"), err
}

// lookUp is line for the commands that say "there is none" with exit status 1.
func (r *Repo) lookUp(ctx context.Context, args ...string) (string, error) {
	out, err := r.line(ctx, args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return "", nil
	}
	return out, err
}
