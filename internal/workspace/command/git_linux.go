package command

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/files"
	"chatgpt-pro/internal/store"
	"chatgpt-pro/internal/workspace/gitcopy"
)

// gitRecords are the parts of a git folder that hold no file's content. Among the rest are large files, saved patches and recorded conflicts.
var gitRecords = []string{
	"HEAD", "*_HEAD", "AUTO_MERGE", "MERGE_MSG", "MERGE_MODE", "BISECT_*", "index", "sharedindex.*",
	"config*", "*.gitconfig", "description", "hooks", "commondir", "gitdir", "locked",
	"refs", "packed-refs", "reftable", "logs", "shallow", "info", "remotes", "branches", "sequencer",
	"rebase-*/head-name", "rebase-*/onto", "rebase-apply/next", "rebase-apply/last", "rebase-merge/done", "rebase-merge/git-rebase-todo",
}

// gitAccess works out what a command may read of each repository's git folder, and builds the views that git.sh looks for.
// A view is a folder with the objects, the index or both that git is to use in place of a repository's own.
type gitAccess struct {
	// dir holds the script and the views, and lies beside the command's home. The copies that the views lead to are kept in cache.
	dir, home, cache string

	read, list []string
	copies     []string
	hasViews   bool
	notes      []string
}

// grant covers a repository and those inside it. It reports whether a command's git can work there.
func (g *gitAccess) grant(ctx context.Context, r *repository) (usable bool, err error) {
	overlooked := slices.Clone(r.closed)
	for _, inner := range r.inner {
		innerUsable, err := g.grant(ctx, inner)
		if err != nil {
			return false, err
		}
		// git would otherwise fail in the parent too.
		if !innerUsable {
			overlooked = append(overlooked, inner.path)
		}
	}
	if !r.InGit() {
		return false, nil
	}
	// Its .git leads elsewhere. That folder is either granted with its own repository, or not ours to grant.
	if !r.trusted && r.CommonDir != filepath.Join(r.Root, ".git") {
		return false, nil
	}
	gitDir, err := r.GitDir()
	if err != nil {
		return false, err
	}
	view := g.viewOf(gitDir)
	closed, err := g.viewObjects(ctx, r)
	usable = r.trusted || !closed
	if err == nil && r.trusted && len(overlooked) > 0 {
		g.hasViews = true
		err = errors.Join(store.MkdirAll(view), r.CopyIndexOverlooking(ctx, overlooked, filepath.Join(view, "index")))
	}
	// Most commands have no need of git, and still run.
	if err != nil {
		closed, usable = true, false
		g.note(r, "it could not be checked for private files: "+fault.From(err).Msg)
	}
	g.list = append(g.list, r.CommonDir)
	if closed {
		g.read = append(g.read, recordsIn(r.CommonDir)...)
	} else {
		g.read = append(g.read, coverExcept(r.CommonDir, submoduleFolders(r.CommonDir))...)
	}
	return usable, ctx.Err()
}

// viewObjects reports whether git's own objects must be closed. If so, it puts a copy in each working tree's view, where one can be made safely.
func (g *gitAccess) viewObjects(ctx context.Context, r *repository) (closed bool, err error) {
	source := gitcopy.Source{Repo: r.Repo, Policy: r.policy}
	cache := filepath.Join(g.cache, store.Hash([]byte(r.w.Repo.Root + "\x00" + r.Root))[:16])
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
	g.read, g.hasViews = append(g.read, objects), true
	g.copies = append(g.copies, filepath.Join(g.viewOf(r.CommonDir), "objects"))
	for _, gitDir := range gitDirsIn(r.CommonDir) {
		view := g.viewOf(gitDir)
		err = errors.Join(err, store.MkdirAll(view), os.Symlink(objects, filepath.Join(view, "objects")))
	}
	return true, err
}

func (g *gitAccess) viewOf(gitDir string) string { return filepath.Join(g.dir, "views", gitDir) }

func (g *gitAccess) note(r *repository, why string) {
	name, _ := filepath.Rel(r.w.Path, r.Root) // both are absolute
	g.notes = append(g.notes, fmt.Sprintf("Commands cannot read the git history of %q, because %s.", name, why))
}

// recordsIn names no link, whose target a grant would reach.
func recordsIn(commonDir string) (paths []string) {
	for _, gitDir := range gitDirsIn(commonDir) {
		paths = append(paths, matchesIn(gitDir, gitRecords...)...)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return files.Real(path) != path })
}

// gitDirsIn returns the git folder of each working tree.
func gitDirsIn(commonDir string) []string {
	return append(matchesIn(commonDir, "worktrees/*"), commonDir)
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
