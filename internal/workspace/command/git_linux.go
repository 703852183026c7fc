package command

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/files"
	"chatgpt-pro/internal/repo"
	"chatgpt-pro/internal/store"
	"chatgpt-pro/internal/workspace"
	"chatgpt-pro/internal/workspace/gitcopy"
)

//go:embed git.sh
var gitScript []byte

// loginProfile puts the script back on PATH, which bash -l resets.
const loginProfile = `PATH=${HOME%/*}/git/bin:$PATH` + "\n"

// gitRecords are the parts of a git folder that hold no file's content. Among the rest are large files, saved patches and recorded conflicts.
var gitRecords = []string{
	"HEAD", "*_HEAD", "AUTO_MERGE", "BISECT_*", "index", "sharedindex.*",
	"config*", "*.gitconfig", "description", "hooks", "commondir", "gitdir", "locked",
	"refs", "packed-refs", "reftable", "logs", "shallow", "info", "remotes", "branches", "sequencer",
	"rebase-*/head-name", "rebase-*/onto", "rebase-merge/done", "rebase-merge/git-rebase-todo",
}

// gitAccess works out what a command may read of each repository's git folder, and builds the views that git.sh looks for.
type gitAccess struct {
	w *workspace.Workspace
	// dir holds the script and the views, and lies beside the command's home. The copies that the views lead to are kept in cache.
	dir, home, cache string

	read, list []string
	copies     []string
	hasViews   bool
	notes      []string
}

// grant covers a repository and those inside it. It reports whether git needs the script there, which a parent's git would not run.
func (g *gitAccess) grant(ctx context.Context, r *repository) (needsScript bool, err error) {
	overlooked := slices.Clone(r.private)
	for _, inner := range r.inner {
		innerNeeds, err := g.grant(ctx, inner)
		if err != nil {
			return false, err
		}
		if innerNeeds {
			overlooked = append(overlooked, inner.path)
		}
	}
	if !r.InGit() {
		return false, nil
	}
	if inPlace := r.CommonDir == filepath.Join(r.Root, ".git") && store.Within(g.w.Path, r.Root); !r.trusted && !inPlace {
		return false, nil
	}
	gitDir, err := r.GitDir()
	if err != nil {
		return false, err
	}
	view := filepath.Join(g.dir, "views", gitDir)
	closed, err := g.viewObjects(ctx, r, view)
	if err == nil && r.trusted && len(overlooked) > 0 {
		g.hasViews = true
		err = errors.Join(store.MkdirAll(view), r.CopyIndexOverlooking(ctx, overlooked, filepath.Join(view, "index")))
	}
	// Most commands have no need of git, and still run.
	if err != nil {
		closed = true
		g.note(r, "it could not be checked for private files: "+fault.From(err).Msg)
	}
	g.list = append(g.list, r.CommonDir)
	if closed {
		g.read = append(g.read, recordsIn(r.CommonDir)...)
	} else {
		g.read = append(g.read, coverExcept(r.CommonDir, submoduleFolders(r.CommonDir))...)
	}
	return closed || len(overlooked) > 0, ctx.Err()
}

// viewObjects reports whether git's own objects must be closed. If so, it puts a copy in the view where one can be made safely.
func (g *gitAccess) viewObjects(ctx context.Context, r *repository, view string) (closed bool, err error) {
	source := gitcopy.Source{Repo: r.Repo, Policy: r.policy}
	cache := filepath.Join(g.cache, store.Hash([]byte(g.w.Repo.Root + "\x00" + r.Root))[:16])
	if !r.trusted {
		if closed, err = source.HoldsPrivate(ctx, cache); closed {
			g.note(r, "it holds private files")
		}
		return closed, err
	}
	objects, err := source.Copy(ctx, cache)
	if objects == "" {
		return false, err
	}
	link := filepath.Join(view, "objects")
	g.read, g.copies, g.hasViews = append(g.read, objects), append(g.copies, link), true
	return true, errors.Join(store.MkdirAll(view), os.Symlink(objects, link))
}

func (g *gitAccess) note(r *repository, why string) {
	name, _ := filepath.Rel(g.w.Path, r.Root) // both are absolute
	g.notes = append(g.notes, fmt.Sprintf("Commands cannot read the git history of %q, because %s.", name, why))
}

// install puts git.sh first on the command's PATH, if there is a view for it to find.
func (g *gitAccess) install() (env []string, err error) {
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
		os.MkdirAll(bin, 0o700),
		os.WriteFile(filepath.Join(bin, "git"), gitScript, 0o700),
		os.WriteFile(filepath.Join(g.dir, "program"), []byte(program+"\n"), 0o600),
		os.WriteFile(filepath.Join(g.home, ".profile"), []byte(loginProfile), 0o600),
	)
}

// recordsIn names no link, whose target a grant would reach.
func recordsIn(commonDir string) (paths []string) {
	for _, gitDir := range append(matchesIn(commonDir, "worktrees/*"), commonDir) {
		paths = append(paths, matchesIn(gitDir, gitRecords...)...)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return files.Real(path) != path })
}

// submoduleFolders are judged with their own working trees, and stay closed without one.
func submoduleFolders(commonDir string) []string {
	return matchesIn(commonDir, "modules", "worktrees/*/modules")
}

func matchesIn(dir string, patterns ...string) (paths []string) {
	for _, pattern := range patterns {
		matches, _ := fs.Glob(os.DirFS(dir), pattern) // only a pattern can be wrong
		for _, match := range matches {
			paths = append(paths, filepath.Join(dir, match))
		}
	}
	return paths
}
