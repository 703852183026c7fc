// Package repo holds all knowledge of git. Opening a repository and reading its settings (with go-git)
// start no process. git itself does the rest, since only it reads every format of refs, index and objects.
package repo

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/hint"
)

// Repo is a git working tree or a plain folder. Its paths are absolute, with links resolved.
type Repo struct {
	Root      string
	CommonDir string // shared by linked worktrees; "" outside git
}

// Open finds the working tree that holds dir. A folder outside git is its own root.
// A repository of dotfiles in the home folder, or above it, does not hold the projects below.
func Open(dir string) (*Repo, error) {
	start, err := realFolder(dir)
	if err != nil {
		return nil, fault.Wrap(err, "repo.dir_missing", "cannot open the folder "+dir,
			"check the path").Then(hint.NameRepository)
	}
	user, _ := os.UserHomeDir()
	home, _ := os.Stat(user) // nil is the same as no folder
	for root := start; ; root = filepath.Dir(root) {
		if info, err := os.Stat(root); err == nil && root != start && os.SameFile(info, home) {
			return &Repo{Root: start}, nil
		}
		if hasGitEntry(root) {
			return openWorktree(root)
		}
		if root == filepath.Dir(root) {
			return &Repo{Root: start}, nil
		}
	}
}

// InGit reports whether the folder is a git working tree.
func (r *Repo) InGit() bool { return r.CommonDir != "" }

func realFolder(dir string) (string, error) {
	path, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if !info.IsDir() {
		return "", errors.New("it is a file")
	}
	return filepath.EvalSymlinks(path)
}

// hasGitEntry passes over a .git folder without a HEAD, as git does.
func hasGitEntry(dir string) bool {
	entry := filepath.Join(dir, ".git")
	info, err := os.Stat(entry)
	if err != nil {
		return false
	}
	if !info.IsDir() {
		return info.Mode().IsRegular()
	}
	_, err = os.Lstat(filepath.Join(entry, "HEAD"))
	return !errors.Is(err, os.ErrNotExist)
}

// openWorktree fails on a broken repository: as a plain folder it would lose its rooms and its excludes.
func openWorktree(root string) (*Repo, error) {
	gitDir := gitDirOf(root)
	common, err := realFolder(followPointer(gitDir, "commondir", "", gitDir))
	if err == nil {
		_, err = os.Lstat(filepath.Join(gitDir, "HEAD"))
	}
	if err != nil {
		return nil, fault.Wrap(err, "repo.git_failed", "cannot open the git folder of "+root, "run git status there to see what is wrong")
	}
	return &Repo{Root: root, CommonDir: common}, nil
}

// GitDir returns the folder that holds this working tree's HEAD and index.
func (r *Repo) GitDir() (string, error) { return realFolder(gitDirOf(r.Root)) }

func gitDirOf(root string) string {
	return followPointer(root, ".git", "gitdir: ", filepath.Join(root, ".git"))
}

// followPointer returns the path that a file in dir holds after prefix, or otherwise if there is no such file.
func followPointer(dir, name, prefix, otherwise string) string {
	content, err := os.ReadFile(filepath.Join(dir, name))
	target, found := strings.CutPrefix(strings.TrimRight(string(content), "\r\n"), prefix)
	if err != nil || !found {
		return otherwise
	}
	return absolute(dir, target)
}

func absolute(base, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(base, path)
}

// Commit returns the commit that is checked out. It is "" outside git and before the first commit.
func (r *Repo) Commit(ctx context.Context) (string, error) {
	if !r.InGit() {
		return "", nil
	}
	return r.lookUp(ctx, "rev-parse", "--quiet", "--verify", "HEAD")
}

// Branch returns the branch that is checked out. It is "" outside git and when HEAD is detached.
func (r *Repo) Branch(ctx context.Context) (string, error) {
	if !r.InGit() {
		return "", nil
	}
	ref, err := r.lookUp(ctx, "symbolic-ref", "--quiet", "HEAD")
	return strings.TrimPrefix(ref, "refs/heads/"), err
}
