package repo

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"chatgpt-pro/internal/store"
)

const dirtySuffix = "-dirty"

// resolveSubmodules gives each submodule's change its new side, and adds those that differ only in uncommitted work.
func (s *scratchIndex) resolveSubmodules(ctx context.Context, changes []Change) ([]Change, error) {
	if !s.mayHaveSubmodules {
		return changes, nil
	}
	entries, err := s.repo.indexEntries(ctx)
	if err != nil {
		return nil, err
	}
	listed := len(changes)
	for path, entry := range entries {
		if entry.mode == submoduleMode && !slices.ContainsFunc(changes, func(c Change) bool { return c.name() == path }) {
			changes = append(changes, Change{Path: path, OldPath: path, OldMode: submoduleMode, NewMode: submoduleMode})
		}
	}
	ignored := s.ignoredInSubmodules(ctx)
	var group errgroup.Group
	group.SetLimit(runtime.NumCPU())
	for i, change := range changes {
		if change.IsSubmodule() {
			ignore := cmp.Or(ignored[change.Path], s.settings["diff.ignoresubmodules"])
			group.Go(func() error {
				state, sure := s.repo.lookInside(ctx, change.Path, entries[change.Path].id, ignore)
				changes[i].NewBlob = blobOf(submoduleMode, state)
				if i >= listed {
					// git passed over it, so the base has the commit that is checked out, whatever is staged.
					changes[i].Blob = strings.Replace(changes[i].NewBlob, dirtySuffix, "", 1)
				}
				if !sure && changes[i].isVoid() {
					changes[i].Gap = GapSubmodule
				}
				return ctx.Err()
			})
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(changes, func(c Change) bool { return c.IsSubmodule() && c.isVoid() }), nil
}

// ignoredInSubmodules returns, by path, what git is told to overlook: "untracked", "dirty" or "all".
func (s *scratchIndex) ignoredInSubmodules(ctx context.Context) map[string]string {
	declared, _ := s.repo.readSettings(ctx, "--file=.gitmodules") // without the file, nothing is overlooked
	ignored := map[string]string{}
	for key, path := range declared {
		if name, isPath := strings.CutSuffix(key, ".path"); isPath {
			ignored[path] = cmp.Or(s.settings[name+".ignore"], declared[name+".ignore"])
		}
	}
	return ignored
}

// lookInside returns a submodule's commit as git's diff gives it. One that is not checked out is at the staged commit.
func (r *Repo) lookInside(ctx context.Context, path, staged, ignore string) (state string, sure bool) {
	root := filepath.Join(r.Root, path)
	if resolved, _ := filepath.EvalSymlinks(root); ignore == "all" || resolved != root || !hasGitEntry(root) {
		return staged, true
	}
	inner, err := openWorktree(root)
	var commit string
	var inside []Change
	if err == nil {
		commit, err = inner.Commit(ctx)
	}
	if err == nil && ignore != "dirty" {
		inside, err = inner.Changes(ctx, "HEAD")
	}
	if err == nil && ignore == "untracked" {
		inside, err = inner.onlyTracked(ctx, inside)
	}
	commit = cmp.Or(commit, staged)
	if slices.ContainsFunc(inside, Change.IsCertain) {
		return commit + dirtySuffix, true
	}
	return commit, err == nil && len(inside) == 0
}

func (r *Repo) onlyTracked(ctx context.Context, changes []Change) ([]Change, error) {
	entries, err := r.indexEntries(ctx)
	return slices.DeleteFunc(changes, func(c Change) bool { return c.OldPath == "" && entries[c.Path].id == "" }), err
}

// KeepsGitFolderOf reports whether inner is a submodule that git set up: its git folder is inside ours, and names its working tree.
func (r *Repo) KeepsGitFolderOf(inner *Repo) bool {
	gitDir, err := r.GitDir()
	if err != nil || !store.Within(filepath.Join(gitDir, "modules"), inner.CommonDir) {
		return false
	}
	worktree, err := inner.Config("core.worktree")
	return err == nil && absolute(inner.CommonDir, worktree) == inner.Root
}

// mayHaveSubmodules spares most repositories a listing of the index, where a submodule's entry holds its mode in binary.
func (r *Repo) mayHaveSubmodules(index []byte) bool {
	_, err := os.Lstat(filepath.Join(r.Root, ".gitmodules"))
	return err == nil || bytes.Contains(index, []byte{0, 0, 0xe0, 0})
}
