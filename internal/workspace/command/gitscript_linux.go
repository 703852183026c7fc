package command

import (
	"context"
	_ "embed"
	"errors"
	"os"
	"os/exec"
	"path/filepath"

	"chatgpt-pro/internal/repo"
)

//go:embed git.sh
var gitScript []byte

// loginProfile puts the script back on PATH, which bash -l resets.
const loginProfile = `PATH=${HOME%/*}/git/bin:$PATH` + "\n"

// install puts git.sh first on the command's PATH, if there is a view for it to find.
func (g *gitAccess) install(ctx context.Context, r *repo.Repo) (env []string, err error) {
	if !g.hasViews {
		return nil, nil
	}
	program, err := exec.LookPath("git")
	if err != nil {
		return nil, err
	}
	bin := filepath.Join(g.dir, "bin")
	g.read = append(g.read, g.dir)
	env = append(env, "PATH="+bin+":"+os.Getenv("PATH"))
	if len(g.copies) > 0 {
		// This is for a git that is started by its path, and for the libraries that read the variable.
		env = append(env, repo.AlternatesVariable(g.copies...))
	}
	return env, errors.Join(
		writeGitScript(bin),
		mirrorExecPath(ctx, r, filepath.Join(g.dir, "core")),
		os.WriteFile(filepath.Join(g.dir, "program"), []byte(program+"\n"), 0o600),
		os.WriteFile(filepath.Join(g.home, ".profile"), []byte(loginProfile), 0o600),
	)
}

func writeGitScript(dir string) error {
	return errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, "git"), gitScript, 0o700))
}

// mirrorExecPath fills dir with links to the programs that git starts, except that git itself is the script.
func mirrorExecPath(ctx context.Context, r *repo.Repo, dir string) error {
	execPath, err := r.ExecPath(ctx)
	if err != nil {
		return err
	}
	err = writeGitScript(dir)
	for _, program := range matchesIn(execPath, "*") {
		if name := filepath.Base(program); name != "git" {
			err = errors.Join(err, os.Symlink(program, filepath.Join(dir, name)))
		}
	}
	return err
}
